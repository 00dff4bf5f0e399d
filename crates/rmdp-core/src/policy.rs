//! Deterministic, randomised and time-dependent policies.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Model;
use crate::model::SUM_TOLERANCE;

const NO_ACTION: u32 = u32::MAX;

/// Why a policy is malformed, or does not fit a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum PolicyError {
    #[error("the policy's probabilities for state {state} are not a distribution: they sum to {sum}")]
    Distribution { state: usize, sum: f64 },
    #[error("the policy covers {policy} states, and the model has {model}")]
    StateCount { policy: usize, model: usize },
    #[error("the policy gives no action for state '{state}'")]
    Missing { state: String },
    #[error("state '{state}' has no action '{action}'")]
    Unavailable { state: String, action: String },
    #[error("{cause} at step {step}")]
    AtStep { step: usize, cause: Box<PolicyError> },
}

/// What to do in each state at one step: an action, or a distribution over actions.
///
/// Actions are indices into [`Model::actions`]. Cloning takes constant time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct DecisionRule(Choices);

#[derive(Clone, Debug, PartialEq)]
enum Choices {
    Deterministic(Arc<[u32]>),
    Randomized(Arc<Mixtures>),
}

/// The `(action, probability)` entries of all states, end to end.
#[derive(Debug, PartialEq)]
struct Mixtures {
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

/// A rule as serde sees it.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Choices")]
enum Stored {
    Deterministic(Arc<[u32]>),
    Randomized(Vec<Vec<(usize, f64)>>),
}

impl DecisionRule {
    /// One action for each state, and `None` for a terminal one.
    pub fn deterministic(actions: impl IntoIterator<Item = Option<usize>>) -> Self {
        // No model has the action 2³² − 2 and more, so `check` still refuses a clamped index.
        let encode = |action: usize| action.min(NO_ACTION as usize - 1) as u32;
        Self(Choices::Deterministic(
            actions.into_iter().map(|action| action.map_or(NO_ACTION, encode)).collect(),
        ))
    }

    /// For each state its `(action, probability)` entries, and none for a terminal one.
    ///
    /// # Errors
    /// If a probability is negative, or a state's sum is further than [`SUM_TOLERANCE`] from 1.
    pub fn randomized(states: impl IntoIterator<Item = Vec<(usize, f64)>>) -> Result<Self, PolicyError> {
        let mut mixtures = Mixtures { starts: vec![0], entries: Vec::new() };
        for (state, mut row) in states.into_iter().enumerate() {
            let sum: f64 = row.iter().map(|&(_, p)| p).sum();
            let rounding = row.len() as f64 * f64::EPSILON;
            let sums_to_one = (sum - 1.0).abs() <= SUM_TOLERANCE + rounding;
            if !row.is_empty() && (!sums_to_one || row.iter().any(|&(_, p)| p < 0.0)) {
                return Err(PolicyError::Distribution { state, sum });
            }
            row.retain(|&(_, p)| p > 0.0);
            row.sort_by_key(|&(action, _)| action);
            row.dedup_by(|next, kept| {
                let repeated = next.0 == kept.0;
                kept.1 += if repeated { next.1 } else { 0.0 };
                repeated
            });
            if (sum - 1.0).abs() > rounding {
                row.iter_mut().for_each(|(_, p)| *p /= sum);
            }
            mixtures.entries.append(&mut row);
            mixtures.starts.push(mixtures.entries.len());
        }
        Ok(Self(Choices::Randomized(mixtures.into())))
    }

    /// Each state's actions with equal probability.
    pub fn uniform(model: &Model) -> Self {
        Self::uniform_at(model, 0)
    }

    /// The actions that each state offers at `step`, with equal probability.
    pub fn uniform_at(model: &Model, step: usize) -> Self {
        let rows = (0..model.state_count()).map(|state| {
            let pairs = model.pairs_at(state, step);
            let probability = 1.0 / pairs.clone().count() as f64;
            pairs.map(|pair| (model.action(pair), probability)).collect()
        });
        Self::randomized(rows).expect("equal shares sum to 1")
    }

    /// The number of states covered.
    pub fn state_count(&self) -> usize {
        match &self.0 {
            Choices::Deterministic(actions) => actions.len(),
            Choices::Randomized(mixtures) => mixtures.starts.len() - 1,
        }
    }

    /// Whether no state mixes actions.
    pub fn is_deterministic(&self) -> bool {
        match &self.0 {
            Choices::Deterministic(_) => true,
            Choices::Randomized(mixtures) => mixtures.starts.windows(2).all(|row| row[1] - row[0] <= 1),
        }
    }

    /// The actions of positive probability in `state`, ascending, with their probabilities.
    #[inline]
    pub fn actions(&self, state: usize) -> impl Iterator<Item = (usize, f64)> + Clone + '_ {
        let (sure, mixed) = match &self.0 {
            Choices::Deterministic(actions) => (Some(actions[state]).filter(|&a| a != NO_ACTION), &[][..]),
            Choices::Randomized(all) => (None, &all.entries[all.starts[state]..all.starts[state + 1]]),
        };
        sure.map(|action| (action as usize, 1.0)).into_iter().chain(mixed.iter().copied())
    }

    /// The pairs of `model` that the rule plays in `state`, with their probabilities. An action
    /// that the state lacks, which [`check`](Self::check) refuses, is left out.
    #[inline]
    pub fn pairs<'a>(
        &'a self,
        model: &'a Model,
        state: usize,
    ) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        self.actions(state).filter_map(move |(action, p)| Some((model.pair(state, action)?, p)))
    }

    /// The likeliest action in `state`, the first of any that tie.
    pub fn action(&self, state: usize) -> Option<usize> {
        self.actions(state)
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map(|(action, _)| action)
    }

    /// Checks that the rule acts in every state of `model` that is not terminal, and uses only
    /// actions that the state offers.
    ///
    /// # Errors
    /// For the first state in which it does not.
    pub fn check(&self, model: &Model) -> Result<(), PolicyError> {
        self.check_at(model, 0)
    }

    /// As [`check`](Self::check), against the rows that hold at `step`. A state whose rows all hold
    /// at other steps may have any action, or none.
    ///
    /// # Errors
    /// For the first state in which the rule does not fit.
    pub fn check_at(&self, model: &Model, step: usize) -> Result<(), PolicyError> {
        if self.state_count() != model.state_count() {
            return Err(PolicyError::StateCount { policy: self.state_count(), model: model.state_count() });
        }
        for state in 0..model.state_count() {
            let (name, terminal) = (|| model.states().get(state).into_owned(), model.is_terminal(state));
            if model.last_step().is_some() && !terminal && model.pairs_at(state, step).next().is_none() {
                continue;
            }
            if self.actions(state).next().is_none() && !terminal {
                return Err(PolicyError::Missing { state: name() });
            }
            if let Some((action, _)) =
                self.actions(state).find(|&(action, _)| model.pair_at(state, action, step).is_none())
            {
                let known = action < model.actions().len();
                let action =
                    if known { model.actions().get(action).into_owned() } else { action.to_string() };
                return Err(PolicyError::Unavailable { state: name(), action });
            }
        }
        Ok(())
    }
}

impl TryFrom<Stored> for DecisionRule {
    type Error = PolicyError;

    fn try_from(stored: Stored) -> Result<Self, PolicyError> {
        match stored {
            Stored::Deterministic(actions) => Ok(Self(Choices::Deterministic(actions))),
            Stored::Randomized(rows) => Self::randomized(rows),
        }
    }
}

impl From<DecisionRule> for Stored {
    fn from(rule: DecisionRule) -> Self {
        match rule.0 {
            Choices::Deterministic(actions) => Self::Deterministic(actions),
            Choices::Randomized(_) => {
                Self::Randomized((0..rule.state_count()).map(|state| rule.actions(state).collect()).collect())
            }
        }
    }
}

/// A Markov policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Policy {
    /// The same rule at every step.
    Stationary(DecisionRule),
    /// One rule for each step of a finite horizon, from step 0.
    TimeDependent(Vec<DecisionRule>),
}

impl Policy {
    /// The rule at `step`, or `None` past the policy's horizon.
    pub fn rule(&self, step: usize) -> Option<&DecisionRule> {
        match self {
            Self::Stationary(rule) => Some(rule),
            Self::TimeDependent(rules) => rules.get(step),
        }
    }

    /// Every rule, in order of step.
    pub fn rules(&self) -> &[DecisionRule] {
        match self {
            Self::Stationary(rule) => std::slice::from_ref(rule),
            Self::TimeDependent(rules) => rules,
        }
    }

    /// Checks each of the first `steps` steps' rules [against its rows](DecisionRule::check_at).
    ///
    /// # Errors
    /// For the first step and state in which the policy does not fit.
    pub fn check(&self, model: &Model, steps: usize) -> Result<(), PolicyError> {
        let distinct = match (self, model.last_step()) {
            (Self::Stationary(rule), None) => return rule.check(model),
            (Self::Stationary(_), Some(last)) => last.saturating_add(2),
            (Self::TimeDependent(rules), _) => rules.len(),
        };
        (0..steps.min(distinct)).filter_map(|step| Some((step, self.rule(step)?))).try_for_each(
            |(step, rule)| {
                rule.check_at(model, step).map_err(|cause| PolicyError::AtStep { step, cause: cause.into() })
            },
        )
    }

    /// The likeliest action in `state` at the first step.
    pub fn action(&self, state: usize) -> Option<usize> {
        self.rule(0)?.action(state)
    }
}

impl From<DecisionRule> for Policy {
    fn from(rule: DecisionRule) -> Self {
        Self::Stationary(rule)
    }
}
