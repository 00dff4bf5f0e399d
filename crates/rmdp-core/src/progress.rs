//! Watching and cancelling a run.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

/// Why a run stopped. Running out of budget is a result, not an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stop {
    /// The run met its tolerance.
    Converged,
    /// The run used all the iterations it was allowed.
    IterationLimit,
    /// Rounding keeps the error bound above the tolerance, however long the run goes on.
    Precision,
    /// The observer asked the run to stop.
    Interrupted,
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Converged => "converged",
            Self::IterationLimit => "reached the iteration limit",
            Self::Precision => "rounding stopped further progress",
            Self::Interrupted => "interrupted",
        })
    }
}

/// The state of a run after one iteration.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// Iterations done.
    pub iteration: u64,
    /// A rough share of the work done, from 0 to 1.
    pub fraction: f64,
    /// The current estimate of each state's value, in the model's own sign.
    pub values: &'a [f64],
    /// No entry of `values` is further than this from the truth, where that is certified.
    pub error_bound: Option<f64>,
}

/// Called after every iteration. `Break` ends the run with its best result so far.
pub type Observer<'a> = Box<dyn FnMut(&Progress<'_>) -> ControlFlow<()> + Send + 'a>;
