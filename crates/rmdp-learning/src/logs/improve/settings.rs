//! Checking the settings against a log, and what follows from them.

use rmdp_core::model::Start;
use rmdp_core::{PolicyError, parameter};
use rmdp_planning::Criterion;

use super::outcomes::{Outcomes, Role, mean_probability};
use super::question::Question;
use super::{Improve, LoggedStep};
use crate::logs::ceilings::{Ceiling, Ceilings};
use crate::logs::check_doubt;
use crate::{Arrival, LearnError};

impl Improve {
    pub(super) fn check(&self, steps: &[LoggedStep]) -> Result<(), LearnError> {
        check_doubt(self.confidence, self.payoff_range)?;
        self.criterion.check()?;
        let horizon = self.criterion.horizon();
        for policy in self.baseline.iter().chain(&self.given) {
            if let Some(rule) = policy.rules().iter().find(|rule| rule.state_count() != self.states) {
                return Err(PolicyError::StateCount { policy: rule.state_count(), model: self.states }.into());
            }
            if policy.rule(horizon.map_or(usize::MAX, |horizon| horizon.saturating_sub(1))).is_none() {
                return Err(LearnError::Unsupported(
                    "a policy that depends on the step needs a horizon within its own",
                ));
            }
        }
        if steps.iter().all(|step| step.count == 0) {
            return Err(LearnError::Log("is empty".into()));
        }
        let [low, high] = self.payoff_range.unwrap_or([-f64::MAX, f64::MAX]);
        for (row, step) in steps.iter().enumerate() {
            let fault = |cause| Err(LearnError::Row { row, cause });
            if step.state.max(step.arrival.state().unwrap_or(0)) as usize >= self.states {
                return fault("has a state that is out of range");
            }
            if step.count == 0 || !(low..=high).contains(&step.payoff) {
                return fault("has a payoff that is out of range, or a count of 0");
            }
            let chance = |baseline| mean_probability(baseline, step.state as usize, step.action as usize);
            if self.baseline.as_ref().is_some_and(|baseline| chance(baseline) == 0.0) {
                return Err(LearnError::Contradiction { row });
            }
        }
        Ok(())
    }

    /// The payoff that costs 1: a power of two near the largest, so that squares and fourth powers stay in range.
    pub(super) fn unit(&self, steps: &[LoggedStep]) -> f64 {
        let payoffs =
            steps.iter().map(|step| step.payoff).chain(self.terminal_values.iter().flatten().copied());
        let largest = payoffs.map(f64::abs).fold(0.0, f64::max);
        self.objective.signed(if largest.is_normal() { largest.log2().floor().exp2() } else { 1.0 })
    }

    pub(super) fn question(&self, log: &Outcomes, start: Start, unit: f64) -> Result<Question, LearnError> {
        let discount = match self.criterion {
            Criterion::Discounted { discount } | Criterion::FiniteHorizon { discount, .. } => discount,
            Criterion::Total if !log.has_endings() => {
                return Err(LearnError::Log("flags no step as terminated, so it shows no total".into()));
            }
            Criterion::Average { .. } | Criterion::Total => 1.0,
            _ => {
                return Err(LearnError::Unsupported(
                    "a log takes a discount, a horizon, the average or the total",
                ));
            }
        };
        let last = start.states().max().unwrap_or(0);
        parameter::require(last < self.states, "initial state", "a state of the log", last as f64)?;
        let mut final_costs = vec![0.0; log.state_count()];
        if let Some(values) = &self.terminal_values {
            let fits = values.len() == self.states && values.iter().all(|value| value.is_finite());
            parameter::require(
                fits,
                "terminal values",
                "finite, and one for each state",
                values.len() as f64,
            )?;
            let in_play: Vec<usize> =
                (0..self.states).filter(|&state| log.roles[state] != Role::Terminal).collect();
            for &state in &in_play {
                final_costs[state] = values[state] / unit;
                final_costs[log.unknown()] += final_costs[state] / in_play.len() as f64;
            }
        }
        let criterion = if let Criterion::Average { .. } = self.criterion {
            Criterion::AVERAGE
        } else {
            self.criterion.clone()
        };
        Ok(Question { criterion, discount, start, final_costs })
    }

    /// Without a given range, a step that goes on costs no more than the worst such in the log.
    pub(super) fn ceilings(&self, steps: &[LoggedStep], unit: f64) -> Ceilings {
        let costs = steps.iter().map(|step| (step.state, step.action, step.arrival, step.payoff / unit));
        let given = self.payoff_range.map(|[low, high]| f64::max(low / unit, high / unit));
        let worst = |only_going_on: bool| {
            let counted = costs
                .clone()
                .filter(|(_, _, arrival, _)| !only_going_on || matches!(arrival, Arrival::In(_)));
            given.or_else(|| counted.map(|(.., cost)| cost).reduce(f64::max))
        };
        let ending = worst(false).expect("the log has a step");
        let usual = Ceiling { going_on: worst(true).unwrap_or(ending), ending };
        if self.known_payoffs { Ceilings::known(usual, costs) } else { Ceilings::even(usual) }
    }
}
