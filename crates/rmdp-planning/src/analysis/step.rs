//! One step of the robust Bellman operator.

use rmdp_core::DecisionRule;

use crate::bellman::{Freeze, Play};
use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::problem::Problem;
use crate::span::magnitude;

/// The result of [`bellman_step`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct BellmanStep {
    /// `TV`.
    pub values: Vec<f64>,
    /// The choices that attain it, or the problem's own.
    pub rule: DecisionRule,
    /// No entry of `values` is further than this from the exact step.
    pub error_bound: f64,
}

/// `TV(s) = min over a of σ(c + γV)`, or the same for the problem's policy at its first step.
///
/// `values` are costs or rewards as the model's payoffs are, or for reachability probabilities. `γ` is 1 for a
/// criterion that has no discount. A terminal state is a free self-loop, and a target or a state to avoid keeps
/// its value.
///
/// # Errors
/// Unless there is a finite value for each state, or if the model has steps or durations.
pub fn bellman_step(problem: &Problem<'_>, values: &[f64]) -> Result<BellmanStep, PlanError> {
    let model = problem.model;
    problem.check_whole()?;
    problem.check_values("value", values)?;
    if model.last_step().is_some() || model.durations().is_some() || !problem.workers.is_alone() {
        return Err(PlanError::Unsupported("a single Bellman step takes no steps, durations or cluster"));
    }
    let (discount, objective) = match problem.criterion {
        Criterion::Discounted { discount } | Criterion::FiniteHorizon { discount, .. } => {
            (discount, model.objective())
        }
        Criterion::Reach { objective, .. } => (1.0, objective),
        _ => (1.0, model.objective()),
    };
    let has_costs = !matches!(problem.criterion, Criterion::Reach { .. });
    let game = &Game { has_costs, ..Game::new(problem, 0, discount) };
    let mut engine = Engine::new(game);
    engine.values = values.iter().map(|&value| objective.signed(value)).collect::<Vec<_>>().into();
    let error = engine.sweep(game, Play::Greedy, 0.0, Freeze::No)?.error;
    problem.criterion.named_states().into_iter().flatten().for_each(|&state| engine.residuals[state] = 0.0);
    let next: Vec<f64> =
        values.iter().zip(&engine.residuals).map(|(value, &d)| value + objective.signed(d)).collect();
    let error_bound = error + 2.0 * f64::EPSILON * (magnitude(&next) + magnitude(values));
    Ok(BellmanStep { values: next, rule: engine.bellman.strategy.rule(game), error_bound })
}
