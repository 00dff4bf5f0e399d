//! Why a problem cannot be solved.

use rmdp_core::dense::DenseError;
use rmdp_core::memory::OutOfMemory;
use rmdp_core::parameter::OutOfRange;
use rmdp_core::sets::SetError;
use rmdp_core::{ModelError, PolicyError};

/// Why a problem cannot be posed or solved. Running out of iterations is not among the reasons.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum PlanError {
    #[error(transparent)]
    Parameter(#[from] OutOfRange),
    #[error("the policy covers {policy} steps, and the horizon is {horizon}")]
    Steps { policy: usize, horizon: usize },
    #[error("the model's rows depend on the step, so it needs a horizon")]
    NeedsHorizon,
    #[error("the model has durations, which a discount or a horizon would not count: use average cost")]
    Durations,
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("the values overflow double precision: scale the costs down")]
    Overflow,
    #[error(transparent)]
    Set(#[from] SetError),
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Dense(#[from] DenseError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}
