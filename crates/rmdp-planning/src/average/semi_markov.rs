//! Average cost per unit of time, where each pair takes a duration `τ`.
//!
//! The gain solves `min over a of (σ(c + h) − h(s)) / τ(s,a) = g`. With a time step `η ≤ min τ`, let
//! each pair act with probability `η/τ` at the cost `c/η`, and otherwise wait in its state for
//! nothing. That ordinary problem has the same gain, and the bias `h/η`, so its solvers and its
//! error bound apply unchanged. Nature's set covers only the move, and not the wait.

use rmdp_core::model::{Costs, Parts, Timing};
use rmdp_core::{DecisionRule, Model, Policy};

use crate::{Offset, PlanError, Problem, Solution, Solver};

/// How often a pair acts, where it otherwise waits.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// The pair's state, in which it waits.
    pub state: usize,
    /// `η/τ`.
    pub share: f64,
}

pub(super) fn solve(
    problem: &Problem<'_>,
    durations: &[f64],
    offset: Offset,
    solver: &mut Solver<'_>,
) -> Result<Solution, PlanError> {
    let [shortest] =
        problem.peers.max([-durations.iter().copied().fold(f64::INFINITY, f64::min)]).map(|x| -x);
    // A power of two, so that dividing the costs by it is exact.
    let time_step = f64::from_bits(shortest.to_bits() & f64::INFINITY.to_bits());

    let mut parts = Parts { timing: Timing::Stationary, ..problem.model.parts().clone() };
    let (Costs::PerPair(costs) | Costs::PerTransition(costs)) = &mut parts.costs;
    costs.iter_mut().for_each(|cost| *cost /= time_step);
    let model = Model::try_from(parts).or(Err(PlanError::Overflow))?;
    let paces = (0..model.state_count()).flat_map(|state| {
        model.pairs(state).map(move |pair| Pace { state, share: time_step / durations[pair] })
    });
    let paces: Vec<_> = paces.collect();
    if paces.iter().any(|pace| !pace.share.is_normal()) {
        return Err(PlanError::Unsupported("the durations are too far apart for double precision"));
    }

    // A policy that draws an action at each decision spends time on it in proportion to `π τ`.
    let by_time = |rule: &DecisionRule| {
        DecisionRule::randomized((0..model.state_count()).map(|state| {
            in_proportion(
                rule.pairs(&model, state).map(|(pair, p)| (model.action(pair), p * durations[pair])),
            )
        }))
    };
    let policy = problem.policy.map(|policy| by_time(&policy.rules()[0]).map(Policy::from)).transpose()?;
    let paced = Problem { model: &model, paces: &paces, policy: policy.as_ref(), ..problem.clone() };
    let mut solution = super::solve(&paced, offset, solver)?;
    solution.bias.iter_mut().flatten().for_each(|bias| *bias *= time_step);
    if let Some(given) = problem.policy {
        solution.policy = given.clone();
    }
    Ok(solution)
}

/// The actions, with probabilities in proportion to their weights.
pub(crate) fn in_proportion(weights: impl Iterator<Item = (usize, f64)>) -> Vec<(usize, f64)> {
    let mut row: Vec<_> = weights.collect();
    let total: f64 = row.iter().map(|&(_, weight)| weight).sum();
    row.iter_mut().for_each(|(_, weight)| *weight /= total);
    row
}
