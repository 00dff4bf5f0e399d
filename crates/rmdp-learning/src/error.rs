//! Why learning cannot start, or go on.

use rmdp_core::memory::OutOfMemory;
use rmdp_core::parameter::OutOfRange;
use rmdp_core::sets::SetError;
use rmdp_core::{ModelError, PolicyError};
use rmdp_planning::PlanError;

/// Why learning cannot start, or go on. Spending the sample budget is not among the reasons.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum LearnError {
    #[error(transparent)]
    Parameter(#[from] OutOfRange),
    #[error("the run diverged: {what} went far beyond what the costs allow. Try a smaller step size")]
    Diverged { what: &'static str },
    #[error("too few samples were drawn to cover every state-action pair once")]
    TooFewSamples,
    #[error(
        "the relative values are still drifting apart: the average cost differs between states, or the \
         model mixes too slowly for this many samples. The plug-in learner handles both"
    )]
    Unsettled,
    #[error("the simulator {0}")]
    Simulator(String),
    #[error("the log {0}")]
    Log(String),
    #[error("row {row} of the log {cause}")]
    Row { row: usize, cause: &'static str },
    #[error("row {row} of the log has an action that the baseline never takes in its state")]
    Contradiction { row: usize },
    #[error("interrupted before there was a result")]
    Interrupted,
    #[error("{0}")]
    Unsupported(&'static str),
    #[error(transparent)]
    Set(#[from] SetError),
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}
