//! Discounted cost: iterate until the bracket is within the tolerance.

use rmdp_core::Stop;

use crate::bellman::{Freeze, Play};
use crate::certify::Bracket;
use crate::criterion::Method;
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::{Certificate, Effort, End, Engine, solve_whole, value_iteration};
use crate::monitor::{Halt, Monitor};
use crate::solution::Solution;

pub(crate) fn solve(
    engine: &mut Engine,
    game: &Game<'_>,
    method: Option<Method>,
    monitor: &mut Monitor<'_, '_>,
) -> Result<Solution, PlanError> {
    let mut bracket = Bracket::default();
    engine.bellman.eliminate_actions(game);
    let end = match method {
        Some(Method::ValueIteration) => value_iteration(engine, game, &mut bracket, monitor),
        _ => solve_whole(engine, game, &mut bracket, monitor, Effort::Full),
    };
    let stop = Halt::stop(end.map(|end| {
        if end == End::Certified {
            monitor.finish();
        }
        if monitor.bound <= Some(monitor.tolerance_for(game.size_of(bracket.size))) {
            Stop::Converged
        } else {
            Stop::Precision
        }
    }))?;
    if monitor.bound.is_none() {
        // A warm start was cut short before its first greedy sweep.
        let residual = engine.sweep(game, Play::Greedy, 0.0, Freeze::No)?;
        bracket.review(game, engine, &residual, monitor)?;
    }
    Ok(monitor.solution(bracket.strategy.rule(game).into(), stop))
}
