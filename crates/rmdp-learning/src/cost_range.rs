//! The values that the costs seen so far allow.

use serde::{Deserialize, Serialize};

use crate::LearnError;

/// Noise and approximation may take a value out of range, but not to this many times the range's size.
const RUNAWAY: f64 = 10.0;

/// The least and the largest of 0 and the costs. A learner that was stored without one has `None`, which allows all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CostRange(Option<[f64; 2]>);

impl CostRange {
    pub const EMPTY: Self = Self(Some([0.0; 2]));

    #[inline]
    pub fn include(&mut self, cost: f64) {
        self.0 = self.0.map(|[low, high]| [low.min(cost), high.max(cost)]);
    }

    /// The nearest to `value` that is possible at this `discount`, or at 1 that is a possible gain.
    ///
    /// # Errors
    /// If it is so far off that the run has diverged.
    #[inline]
    pub fn nearest(self, value: f64, discount: f64) -> Result<f64, LearnError> {
        let steps = if discount < 1.0 { (1.0 - discount).recip() } else { 1.0 };
        let [low, high] = self.0.map_or([-f64::MAX, f64::MAX], |costs| costs.map(|cost| steps * cost));
        match value.is_finite() && value.abs() <= RUNAWAY * (high - low) {
            true => Ok(value.min(high).max(low)),
            false => Err(LearnError::Diverged { what: "a state's value" }),
        }
    }
}
