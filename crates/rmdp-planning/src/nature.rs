//! Nature's replies to some values, as a model with no uncertainty.

use rmdp_core::Model;
use rmdp_core::model::{Costs, Parts};
use rmdp_core::sets::{Distribution, Extent};

use crate::bellman::{Bellman, Frame, Mode, Operator, Play};
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::Moves;
use crate::values::Values;

/// A probability this small, per outcome of its row, may be what rounding left of none.
const RESIDUE: f64 = 4.0 * f64::EPSILON;

/// How much of nature's reply to a pair is needed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    Nothing,
    /// Its probabilities, up to rounding.
    Weights,
    /// Also which of them are exactly 0.
    Support,
}

/// Takes a state, one of its pairs, and nature's reply to that.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(usize, usize, &mut Distribution);

/// The model in which each pair has nature's reply to `values`, unless `overrule` writes another.
pub(crate) fn replies(
    game: &Game<'_>,
    bellman: &mut Bellman,
    values: &Values,
    member: usize,
    overrule: Visit<'_>,
) -> Result<Model, PlanError> {
    let mut rows = Replies::new(game.model);
    for_each_reply(game, bellman, (values, member), &|_| Need::Support, &mut |state, pair, reply| {
        overrule(state, pair, reply);
        rows.push(pair, reply);
    });
    rows.into_model()
}

/// Shows `visit` nature's reply to each pair of which there is `need`, in order. Under an s-rectangular set, actions
/// that are not played get none of the budget.
pub(crate) fn for_each_reply(
    game: &Game<'_>,
    bellman: &mut Bellman,
    (values, member): (&Values, usize),
    need: &dyn Fn(usize) -> Need,
    visit: Visit<'_>,
) {
    let (model, mut reply) = (game.model, Distribution::default());
    let frame = Frame::new(game, values, member);
    let operator = Operator::new(game, &frame, Mode::Estimate(0.0));
    let free = &Game { restriction: None, ..*game };
    let free_frame = game.restriction.map(|_| Frame::new(free, values, member));
    let unrestricted = free_frame.as_ref().map(|frame| Operator::new(free, frame, Mode::Estimate(0.0)));
    let wanted =
        |state| model.pairs(state).filter(|&pair| need(pair) != Need::Nothing).map(move |pair| (state, pair));
    Moves::with(game, |moves| {
        let mut settle = |state, pair, reply: &mut Distribution| {
            if need(pair) == Need::Support {
                settle_support(moves, values, state, pair, reply);
            }
            visit(state, pair, reply);
        };
        if operator.shared_budget.is_none() {
            let pairs = (0..model.state_count()).flat_map(wanted);
            return operator.for_each_reply(unrestricted.as_ref(), values, pairs, settle);
        }
        for state in 0..model.state_count() {
            let mut played = Vec::new();
            if !game.pairs(state).is_empty() {
                bellman.back_up(&operator, values, state, Play::Greedy, None);
                played.extend(bellman.work.moves().iter().map(|action| (action.pair, action.reply.clone())));
                played.sort_unstable_by_key(|&(pair, _)| pair);
            }
            for (_, pair) in wanted(state) {
                match played.binary_search_by_key(&pair, |&(pair, _)| pair) {
                    Ok(index) => std::mem::swap(&mut reply, &mut played[index].1),
                    Err(_) => reply.assign(model.probabilities(pair).iter().copied()),
                }
                settle(state, pair, &mut reply);
            }
        }
    });
}

/// The rows of a model that has another's pairs. A transition that nature adds pays the row's expected nominal cost.
pub(crate) struct Replies<'a> {
    model: &'a Model,
    parts: Parts,
}

impl<'a> Replies<'a> {
    pub fn new(model: &'a Model) -> Self {
        // With room for a jump from each row.
        let (whole, length) = (model.parts(), model.transition_count() + model.pair_count());
        let parts = Parts {
            pair_starts: whole.pair_starts.clone(),
            pair_actions: whole.pair_actions.clone(),
            targets: Vec::with_capacity(length),
            probabilities: Vec::with_capacity(length),
            costs: match &whole.costs {
                Costs::PerPair(_) => whole.costs.clone(),
                Costs::PerTransition(_) => Costs::PerTransition(Vec::with_capacity(length)),
            },
            timing: whole.timing.clone(),
            ..model.select(&[])
        };
        Self { model, parts }
    }

    /// Adds the row of the next `pair`.
    pub fn push(&mut self, pair: usize, reply: &Distribution) {
        let Self { model, parts } = self;
        let first = parts.targets.len();
        let total = reply.listed.iter().sum::<f64>() + reply.unlisted.iter().map(|&(_, q)| q).sum::<f64>();
        parts.targets.extend_from_slice(model.targets(pair));
        parts.probabilities.extend(reply.listed.iter().map(|q| q / total));
        if let Costs::PerTransition(costs) = &mut parts.costs {
            costs.extend(model.row(pair).map(|(.., cost)| cost));
        }
        for &(next, q) in &reply.unlisted {
            let place = first + parts.targets[first..].partition_point(|&other| other <= next);
            parts.targets.insert(place, next);
            parts.probabilities.insert(place, q / total);
            if let Costs::PerTransition(costs) = &mut parts.costs {
                costs.insert(place, model.expected_cost(pair));
            }
        }
        parts.row_starts.push(parts.targets.len());
    }

    pub fn into_model(self) -> Result<Model, PlanError> {
        Ok(self.parts.try_into()?)
    }
}

/// Makes the zeros of `reply` those that the set allows: in the long run the least leak decides where a play
/// ends up. What rounding left on an outcome that nature dislikes goes, and one that it cannot avoid stays.
fn settle_support(
    moves: &mut Moves<'_>,
    values: &Values,
    state: usize,
    pair: usize,
    reply: &mut Distribution,
) {
    let (game, tiny) = (moves.game, RESIDUE * reply.listed.len() as f64);
    let nominal = game.rows.probabilities(pair);
    if reply.listed.iter().zip(nominal).all(|(&q, &p)| q > tiny || q == p)
        && game.set.extent() != Extent::Unknown
    {
        return;
    }
    let outcomes = || {
        game.outcomes(pair).map(|(next, cost)| {
            (next, game.nature.sign() * (cost + values.point(next).minus(values.point(state))))
        })
    };
    let mean: f64 = outcomes().zip(&reply.listed).map(|((_, z), q)| q * z).sum();
    let unwanted = || {
        outcomes()
            .zip(&reply.listed)
            .map(|((next, z), &q)| q == 0.0 || q <= tiny && (z < mean || game.blocks(state, next)))
    };
    if moves.avoid_outcomes(pair, unwanted(), &reply.unlisted) {
        let unwanted: Vec<bool> = unwanted().collect();
        reply.listed.iter_mut().zip(unwanted).filter(|(_, unwanted)| *unwanted).for_each(|(q, _)| *q = 0.0);
    } else if !moves.avoid_outcomes(pair, reply.listed.iter().map(|&q| q == 0.0), &reply.unlisted) {
        moves.avoid(pair, |next, _| game.blocks(state, next));
        for (index, q) in reply.listed.iter_mut().enumerate() {
            *q = if *q == 0.0 && moves.is_possible(pair, index) { f64::MIN_POSITIVE } else { *q };
        }
    }
}
