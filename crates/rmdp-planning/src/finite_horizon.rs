//! A finite horizon, by backward induction: `V₀` is the terminal cost, and `Vₖ₊₁ = TVₖ` on the rows
//! that hold `k + 1` steps before the end.

use std::ops::{ControlFlow, Range};

use rmdp_core::memory::ensure_fits;
use rmdp_core::{DecisionRule, Policy, Progress, Stop};

use crate::bellman::{Bellman, Play, report};
use crate::vector::{magnitude, remove_offset};
use crate::{PlanError, Problem, Solution, Solver, stages};

/// The `fixed` states keep the given cost at every step, the last entry for a state counting.
pub(crate) fn solve(
    problem: &Problem<'_>,
    horizon: usize,
    discount: f64,
    fixed: &[(usize, f64)],
    solver: &mut Solver<'_>,
) -> Result<Solution, PlanError> {
    let per_state = if problem.shared_budget().is_some() { 100.0 } else { 4.0 };
    let bytes_per_step = per_state * problem.model.state_count() as f64 + 64.0;
    ensure_fits("a policy for every step of this horizon", horizon as f64 * bytes_per_step)?;

    let mut induction = Induction {
        problem,
        horizon,
        discount,
        fixed,
        values: problem.terminal_costs(),
        offset: 0.0,
        error: 0.0,
        largest: f64::from(!fixed.is_empty()),
        rules: Vec::new(),
        estimate: Vec::new(),
        bound: Some(0.0),
        iterations: 0,
    };
    induction.pin();
    induction.report(0.0);
    let stop = stages::backwards(problem, horizon, |stage, steps| induction.run(stage, steps, solver))?;
    Ok(induction.into_solution(stop.unwrap_or(Stop::Converged)))
}

struct Induction<'a> {
    problem: &'a Problem<'a>,
    horizon: usize,
    discount: f64,
    fixed: &'a [(usize, f64)],
    /// The values so far are `values + offset`, give or take `error`.
    values: Vec<f64>,
    offset: f64,
    error: f64,
    /// The size of the answer, over all the steps of the policy.
    largest: f64,
    /// From the last step to the first.
    rules: Vec<DecisionRule>,
    /// The result, in the model's own sign.
    estimate: Vec<f64>,
    bound: Option<f64>,
    iterations: u64,
}

impl Induction<'_> {
    /// Backs the values up through the `steps` at which the rows of `stage` hold.
    fn run(
        &mut self,
        stage: &Problem<'_>,
        steps: Range<usize>,
        solver: &mut Solver<'_>,
    ) -> Result<ControlFlow<Stop>, PlanError> {
        let Self { problem, horizon, discount, .. } = *self;
        let (mut bellman, mut next) = (Bellman::new(stage, discount), vec![0.0; self.values.len()]);
        // Whether the operator is the same at every step still to go, and shifts with the values.
        let repeats = steps.start == 0 && self.fixed.is_empty();
        for step in steps.clone().rev() {
            self.iterations += 1;
            let residual = bellman.apply(&self.values, &mut next, Play::of(stage, step), None)?;
            if problem.policy.is_none() {
                let unchanged = step + 1 < steps.end && !residual.switched && stage.shared_budget().is_none();
                self.rules
                    .push(self.rules.last().filter(|_| unchanged).cloned().unwrap_or_else(|| bellman.rule()));
            }
            // Each step still to go adds between min d and max d, discounted once more.
            let tail = if repeats { geometric_sum(discount, step) } else { 0.0 };
            let to_go = tail * (residual.span.middle() - (1.0 - discount) * self.offset);
            std::mem::swap(&mut self.values, &mut next);
            self.pin();
            self.offset *= discount;
            if self.fixed.is_empty() {
                self.offset += remove_offset(&mut self.values);
            }
            self.error = discount * self.error + residual.noise + 2.0 * f64::EPSILON * self.offset.abs();
            self.report(to_go);

            let size = magnitude(&self.estimate);
            if !(size + self.error).is_finite() {
                return Err(PlanError::Overflow);
            }
            let bounded = step == 0 || (repeats && !matches!(problem.policy, Some(Policy::TimeDependent(_))));
            let ahead = tail * (residual.radius() + 4.0 * f64::EPSILON * self.offset.abs());
            self.bound = bounded.then_some(self.error + ahead + 8.0 * f64::EPSILON * size);
            let (iteration, error_bound) = (self.iterations, self.bound);
            let fraction = iteration as f64 / horizon as f64;
            let early =
                solver.poll(&Progress { iteration, fraction, values: &self.estimate, error_bound }, u64::MAX);
            self.largest = self.largest.max(residual.cost).max(size - self.error);
            if step == 0 && self.bound > Some(solver.tolerance_for(problem.size_of(self.largest))) {
                return Ok(ControlFlow::Break(Stop::Precision));
            } else if let Some(early) = early.filter(|_| step > 0) {
                return Ok(ControlFlow::Break(early));
            }
            bellman.accuracy =
                1e-3 * solver.tolerance_for(residual.cost.max(magnitude(&self.values))) / horizon as f64;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn pin(&mut self) {
        self.fixed.iter().for_each(|&(state, cost)| self.values[state] = cost);
    }

    /// Takes the values so far, and what is still `to_go`, as the estimate.
    fn report(&mut self, to_go: f64) {
        let (offset, objective) = (self.offset + to_go, self.problem.model.objective());
        report(self.problem, &self.values, offset, &mut self.estimate);
        // A terminal state is worth 0 only if it has no terminal value.
        for (state, _) in self.problem.terminal_values.iter().enumerate().filter(|(_, value)| **value != 0.0)
        {
            self.estimate[state] = objective.signed(self.values[state] + offset);
        }
        self.fixed.iter().for_each(|&(state, cost)| self.estimate[state] = objective.signed(cost));
    }

    fn into_solution(self, stop: Stop) -> Solution {
        let Self { problem, horizon, mut rules, .. } = self;
        let policy = problem.policy.cloned().unwrap_or_else(|| {
            // A run that was cut short repeats its last rule, as far as the rows stay the same.
            while let Some(last) = rules.last().filter(|_| rules.len() < horizon) {
                let step = horizon - 1 - rules.len();
                let fits = problem.model.last_step().is_none() || last.check_at(problem.model, step).is_ok();
                rules.push(if fits { last.clone() } else { DecisionRule::uniform_at(problem.model, step) });
            }
            rules.reverse();
            Policy::TimeDependent(rules)
        });
        let (mut values, error_bound, iterations) = (self.estimate, self.bound, self.iterations);
        for (value, runs_out) in values.iter_mut().zip(problem.model.runs_out_of_rows(horizon)) {
            *value = if runs_out { f64::NAN } else { *value };
        }
        Solution { policy, values, bias: None, error_bound, stop, iterations }
    }
}

/// `γ + γ² + … + γⁿ`.
fn geometric_sum(discount: f64, n: usize) -> f64 {
    if discount == 1.0 || n == 0 {
        return n as f64;
    }
    -discount * (n as f64 * discount.ln()).exp_m1() / (1.0 - discount)
}
