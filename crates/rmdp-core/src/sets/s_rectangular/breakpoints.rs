//! A shared total-variation budget, spent exactly from breakpoint to breakpoint.
//!
//! Nature moves mass from an action's lowest outcomes to its highest, so the action's value is
//! piecewise linear in its radius: one segment per outcome, whose slope is its gap to the top.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Move;

use crate::kernel;
use crate::model::RowView;
use crate::sets::{Sweep, Worst};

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
    /// The best outcome, and its state if the row does not list it.
    destination: (f64, Option<u32>),
}

impl Move {
    fn start(&mut self, rows: &RowView<'_>, sweep: &Sweep<'_>) {
        let nominal = rows.probabilities(self.pair);
        let top = self.outcomes.iter().fold(f64::NEG_INFINITY, |top, &z| if z > top { z } else { top });
        let unlisted = self.row(rows, sweep).best_unlisted().filter(|&(_, outcome)| outcome > top);
        let destination = unlisted.map_or((top, None), |(state, outcome)| (outcome, Some(state)));
        let mut ahead = std::mem::take(&mut self.segments.ahead).into_vec();
        ahead.clear();
        let below = (0..nominal.len()).filter(|&i| nominal[i] > 0.0 && self.outcomes[i] < destination.0);
        let gaps = below.map(|i| (self.scale * (destination.0 - self.outcomes[i]), i));
        ahead.extend(gaps.filter(|&(gap, _)| gap > 0.0).map(|(gap, i)| (gap.to_bits(), i)));
        self.segments = Segments {
            ahead: ahead.into(),
            current: None,
            level: self.cost + self.scale * kernel::dot(nominal, &self.outcomes),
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

    fn finish(&mut self) {
        let Segments { moved, destination: (top, unlisted), .. } = self.segments;
        match unlisted {
            Some(state) => self.reply.unlisted.extend((moved > 0.0).then_some((state, moved))),
            None => self.reply.listed[self.outcomes.iter().position(|&z| z == top).unwrap_or(0)] += moved,
        }
    }
}

/// Raises the least of the actions' values, until the budget or some action's segments run out.
pub(super) fn minimax(radius: f64, rows: &RowView<'_>, sweep: &Sweep<'_>, moves: &mut [Move]) -> Worst {
    moves.iter_mut().for_each(|action| action.start(rows, sweep));
    let gap = |action: &Move| action.segments.current.map_or(f64::INFINITY, |(gap, _)| gap);
    let event = |moves: &[Move], index: usize| Reverse((ordered(moves[index].breakpoint()), index));
    let mut events: BinaryHeap<_> = (0..moves.len()).map(|index| event(moves, index)).collect();
    // A rise of `least_gap` costs `price`, a form in which no tiny gap overflows.
    let (mut least_gap, mut price) = (f64::INFINITY, 0.0);
    // The last rise is kept apart, since a tiny one would vanish in the value.
    let (mut value, mut rise, mut left, mut error) = (f64::NEG_INFINITY, 0.0, radius, 0.0);
    let mut passed = 0.0;
    let capping = loop {
        let Some(Reverse((_, first))) = events.pop() else { break None };
        let breakpoint = moves[first].breakpoint();
        if price > 0.0 {
            let cost = (breakpoint - value) / least_gap * price;
            // Each breakpoint passed has left a rounding error in the price.
            error += passed * f64::EPSILON * (breakpoint - value).min(left / price * least_gap);
            if cost >= left && cost > 0.0 {
                rise = (breakpoint - value) * (left / cost);
                break None;
            }
            left -= cost;
        }
        value = breakpoint;
        let before = gap(&moves[first]);
        if !moves[first].advance() {
            break Some(first);
        }
        let after = gap(&moves[first]);
        if after < least_gap {
            (price, least_gap) = (price * (after / least_gap), after);
        }
        price += least_gap / after - least_gap / before;
        passed += 1.0;
        events.push(event(moves, first));
    };
    let total: f64 = moves.iter().map(|action| least_gap / gap(action)).sum();
    for (index, action) in moves.iter_mut().enumerate() {
        action.weight =
            capping.map_or(least_gap / gap(action) / total, |capping| f64::from(index == capping));
        action.spend(((value - action.segments.level + rise) / gap(action)).max(0.0).min(action.room()));
        action.finish();
    }
    Worst { value: value + rise, error }
}

/// An integer that orders as `number` does.
fn ordered(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// Spends the budget on the segments of largest weighted gap first.
pub(super) fn maximize(radius: f64, rows: &RowView<'_>, sweep: &Sweep<'_>, moves: &mut [Move]) -> Worst {
    for action in moves.iter_mut() {
        action.start(rows, sweep);
        action.advance();
    }
    let worth = |action: &Move| action.segments.current.map_or(0.0, |(gap, _)| action.weight * gap);
    let mut left = radius;
    let mut offers: BinaryHeap<_> = moves.iter().map(|action| ordered(worth(action))).zip(0..).collect();
    while let Some((1.., index)) = offers.pop() {
        let action = &mut moves[index];
        if action.room() >= left {
            action.spend(left);
            break;
        }
        left -= action.room();
        action.advance();
        offers.push((ordered(worth(action)), index));
    }
    moves.iter_mut().for_each(Move::finish);
    Worst::exact(moves.iter().map(|action| action.weight * action.segments.level).sum())
}
