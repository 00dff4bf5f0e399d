//! The model that nature would pick.

use rmdp_core::Model;

use crate::criteria::{average, stopping};
use crate::criterion::{Criterion, Offset};
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::monitor::Monitor;
use crate::nature;
use crate::problem::Problem;
use crate::solution::Solution;
use crate::solver::start_from;

/// Nature's reply to `solution` in every row, those of actions not chosen included.
///
/// The solution's policy has the solution's values in this model, with no uncertainty. A transition that nature
/// adds pays the row's expected nominal cost. Under a shared budget, actions that are not played get none of it.
/// Without a discount, rounded values cannot rank nature's replies, so this takes about one more solve.
///
/// # Errors
/// With a horizon, where nature's choice varies from step to step, or if the solution belongs to another problem.
pub fn worst_case_model(problem: &Problem<'_>, solution: &Solution) -> Result<Model, PlanError> {
    if problem.criterion.horizon().is_some() {
        return Err(PlanError::Unsupported(
            "with a horizon nature's choice varies by step, so no one model is the worst",
        ));
    }
    let problem = &problem.clone().starting_from(solution)?.with_policy(&solution.policy)?;
    let monitor = &mut Monitor::new(None, u64::MAX, None);
    let game = match problem.criterion {
        Criterion::Discounted { discount } => Game::new(problem, 0, discount),
        Criterion::Average { .. } => average::game(problem)?,
        _ => stopping::game(problem),
    };
    let mut engine = Engine::new(&game);
    start_from(&mut engine, &game, solution.into());
    if let Criterion::Average { .. } = problem.criterion {
        // Finding the bias makes nature choose among the replies of equal gain.
        let _ = average::solve(&mut engine, &game, Some(Offset::Mean), None, monitor)?;
    }
    match problem.criterion.is_stopping() {
        true => {
            stopping::replies(&mut engine, &game, &problem.criterion, monitor)?.ok_or(PlanError::Overflow)
        }
        false => nature::replies(&game, &mut engine.bellman, &engine.values, 0, &mut |_, _, _| ()),
    }
}
