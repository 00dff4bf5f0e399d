//! The state-action pairs of a simulator, numbered as a model's are.

use std::ops::Range;

use rand::Rng;
use rmdp_core::memory::ensure_fits;
use rmdp_core::simulator::{GenerativeModel, Step, Tabular};
use rmdp_core::{DecisionRule, Model, ModelBuilder, Objective, PolicyError};
use serde::{Deserialize, Serialize};

use super::rows::Draw;
use crate::LearnError;

/// An upper bound on what a learner stores for a state, or for a pair.
const BYTES_EACH: f64 = 64.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    starts: Vec<usize>,
    actions: Vec<u32>,
    action_count: usize,
    pub objective: Objective,
}

/// Refuses a learner whose state, perhaps read from a file, is not that of this simulator.
pub(super) fn ensure_match(holds: bool) -> Result<(), LearnError> {
    ensure_simulator(holds, || "does not match the learner, which is damaged or was made for another".into())
}

pub(super) fn ensure_simulator(holds: bool, fault: impl FnOnce() -> String) -> Result<(), LearnError> {
    if holds { Ok(()) } else { Err(LearnError::Simulator(fault())) }
}

impl Layout {
    pub fn new(simulator: &impl Tabular) -> Result<Self, LearnError> {
        let (states, action_count) = (simulator.state_count(), simulator.action_count());
        let indexable = states.max(action_count) < u32::MAX as usize;
        ensure_simulator(indexable, || "has 2³² − 1 or more states or actions".into())?;
        ensure_fits("a table of this many states", BYTES_EACH * states as f64)?;
        let pairs: f64 = (0..states).map(|state| simulator.actions(&state).len() as f64).sum();
        ensure_fits("a table of this many pairs", BYTES_EACH * pairs)?;
        ensure_simulator(pairs > 0.0, || "offers no action in any state".into())?;

        let (mut starts, mut actions) = (vec![0], Vec::with_capacity(pairs as usize));
        for state in 0..states {
            let offered = simulator.actions(&state);
            let valid =
                offered.clone().is_sorted_by(|a, b| a < b) && offered.clone().all(|a| a < action_count);
            ensure_simulator(valid, || {
                format!(
                    "must list the actions of state {state} in ascending order, each below {action_count}"
                )
            })?;
            actions.extend(offered.map(|action| action as u32));
            starts.push(actions.len());
        }
        Ok(Self { starts, actions, action_count, objective: simulator.objective() })
    }

    /// Checks that these are the pairs of `simulator`.
    pub fn check(&self, simulator: &impl Tabular) -> Result<(), LearnError> {
        ensure_match(*self == Self::new(simulator)?)
    }

    pub fn state_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn pair_count(&self) -> usize {
        self.actions.len()
    }

    #[inline]
    pub fn pairs(&self, state: usize) -> Range<usize> {
        self.starts[state]..self.starts[state + 1]
    }

    #[inline]
    pub fn action(&self, pair: usize) -> usize {
        self.actions[pair] as usize
    }

    pub fn state(&self, pair: usize) -> usize {
        self.starts.partition_point(|&start| start <= pair) - 1
    }

    #[inline]
    pub fn is_terminal(&self, state: usize) -> bool {
        self.pairs(state).is_empty()
    }

    pub fn has_terminal(&self) -> bool {
        self.starts.windows(2).any(|ends| ends[0] == ends[1])
    }

    #[inline]
    fn pair(&self, state: usize, action: usize) -> Option<usize> {
        let pairs = self.pairs(state);
        Some(pairs.start + self.actions[pairs].binary_search(&action.try_into().ok()?).ok()?)
    }

    /// The pairs that `rule` plays in `state`, with their probabilities.
    #[inline]
    pub fn played(&self, rule: &DecisionRule, state: usize) -> impl Iterator<Item = (usize, f64)> {
        rule.actions(state).filter_map(move |(action, p)| Some((self.pair(state, action)?, p)))
    }

    /// Each state with the pairs that its value depends on: all, or those that `rule` plays.
    pub fn needed(&self, rule: Option<&DecisionRule>) -> Vec<(usize, usize)> {
        let states = 0..self.state_count();
        match rule {
            None => states.flat_map(|state| self.pairs(state).map(move |pair| (state, pair))).collect(),
            Some(rule) => states.flat_map(|s| self.played(rule, s).map(move |(pair, _)| (s, pair))).collect(),
        }
    }

    /// As [`DecisionRule::check`].
    pub fn check_rule(&self, rule: &DecisionRule) -> Result<(), PolicyError> {
        if rule.state_count() != self.state_count() {
            return Err(PolicyError::StateCount { policy: rule.state_count(), model: self.state_count() });
        }
        for state in 0..self.state_count() {
            if rule.action(state).is_none() && !self.is_terminal(state) {
                return Err(PolicyError::Missing { state: state.to_string() });
            }
            if let Some((action, _)) = rule.actions(state).find(|&(a, _)| self.pair(state, a).is_none()) {
                return Err(PolicyError::Unavailable {
                    state: state.to_string(),
                    action: action.to_string(),
                });
            }
        }
        Ok(())
    }

    /// Checks what the simulator answered for `pair`.
    #[inline]
    pub fn check_step(&self, pair: usize, step: &Step<usize>) -> Result<(), LearnError> {
        let Step { next, cost, .. } = *step;
        ensure_simulator(next < self.state_count() && cost.is_finite(), || {
            let (state, action, states) = (self.state(pair), self.action(pair), self.state_count());
            format!(
                "answered action {action} in state {state} with state {next} and cost {cost}: \
                 states must lie below {states}, and costs be finite"
            )
        })
    }

    /// One draw from `pair`, which belongs to `state`.
    #[inline]
    pub fn sample(
        &self,
        simulator: &impl GenerativeModel<State = usize>,
        state: usize,
        pair: usize,
        rng: &mut impl Rng,
    ) -> Result<Draw, LearnError> {
        let step = simulator.sample(&state, self.action(pair), rng);
        self.check_step(pair, &step)?;
        ensure_simulator(!step.terminated || self.is_terminal(step.next), || {
            format!(
                "ends an episode in state {}, and so must offer no actions there: implement `Simulator::actions`",
                step.next
            )
        })?;
        Ok(Draw { next: step.next as u32, cost: step.cost, ends: false })
    }

    /// The model with these pairs, whose rows give `(next state, weight, cost)`.
    pub fn model<Row>(&self, row: impl Fn(usize) -> Row) -> Result<Model, LearnError>
    where
        Row: IntoIterator<Item = (usize, f64, f64)>,
    {
        let mut builder = ModelBuilder::new(self.state_count(), self.action_count, self.objective)?;
        builder.normalize();
        for state in 0..self.state_count() {
            for pair in self.pairs(state) {
                for (next, weight, cost) in row(pair) {
                    builder.transition(
                        state,
                        self.action(pair),
                        next,
                        weight,
                        self.objective.signed(cost),
                    )?;
                }
            }
        }
        Ok(builder.build()?)
    }
}
