//! What a solver returns.

use rmdp_core::{Policy, Stop};
use serde::{Deserialize, Serialize};

/// A policy, its values, and what is known about them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
#[non_exhaustive]
pub struct Solution {
    /// The policy found, or the one evaluated.
    pub policy: Policy,
    /// Each state's worst-case value, as a cost or a reward like the model's payoffs. It is NaN where a run
    /// stopped short with no finite bound on a total.
    pub values: Vec<f64>,
    /// Under average cost, where `values` are gains: each state's bias, the total by which its
    /// costs exceed the gain, up to a constant. It is not certified, and NaN where a double cannot hold it.
    pub bias: Option<Vec<f64>>,
    /// No entry of `values` is further than this from the optimum, or from the worst-case value of
    /// `policy`. It holds whatever `stop` says, and is `None` only if some value is NaN.
    pub error_bound: Option<f64>,
    /// Why the solver stopped.
    pub stop: Stop,
    /// The number of Bellman sweeps.
    pub iterations: u64,
    /// The number of rows backed up: a measure of the work that does not vary with the machine. It is not
    /// serialized.
    #[serde(skip)]
    pub rows_read: u64,
}

impl Solution {
    /// Whether the solver met its tolerance.
    pub fn converged(&self) -> bool {
        self.stop == Stop::Converged
    }
}
