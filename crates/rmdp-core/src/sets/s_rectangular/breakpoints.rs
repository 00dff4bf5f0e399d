//! A shared total-variation budget, spent exactly from breakpoint to breakpoint.
//!
//! Nature moves mass from an action's lowest outcomes to its highest, so the action's value is
//! piecewise linear in its radius: one segment per outcome, whose slope is its gap to the top.

use std::collections::BinaryHeap;

use super::Move;
use crate::sets::ranking::Destination;
use crate::sets::{Sweep, Worst};
use crate::{Model, kernel};

/// One action's segments. A small budget reaches few of them, so they are heaped, not sorted.
#[derive(Debug, Default)]
pub(super) struct Segments {
    /// Each outcome's gap, as bits, which order as positive floats do, and its index.
    ahead: BinaryHeap<(u64, usize)>,
    /// The gap and index of the outcome that is being emptied.
    current: Option<(f64, usize)>,
    /// The action's value before that outcome was touched.
    level: f64,
    moved: f64,
    destination: Destination,
}

impl Move {
    fn start(&mut self, model: &Model, sweep: &Sweep<'_>) {
        let nominal = model.probabilities(self.pair);
        let summary = kernel::summary(nominal, &self.outcomes);
        let destination = Destination::find(&self.row(model, sweep), summary.listed_top);
        let mut ahead = std::mem::take(&mut self.segments.ahead).into_vec();
        ahead.clear();
        let below =
            (0..nominal.len()).filter(|&i| nominal[i] > 0.0 && self.outcomes[i] < destination.outcome);
        let gaps = below.map(|i| (self.scale * (destination.outcome - self.outcomes[i]), i));
        ahead.extend(gaps.filter(|&(gap, _)| gap > 0.0).map(|(gap, i)| (gap.to_bits(), i)));
        self.segments = Segments {
            ahead: ahead.into(),
            current: None,
            level: self.cost + self.scale * summary.mean,
            moved: 0.0,
            destination,
        };
        self.reply.assign(nominal.iter().copied());
    }

    /// The mass left in the current segment.
    fn room(&self) -> f64 {
        self.segments.current.map_or(0.0, |(_, index)| self.reply.listed[index])
    }

    /// The action's value once the current segment is spent.
    fn breakpoint(&self) -> f64 {
        self.segments.level + self.segments.current.map_or(0.0, |(gap, _)| gap * self.room())
    }

    fn spend(&mut self, mass: f64) {
        if let Some((gap, index)) = self.segments.current {
            self.reply.listed[index] -= mass;
            self.segments.moved += mass;
            self.segments.level += gap * mass;
        }
    }

    /// Spends the current segment and opens the next, if there is one.
    fn advance(&mut self) -> bool {
        self.spend(self.room());
        self.segments.current = self.segments.ahead.pop().map(|(gap, index)| (f64::from_bits(gap), index));
        self.segments.current.is_some()
    }

    fn finish(&mut self, model: &Model, sweep: &Sweep<'_>) {
        let mut reply = std::mem::take(&mut self.reply);
        self.segments.destination.receive(self.segments.moved, &self.row(model, sweep), &mut reply);
        self.reply = reply;
    }
}

/// Raises the least of the actions' values, until the budget or some action's segments run out.
pub(super) fn minimax(radius: f64, model: &Model, sweep: &Sweep<'_>, moves: &mut [Move]) -> Worst {
    moves.iter_mut().for_each(|action| action.start(model, sweep));
    let gap = |action: &Move| action.segments.current.map_or(f64::INFINITY, |(gap, _)| gap);
    // The last rise is kept apart, since a tiny one would vanish in the value.
    let (mut value, mut rise, mut left) = (f64::NEG_INFINITY, 0.0, radius);
    let capping = loop {
        let first = (0..moves.len())
            .min_by(|&a, &b| moves[a].breakpoint().total_cmp(&moves[b].breakpoint()))
            .unwrap_or(0);
        let breakpoint = moves[first].breakpoint();
        if value > f64::NEG_INFINITY {
            let price: f64 = moves.iter().map(|action| (breakpoint - value) / gap(action)).sum();
            if price >= left && price > 0.0 {
                rise = (breakpoint - value) * (left / price);
                break None;
            }
            left -= price;
        }
        value = breakpoint;
        if !moves[first].advance() {
            break Some(first);
        }
    };
    let least_gap = moves.iter().map(gap).fold(f64::INFINITY, f64::min);
    let total: f64 = moves.iter().map(|action| least_gap / gap(action)).sum();
    for (index, action) in moves.iter_mut().enumerate() {
        action.weight =
            capping.map_or(least_gap / gap(action) / total, |capping| f64::from(index == capping));
        action.spend(((value - action.segments.level + rise) / gap(action)).max(0.0).min(action.room()));
        action.finish(model, sweep);
    }
    Worst::exact(value + rise)
}

/// Spends the budget on the segments of largest weighted gap first.
pub(super) fn maximize(radius: f64, model: &Model, sweep: &Sweep<'_>, moves: &mut [Move]) -> Worst {
    for action in moves.iter_mut() {
        action.start(model, sweep);
        action.advance();
    }
    let worth = |action: &Move| action.segments.current.map_or(0.0, |(gap, _)| action.weight * gap);
    let mut left = radius;
    while let Some(action) = moves.iter_mut().max_by(|a, b| worth(a).total_cmp(&worth(b)))
        && worth(action) > 0.0
    {
        if action.room() >= left {
            action.spend(left);
            break;
        }
        left -= action.room();
        action.advance();
    }
    moves.iter_mut().for_each(|action| action.finish(model, sweep));
    Worst::exact(moves.iter().map(|action| action.weight * action.segments.level).sum())
}
