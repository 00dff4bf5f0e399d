//! What the explanations with and without a horizon have in common. All values here are costs.

use rmdp_core::Objective;
use rmdp_core::sets::Distribution;

use crate::criterion::Criterion;
use crate::game::Game;
use crate::problem::Problem;

/// The rounding of a support function, in units of its largest outcome, besides one `ε` for each outcome.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// How a play goes.
pub(super) struct Play {
    /// The probability of starting in each state.
    pub start: Vec<f64>,
    /// Whether it is over in each state.
    pub is_over: Vec<bool>,
    pub objective: Objective,
    /// Whether nature shares a budget against an agent who chooses, and so raises the best actions to one level.
    pub is_levelled: bool,
}

impl Play {
    pub fn of(problem: &Problem<'_>) -> Self {
        let (model, states, free) = (problem.model, problem.model.state_count(), Game::new(problem, 0, 1.0));
        let mut is_over: Vec<bool> = (0..states).map(|state| model.is_terminal(state)).collect();
        problem.criterion.named_states().into_iter().flatten().for_each(|&state| is_over[state] = true);
        Self {
            start: model
                .start()
                .map_or_else(|| vec![1.0 / states as f64; states], |start| start.probabilities(states)),
            is_over,
            objective: if let Criterion::Reach { objective, .. } = problem.criterion {
                objective
            } else {
                model.objective()
            },
            is_levelled: free.has_two_players() && free.shared_budget().is_some(),
        }
    }

    /// The mean of `values` under the start.
    pub fn mean(&self, values: &[f64]) -> f64 {
        weighted_sum(self.start.iter().copied().zip(values.iter().copied()))
    }
}

/// As in an [`Explanation`](super::Explanation).
pub(super) struct Figures {
    pub action_values: Vec<f64>,
    pub error_bound: Option<f64>,
    pub visits: Vec<f64>,
    pub prices: Vec<f64>,
    pub nominal_value: f64,
}

/// What rounding can add to a pair's value, at these `values` of the next state.
pub(super) fn rounding(game: &Game<'_>, values: &[f64]) -> f64 {
    let value = values.iter().map(|value| value.abs()).filter(|size| size.is_finite()).fold(0.0, f64::max);
    let cost = if game.has_costs { game.model.largest_cost() } else { 0.0 };
    (ROUNDING + f64::EPSILON * game.model.longest_row() as f64) * (cost + value)
}

/// The mean of `c + γ (V − origin)` over the outcomes of `pair`: under nature's `reply`, and nominally.
pub(super) fn step(
    game: &Game<'_>,
    pair: usize,
    reply: &Distribution,
    values: &[f64],
    origin: f64,
) -> [f64; 2] {
    let outcome = |next: usize, cost: f64| cost + game.discount * (values[next] - origin);
    let (mut worst, mut nominal) = (0.0, 0.0);
    for ((next, cost), (&q, &p)) in
        game.outcomes(pair).zip(reply.listed.iter().zip(game.rows.probabilities(pair)))
    {
        let z = outcome(next, cost);
        (worst, nominal) = (worst + weighted(q, z), nominal + weighted(p, z));
    }
    let jumps = reply.unlisted.iter().map(|&(next, q)| (q, outcome(next as usize, game.expected_cost(pair))));
    [worst + weighted_sum(jumps), nominal]
}

/// A term of no weight may be infinite.
fn weighted(weight: f64, term: f64) -> f64 {
    weight * std::hint::select_unpredictable(weight > 0.0, term, 0.0)
}

/// `Σ weight · term`, in which a term of no weight may be infinite.
pub(super) fn weighted_sum(terms: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    terms.into_iter().fold(0.0, |sum, (weight, term)| sum + weighted(weight, term))
}
