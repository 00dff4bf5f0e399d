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
    /// The step, if the pair holds at only one.
    pub step: Option<usize>,
    description: String,
}

impl Place {
    pub(super) fn new(
        states: &Names,
        state: usize,
        actions: &Names,
        action: usize,
        step: Option<u32>,
    ) -> Self {
        Self::named(state, action, [&states.get(state), &actions.get(action)], step)
    }

    pub(crate) fn named(
        state: usize,
        action: usize,
        [state_name, action_name]: [&str; 2],
        step: Option<u32>,
    ) -> Self {
        let when = step.map_or(String::new(), |step| format!(", step {step}"));
        let description = format!("state '{state_name}', action '{action_name}'{when}");
        Self { state, action, step: step.map(|step| step as usize), description }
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
    #[error("{place}: the duration must be positive and finite, not {duration}")]
    Duration { place: Place, duration: f64 },
    #[error("{place}: there is no duration, and other pairs have one")]
    MissingDuration { place: Place },
    #[error("{place}: the durations {first} and {second} differ, and a pair takes one")]
    TwoDurations { place: Place, first: f64, second: f64 },
    #[error("a model has steps or durations, not both: steps need a horizon, which takes no durations")]
    StepsAndDurations,
    #[error("{place}: this action also has a row for every step")]
    MixedSteps { place: Place },
    #[error("no row holds at step {step}; steps count from 0")]
    EmptyStep { step: usize },
    #[error(
        "play can be in state '{state}' at step {step}, and the state has no rows for that step; \
         steps count from 0, and the model's last is {last}"
    )]
    MissingStep { state: String, step: usize, last: usize },
    #[error(
        "the model's steps run from {first} to {last}, and a horizon of {horizon} has the steps from 0 to {}: \
         count the steps from 0",
        .horizon - 1
    )]
    LateSteps { first: usize, last: usize, horizon: usize },
    #[error("{probability} is not a probability of starting")]
    StartProbability { probability: f64 },
    #[error("the probabilities of starting sum to {}, not 1", (.sum * 1e12).round() / 1e12)]
    StartSum { sum: f64 },
    #[error("{place}: the next state '{next}' is out of range")]
    NextState { place: Place, next: String },
    #[error("the start, state '{state}', is out of range")]
    StartState { state: String },
    #[error("state {index} is '{state}', whose index is another")]
    Index { state: String, index: usize },
    #[error("{place}: there are more outcomes than the limit of {limit}")]
    Outcomes { place: Place, limit: usize },
    #[error("{place}: the states reached pass the limit of {limit}: bound them, or raise the limit")]
    Endless { place: Place, limit: usize },
    #[error("{place}: the dynamics gave other outcomes than before")]
    Changed { place: Place },
    #[error(
        "the outline of a generated model has no rows: use the generated model itself, or its stored form"
    )]
    Outline,
    #[error("malformed model: {0}")]
    Layout(&'static str),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}
