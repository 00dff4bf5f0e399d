//! The model that nature would pick.

use rmdp_core::sets::{Distribution, SRectangular};
use rmdp_core::{Model, ModelBuilder};

use crate::bellman::{Evaluator, Mixer, Play, Ranked, Workspace, prepare};
use crate::vector::{magnitude, merge_close, remove_offset};
use crate::{Criterion, PlanError, Problem, Solution};

/// Nature's reply to `solution` in every row, those of actions not chosen included.
///
/// The solution's policy has the solution's values in this model, with no uncertainty. A
/// transition that nature adds pays the row's expected nominal cost. Under a shared budget,
/// actions that are not played get none of it.
///
/// # Errors
/// With a horizon, where nature's choice varies from step to step, or if the solution belongs to
/// another problem.
pub fn worst_case_model(problem: &Problem<'_>, solution: &Solution) -> Result<Model, PlanError> {
    let model = problem.model;
    let as_costs = |payoffs: Option<&Vec<f64>>| match payoffs {
        Some(payoffs) if payoffs.len() == model.state_count() => {
            Ok(payoffs.iter().map(|&payoff| model.objective().signed(payoff)).collect::<Vec<_>>())
        }
        _ => Err(PlanError::Unsupported("the solution belongs to another problem")),
    };
    let mut values = as_costs(Some(&solution.values))?;
    solution.policy.check(model, usize::MAX)?;
    let play = solution.policy.rule(0).map_or(Play::Greedy, Play::Rule);
    match problem.criterion {
        Criterion::FiniteHorizon { .. } => Err(PlanError::Unsupported(
            "with a horizon nature's choice varies by step, so no one model is the worst",
        )),
        Criterion::Reach { .. } | Criterion::Until { .. } | Criterion::Total => Err(PlanError::Unsupported(
            "the worst-case model is exported for discounted and average cost only",
        )),
        Criterion::Discounted { discount } => {
            values.iter_mut().for_each(|value| *value *= problem.nature.sign() * discount);
            remove_offset(&mut values);
            let sweep = prepare(problem, &values);
            let evaluator = Evaluator::new(problem, &sweep, &values, 0.0, 0.0);
            rebuild(
                problem,
                |_, pair, work, reply| _ = evaluator.robust(pair, work, Some(reply)),
                |set, state, mixer| {
                    mixer.back_up(set, &evaluator, state, play, |_, _| false);
                },
            )
        }
        Criterion::Average { .. } => {
            // Gains within the error of each other must not decide nature's choice.
            let resolution = solution.error_bound.map_or(1e-12 * magnitude(&values), |bound| 2.0 * bound);
            merge_close(&mut values, resolution);
            Ranked::with(problem, &values, &as_costs(solution.bias.as_ref())?, |ranked| {
                rebuild(
                    problem,
                    |state, pair, work, reply| _ = ranked.step(state, pair, work, reply),
                    |set, state, mixer| {
                        ranked.shared_step(set, state, play, mixer);
                    },
                )
            })
        }
    }
}

/// The model with each row replaced by what `respond` writes for its state and pair or, under a
/// shared budget, by the replies that `share` leaves for its state.
fn rebuild(
    problem: &Problem<'_>,
    respond: impl Fn(usize, usize, &mut Workspace, &mut Distribution),
    share: impl Fn(&SRectangular, usize, &mut Mixer),
) -> Result<Model, PlanError> {
    let (model, shared_budget) = (problem.model, problem.set.shared_budget());
    let mut mixer =
        shared_budget.map_or_else(Mixer::default, |_| Mixer::new(0..model.pair_count(), std::iter::empty()));
    let mut builder = ModelBuilder::new(model.states().clone(), model.actions().clone(), model.objective())?;
    let (mut work, mut reply) = (Workspace::default(), Distribution::default());
    for state in 0..model.state_count() {
        if let Some(set) = shared_budget.filter(|_| !model.is_terminal(state)) {
            share(set, state, &mut mixer);
        }
        for pair in model.pairs(state) {
            work.scratch.warm_start = f64::NAN;
            match mixer.moves().iter().find(|action| action.pair == pair) {
                Some(action) => reply.clone_from(&action.reply),
                None if shared_budget.is_some() => reply.assign(model.probabilities(pair).iter().copied()),
                None => respond(state, pair, &mut work, &mut reply),
            }
            let listed = model.row(pair).zip(&reply.listed).map(|((target, _, cost), &q)| (target, q, cost));
            let added =
                reply.unlisted.iter().map(|&(target, q)| (target as usize, q, model.expected_cost(pair)));
            if let Some(durations) = model.durations() {
                builder.duration(state, model.action(pair), durations[pair]);
            }
            for (target, q, cost) in listed.chain(added) {
                builder.transition(state, model.action(pair), target, q, model.objective().signed(cost))?;
            }
        }
    }
    if let Some(start) = model.start() {
        builder.start(start.clone());
    }
    if let Some(geometry) = &model.parts().geometry {
        builder.geometry(geometry.clone());
    }
    Ok(builder.build()?)
}
