//! Writing the rows of the chain that both players' choices leave.

use rmdp_core::sets::{Distribution, Tiles};

use super::contests::NO_PAIR;
use super::pair::{Contaminated, Operator};

use crate::game::Game;
use crate::linear::{Packed, Rows};

/// Nature's probabilities for one pair.
pub(super) trait Reply {
    /// Hands the probability of each listed outcome to `write`, with its entry of `out`.
    fn listed<W>(&self, out: impl Iterator<Item = W>, write: impl FnMut(W, f64));

    fn unlisted(&self) -> &[(u32, f64)] {
        &[]
    }
}

/// The nominal row.
impl Reply for [f64] {
    #[inline(always)]
    fn listed<W>(&self, out: impl Iterator<Item = W>, mut write: impl FnMut(W, f64)) {
        out.zip(self).for_each(|(out, &q)| write(out, q));
    }
}

impl Reply for Distribution {
    #[inline(always)]
    fn listed<W>(&self, out: impl Iterator<Item = W>, write: impl FnMut(W, f64)) {
        self.listed[..].listed(out, write);
    }

    #[inline(always)]
    fn unlisted(&self) -> &[(u32, f64)] {
        &self.unlisted
    }
}

/// The nominal row, less a jump.
struct Mixed<'p> {
    nominal: &'p [f64],
    jump: (u32, f64),
}

impl Reply for Mixed<'_> {
    #[inline(always)]
    fn listed<W>(&self, out: impl Iterator<Item = W>, mut write: impl FnMut(W, f64)) {
        self.nominal.listed(out, |out, p| write(out, (1.0 - self.jump.1) * p));
    }

    #[inline(always)]
    fn unlisted(&self) -> &[(u32, f64)] {
        std::slice::from_ref(&self.jump)
    }
}

/// The expected cost of `pair` under `reply`.
#[inline(always)]
fn cost(game: &Game<'_>, pair: usize, reply: &(impl Reply + ?Sized)) -> f64 {
    let mut cost = game.expected_cost(pair);
    if let Some(costs) = game.transition_costs(pair) {
        cost *= reply.unlisted().iter().map(|&(_, q)| q).sum::<f64>();
        reply.listed(costs.iter(), |own, q| cost += q * own);
    }
    cost
}

pub(super) struct InTile<'t> {
    pub tiles: &'t Tiles,
    pub row: usize,
    pub jump: Option<(u32, f64)>,
}

impl Reply for InTile<'_> {
    #[inline(always)]
    fn listed<W>(&self, out: impl Iterator<Item = W>, write: impl FnMut(W, f64)) {
        self.tiles.reply(self.row, out, write);
    }

    #[inline(always)]
    fn unlisted(&self) -> &[(u32, f64)] {
        self.jump.as_slice()
    }
}

/// Where the rows go.
pub(super) enum Frozen<'r> {
    Nowhere,
    Packed(&'r mut Packed),
    Exact(&'r mut Rows),
}

impl Frozen<'_> {
    pub fn reborrow(&mut self) -> Frozen<'_> {
        match self {
            Self::Nowhere => Frozen::Nowhere,
            Self::Packed(packed) => Frozen::Packed(packed),
            Self::Exact(rows) => Frozen::Exact(rows),
        }
    }

    pub fn is_wanted(&self) -> bool {
        !matches!(self, Self::Nowhere)
    }

    /// Makes `pair` with nature's `reply` the row of `state`, at `slot`.
    #[inline(always)]
    pub fn set(
        &mut self,
        game: &Game<'_>,
        (slot, state): (usize, usize),
        pair: usize,
        reply: &(impl Reply + ?Sized),
    ) {
        let (targets, unlisted) = (game.rows.targets(pair), reply.unlisted());
        let length = targets.len() + unlisted.len();
        match self {
            Self::Packed(packed) if packed.fits(length) => {
                let (lane, columns) = packed.row(slot, length);
                let (listed, others) = columns.split_at_mut(targets.len());
                reply.listed(listed.iter_mut().zip(targets), |(column, &target), q| {
                    (column.targets[lane], column.weights[lane]) = (target, q as f32);
                });
                for (column, &(target, q)) in others.iter_mut().zip(unlisted) {
                    (column.targets[lane], column.weights[lane]) = (target, q as f32);
                }
            }
            Self::Exact(rows) if game.time_step.is_none() && !game.merges_outcomes() => {
                let (own_targets, weights) = rows.set(slot, length, cost(game, pair, reply) + game.step_cost);
                reply.listed(
                    own_targets.iter_mut().zip(&mut *weights).zip(targets),
                    |((own, weight), &target), q| {
                        (*own, *weight) = (target, q);
                    },
                );
                for (index, &(target, q)) in (targets.len()..).zip(unlisted) {
                    (own_targets[index], weights[index]) = (target, q);
                }
            }
            _ => self.set_slowly(game, (slot, state), pair, reply),
        }
    }

    #[inline(never)]
    fn set_slowly(
        &mut self,
        game: &Game<'_>,
        (slot, state): (usize, usize),
        pair: usize,
        reply: &(impl Reply + ?Sized),
    ) {
        let cost = self.add(game, state, pair, 1.0, reply);
        self.close(slot, cost + game.step_cost);
    }

    #[inline(always)]
    fn rows(&mut self) -> Option<&mut Rows> {
        match self {
            Self::Nowhere => None,
            Self::Packed(packed) => Some(&mut packed.rest),
            Self::Exact(rows) => Some(rows),
        }
    }

    /// Adds `pair` to the open row, with its `share` of the time and nature's `reply`. Returns its part of the cost,
    /// if the rows keep one.
    #[inline(always)]
    pub fn add(
        &mut self,
        game: &Game<'_>,
        state: usize,
        pair: usize,
        share: f64,
        reply: &(impl Reply + ?Sized),
    ) -> f64 {
        let has_costs = matches!(self, Self::Exact(_));
        let Some(rows) = self.rows() else { return 0.0 };
        let (weight, listed) = (share * game.rate(pair), game.rows.targets(pair));
        let (targets, weights) = rows.extend(listed.len());
        targets.copy_from_slice(listed);
        reply.listed(weights.iter_mut(), |out, q| *out = weight * q);
        reply.unlisted().iter().for_each(|&(target, q)| rows.push(target, weight * q));
        if weight < share {
            rows.push(state as u32, share - weight);
        }
        if game.merges_outcomes() {
            rows.merge();
        }
        if has_costs { weight * cost(game, pair, reply) } else { 0.0 }
    }

    /// Makes the open row that of `slot`.
    #[inline(always)]
    pub fn close(&mut self, slot: usize, cost: f64) {
        if let Self::Packed(packed) = self {
            packed.clear_columns(slot, 0);
        }
        self.rows().into_iter().for_each(|rows| rows.close(slot, cost));
    }

    /// Writes the rows of a block's `states` that need no reply from nature, from the `first` slot on.
    #[inline(never)]
    pub fn finish_block(&mut self, operator: &Operator<'_>, first: usize, states: &[u32], winners: &[usize]) {
        let (game, states) = (operator.game, if self.is_wanted() { states } else { &[] });
        for (slot, (&state, &pair)) in (first..).zip(states.iter().zip(winners)) {
            if pair == NO_PAIR {
                self.stay(slot, state as usize);
            } else if let Some(Contaminated { radius, state: hub, .. }) = operator.contaminated {
                let reply = Mixed { nominal: game.rows.probabilities(pair), jump: (hub, radius) };
                self.set(game, (slot, state as usize), pair, &reply);
            } else if operator.is_nominal {
                self.set(game, (slot, state as usize), pair, game.rows.probabilities(pair));
            }
        }
    }

    /// Makes the row of a `state` that plays nothing a free self-loop.
    pub fn stay(&mut self, slot: usize, state: usize) {
        if let Self::Packed(packed) = self {
            // Staying adds nothing to a sum of differences.
            packed.row(slot, 0);
        } else {
            self.rows().into_iter().for_each(|rows| rows.push(state as u32, 1.0));
            self.close(slot, 0.0);
        }
    }
}
