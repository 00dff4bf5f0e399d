//! What can be wrong with a model.

use std::fmt;

use super::Names;
use crate::memory::OutOfMemory;

/// The state and action that an error is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The state's index.
    pub state: usize,
    /// The action's index.
    pub action: usize,
    description: String,
}

impl Place {
    pub(super) fn new(states: &Names, state: usize, actions: &Names, action: usize) -> Self {
        let description = format!("state '{}', action '{}'", states.get(state), actions.get(action));
        Self { state, action, description }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// Why some transitions do not make a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum ModelError {
    #[error("the model has no transitions")]
    Empty,
    #[error("{count} {kind}s are more than the limit of {}", u32::MAX)]
    TooMany { kind: &'static str, count: usize },
    #[error("{kind} {index} is out of range: the model has {count} {kind}s")]
    OutOfRange { kind: &'static str, index: usize, count: usize },
    #[error("two {kind}s are named '{name}'")]
    RepeatedName { kind: &'static str, name: String },
    #[error("{place}: {probability} is not a probability")]
    Probability { place: Place, probability: f64 },
    #[error("{place}: the probabilities sum to {}, not 1", (.sum * 1e12).round() / 1e12)]
    Sum { place: Place, sum: f64 },
    #[error("{place}: a cost or reward is not finite")]
    Cost { place: Place },
    #[error("malformed model: {0}")]
    Layout(&'static str),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}
