//! Why a policy-conditioned problem cannot be posed or solved.

use rmdp_core::PolicyError;
use rmdp_core::memory::OutOfMemory;
use rmdp_core::model::Place;
use rmdp_core::parameter::{self, OutOfRange};

/// Why a policy-conditioned problem cannot be posed or solved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    #[error(transparent)]
    Parameter(#[from] OutOfRange),
    #[error("expected {expected} {what}, found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("{place}: a feature is not finite")]
    Feature { place: Place },
    #[error(
        "the uncertainty set is empty: no dynamics on the support give the reference policy these \
         statistics; widen the slack, or check the support and the start distribution"
    )]
    EmptySet {
        /// Weights `ω` such that every attainable `ω·κ` exceeds all that the slack allows.
        direction: Vec<f64>,
    },
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("the policy does not fit: {0}")]
    Mismatch(&'static str),
    #[error("the values overflow double precision: scale the payoffs and features down")]
    Overflow,
    #[error(transparent)]
    Log(#[from] LogError),
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

/// Why some trajectories cannot have come from the reference policy on the support.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum LogError {
    #[error("{kind} {index} is out of range: the model has {count} {kind}s")]
    OutOfRange { kind: &'static str, index: usize, count: usize },
    #[error("an episode starts in state '{state}', to which the start distribution gives no probability")]
    Start { state: String },
    #[error("a step starts in state '{state}', but the step before ended in '{previous}'")]
    Jump { state: String, previous: String },
    #[error("state '{state}' has no action '{action}'")]
    Unavailable { state: String, action: String },
    #[error("{place}: the reference policy never takes this action")]
    NeverTaken { place: Place },
    #[error("{place}: the next state '{next}' is outside the support")]
    OutsideSupport { place: Place, next: String },
    #[error("an episode has more steps than the horizon of {horizon}")]
    TooLong { horizon: usize },
    #[error("an episode ends after {steps} of {horizon} steps, and not in a terminal state")]
    TooShort { steps: usize, horizon: usize },
    #[error("the last episode was not ended")]
    Unfinished,
    #[error("the statistics need at least {needed} episodes, and the log has {episodes}")]
    TooFew { episodes: u64, needed: u64 },
}

impl Error {
    pub(super) fn require_count(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Count { what, expected, found }) }
    }

    pub(super) fn require_finite(name: &'static str, values: &[f64]) -> Result<(), Self> {
        Ok(values.iter().try_for_each(|&x| parameter::require(x.is_finite(), name, "finite", x))?)
    }

    pub(super) fn require_nonnegative(name: &'static str, values: &[f64]) -> Result<(), Self> {
        Ok(values.iter().try_for_each(|&x| parameter::non_negative(name, x))?)
    }
}
