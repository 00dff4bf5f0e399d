//! The model that nature would pick.

use rmdp_core::sets::Distribution;
use rmdp_core::{Model, ModelBuilder};

use crate::bellman::{Evaluator, Workspace, prepare};
use crate::vector::remove_offset;
use crate::{Criterion, PlanError, Problem, Solution};

/// Nature's reply to `solution` in every row, those of actions not chosen included.
///
/// The solution's policy has the solution's values in this model, with no uncertainty. A
/// transition that nature adds pays the row's expected nominal cost.
///
/// # Errors
/// With a horizon, where nature's choice varies from step to step, or if the solution belongs to
/// another model.
pub fn worst_case_model(problem: &Problem<'_>, solution: &Solution) -> Result<Model, PlanError> {
    let Criterion::Discounted { discount } = problem.criterion else {
        return Err(PlanError::Unsupported(
            "with a horizon nature's choice varies by step, so no one model is the worst",
        ));
    };
    let (model, objective) = (problem.model, problem.model.objective());
    if solution.values.len() != model.state_count() {
        return Err(PlanError::Unsupported("the solution belongs to a model with other states"));
    }
    let scale = problem.nature.sign() * discount;
    let mut continuation: Vec<f64> =
        solution.values.iter().map(|&value| scale * objective.signed(value)).collect();
    remove_offset(&mut continuation);
    let sweep = prepare(problem, &continuation);
    let evaluator = Evaluator::new(problem, &sweep, &continuation, 0.0, 0.0);

    let mut builder = ModelBuilder::new(model.states().clone(), model.actions().clone(), objective)?;
    let (mut work, mut reply) = (Workspace::default(), Distribution::default());
    for state in 0..model.state_count() {
        for pair in model.pairs(state) {
            work.scratch.warm_start = f64::NAN;
            evaluator.robust(pair, &mut work, Some(&mut reply));
            let listed = model.row(pair).zip(&reply.listed).map(|((target, _, cost), &q)| (target, q, cost));
            let added =
                reply.unlisted.iter().map(|&(target, q)| (target as usize, q, model.expected_cost(pair)));
            for (target, q, cost) in listed.chain(added) {
                builder.transition(state, model.action(pair), target, q, objective.signed(cost))?;
            }
        }
    }
    if let Some(state) = model.initial_state() {
        builder.initial_state(state);
    }
    if let Some(geometry) = &model.parts().geometry {
        builder.geometry(geometry.clone());
    }
    Ok(builder.build()?)
}
