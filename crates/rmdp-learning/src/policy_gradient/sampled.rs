//! Policy gradient from samples.

use rand::Rng;
use rmdp_core::simulator::{GenerativeModel, Tabular};
use serde::{Deserialize, Serialize};

use super::Descent;
use crate::tabular::Empirical;
use crate::{Estimate, LearnError, Learner, TabularLearner};

/// Robust policy gradient **on the empirical model**: it samples the pairs in turn, and each
/// [`estimate`](TabularLearner::estimate) runs a whole [`Descent`] on the counts so far.
///
/// So it needs a draw from every pair, and its memory grows with the distinct transitions seen. For
/// a gradient method that stores no model, see [`ActorCritic`](crate::ActorCritic).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PolicyGradient {
    descent: Descent,
    empirical: Empirical,
}

impl PolicyGradient {
    /// A learner for the states and actions of `simulator`.
    ///
    /// # Errors
    /// If no state has an action, or the pairs do not fit in memory.
    pub fn new(simulator: &impl Tabular, descent: Descent) -> Result<Self, LearnError> {
        Ok(Self { descent, empirical: Empirical::new(simulator)? })
    }
}

impl<S: GenerativeModel + Tabular> Learner<S> for PolicyGradient {
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError> {
        self.empirical.draw(simulator, samples, rng)
    }
}

impl<S: GenerativeModel + Tabular> TabularLearner<S> for PolicyGradient {
    /// The best iterate, and its worst-case values in the empirical model.
    fn estimate(&self, simulator: &S) -> Result<Estimate, LearnError> {
        Ok(self.descent.run(&self.empirical.model(simulator)?.with_expected_costs())?.best)
    }
}
