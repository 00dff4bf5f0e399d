//! Why a solution is what it is: how close the other actions come, and which rows the worst case hangs on.

mod figures;
mod horizon;
mod occupancy;
mod stationary;

use rmdp_core::{DecisionRule, Model};

use self::figures::{Figures, Play, weighted_sum};
use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::problem::Problem;
use crate::solution::Solution;

/// The result of [`explain`]. Each vector has an entry for each pair of the model, and values are costs or rewards as
/// the solution's are. Play starts as the model says, or else uniformly.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Explanation {
    /// `Q(s, a) = σ(c + γV)`: the worst case of playing the pair once, and then following the policy. With a horizon
    /// that is at the first step, or at the pair's own. It is NaN if that lies beyond the horizon.
    ///
    /// Under average cost it is `σ(c + h)` less the gain over the pair's duration, on the scale of the bias `h`, and
    /// infinite for an action that changes the gain. Under a shared budget nature spends just enough to raise each
    /// action to the optimal value, or against a given policy spends nothing on an action that is not played.
    pub action_values: Vec<f64>,
    /// No action value is further than this from the truth. A bias has no such bound.
    pub error_bound: Option<f64>,
    /// The expected discounted number of times that the pair is played, on nature's model. Under average cost, its
    /// long-run share of the time.
    pub visits: Vec<f64>,
    /// `d(s, a) · (σ(z) − p·z)`, with `z = c + γV` and the visits `d` on the nominal model. These sum to `value` less
    /// `nominal_value`, and are NaN unless both are finite.
    pub prices: Vec<f64>,
    /// The mean of the solution's values under the start.
    pub value: f64,
    /// The same for its policy on the nominal model.
    pub nominal_value: f64,
    /// The next best action of each state that has one, at the first step.
    pub choices: Vec<Choice>,
}

/// A state's action, and the best of those that the policy does not play there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// The state.
    pub state: usize,
    /// The pair that the policy plays most often.
    pub played: usize,
    /// The other pair.
    pub rival: usize,
    /// By how much its action value is worse. It is negative if the policy could do better.
    pub margin: f64,
}

impl Explanation {
    /// The pairs that have a price, the largest in size first.
    pub fn costliest(&self) -> Vec<usize> {
        let size = |pair: &usize| self.prices[*pair].abs();
        let mut pairs: Vec<usize> = (0..self.prices.len()).filter(|pair| size(pair) > 0.0).collect();
        pairs.sort_by(|a, b| size(b).total_cmp(&size(a)));
        pairs
    }

    /// The choices that a play meets, the least margin first.
    pub fn closest(&self) -> Vec<Choice> {
        let is_met = |choice: &Choice| self.visits[choice.played] > 0.0 && choice.margin < f64::INFINITY;
        let mut choices: Vec<Choice> = self.choices.iter().copied().filter(is_met).collect();
        choices.sort_by(|a, b| a.margin.total_cmp(&b.margin));
        choices
    }
}

/// Explains the `solution` of `problem`.
///
/// # Errors
/// If the solution belongs to another problem, or as [`Solver::solve`](crate::Solver::solve).
pub fn explain(problem: &Problem<'_>, solution: &Solution) -> Result<Explanation, PlanError> {
    let mut kept = None;
    let problem = &problem.stored(&mut kept)?;
    let evaluation = problem.clone().starting_from(solution)?.with_policy(&solution.policy)?;
    let play = Play::of(problem);
    let figures = match problem.criterion {
        Criterion::FiniteHorizon { horizon, discount } => {
            horizon::figures(&evaluation, &play, horizon, discount)
        }
        Criterion::Reach { horizon: Some(horizon), .. } => horizon::figures(&evaluation, &play, horizon, 1.0),
        _ => stationary::figures(&evaluation, solution, &play),
    }?;
    let Figures { action_values, error_bound, visits, mut prices, nominal_value } = figures;
    let value = play.mean(&solution.values);
    // A play that runs out of rows has no value on either model.
    let nominal_value = if value.is_nan() { value } else { play.objective.signed(nominal_value) };
    if !(value - nominal_value).is_finite() {
        prices.fill(f64::NAN);
    }
    let choice = |state| choice(problem.model, solution.policy.rule(0)?, &action_values, state);
    let choices = (0..play.is_over.len()).filter(|&state| !play.is_over[state]).filter_map(choice).collect();
    let [action_values, prices] = [action_values, prices]
        .map(|costs| costs.into_iter().map(|cost| play.objective.signed(cost)).collect());
    Ok(Explanation { action_values, error_bound, visits, prices, value, nominal_value, choices })
}

fn choice(model: &Model, rule: &DecisionRule, costs: &[f64], state: usize) -> Option<Choice> {
    let played = model.pair_at(state, rule.action(state)?, 0)?;
    let is_unplayed = |pair: &usize| rule.actions(state).all(|(action, _)| action != model.action(*pair));
    let rival =
        model.pairs_at(state, 0).filter(is_unplayed).min_by(|&a, &b| costs[a].total_cmp(&costs[b]))?;
    let shares =
        rule.actions(state).filter_map(|(action, p)| Some((p, costs[model.pair_at(state, action, 0)?])));
    let margin = costs[rival] - weighted_sum(shares);
    (!margin.is_nan()).then_some(Choice { state, played, rival, margin })
}
