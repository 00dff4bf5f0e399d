//! The price of robustness: the robust policy against the one that trusts the model.

use std::ops::ControlFlow;

use rmdp_core::sets::{Distribution, Nominal};
use rmdp_core::{DecisionRule, Policy, Progress, Stop};

use crate::bellman::{Bellman, Play, Ranked, Workspace};
use crate::vector::{magnitude, merge_close, remove_offset};
use crate::{Criterion, Nature, PlanError, Problem, Solution, Solver, stages};

/// Gains with no certificate are taken to be good to the default tolerance.
const GAIN_ACCURACY: f64 = 1e-8;
/// A bias has no certificate, and is taken to be good to this share of its size.
const BIAS_ACCURACY: f64 = 1e-7;

/// One policy's values, with nature and without.
#[derive(Clone, Debug, PartialEq)]
pub struct Performance {
    /// When nature picks from the set.
    pub worst_case: Solution,
    /// In the nominal model.
    pub nominal: Solution,
}

/// The robust and the nominal policy, side by side.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Comparison {
    /// The policy that is best in the worst case.
    pub robust_policy: Performance,
    /// The policy that is best in the nominal model.
    pub nominal_policy: Performance,
    /// The states where the nominal policy's choice is worse than the robust one's, at some step,
    /// if the robust policy takes over afterwards. A tie within the solver's error is not counted.
    pub differing: Vec<usize>,
    /// [`Stop::Converged`] if every solve did, and otherwise why one stopped.
    pub stop: Stop,
}

/// Solves `problem` with its set and without, and evaluates each policy on the other's terms.
///
/// # Errors
/// If the problem fixes a policy, or as [`Solver::solve`].
pub fn compare(problem: &Problem<'_>, solver: &mut Solver<'_>) -> Result<Comparison, PlanError> {
    if problem.policy.is_some() {
        return Err(PlanError::Unsupported("a comparison finds its own policies"));
    }
    let trusting = Problem { set: &Nominal, nature: Nature::Adverse, ..problem.clone() };
    let (robust, nominal) = (solver.solve(problem)?, solver.solve(&trusting)?);
    let cautious = solver.solve(&trusting.with_policy(&robust.policy)?)?;
    let exposed = solver.solve(&problem.clone().with_policy(&nominal.policy)?)?;
    let (worse, searched) = worse_choices(problem, &robust, &nominal.policy, solver)?;
    let stops = [robust.stop, nominal.stop, cautious.stop, exposed.stop, searched];
    let stop = stops.into_iter().max_by_key(|&stop| (stop == Stop::Interrupted, stop != Stop::Converged));
    Ok(Comparison {
        robust_policy: Performance { worst_case: robust, nominal: cautious },
        nominal_policy: Performance { worst_case: exposed, nominal },
        differing: (0..worse.len()).filter(|&state| worse[state]).collect(),
        stop: stop.unwrap_or(Stop::Converged),
    })
}

/// For each state, whether `other` ever makes a worse choice there than the optimal `best`.
pub(crate) fn worse_choices(
    problem: &Problem<'_>,
    best: &Solution,
    other: &Policy,
    solver: &mut Solver<'_>,
) -> Result<(Vec<bool>, Stop), PlanError> {
    let model = problem.model;
    let as_costs =
        |payoffs: &[f64]| payoffs.iter().map(|&payoff| model.objective().signed(payoff)).collect::<Vec<_>>();
    let mut worse = vec![false; model.state_count()];
    let (steps, discount, mut values, mut error) = match problem.criterion {
        Criterion::Average { .. } => {
            let bias = as_costs(best.bias.as_deref().expect("an average-cost solution has a bias"));
            let rules = [&best.policy.rules()[0], &other.rules()[0]];
            return Ok((
                worse_on_average(problem, as_costs(&best.values), &bias, gain_error(best), rules),
                Stop::Converged,
            ));
        }
        Criterion::Reach { .. } | Criterion::Until { .. } | Criterion::Total => {
            // Standing still can look as good as progress for one step, so compare whole values.
            let given = solver.solve(&problem.clone().with_policy(other)?)?;
            let slack = best.error_bound.unwrap_or(0.0) + given.error_bound.unwrap_or(0.0);
            let rules = || best.policy.rules().iter().zip(other.rules());
            let is_worse = |s: usize| {
                (given.values[s] - best.values[s]).abs() > slack
                    && rules().any(|(ours, theirs)| ours.actions(s).ne(theirs.actions(s)))
            };
            return Ok(((0..worse.len()).map(is_worse).collect(), given.stop));
        }
        Criterion::Discounted { discount } => {
            (1, discount, as_costs(&best.values), best.error_bound.unwrap_or(f64::INFINITY))
        }
        Criterion::FiniteHorizon { horizon, discount } => (horizon, discount, problem.terminal_costs(), 0.0),
    };

    let (mut least, mut paid) = (values.clone(), values.clone());
    let stop = stages::backwards(problem, steps, |stage, own_steps| {
        let (mut greedy, mut given) = (Bellman::new(stage, discount), Bellman::new(stage, discount));
        for step in own_steps.rev() {
            let (Some(ours), Some(theirs)) = (best.policy.rule(step), other.rule(step)) else { continue };
            remove_offset(&mut values);
            let noise = greedy.apply(&values, &mut least, Play::Greedy, None)?.noise;
            let slack =
                2.0 * error + noise + given.apply(&values, &mut paid, Play::Rule(theirs), None)?.noise;
            for (state, worse) in worse.iter_mut().enumerate() {
                *worse |= paid[state] - least[state] > slack && ours.actions(state).ne(theirs.actions(state));
            }
            std::mem::swap(&mut values, &mut least);
            error += noise;

            let fraction = 1.0 - step as f64 / steps as f64;
            let progress =
                Progress { iteration: 0, fraction, values: &best.values, error_bound: best.error_bound };
            if let Some(stop) = solver.poll(&progress, u64::MAX) {
                return Ok(ControlFlow::Break(stop));
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok((worse, stop.unwrap_or(Stop::Converged)))
}

/// Ranks choices as the optimality equations do: by the next state's gain, then by the bias.
fn worse_on_average(
    problem: &Problem<'_>,
    mut gains: Vec<f64>,
    bias: &[f64],
    error: f64,
    rules: [&DecisionRule; 2],
) -> Vec<bool> {
    merge_close(&mut gains, 2.0 * error);
    let slack = BIAS_ACCURACY * magnitude(bias);
    Ranked::with(problem, &gains, bias, |ranked| {
        let (mut work, mut reply) = (Workspace::default(), Distribution::default());
        let is_worse = |state| {
            let [ours, theirs] = rules.map(|rule| {
                rule.pairs(problem.model, state).fold([0.0; 3], |[drift, excess, noise], (pair, weight)| {
                    work.scratch.warm_start = f64::NAN;
                    let step = ranked.step(state, pair, &mut work, &mut reply);
                    let duration = problem.model.durations().map_or(1.0, |durations| durations[pair]);
                    let surplus = step.excess - gains[state] * duration;
                    [
                        drift + weight * step.drift,
                        excess + weight * surplus,
                        noise + step.noise + 2.0 * error * duration,
                    ]
                })
            });
            let drift = theirs[0] - ours[0];
            if drift.abs() > 2.0 * error {
                drift > 0.0
            } else {
                theirs[1] - ours[1] > slack + ours[2] + theirs[2]
            }
        };
        (0..gains.len()).map(is_worse).collect()
    })
}

/// How far the gains of an average-cost solution may be from the truth.
pub(crate) fn gain_error(solution: &Solution) -> f64 {
    solution.error_bound.unwrap_or(GAIN_ACCURACY * magnitude(&solution.values))
}
