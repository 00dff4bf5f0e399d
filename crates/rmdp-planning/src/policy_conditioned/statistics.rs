//! What the log says: the mean of each trajectory's summed features.

use super::{LogError, Setting, Slack};

/// The default slack, in standard errors of the mean.
const STANDARD_ERRORS: f64 = 2.0;

/// The statistics that the dynamics must reproduce under the reference policy.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    /// `κ̂`: the mean over trajectories of `Σₜ φ(sₜ,aₜ,sₜ₊₁)`.
    pub mean: Vec<f64>,
    /// How far the expectation may lie from that mean.
    pub slack: Slack,
}

/// Accumulates [`Statistics`] one step at a time, in memory that does not grow with the log.
///
/// A call that fails leaves the tally as it was.
#[derive(Clone, Debug)]
pub struct Tally<'a> {
    setting: &'a Setting<'a>,
    episodes: u64,
    mean: Vec<f64>,
    /// Summed squared deviations from the mean, by Welford's update.
    squares: Vec<f64>,
    /// The open episode's summed features, length and latest state.
    sums: Vec<f64>,
    steps: usize,
    state: Option<usize>,
}

impl<'a> Tally<'a> {
    /// A tally of no episodes.
    pub fn new(setting: &'a Setting<'a>) -> Self {
        let zeros = || vec![0.0; setting.dimension()];
        Self { setting, episodes: 0, mean: zeros(), squares: zeros(), sums: zeros(), steps: 0, state: None }
    }

    /// Adds a step to the open episode, or opens one.
    ///
    /// # Errors
    /// If the reference policy cannot take this step here, or the episode is past the horizon.
    pub fn step(&mut self, state: usize, action: usize, next: usize) -> Result<(), LogError> {
        let Setting { model, start, chances, horizon, .. } = self.setting;
        let (states, actions) = (model.state_count(), model.actions().len());
        for (kind, index, count) in
            [("state", state, states), ("action", action, actions), ("state", next, states)]
        {
            if index >= count {
                return Err(LogError::OutOfRange { kind, index, count });
            }
        }
        let name = |state| model.states().get(state).into_owned();
        match self.state {
            _ if self.steps == *horizon => return Err(LogError::TooLong { horizon: *horizon }),
            None if start[state] == 0.0 => return Err(LogError::Start { state: name(state) }),
            Some(previous) if previous != state => {
                return Err(LogError::Jump { state: name(state), previous: name(previous) });
            }
            _ => {}
        }
        let pair = model.pair(state, action).ok_or_else(|| LogError::Unavailable {
            state: name(state),
            action: model.actions().get(action).into_owned(),
        })?;
        if chances[pair] == 0.0 {
            return Err(LogError::NeverTaken { place: model.place(pair) });
        }
        let outside = || LogError::OutsideSupport { place: model.place(pair), next: name(next) };
        let transition = model.transition(pair, next).ok_or_else(outside)?;
        self.sums.iter_mut().zip(self.setting.features(transition)).for_each(|(sum, x)| *sum += x);
        (self.steps, self.state) = (self.steps + 1, Some(next));
        Ok(())
    }

    /// Closes the open episode. One of no steps is an episode that started in a terminal state.
    ///
    /// # Errors
    /// If it is shorter than the horizon and did not end in a terminal state.
    pub fn end_episode(&mut self) -> Result<(), LogError> {
        let Setting { model, start, horizon, .. } = self.setting;
        let terminated = match self.state {
            Some(state) => model.is_terminal(state),
            None => (0..start.len()).any(|state| start[state] > 0.0 && model.is_terminal(state)),
        };
        if self.steps < *horizon && !terminated {
            return Err(LogError::TooShort { steps: self.steps, horizon: *horizon });
        }
        (self.episodes, self.steps, self.state) = (self.episodes + 1, 0, None);
        for ((sum, mean), squares) in self.sums.iter_mut().zip(&mut self.mean).zip(&mut self.squares) {
            let deviation = *sum - *mean;
            *mean += deviation / self.episodes as f64;
            *squares += deviation * (*sum - *mean);
            *sum = 0.0;
        }
        Ok(())
    }

    /// The number of episodes ended.
    pub fn episodes(&self) -> u64 {
        self.episodes
    }

    /// The mean, with a box slack of two standard errors for each feature.
    ///
    /// # Errors
    /// If an episode is open, or fewer than two have ended.
    pub fn statistics(&self) -> Result<Statistics, LogError> {
        self.require_episodes(2)?;
        let count = self.episodes as f64;
        let radius = |squares: &f64| STANDARD_ERRORS * (squares / (count - 1.0) / count).sqrt();
        self.statistics_with(Slack::Box(self.squares.iter().map(radius).collect()))
    }

    /// The mean, with a slack of the caller's choice.
    ///
    /// # Errors
    /// If an episode is open, or none has ended.
    pub fn statistics_with(&self, slack: Slack) -> Result<Statistics, LogError> {
        self.require_episodes(1)?;
        Ok(Statistics { mean: self.mean.clone(), slack })
    }

    fn require_episodes(&self, needed: u64) -> Result<(), LogError> {
        match self.state {
            Some(_) => Err(LogError::Unfinished),
            None if self.episodes < needed => Err(LogError::TooFew { episodes: self.episodes, needed }),
            None => Ok(()),
        }
    }
}
