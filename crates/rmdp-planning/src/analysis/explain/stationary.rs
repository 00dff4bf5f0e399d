//! The figures of a policy that holds for ever, from nature's model.

use super::figures::{Figures, Play, rounding, step, weighted_sum};
use super::occupancy::Occupancy;
use crate::analysis::worst_case::worst_case_model;
use crate::error::PlanError;
use crate::game::Game;
use crate::problem::Problem;
use crate::solution::Solution;

/// Without a discount, nature replies to the values of a second solve. Ranking by those can lose twice their distance
/// from the true ones, so an action value may be off by this many error bounds.
const SECOND_SOLVE: f64 = 5.0;

/// `nominal` is the game of the solution's policy on the nominal rows. Prices are sought if it `has_price`.
pub(super) fn figures(
    problem: &Problem<'_>,
    solution: &Solution,
    (nominal, play): (Game<'_>, &Play),
    has_price: bool,
) -> Result<Figures, PlanError> {
    let worst = &worst_case_model(problem, solution)?;
    let as_costs = |payoffs: &[f64]| payoffs.iter().map(|&payoff| play.objective.signed(payoff)).collect();
    let rows = Rows {
        nominal,
        worst: Game { model: worst, ..nominal },
        values: as_costs(&solution.values),
        bias: solution.bias.as_deref().map(as_costs),
        error: solution.error_bound.unwrap_or(f64::INFINITY),
        is_over: &play.is_over,
        start: &play.start,
    };
    Ok(Figures {
        action_values: if play.is_levelled {
            rows.levelled_action_values()
        } else {
            rows.action_values(&rows.worst)
        },
        error_bound: rows.error_bound(),
        visits: rows.visits()?,
        prices: if has_price { rows.prices()? } else { Vec::new() },
    })
}

/// The policy's game on the nominal rows and on nature's, with the solution as costs.
struct Rows<'a> {
    nominal: Game<'a>,
    worst: Game<'a>,
    values: Vec<f64>,
    bias: Option<Vec<f64>>,
    error: f64,
    is_over: &'a [bool],
    start: &'a [f64],
}

impl Rows<'_> {
    fn action_values(&self, game: &Game<'_>) -> Vec<f64> {
        let value = |(state, pair): (usize, usize)| match &self.bias {
            _ if self.is_over[state] => self.values[state],
            None => step(game, pair, &self.values, 0.0),
            Some(bias) => match self.change_of_gain(game, state, pair) {
                0.0 => step(game, pair, bias, 0.0) - self.values[state] * self.duration(pair),
                change => change * f64::INFINITY,
            },
        };
        pairs(game.model).map(value).collect()
    }

    /// Those at the saddle point of a shared budget. Other replies to the optimal policy can be as good for nature, and
    /// leave some action better than the optimum.
    fn levelled_action_values(&self) -> Vec<f64> {
        let own = self.bias.as_ref().unwrap_or(&self.values);
        let nominal = self.action_values(&self.nominal).into_iter();
        nominal.zip(pairs(self.nominal.model)).map(|(value, (state, _))| value.max(own[state])).collect()
    }

    fn error_bound(&self) -> Option<f64> {
        let game = &self.worst;
        let carried = self.error * if game.discount < 1.0 { game.discount } else { SECOND_SOLVE };
        let bound = carried + rounding(game, &self.values);
        (self.bias.is_none() && bound.is_finite()).then_some(bound)
    }

    fn visits(&self) -> Result<Vec<f64>, PlanError> {
        let occupancy = Occupancy::new(&self.worst, self.is_over, self.start);
        let mut visits = occupancy.staying()?;
        if self.bias.is_none() {
            for (visits, passing) in visits.iter_mut().zip(occupancy.passing()?) {
                *visits = if *visits > 0.0 { f64::INFINITY } else { passing };
            }
        }
        Ok(self.where_played(|state, _| visits[state]))
    }

    fn prices(&self) -> Result<Vec<f64>, PlanError> {
        let occupancy = Occupancy::new(&self.nominal, self.is_over, self.start);
        let (passing, staying) = (occupancy.passing()?, occupancy.staying()?);
        let gap = |values: &[f64], state: usize, pair: usize| {
            let [worst, nominal] =
                [&self.worst, &self.nominal].map(|game| step(game, pair, values, values[state]));
            worst - nominal
        };
        Ok(self.where_played(|state, pair| match &self.bias {
            // A nominal play that never ends pays nothing more, so all that is left of the value is nature's doing.
            None => weighted_sum([
                (passing[state], gap(&self.values, state, pair)),
                (staying[state], self.values[state]),
            ]),
            // On the way to a recurrent class, nature can steer towards another gain.
            Some(bias) => weighted_sum([
                (passing[state], -self.nominal.rate(pair) * self.change_of_gain(&self.nominal, state, pair)),
                (staying[state], gap(bias, state, pair) / self.duration(pair)),
            ]),
        }))
    }

    /// For each pair, the probability that the policy plays it, times its `amount`.
    fn where_played(&self, amount: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let (model, rule) = (self.nominal.model, self.nominal.rule.expect("the game has a policy"));
        let mut amounts = vec![0.0; model.pair_count()];
        for state in (0..model.state_count()).filter(|&state| !self.is_over[state]) {
            rule.pairs(model, state).for_each(|(pair, share)| amounts[pair] = share * amount(state, pair));
        }
        amounts
    }

    /// The mean by which a step changes the gain. States whose gains agree within their error count as equal.
    fn change_of_gain(&self, game: &Game<'_>, state: usize, pair: usize) -> f64 {
        let changes = game.model.row(pair).map(|(next, p, _)| (p, self.values[next] - self.values[state]));
        let (change, moving) = changes
            .filter(|(_, change)| change.abs() > 2.0 * self.error)
            .fold((0.0, 0.0), |(sum, moving), (p, change)| (sum + p * change, moving + p));
        if change.abs() > 2.0 * self.error * moving { change } else { 0.0 }
    }

    fn duration(&self, pair: usize) -> f64 {
        self.nominal.model.durations().map_or(1.0, |durations| durations[pair])
    }
}

/// Each pair with its state.
fn pairs(model: &rmdp_core::Model) -> impl Iterator<Item = (usize, usize)> {
    (0..model.state_count()).flat_map(|state| model.pairs(state).map(move |pair| (state, pair)))
}
