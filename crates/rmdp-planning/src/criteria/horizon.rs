//! A finite horizon, by backward induction: `V₀` is the terminal cost, and `Vₖ₊₁ = TVₖ` on the rows that hold
//! `k + 1` steps before the end.

use std::ops::{ControlFlow, Range};

use rmdp_core::memory::ensure_fits;
use rmdp_core::{DecisionRule, Objective, Policy, Stop};

use super::stages;
use crate::bellman::{Freeze, Play};
use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::monitor::{Halt, Monitor};
use crate::problem::Problem;
use crate::solution::Solution;
use crate::span::magnitude;
use crate::values::{Point, Values};

/// The share of the tolerance that the sets may use up, over all steps.
const SET_ACCURACY: f64 = 1e-3;

pub(crate) fn solve(
    problem: &Problem<'_>,
    horizon: usize,
    discount: f64,
    monitor: &mut Monitor<'_, '_>,
) -> Result<Solution, PlanError> {
    let per_state = if Game::new(problem, 0, discount).shared_budget().is_some() { 40.0 } else { 4.0 };
    let bytes_per_step = per_state * problem.model.state_count() as f64 + 64.0;
    ensure_fits("a policy for every step of this horizon", horizon as f64 * bytes_per_step)?;

    let (mut values, mut objective, mut open) =
        (Values::from(problem.terminal_costs()), problem.model.objective(), None);
    if let Criterion::Reach { target, avoid, objective: wanted, .. } = &problem.criterion {
        let mut is_open = vec![true; problem.model.state_count()];
        avoid.iter().chain(target).for_each(|&state| is_open[state] = false);
        target.iter().for_each(|&state| values.set(state, Point(wanted.signed(1.0), 0.0)));
        (objective, open) =
            (*wanted, Some((0..).zip(is_open).filter_map(|(state, open)| open.then_some(state)).collect()));
    }
    let largest = f64::from(open.is_some());
    let mut induction = Induction {
        problem,
        horizon,
        discount,
        objective,
        open,
        values,
        error: 0.0,
        largest,
        rules: Vec::new(),
    };
    induction.report(0.0, monitor);
    monitor.bound = Some(0.0);
    let stop = stages::backwards(problem, horizon, |stage, steps| induction.run(stage, steps, monitor))?;
    for (value, runs_out) in monitor.estimate.iter_mut().zip(problem.model.runs_out_of_rows(horizon)) {
        *value = if runs_out { f64::NAN } else { *value };
    }
    Ok(monitor.solution(induction.into_policy(), stop.unwrap_or(Stop::Converged)))
}

struct Induction<'a> {
    problem: &'a Problem<'a>,
    horizon: usize,
    discount: f64,
    objective: Objective,
    /// For the probability of reaching a target, the states in which play goes on.
    open: Option<Vec<u32>>,
    /// The values so far, give or take `error`.
    values: Values,
    error: f64,
    /// The size of the answer, over all the steps of the policy.
    largest: f64,
    /// From the last step to the first.
    rules: Vec<DecisionRule>,
}

impl Induction<'_> {
    /// Backs the values up through the `steps` at which the rows of `stage` hold.
    fn run(
        &mut self,
        stage: &Problem<'_>,
        steps: Range<usize>,
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<ControlFlow<Stop>, PlanError> {
        let Self { problem, horizon, discount, .. } = *self;
        let has_costs = self.open.is_none();
        let game_at = |step| Game { has_costs, ..Game::new(stage, step, discount) };
        let mut engine = Engine::new(&game_at(steps.start));
        self.open.iter().for_each(|open| engine.select(open));
        engine.bellman.eliminate_actions(&game_at(steps.start));
        // Whether the operator is the same at every step still to go, and shifts with the values.
        let repeats =
            steps.start == 0 && has_costs && !matches!(problem.policy, Some(Policy::TimeDependent(_)));
        let mut accuracy = 0.0;
        for step in steps.clone().rev() {
            let game = game_at(step);
            std::mem::swap(&mut engine.values, &mut self.values);
            let before = engine.values.offset.abs() + magnitude(engine.values.relative());
            let residual = (engine.domain.len() > 0)
                .then(|| engine.sweep(&game, Play::Greedy, accuracy, Freeze::No))
                .transpose()?;
            engine.advance(1.0);
            monitor.rows_read += game.workers.sum(std::mem::take(&mut engine.bellman.work.rows_read));
            std::mem::swap(&mut engine.values, &mut self.values);
            if problem.policy.is_none() {
                let unchanged =
                    step + 1 < steps.end && !engine.backups.switched && game.shared_budget().is_none();
                self.rules.push(
                    self.rules
                        .last()
                        .filter(|_| unchanged)
                        .cloned()
                        .unwrap_or_else(|| engine.bellman.strategy.rule(&game)),
                );
            }
            // Each step still to go adds between min d and max d, discounted once more.
            let tail = if repeats { geometric_sum(discount, step) } else { 0.0 };
            let (to_go, doubt, error) = residual.map_or((0.0, 0.0, 0.0), |found| {
                (tail * found.span.middle(), tail * found.span.half_width(), found.error)
            });
            self.report(to_go, monitor);
            let size = magnitude(&monitor.estimate);
            self.error = discount * self.error
                + error
                + f64::EPSILON * (before + magnitude(self.values.relative()) + self.values.offset.abs());
            if !(size + self.error).is_finite() {
                return Err(PlanError::Overflow);
            }
            let trivial = (!has_costs).then_some(1.0);
            monitor.bound =
                (step == 0 || repeats).then_some(self.error + doubt + 8.0 * f64::EPSILON * size).or(trivial);
            monitor.fraction = 1.0 - step as f64 / horizon as f64;
            self.largest = self.largest.max(engine.backups.cost_size).max(size - self.error);
            if step == 0 {
                monitor.finish();
                let is_met = monitor.bound <= Some(monitor.tolerance_for(game.size_of(self.largest)));
                return Ok(if is_met {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(Stop::Precision)
                });
            }
            if let Err(halt) = monitor.count(1.0) {
                if monitor.bound.is_none() {
                    // These are the values of later steps, which say nothing of the first.
                    monitor.estimate.fill(f64::NAN);
                }
                return Halt::stop(Err(halt)).map(ControlFlow::Break);
            }
            accuracy = SET_ACCURACY
                * monitor.tolerance_for(self.largest.min(engine.backups.cost_size.max(before)))
                / horizon as f64;
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Takes the values so far, and what is still `to_go`, as the estimate.
    fn report(&self, to_go: f64, monitor: &mut Monitor<'_, '_>) {
        let Problem { model, terminal_values, workers, .. } = *self.problem;
        // A terminal state is worth exactly 0, unless it has a value at the end.
        let is_zero = |state: usize| {
            self.open.is_none()
                && model.is_terminal(state)
                && terminal_values.get(state).is_none_or(|&value| value == 0.0)
        };
        let value =
            |state| if is_zero(state) { 0.0 } else { self.objective.signed(self.values.get(state) + to_go) };
        monitor.estimate.clear();
        monitor.estimate.extend((0..model.state_count()).map(value));
        workers.share(0..model.state_count(), &mut monitor.estimate);
    }

    fn into_policy(self) -> Policy {
        let Self { problem, horizon, mut rules, .. } = self;
        problem.policy.cloned().unwrap_or_else(|| {
            // A run that was cut short repeats its last rule, as far as the rows stay the same.
            while let Some(last) = rules.last().filter(|_| rules.len() < horizon) {
                let step = horizon - 1 - rules.len();
                let fits = problem.model.last_step().is_none() || last.check_at(problem.model, step).is_ok();
                rules.push(if fits { last.clone() } else { DecisionRule::uniform_at(problem.model, step) });
            }
            rules.reverse();
            Policy::TimeDependent(rules)
        })
    }
}

/// `γ + γ² + … + γⁿ`.
fn geometric_sum(discount: f64, n: usize) -> f64 {
    if discount == 1.0 || n == 0 {
        return n as f64;
    }
    -discount * (n as f64 * discount.ln()).exp_m1() / (1.0 - discount)
}
