//! Writing the rows of the chain that both players' choices leave.

use rmdp_core::sets::{Distribution, Tile};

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

pub(super) struct InTile<'t> {
    pub tile: &'t Tile,
    pub lane: usize,
    pub jump: Option<(u32, f64)>,
}

impl Reply for InTile<'_> {
    #[inline(always)]
    fn listed<W>(&self, out: impl Iterator<Item = W>, write: impl FnMut(W, f64)) {
        self.tile.reply(self.lane, out, write);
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
        let (targets, unlisted) = (game.model.targets(pair), reply.unlisted());
        if let Self::Packed(packed) = self
            && game.time_step.is_none()
            && let Some((lane, columns)) = packed.row(slot, targets.len() + unlisted.len())
        {
            let (listed, others) = columns.split_at_mut(targets.len());
            reply.listed(listed.iter_mut().zip(targets), |(column, &target), q| {
                (column.targets[lane], column.weights[lane]) = (target, q as f32);
            });
            for (column, &(target, q)) in others.iter_mut().zip(unlisted) {
                (column.targets[lane], column.weights[lane]) = (target, q as f32);
            }
        } else {
            let cost = self.add(game, state, pair, 1.0, reply);
            self.close(slot, cost + game.step_cost);
        }
    }

    #[inline(always)]
    fn rows(&mut self) -> Option<&mut Rows> {
        match self {
            Self::Nowhere => None,
            Self::Packed(packed) => Some(&mut packed.rest),
            Self::Exact(rows) => Some(rows),
        }
    }

    /// Adds `pair` to the open row, with its `share` of the time and nature's `reply`. Returns its part of the cost.
    #[inline(always)]
    pub fn add(
        &mut self,
        game: &Game<'_>,
        state: usize,
        pair: usize,
        share: f64,
        reply: &(impl Reply + ?Sized),
    ) -> f64 {
        let Some(rows) = self.rows() else { return 0.0 };
        let (weight, mut cost, listed) =
            (share * game.rate(pair), game.expected_cost(pair), game.model.targets(pair));
        let (targets, weights) = rows.extend(listed.len());
        reply.listed(targets.iter_mut().zip(weights).zip(listed), |((target, out), &listed), q| {
            (*target, *out) = (listed, weight * q);
        });
        if let Some(costs) = game.transition_costs(pair) {
            cost *= reply.unlisted().iter().map(|&(_, q)| q).sum::<f64>();
            reply.listed(costs.iter(), |own, q| cost += q * own);
        }
        reply.unlisted().iter().for_each(|&(target, q)| rows.push(target, weight * q));
        if weight < share {
            rows.push(state as u32, share - weight);
        }
        weight * cost
    }

    /// Makes the open row that of `slot`.
    #[inline(always)]
    pub fn close(&mut self, slot: usize, cost: f64) {
        if let Self::Packed(packed) = self {
            packed.row(slot, usize::MAX);
        }
        self.rows().into_iter().for_each(|rows| rows.close(slot, cost));
    }

    /// Makes the row of a `state` that plays nothing a free self-loop.
    pub fn stay(&mut self, slot: usize, state: usize) {
        if let Self::Packed(packed) = self
            && let Some((lane, [column])) = packed.row(slot, 1)
        {
            (column.targets[lane], column.weights[lane]) = (state as u32, 1.0);
        } else {
            self.rows().into_iter().for_each(|rows| rows.push(state as u32, 1.0));
            self.close(slot, 0.0);
        }
    }
}
