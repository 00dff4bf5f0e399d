//! Discounted cost.
//!
//! For any `V`, with `d = TV − V`, both the optimum and the worst-case value of the policy greedy
//! for `V` lie in the bracket
//!
//! ```text
//! TV + γ/(1−γ) · min d  ≤  V*  ≤  TV + γ/(1−γ) · max d
//! ```
//!
//! The solver reports the bracket's midpoint, and stops on its half-width.

use rmdp_core::{Progress, Stop};

use crate::bellman::{Bellman, Play, report};
use crate::improvement::Improvement;
use crate::vector::{magnitude, remove_offset};
use crate::{Method, PlanError, Problem, Solution, Solver};

const DEFAULT_ITERATIONS: u64 = 10_000_000;
/// Sweeps that change neither the policy nor the bound, before rounding is taken to be the cause.
const STALLED_SWEEPS: usize = 100;

pub(crate) fn solve(
    problem: &Problem<'_>,
    discount: f64,
    solver: &mut Solver<'_>,
) -> Result<Solution, PlanError> {
    let model = problem.model;
    let tail = discount / (1.0 - discount);
    let mut bellman = Bellman::new(problem, discount);
    let mut improvement = (solver.method != Some(Method::ValueIteration)).then(|| Improvement::new(&bellman));
    let (mut values, mut next) = (vec![0.0; model.state_count()], vec![0.0; model.state_count()]);
    let (mut estimate, mut policy, mut bound) = (Vec::new(), None, f64::INFINITY);
    let (mut size, mut first_bound, mut stalled, mut iteration) = (0.0, None, 0, 0);

    let stop = loop {
        iteration += 1;
        let play = Play::of(problem, 0);
        let play = improvement.as_ref().map_or(play, |improvement| improvement.play(play));
        let chain = improvement.as_mut().map(|improvement| &mut improvement.chain);
        let residual = bellman.apply(&values, &mut next, play, chain)?;

        let offset = tail * residual.span.middle();
        let rounding = residual.noise + 4.0 * f64::EPSILON * (offset.abs() + magnitude(&next));
        let sweep_bound = tail * residual.radius() + rounding;
        let in_the_noise = residual.span.half_width() <= 2.0 * residual.noise;
        if !matches!(play, Play::Incumbent) {
            stalled = if residual.switched { 0 } else { stalled + 1 };
            if sweep_bound < bound {
                (bound, stalled) = (sweep_bound, 0);
                report(model, &next, offset, &mut estimate);
                policy = Some(problem.policy.cloned().unwrap_or_else(|| bellman.rule().into()));
                // Only the size that is certain counts, or a wild first guess would pass itself.
                size = (magnitude(&estimate) - bound).max(residual.cost);
            }
        }
        if !(bound + size).is_finite() {
            return Err(PlanError::Overflow);
        }

        let tolerance = solver.tolerance_for(size);
        let first_bound = *first_bound.get_or_insert(bound);
        let fraction = ((first_bound / bound).ln() / (first_bound / tolerance).ln()).max(0.0).min(1.0);
        let progress = Progress { iteration, fraction, values: &estimate, error_bound: Some(bound) };
        let early = solver.poll(&progress, DEFAULT_ITERATIONS);
        if bound <= tolerance {
            break Stop::Converged;
        }
        // Far from rounding, nature may be improving one state a sweep.
        let far = residual.span.half_width() > 1e4 * residual.noise && improvement.is_some();
        let patience = STALLED_SWEEPS + if far { 2 * values.len() } else { 0 };
        let exhausted = in_the_noise && bellman.accuracy == 0.0 && stalled >= 2;
        if !matches!(play, Play::Incumbent) && (exhausted || stalled >= patience) {
            let met = bound <= solver.tolerance_for(residual.size_of(size));
            break if met { Stop::Converged } else { Stop::Precision };
        }
        if let Some(stop) = early {
            break stop;
        }

        let goal = tolerance * (1.0 - discount);
        let exact = in_the_noise || stalled > 0;
        bellman.accuracy = if exact { 0.0 } else { (goal / 8.0).max(1e-5 * residual.span.half_width()) };
        match &mut improvement {
            Some(improvement) => improvement.step(&residual, goal, discount, &mut values, &mut next),
            None => std::mem::swap(&mut values, &mut next),
        }
        remove_offset(&mut values);
    };
    let policy = policy.expect("a finite bound comes with a policy");
    Ok(Solution { policy, values: estimate, error_bound: Some(bound), stop, iterations: iteration })
}
