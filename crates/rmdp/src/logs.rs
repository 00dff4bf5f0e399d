//! Requests that read or write a log.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::memory::ensure_fits;
use rmdp_core::{DecisionRule, Model, Policy};
use rmdp_io::{Columns, Labels, Log, ModelFile};
use rmdp_learning::{Arrival, Fit, Fitted, LearnError, Shape, Tally, trajectories};

use crate::Mistake::{Missing, OutOfRange, Unknown};
use crate::message;
use crate::setting::{EPISODES, HORIZON, SAMPLES};
use crate::{Error, Input, ModelOptions};

/// The shape named `tv` or `interval`.
///
/// # Errors
/// For any other name.
pub fn parse_shape(name: &str) -> Result<Shape, Error> {
    match name.to_ascii_lowercase().as_str() {
        "tv" => Ok(Shape::TotalVariation),
        "interval" => Ok(Shape::Interval),
        _ => Err(Unknown.error(format!("a fitted set is 'tv' or 'interval', not '{name}'"))),
    }
}

/// A model and its set from a log.
#[derive(Clone, Debug)]
pub struct FitRequest {
    /// A table of state, action, next_state, cost or reward, and optionally terminated and count.
    pub log: Input,
    /// The probability with which the set holds the true model.
    pub confidence: f64,
    /// A radius for each pair, or bounds for each possible successor.
    pub shape: Shape,
    /// A table of state, action and next_state with the possible successors. The default is every state.
    pub successors: Option<Input>,
    /// The least and the largest possible cost, or reward. The default is the log's.
    pub cost_range: Option<[f64; 2]>,
    /// What the log's columns mean.
    pub columns: Columns,
}

/// The fit of a log, and what reading the log left out.
pub struct FittedLog {
    /// The model and its set.
    pub fitted: Fitted,
    /// The log's unused columns and rows.
    pub log: Log,
}

impl FitRequest {
    /// The default confidence.
    pub const CONFIDENCE: f64 = 0.95;

    /// The fit of `log`, with no further options.
    pub fn new(log: impl Into<PathBuf>) -> Self {
        Self {
            log: Input::File(log.into()),
            confidence: Self::CONFIDENCE,
            shape: Shape::default(),
            successors: None,
            cost_range: None,
            columns: Columns::default(),
        }
    }

    /// Reads the log, one row at a time, and fits it.
    ///
    /// # Errors
    /// If an option is out of range, or a file is malformed or contradicts an option.
    pub fn run(&self) -> Result<FittedLog, Error> {
        let mut fit = Fit { shape: self.shape, payoff_range: self.cost_range, ..Fit::new(self.confidence) };
        fit.check().map_err(|error| OutOfRange.error(error.to_string()))?;
        let (mut states, mut actions, mut tally) = (Labels::new(), Labels::new(), Tally::default());
        if let Some(path) = &self.successors {
            rmdp_io::read_successors(path, |row| {
                let action = row.action.map(|action| number(&mut actions, action)).transpose()?;
                fit.successors.push((
                    number(&mut states, row.state)?,
                    action,
                    number(&mut states, row.next_state)?,
                ));
                Ok(())
            })?;
        }
        let [low, high] = self.cost_range.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
        let log = rmdp_io::read_log(&self.log, &self.columns, |row| {
            if !(low..=high).contains(&row.payoff) {
                return Err(format!(
                    "{} lies outside the given range of payoffs, {low} to {high}",
                    row.payoff
                ));
            }
            let state = number(&mut states, row.state)?;
            let arrival = match row.next_state.map(|next| number(&mut states, next)).transpose()? {
                Some(next) if !row.terminated => Arrival::In(next),
                next => Arrival::Terminated(next),
            };
            tally.record_many(state, number(&mut actions, row.action)?, arrival, row.payoff, row.count);
            Ok(())
        })?;
        let ((states, state_of), (actions, action_of)) = (states.finish(), actions.finish());
        for names in [&states, &actions] {
            if let Some(group) = rmdp_io::spelt_alike(names).first() {
                let [first, second] = [group[0], group[1]].map(|index| names.get(index));
                return Err(LearnError::Log(format!(
                    "has both '{first}' and '{second}', which differ only in letter case or spaces: spell them alike, or rename one"
                )).into());
            }
        }
        tally.renumber(&state_of, &action_of);
        for (state, action, next) in &mut fit.successors {
            (*state, *next) = (state_of[*state as usize], state_of[*next as usize]);
            *action = action.map(|action| action_of[action as usize]);
        }
        Ok(FittedLog { fitted: fit.run(&tally, &states, &actions, log.objective)?, log })
    }
}

fn number(labels: &mut Labels, label: &str) -> Result<u32, String> {
    labels.number(label).ok_or_else(|| format!("there are more than {} states or actions", u32::MAX))
}

/// A log drawn from a model. It stops at `samples` or `episodes`, whichever comes first.
#[derive(Clone, Debug, Default)]
pub struct SimulateRequest {
    /// The most steps in all.
    pub samples: Option<u64>,
    /// The most episodes.
    pub episodes: Option<u64>,
    /// The steps after which a new episode starts. By default only a terminal state ends one.
    pub horizon: Option<usize>,
    /// The seed of the draws, and of a random built-in model.
    pub seed: u64,
}

impl SimulateRequest {
    /// Checks the options, and reads or generates the model.
    ///
    /// # Errors
    /// If the log would be empty or might never end, or as [`ModelOptions::load`].
    pub fn load(&self, source: &ModelOptions) -> Result<ModelFile, Error> {
        self.check()?;
        Ok(source.load_seeded(self.seed)?.file)
    }

    /// Writes a log of `policy`, or of uniformly drawn actions, and returns its steps and episodes.
    /// If `observer` breaks, the log ends there.
    ///
    /// # Errors
    /// If the log would be empty or might never end, the policy does not fit, or the file cannot be
    /// written.
    pub fn write(
        &self,
        model: &Model,
        policy: Option<Policy>,
        out: &Path,
        observer: impl Fn() -> ControlFlow<()>,
    ) -> Result<(usize, u64), Error> {
        self.check()?;
        let policy = policy.map_or_else(|| self.uniform_policy(model), Ok)?;
        let mut written = (0, 0);
        let steps = trajectories(model, &policy, self.horizon, ChaCha8Rng::seed_from_u64(self.seed))?
            .take(self.samples.map_or(usize::MAX, |samples| samples as usize))
            .take_while(|&(episode, ..)| self.episodes.is_none_or(|limit| episode < limit))
            .take_while(|_| observer().is_continue())
            .inspect(|&(episode, ..)| written = (written.0 + 1, episode + 1));
        rmdp_io::write_log(out, model, steps)?;
        Ok(written)
    }

    fn uniform_policy(&self, model: &Model) -> Result<Policy, Error> {
        let Some(last) = model.last_step() else { return Ok(DecisionRule::uniform(model).into()) };
        let horizon = self.horizon.ok_or_else(|| {
            Missing.error(message!("the model's rows depend on the 'step', so it needs {}", HORIZON))
        })?;
        let bytes = 100.0 * model.state_count() as f64 * horizon.min(last + 1) as f64 + 32.0 * horizon as f64;
        ensure_fits("a policy for every step of this horizon", bytes).map_err(LearnError::from)?;
        let mut rules: Vec<_> =
            (0..horizon.min(last + 1)).map(|step| DecisionRule::uniform_at(model, step)).collect();
        rules.resize(horizon, DecisionRule::uniform_at(model, last + 1));
        Ok(Policy::TimeDependent(rules))
    }

    fn check(&self) -> Result<(), Error> {
        Missing.unless(
            self.samples.is_some() || self.episodes.is_some() && self.horizon.is_some(),
            message!(
                "give {}, or both {} and {}, since an episode may never end by itself",
                SAMPLES,
                EPISODES,
                HORIZON
            ),
        )?;
        OutOfRange.unless(
            self.samples != Some(0) && self.episodes != Some(0) && self.horizon != Some(0),
            message!("{}, {} and {} must be at least 1", SAMPLES, EPISODES, HORIZON),
        )
    }
}
