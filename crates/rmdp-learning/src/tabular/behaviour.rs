//! The actions that a learner takes along its trajectory.

use rand::{Rng, RngExt};
use rmdp_core::{DecisionRule, parameter};
use serde::{Deserialize, Serialize};

use super::table::Table;
use crate::LearnError;

/// How [`QLearning`](crate::QLearning) picks the actions that it learns from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Behaviour {
    /// Each of the state's actions with equal probability.
    #[default]
    Uniform,
    /// Uniformly with this probability. Otherwise an untried action, or else the best so far.
    EpsilonGreedy(f64),
    /// As this rule says. Q-learning then finds the best policy among the actions that it plays.
    Rule(DecisionRule),
}

impl Behaviour {
    pub(super) fn check(&self, Table { layout, evaluated, .. }: &Table) -> Result<(), LearnError> {
        let covered = match self {
            Self::Uniform => true,
            Self::EpsilonGreedy(epsilon) => {
                parameter::fraction("probability of exploring", *epsilon)?;
                *epsilon > 0.0 || evaluated.is_none()
            }
            Self::Rule(rule) => {
                layout.check_rule(rule)?;
                let plays = |state, action| rule.actions(state).any(|(played, _)| played == action);
                evaluated.iter().all(|target| {
                    (0..layout.state_count()).all(|s| target.actions(s).all(|(action, _)| plays(s, action)))
                })
            }
        };
        let uncovered = "the behaviour policy must play every action that the evaluated policy does";
        if covered { Ok(()) } else { Err(LearnError::Unsupported(uncovered)) }
    }

    /// The pair to play, unless `state` has none.
    #[inline]
    pub(super) fn choose(&self, table: &Table, state: usize, rng: &mut impl Rng) -> Option<usize> {
        let layout = &table.layout;
        if state >= layout.state_count() || layout.is_terminal(state) {
            return None;
        }
        match self {
            Self::EpsilonGreedy(epsilon) if !rng.random_bool(*epsilon) => {
                table.least(state, |entry| (entry.updates > 0, entry.latest))
            }
            Self::Uniform | Self::EpsilonGreedy(_) => Some(rng.random_range(layout.pairs(state))),
            Self::Rule(rule) => {
                let draw: f64 = rng.random();
                let reached =
                    |(pair, mass), (next, p)| if mass > draw { (pair, mass) } else { (next, mass + p) };
                layout.played(rule, state).reduce(reached).map(|(pair, _)| pair)
            }
        }
    }

    /// Whether every action that the value of `state` will depend on has been updated. Until then one bad action can make
    /// it look far worse than it is.
    #[inline]
    pub(super) fn has_tried_all(&self, table: &Table, state: usize) -> bool {
        let is_tried = |pair: usize| table.entries[pair].updates > 0;
        match (&table.evaluated, self) {
            (Some(rule), _) | (None, Self::Rule(rule)) => {
                table.layout.played(rule, state).all(|(pair, _)| is_tried(pair))
            }
            _ => table.layout.pairs(state).all(is_tried),
        }
    }
}
