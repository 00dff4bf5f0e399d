//! What can be wrong with a set.

use crate::model::Place;
use crate::parameter::OutOfRange;

/// Why a set is malformed, or does not fit a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum SetError {
    #[error(transparent)]
    Parameter(#[from] OutOfRange),
    #[error("the set has {given} {what}, and the model needs {needed}")]
    Length { what: &'static str, given: usize, needed: usize },
    #[error("the set was made for a model with other rows")]
    OtherModel,
    #[error("a wasserstein set needs distances between the states")]
    NoGeometry,
    #[error("row {row}: {cause}")]
    Row { row: usize, cause: &'static str },
    #[error("{place}: [{lower}, {upper}] is not an interval of probabilities")]
    Bounds { place: Place, lower: f64, upper: f64 },
    #[error("{place}: no distribution fits the intervals, whose {side} bounds sum to {}", (.sum * 1e12).round() / 1e12)]
    Empty { place: Place, side: &'static str, sum: f64 },
    #[error("{place}: there is no scenario")]
    NoScenario { place: Place },
    #[error("{place}: scenario {scenario} is not a distribution")]
    Scenario { place: Place, scenario: usize },
}
