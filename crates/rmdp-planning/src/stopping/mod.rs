//! Criteria that run until something happens: reachability, cost until a target, and total cost.
//!
//! All three are the total cost of a game in which some states have a fixed value. Graph analysis
//! fixes what it can (probabilities 0 and 1, infinite costs), policy iteration proposes the other
//! values, and a function above and one below them certify the result.

mod attractor;
mod enclosure;
mod game;
mod strategies;

use rmdp_core::model::{Parts, Timing};
use rmdp_core::{DecisionRule, Policy, Stop};

use self::enclosure::{Precision, Side, enclose};
use self::game::Game;
use self::strategies::Strategies;
use crate::bellman::report;
use crate::vector::magnitude;
use crate::{Criterion, PlanError, Problem, Solution, Solver, finite_horizon};

pub(crate) fn solve(problem: &Problem<'_>, solver: &mut Solver<'_>) -> Result<Solution, PlanError> {
    // A total does not depend on how long its steps take.
    if problem.model.durations().is_some() {
        let model = Parts { timing: Timing::Stationary, ..problem.model.parts().clone() }.try_into()?;
        return solve(&Problem { model: &model, ..problem.clone() }, solver);
    }
    let Criterion::Reach { target, avoid, objective, horizon } = &problem.criterion else {
        let game = match &problem.criterion {
            Criterion::Until { target } => Game::until(problem, target),
            _ => Game::total(problem, solver)?,
        };
        return play(problem, &game, solver);
    };
    let costless = attractor::without_costs(problem.model, *objective);
    let problem = &Problem { model: &costless, ..problem.clone() };
    let prize = objective.signed(1.0);
    match *horizon {
        Some(horizon) => {
            let fixed =
                avoid.iter().map(|&state| (state, 0.0)).chain(target.iter().map(|&state| (state, prize)));
            finite_horizon::solve(problem, horizon, 1.0, &fixed.collect::<Vec<_>>(), solver)
        }
        None => play(problem, &Game::reach(problem, target, avoid), solver),
    }
}

fn play(problem: &Problem<'_>, game: &Game, solver: &mut Solver<'_>) -> Result<Solution, PlanError> {
    let mut strategies = Strategies::new(problem, game);
    let mut best: Option<Solution> = None;
    // A slight leak first, which makes both players hurry or dawdle as suits them and so breaks
    // ties the right way. Slow models feel even that, and get a second, exact attempt.
    for exact in [false, true] {
        let stop = strategies.improve(exact, solver)?;
        let rule = strategies.run.bellman.rule();
        let tolerance = solver.tolerance_for(strategies.size());
        let precision = if exact {
            Precision::default()
        } else {
            Precision { slack: 1e-6 * tolerance, level: tolerance / 100.0 }
        };
        let mut bounds = [game.range.low, game.range.high].map(|limit| vec![limit; game.fixed.len()]);
        if stop.is_none_or(|stop| stop == Stop::Precision) {
            // The upper bound holds the agent to its policy, so it comes before the agent is freed.
            for (side, bound) in [Side::Upper, Side::Lower].into_iter().zip(bounds.iter_mut().rev()) {
                if let Some(found) = enclose(&mut strategies, side, precision) {
                    *bound = found;
                }
            }
            strategies.run.bellman.choose(&rule);
        }
        let mut solution = read_off(problem, game, &strategies, &bounds, &rule, tolerance);
        if !solution.converged() {
            solution.stop = stop.unwrap_or(Stop::Precision);
        }
        let done = solution.stop != Stop::Precision;
        let width = |solution: &Solution| solution.error_bound.unwrap_or(f64::INFINITY);
        best = best
            .filter(|best| width(best) < width(&solution))
            .map(|best| Solution { stop: solution.stop, ..best })
            .or(Some(solution));
        if done {
            break;
        }
    }
    Ok(Solution { iterations: strategies.run.iteration, ..best.expect("there was an attempt") })
}

/// The solution between a lower and an upper bound.
fn read_off(
    problem: &Problem<'_>,
    game: &Game,
    strategies: &Strategies<'_>,
    [lower, upper]: &[Vec<f64>; 2],
    rule: &DecisionRule,
    tolerance: f64,
) -> Solution {
    let mut costs = strategies.run.values.clone();
    let mut bound: f64 = 0.0;
    for state in (0..costs.len()).filter(|&state| !game.fixed[state]) {
        let (low, high) = (lower[state].max(game.range.low), upper[state].min(game.range.high));
        // Within wide bounds, the proposed value is a far better guess than the midpoint.
        let guess = costs[state].max(low).min(high);
        costs[state] = if (guess - low).max(high - guess) > tolerance && high - low < 2.0 * tolerance {
            0.5 * (low + high)
        } else {
            guess
        };
        bound = bound.max(costs[state] - low).max(high - costs[state]);
    }
    bound += 2.0 * f64::EPSILON * magnitude(&costs);
    let mut values = Vec::new();
    report(problem, &costs, 0.0, &mut values);
    game.report_fixed(problem.model, &mut values);
    let action =
        |state: usize| game.actions[state].map(|action| action as usize).or_else(|| rule.action(state));
    let policy = problem
        .policy
        .cloned()
        .unwrap_or_else(|| Policy::from(DecisionRule::deterministic((0..costs.len()).map(action))));
    let stop = if bound <= tolerance { Stop::Converged } else { Stop::Precision };
    Solution {
        policy,
        values,
        bias: None,
        error_bound: Some(bound).filter(|bound| bound.is_finite()),
        stop,
        iterations: 0,
    }
}
