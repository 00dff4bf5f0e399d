//! Models in which time matters: rows that hold at one step, or pairs that take a while.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Model, ModelError};
use crate::sets::Support;

/// How a model's pairs lie in time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Timing {
    /// Every pair holds at every step, and takes one unit of time.
    #[default]
    Stationary,
    /// For each pair, the step at which it holds, counted from 0, or `None` for every step.
    ///
    /// A state's action then has either one pair for every step, or several in ascending order of
    /// step. Such a model needs a horizon.
    Steps(Vec<Option<u32>>),
    /// For each pair, the time that it takes, as in a semi-Markov decision process. Average cost is
    /// then per unit of time.
    Durations(Vec<f64>),
}

impl Timing {
    /// The timing of a model that keeps only these pairs.
    pub(super) fn select(&self, pairs: impl Iterator<Item = usize>) -> Self {
        match self {
            Self::Stationary => Self::Stationary,
            Self::Steps(steps) => Self::Steps(pairs.map(|pair| steps[pair]).collect()),
            Self::Durations(durations) => Self::Durations(pairs.map(|pair| durations[pair]).collect()),
        }
    }

    #[inline]
    pub(super) fn step(&self, pair: usize) -> Option<u32> {
        if let Self::Steps(steps) = self { steps[pair] } else { None }
    }
}

impl Model {
    /// The time that each pair takes, unless the model has no durations.
    #[inline]
    pub fn durations(&self) -> Option<&[f64]> {
        if let Timing::Durations(durations) = &self.parts.timing { Some(durations) } else { None }
    }

    /// The last step that has rows of its own, unless no row depends on the step.
    pub fn last_step(&self) -> Option<usize> {
        self.last_step
    }

    /// The first step that has rows of its own, unless no row depends on the step.
    pub fn first_step(&self) -> Option<usize> {
        self.last_step.and_then(|_| (0..self.pair_count()).filter_map(|pair| self.step(pair)).min())
    }

    /// For each state, whether a play that starts in it can come to a step below `horizon` for which
    /// its state has no rows. Such a state has no value.
    pub fn runs_out_of_rows(&self, horizon: usize) -> Vec<bool> {
        let mut later = vec![false; self.state_count()];
        for step in (0..self.last_step.map_or(0, |last| horizon.min(last.saturating_add(3)))).rev() {
            let runs_out = |state| {
                let mut targets = self.pairs_at(state, step).flat_map(|pair| self.targets(pair)).peekable();
                !self.is_terminal(state)
                    && (targets.peek().is_none() || targets.any(|&next| later[next as usize]))
            };
            later = (0..self.state_count()).map(runs_out).collect();
        }
        later
    }

    /// The step at which `pair` holds, or `None` if it holds at all.
    pub fn step(&self, pair: usize) -> Option<usize> {
        self.parts.timing.step(pair).map(|step| step as usize)
    }

    /// The pair of `state` and `action` that holds at `step`, if there is one.
    #[inline]
    pub fn pair_at(&self, state: usize, action: usize, step: usize) -> Option<usize> {
        let Timing::Steps(steps) = &self.parts.timing else { return self.pair(state, action) };
        let pairs = self.pairs_of_action(self.pairs(state), action);
        let before = steps[pairs.clone()].partition_point(|own| own.is_some_and(|own| (own as usize) < step));
        pairs.clone().nth(before).filter(|&pair| self.step(pair).is_none_or(|own| own == step))
    }

    /// The pairs of `state` that hold at `step`, in ascending order of action.
    pub fn pairs_at(&self, state: usize, step: usize) -> impl Iterator<Item = usize> + Clone {
        let mut rest = self.pairs(state);
        let actions = std::iter::from_fn(move || {
            let action = self.action(rest.clone().next()?);
            rest.start = self.pairs_of_action(rest.clone(), action).end;
            Some(action)
        });
        actions.filter_map(move |action| self.pair_at(state, action, step))
    }

    fn pairs_of_action(&self, among: Range<usize>, action: usize) -> Range<usize> {
        let actions = &self.parts.pair_actions[among.clone()];
        let start = actions.partition_point(|&other| (other as usize) < action);
        among.start + start..among.start + actions.partition_point(|&other| other as usize <= action)
    }

    /// The stationary model of the rows that hold at `step`, and the index here of each of its pairs.
    ///
    /// # Errors
    /// If no row holds then.
    pub fn at_step(&self, step: usize) -> Result<(Self, Vec<usize>), ModelError> {
        let pairs: Vec<_> = (0..self.state_count()).flat_map(|state| self.pairs_at(state, step)).collect();
        if pairs.is_empty() {
            return Err(ModelError::EmptyStep { step });
        }
        let mut parts = self.select(&pairs);
        if self.last_step.is_some() {
            parts.timing = Timing::Stationary;
        }
        Ok((parts.try_into()?, pairs))
    }

    /// Checks that a state has rows at each step below `horizon` at which play can be in it, unless
    /// it is terminal. Otherwise a missing step would pass for a free end to the play.
    ///
    /// Play can be in any state at first, unless the model has a start, and then in any state that
    /// `support` lets a row of the step before lead to.
    ///
    /// # Errors
    /// For the first step and state that has none. Also if the numbered steps start after 0 and pass
    /// the horizon, as ages do, or steps that are counted from 1.
    pub fn check_steps(&self, horizon: usize, support: Support) -> Result<(), ModelError> {
        let Some(last) = self.last_step else { return Ok(()) };
        if let Some(first) = self.first_step().filter(|&first| first > 0 && last >= horizon && horizon > 0) {
            return Err(ModelError::LateSteps { first, last, horizon });
        }
        let states = self.state_count();
        let mut occupied = vec![self.start().is_none(); states];
        self.start().into_iter().flat_map(|start| start.states()).for_each(|state| occupied[state] = true);
        // The steps after the last one are all alike, so two of them show what the others would.
        for step in 0..horizon.min(last.saturating_add(3)) {
            let mut next = vec![support == Support::Full; states];
            for state in (0..states).filter(|&state| !self.is_terminal(state)) {
                let mut pairs = self.pairs_at(state, step).peekable();
                if occupied[state] && pairs.peek().is_none() {
                    let state = self.states().get(state).into_owned();
                    return Err(ModelError::MissingStep { state, step, last });
                }
                pairs.flat_map(|pair| self.targets(pair)).for_each(|&target| next[target as usize] = true);
            }
            occupied = next;
        }
        Ok(())
    }
}
