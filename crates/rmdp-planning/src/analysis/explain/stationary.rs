//! The figures of a policy that holds for ever, from one pass over nature's replies.

use rmdp_core::sets::{Distribution, Nominal};

use super::figures::{Figures, Play, rounding, step, weighted_sum};
use super::occupancy::{Occupancy, Times};
use crate::analysis::worst_case::for_each_reply;
use crate::criteria::{average, stopping};
use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::game::Game;
use crate::nature::Need;
use crate::problem::Problem;
use crate::solution::Solution;
use crate::solver::Solver;
use crate::span::Span;

/// Without a discount, nature replies to the values of a second solve. Ranking by those can lose twice their distance
/// from the true ones, so an action value may be off by this many error bounds.
const SECOND_SOLVE: f64 = 5.0;

/// `problem` has the policy of `solution`.
pub(super) fn figures(problem: &Problem<'_>, solution: &Solution, play: &Play) -> Result<Figures, PlanError> {
    let trusting = &Problem { set: &Nominal, ..problem.clone() };
    let game = match problem.criterion {
        Criterion::Discounted { discount } => Game::new(trusting, 0, discount),
        Criterion::Average { .. } => average::game(trusting)?,
        _ => stopping::game(trusting),
    };
    let costs = Costs::new(game, solution, play);
    let (model, rule) = (game.model, game.rule.expect("the problem has a policy"));
    let mut shares = vec![0.0; model.pair_count()];
    for state in (0..model.state_count()).filter(|&state| !play.is_over[state]) {
        rule.pairs(model, state).for_each(|(pair, share)| shares[pair] = share);
    }

    let (mut action_values, mut played) = (vec![0.0; shares.len()], Vec::new());
    let [mut exposed, mut nominal] = [game.discount; 2].map(Occupancy::new);
    // The least probability counts where it can lead to an infinity, or to another gain.
    let is_delicate = costs.has_several_gains || costs.values.iter().any(|value| value.is_infinite());
    let need = |pair: usize| if is_delicate || shares[pair] > 0.0 { Need::Support } else { Need::Weights };
    for_each_reply(problem, solution, &need, &mut |state, pair, reply| {
        let (value, gap) = costs.action_value_and_gap(state, pair, reply);
        action_values[pair] = value;
        if shares[pair] > 0.0 {
            let scaled = |(next, p): (usize, f64)| (next, shares[pair] * game.rate(pair) * p);
            exposed.add(state, costs.moves(pair, reply).map(scaled));
            nominal.add(state, costs.nominal_moves(pair).map(scaled));
            played.push((state, pair, gap));
        }
    })?;

    let is_total = costs.bias.is_none();
    let ((exposed, nominal), evaluated) = rayon::join(
        || {
            rayon::join(
                || exposed.times(&play.start, &play.is_over, is_total),
                || nominal.times(&play.start, &play.is_over, is_total || costs.has_several_gains),
            )
        },
        || Solver::new().without_bias().solve(trusting),
    );
    let (exposed, nominal, nominal_value) = (exposed?, nominal?, play.mean(&evaluated?.values));
    let (mut visits, mut prices) = (vec![0.0; shares.len()], vec![0.0; shares.len()]);
    for (state, pair, gap) in played {
        visits[pair] = shares[pair] * costs.visits(&exposed, state);
        prices[pair] = shares[pair] * costs.price(&nominal, (state, pair), gap);
    }
    let nominal_value = play.objective.signed(nominal_value);
    Ok(Figures { action_values, error_bound: costs.error_bound(), visits, prices, nominal_value })
}

/// A solution as costs, with its policy's game on the nominal rows.
struct Costs<'a> {
    game: Game<'a>,
    play: &'a Play,
    values: Vec<f64>,
    bias: Option<Vec<f64>>,
    error: f64,
    has_several_gains: bool,
}

impl<'a> Costs<'a> {
    fn new(game: Game<'a>, solution: &Solution, play: &'a Play) -> Self {
        let as_costs =
            |payoffs: &[f64]| payoffs.iter().map(|&payoff| play.objective.signed(payoff)).collect();
        let (bias, error) =
            (solution.bias.as_deref().map(as_costs), solution.error_bound.unwrap_or(f64::INFINITY));
        let has_several_gains = bias.is_some() && Span::of_slice(&solution.values).half_width() > error;
        Self { game, play, values: as_costs(&solution.values), bias, error, has_several_gains }
    }

    /// The action value of `pair`, and how much of it nature's `reply` adds.
    ///
    /// Under a shared budget the value is that of the saddle point. Other replies to the optimal policy can be as good
    /// for nature, and leave some action better than the optimum.
    fn action_value_and_gap(&self, state: usize, pair: usize, reply: &Distribution) -> (f64, f64) {
        let own = self.bias.as_ref().unwrap_or(&self.values);
        let origin = if own[state].is_finite() { own[state] } else { 0.0 };
        let [worst, nominal] = step(&self.game, pair, reply, own, origin);
        let (mean, change_of_gain) = match self.play.is_levelled {
            true => (nominal, self.change_of_gain(state, self.nominal_moves(pair))),
            false => (worst, self.change_of_gain(state, self.moves(pair, reply))),
        };
        let value = match self.bias {
            _ if self.play.is_over[state] => self.values[state],
            None => mean + self.game.discount * origin,
            Some(_) if change_of_gain != 0.0 => change_of_gain * f64::INFINITY,
            Some(_) => mean + origin - self.values[state] * self.duration(pair),
        };
        (if self.play.is_levelled { value.max(own[state]) } else { value }, worst - nominal)
    }

    fn error_bound(&self) -> Option<f64> {
        let game = &self.game;
        let carried = self.error * if game.discount < 1.0 { game.discount } else { SECOND_SOLVE };
        let bound = carried + rounding(game, &self.values);
        (self.bias.is_none() && bound.is_finite()).then_some(bound)
    }

    fn visits(&self, Times { passing, staying }: &Times, state: usize) -> f64 {
        match self.bias {
            Some(_) => staying[state],
            None if staying[state] > 0.0 => f64::INFINITY,
            None => passing[state],
        }
    }

    /// That of a pair that is always played, given the nominal times and what nature adds to its value.
    fn price(&self, Times { passing, staying }: &Times, (state, pair): (usize, usize), gap: f64) -> f64 {
        let (on_the_way, for_ever) = match self.bias {
            // A nominal play that never ends pays nothing more, so all that is left of the value is nature's doing.
            None => (gap, self.values[state]),
            // On the way to a recurrent class, nature can steer towards another gain.
            Some(_) => {
                let change = self.change_of_gain(state, self.nominal_moves(pair));
                (-self.game.rate(pair) * change, gap / self.duration(pair))
            }
        };
        weighted_sum([(passing[state], on_the_way), (staying[state], for_ever)])
    }

    /// The mean by which a step changes the gain. States whose gains agree within their error count as equal.
    fn change_of_gain(&self, state: usize, moves: impl Iterator<Item = (usize, f64)>) -> f64 {
        if !self.has_several_gains {
            return 0.0;
        }
        let (change, moving) = moves
            .map(|(next, p)| (p, self.values[next] - self.values[state]))
            .filter(|(_, change)| change.abs() > 2.0 * self.error)
            .fold((0.0, 0.0), |(sum, moving), (p, change)| (sum + p * change, moving + p));
        if change.abs() > 2.0 * self.error * moving { change } else { 0.0 }
    }

    fn nominal_moves(&self, pair: usize) -> impl Iterator<Item = (usize, f64)> {
        let model = self.game.model;
        model.targets(pair).iter().zip(model.probabilities(pair)).map(|(&next, &p)| (next as usize, p))
    }

    fn moves(&self, pair: usize, reply: &Distribution) -> impl Iterator<Item = (usize, f64)> {
        let listed = self.game.rows.targets(pair).iter().copied().zip(reply.listed.iter().copied());
        listed.chain(reply.unlisted.iter().copied()).map(|(next, q)| (next as usize, q))
    }

    fn duration(&self, pair: usize) -> f64 {
        self.game.model.durations().map_or(1.0, |durations| durations[pair])
    }
}
