//! How play goes under a policy, on the chain that a sample gives.

use rmdp_core::Policy;
use rmdp_core::memory::ensure_fits;

use super::question::{Question, Rows};
use super::sample::Sample;
use crate::LearnError;

/// That of backward induction, as a share of the values.
const ROUNDING: f64 = 1e-10;

pub(super) struct Course {
    /// The cost from the start.
    pub value: f64,
    /// What the solver and rounding may add to it.
    pub error: f64,
    /// One for each step of a horizon, or one for all time.
    pub stages: Vec<Stage>,
}

pub(super) struct Stage {
    /// The discounted visits to each state, or its long-run share.
    pub visits: Vec<f64>,
    /// The value, or the bias, of arriving in each state.
    pub onward: Vec<f64>,
}

impl Course {
    pub fn new(question: &Question, sample: &Sample<'_>, policy: &Policy) -> Result<Self, LearnError> {
        if let Some(horizon) = question.criterion.horizon() {
            return Self::over(horizon, question, sample, policy);
        }
        let mut rows = Rows::new(sample.log);
        for state in in_play(sample) {
            sample.for_each(&sample.row(policy, 0, state), |outcome, probability| {
                rows.push(outcome, probability)
            });
            rows.close(state, 0.0);
        }
        let (solution, visits) = question.solve_chain(rows)?;
        let value = question.start.mean(&solution.values);
        let error = solution.error_bound.unwrap_or(0.0);
        Ok(Self {
            value,
            error,
            stages: vec![Stage { visits, onward: solution.bias.unwrap_or(solution.values) }],
        })
    }

    fn over(
        horizon: usize,
        question: &Question,
        sample: &Sample<'_>,
        policy: &Policy,
    ) -> Result<Self, LearnError> {
        let states = sample.log.state_count();
        ensure_fits(
            "the values at every step of this horizon",
            horizon as f64 * (64.0 * states as f64 + 200.0),
        )?;
        let (mut stages, mut values) = (Vec::with_capacity(horizon), question.final_costs.clone());
        for step in (0..horizon).rev() {
            let onward = std::mem::replace(&mut values, vec![0.0; states]);
            for state in in_play(sample) {
                values[state] = sample.mean(&sample.row(policy, step, state), question.worth(&onward));
            }
            stages.push(Stage { visits: Vec::new(), onward });
        }
        stages.reverse();
        let mut masses = question.start.probabilities(states);
        for (step, Stage { visits, .. }) in stages.iter_mut().enumerate() {
            *visits = std::mem::replace(&mut masses, vec![0.0; states]);
            for state in in_play(sample).filter(|&state| visits[state] > 0.0) {
                sample.for_each(&sample.row(policy, step, state), |outcome, probability| {
                    masses[outcome.next] += question.discount * visits[state] * probability;
                });
            }
        }
        let size = values.iter().map(|value| value.abs()).fold(0.0, f64::max);
        Ok(Self { value: question.start.mean(&values), error: ROUNDING * size, stages })
    }
}

/// The states that have a row, the unknown included.
pub(super) fn in_play(sample: &Sample<'_>) -> impl Iterator<Item = usize> {
    (0..sample.log.state_count()).filter(|&state| !sample.log.is_over(state))
}
