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

/// The model in which each pair has nature's reply to `values`, unless `overrule` writes another. A transition
/// that nature adds pays the row's expected nominal cost. Under an s-rectangular set, actions that are not
/// played get none of the budget.
pub(crate) fn replies(
    game: &Game<'_>,
    bellman: &mut Bellman,
    values: &Values,
    member: usize,
    overrule: &mut dyn FnMut(usize, usize, &mut Distribution),
) -> Result<Model, PlanError> {
    let mut rows = Replies::new(game.model);
    for_each_reply(
        game,
        bellman,
        (values, member),
        |_, _| true,
        |state, pair, reply| {
            overrule(state, pair, reply);
            rows.push(pair, reply);
        },
    );
    rows.into_model()
}

/// Shows `visit` nature's reply to each pair that `is_wanted`, in order. Both take the state and the pair.
pub(crate) fn for_each_reply(
    game: &Game<'_>,
    bellman: &mut Bellman,
    (values, member): (&Values, usize),
    is_wanted: impl Fn(usize, usize) -> bool,
    mut visit: impl FnMut(usize, usize, &mut Distribution),
) {
    let (model, mut reply) = (game.model, Distribution::default());
    let free = &Game { restriction: None, ..*game };
    let frames = [game, free].map(|game| Frame::new(game, values, member));
    let [operator, unrestricted] = &[(game, &frames[0]), (free, &frames[1])]
        .map(|(game, frame)| Operator::new(game, frame, Mode::Estimate(0.0)));
    Moves::with(game, |moves| {
        for state in 0..model.state_count() {
            let mut played = Vec::new();
            if operator.shared_budget.is_some() && !game.pairs(state).is_empty() {
                bellman.back_up(operator, values, state, Play::Greedy, None);
                played.extend(bellman.work.moves().iter().map(|action| (action.pair, action.reply.clone())));
                played.sort_unstable_by_key(|&(pair, _)| pair);
            }
            for pair in model.pairs(state).filter(|&pair| is_wanted(state, pair)) {
                if let Ok(index) = played.binary_search_by_key(&pair, |&(pair, _)| pair) {
                    std::mem::swap(&mut reply, &mut played[index].1);
                } else if operator.is_nominal || operator.shared_budget.is_some() {
                    reply.assign(model.probabilities(pair).iter().copied());
                } else {
                    bellman.work.scratch.warm_start = f64::NAN;
                    let operator = if game.allows(pair) { operator } else { unrestricted };
                    operator.pair(values, state, pair, &mut bellman.work, true);
                    std::mem::swap(&mut reply, &mut bellman.work.reply);
                }
                settle_support(moves, values, state, pair, &mut reply);
                visit(state, pair, &mut reply);
            }
        }
    });
}

/// The rows of a model that has another's pairs.
struct Replies<'a> {
    model: &'a Model,
    parts: Parts,
    outcomes: Vec<(u32, f64, f64)>,
}

impl<'a> Replies<'a> {
    fn new(model: &'a Model) -> Self {
        let (whole, length) = (model.parts(), model.transition_count());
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
        Self { model, parts, outcomes: Vec::new() }
    }

    /// Adds the row of the next `pair`.
    fn push(&mut self, pair: usize, reply: &Distribution) {
        let Self { model, parts, outcomes } = self;
        outcomes.clear();
        outcomes
            .extend(model.row(pair).zip(&reply.listed).map(|((next, _, cost), &q)| (next as u32, q, cost)));
        outcomes.extend(reply.unlisted.iter().map(|&(next, q)| (next, q, model.expected_cost(pair))));
        outcomes.sort_by_key(|&(next, ..)| next);
        let total: f64 = outcomes.iter().map(|&(_, q, _)| q).sum();
        parts.targets.extend(outcomes.iter().map(|&(next, ..)| next));
        parts.probabilities.extend(outcomes.iter().map(|&(_, q, _)| q / total));
        if let Costs::PerTransition(costs) = &mut parts.costs {
            costs.extend(outcomes.iter().map(|&(.., cost)| cost));
        }
        parts.row_starts.push(parts.targets.len());
    }

    fn into_model(self) -> Result<Model, PlanError> {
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
    let nominal = game.model.probabilities(pair);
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
