//! The model that nature would pick.

use rmdp_core::Model;

use crate::bellman::{Freeze, Play};
use crate::criteria::{average, stopping};
use crate::criterion::{Criterion, Offset};
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::monitor::Monitor;
use crate::nature::{self, Need, Replies, Visit};
use crate::problem::Problem;
use crate::solution::Solution;
use crate::solver::start_from;

/// Nature's reply to `solution` in every row, those of actions not chosen included.
///
/// The solution's policy has the solution's values in this model, with no uncertainty. A transition that nature
/// adds pays the row's expected nominal cost. Under a shared budget, actions that are not played get none of it.
/// Without a discount, rounded values may not rank nature's replies, and this then takes about one more solve.
///
/// # Errors
/// With a horizon, where nature's choice varies from step to step, or if the solution belongs to another problem.
pub fn worst_case_model(problem: &Problem<'_>, solution: &Solution) -> Result<Model, PlanError> {
    if problem.criterion.horizon().is_some() {
        return Err(PlanError::Unsupported(
            "with a horizon nature's choice varies by step, so no one model is the worst",
        ));
    }
    let mut kept = None;
    let problem = &problem.stored(&mut kept)?;
    let mut rows = Replies::new(problem.model);
    for_each_reply(problem, solution, &|_| Need::Support, &mut |_, pair, reply| rows.push(pair, reply))?;
    rows.into_model()
}

/// Shows `visit` the rows of [`worst_case_model`] of which there is `need`.
pub(super) fn for_each_reply(
    problem: &Problem<'_>,
    solution: &Solution,
    need: &dyn Fn(usize) -> Need,
    visit: Visit<'_>,
) -> Result<(), PlanError> {
    let problem = &problem.clone().starting_from(solution)?.with_policy(&solution.policy)?;
    let game = match problem.criterion {
        Criterion::Discounted { discount } => Game::new(problem, 0, discount),
        Criterion::Average { .. } => average::game(problem)?,
        _ => stopping::game(problem),
    };
    let mut engine = Engine::new(&game);
    start_from(&mut engine, &game, solution.into());
    if problem.criterion.is_stopping() {
        return stopping::for_each_reply(&mut engine, &game, &problem.criterion, need, visit);
    }
    if let Criterion::Average { .. } = problem.criterion {
        let monitor = &mut Monitor::new(None, u64::MAX, None);
        let spread = engine.sweep(&game, Play::Held, 0.0, Freeze::No)?.span.half_width();
        // A bias that shows one gain ranks nature's replies. Otherwise finding it again makes nature choose among
        // the replies of equal gain.
        if spread > monitor.tolerance_for(engine.backups.cost_size) {
            let _ = average::solve(&mut engine, &game, Some(Offset::Mean), None, monitor)?;
        }
    }
    nature::for_each_reply(&game, &mut engine.bellman, (&engine.values, 0), need, visit);
    Ok(())
}
