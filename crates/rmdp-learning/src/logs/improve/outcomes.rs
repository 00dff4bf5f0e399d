//! The distinct outcomes of a log, by state and action, with what the baseline says of each pair.

use std::ops::Range;

use rmdp_core::Policy;

use super::history::LoggedStep;
use crate::Arrival;

/// A pair with this many steps, logged or expected, is not a matter of chance.
const SURE: f64 = 5.0;

/// A next state with its cost.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Outcome {
    pub next: usize,
    pub cost: f64,
}

pub(super) struct Pair {
    pub action: usize,
    pub outcomes: Range<usize>,
    /// In the whole log.
    pub steps: f64,
    /// Its probability under the baseline.
    pub usual: f64,
    /// The chance that a log with as many steps in the state shows this pair at all.
    pub chance: f64,
}

/// What the log shows of a state.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Absent,
    /// Every arrival ends the episode.
    Terminal,
    InPlay,
}

/// Two states follow the log's own: the [`end`](Self::end) of an episode, and one that stands for the
/// [`unknown`](Self::unknown).
pub(super) struct Outcomes {
    pair_starts: Vec<usize>,
    pub pairs: Vec<Pair>,
    pub outcomes: Vec<Outcome>,
    /// The outcome of each row of the log.
    pub of_row: Vec<usize>,
    pub roles: Vec<Role>,
}

impl Outcomes {
    /// A payoff of `unit` costs 1.
    pub fn new(steps: &[LoggedStep], states: usize, unit: f64) -> Self {
        let mut roles = vec![Role::Absent; states];
        let mut rows = Vec::with_capacity(steps.len());
        for (row, step) in steps.iter().enumerate() {
            roles[step.state as usize] = Role::InPlay;
            let next = match step.arrival {
                Arrival::In(next) => {
                    roles[next as usize] = Role::InPlay;
                    next
                }
                Arrival::Terminated(last) => {
                    let role =
                        last.map(|last| &mut roles[last as usize]).filter(|role| **role == Role::Absent);
                    role.into_iter().for_each(|role| *role = Role::Terminal);
                    states as u32
                }
            };
            rows.push(((step.state, step.action, next), step.payoff / unit, row));
        }
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

        let (mut pair_starts, mut pairs, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        let mut of_row = vec![0; steps.len()];
        for rows in rows.chunk_by(|(a, ..), (b, ..)| (a.0, a.1) == (b.0, b.1)) {
            let ((state, action, _), first) = (rows[0].0, outcomes.len());
            for alike in rows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                alike.iter().for_each(|&(.., row)| of_row[row] = outcomes.len());
                outcomes.push(Outcome { next: alike[0].0.2 as usize, cost: alike[0].1 });
            }
            pair_starts.resize(state as usize + 1, pairs.len());
            let steps = rows.iter().map(|&(.., row)| steps[row].count as f64).sum();
            pairs.push(Pair {
                action: action as usize,
                outcomes: first..outcomes.len(),
                steps,
                usual: 0.0,
                chance: 1.0,
            });
        }
        pair_starts.resize(states + 3, pairs.len());
        Self { pair_starts, pairs, outcomes, of_row, roles }
    }

    /// Takes note of the `baseline`. If it `is_given`, and not the log's own frequencies, the log may lack some of its
    /// actions.
    pub fn made_by(&mut self, baseline: &Policy, is_given: bool) {
        for state in 0..self.end() {
            let (steps, pairs) = (self.steps_in(state), self.pairs_of(state));
            for pair in &mut self.pairs[pairs] {
                pair.usual = mean_probability(baseline, state, pair.action);
                if is_given && pair.steps < SURE {
                    pair.chance = -(steps * (-pair.usual).ln_1p()).exp_m1();
                }
            }
        }
    }

    /// Whether the log lacks an action of this `probability` in `state` by mere chance.
    pub fn may_lack(&self, state: usize, probability: f64) -> bool {
        probability * self.steps_in(state) < SURE
    }

    pub fn end(&self) -> usize {
        self.roles.len()
    }

    pub fn unknown(&self) -> usize {
        self.end() + 1
    }

    /// With those two.
    pub fn state_count(&self) -> usize {
        self.end() + 2
    }

    pub fn is_over(&self, state: usize) -> bool {
        state == self.end() || self.roles.get(state) == Some(&Role::Terminal)
    }

    pub fn has_endings(&self) -> bool {
        self.outcomes.iter().any(|outcome| outcome.next == self.end())
    }

    pub fn pairs_of(&self, state: usize) -> Range<usize> {
        self.pair_starts[state]..self.pair_starts[state + 1]
    }

    pub fn pair(&self, state: usize, action: usize) -> Option<usize> {
        let pairs = self.pairs_of(state);
        self.pairs[pairs.clone()]
            .binary_search_by_key(&action, |pair| pair.action)
            .ok()
            .map(|at| pairs.start + at)
    }

    pub fn steps_in(&self, state: usize) -> f64 {
        self.pairs[self.pairs_of(state)].iter().map(|pair| pair.steps).sum()
    }
}

/// The probability of `action` in `state`, averaged over the steps of `policy`.
pub(super) fn mean_probability(policy: &Policy, state: usize, action: usize) -> f64 {
    let actions = policy.rules().iter().flat_map(|rule| rule.actions(state));
    let total: f64 = actions.filter(|&(own, _)| own == action).map(|(_, probability)| probability).sum();
    (total / policy.rules().len() as f64).min(1.0)
}
