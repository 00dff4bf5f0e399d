//! What can be wrong with a named model's parameters.

use rmdp_core::ModelError;
use rmdp_core::memory::OutOfMemory;

/// Why some parameters, or a text that should give them, describe no model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum EnvError {
    #[error("no built-in model is named '{name}': choose from {}", .known.join(", "))]
    UnknownModel { name: String, known: Vec<&'static str> },
    #[error("'{setting}' is not a setting of this model, which takes {}", .known.join(", "))]
    UnknownSetting { setting: String, known: Vec<String> },
    #[error("{parameter} is given twice")]
    Repeated { parameter: &'static str },
    #[error("{parameter} must be {expected}, not '{found}'")]
    Parameter { parameter: &'static str, expected: String, found: String },
    #[error("lake map, row {row}, column {column}: '{found}' is not S, F, H or G")]
    Tile { row: usize, column: usize, found: char },
    #[error("lake map, row {row}: {found} tiles, but row 0 has {expected}")]
    RaggedMap { row: usize, found: usize, expected: usize },
    #[error("a lake map needs exactly one S and at least one G, not {starts} and {goals}")]
    Landmarks { starts: usize, goals: usize },
    #[error("this model has continuous states and no transition table: it is a simulator for `learn`")]
    NoTable,
    #[error("this model has no features of its transitions; gridworld and invasive-species do")]
    NoFeatures,
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl EnvError {
    pub(crate) fn parameter(
        parameter: &'static str,
        expected: impl Into<String>,
        found: impl ToString,
    ) -> Self {
        Self::Parameter { parameter, expected: expected.into(), found: found.to_string() }
    }
}
