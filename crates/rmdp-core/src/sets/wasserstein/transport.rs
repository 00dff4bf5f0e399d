//! Spending one row's budget along its sources' hulls.

use std::cell::RefCell;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::search::{Destinations, Segment, Vertex};
use crate::sets::{Distribution, Row, Worst};

/// How many segments of a hull are taken one by one. Concave outcomes put every state on the hull,
/// so past this depth the multiplier is searched for instead.
pub(super) const HULL_DEPTH: usize = 8;

/// Far more steps than a search for the multiplier takes. What is left is reported as error.
const MOST_STEPS: usize = 200;

/// What the ties that searches skip, and the rounding of their bounds, can hide.
const SEARCH_ERROR: f64 = 32.0 * f64::EPSILON;

/// A successor of positive probability, whose mass is split between two vertices of its hull.
struct Source {
    state: u32,
    mass: f64,
    depth: usize,
    /// Its vertex in a plan that keeps within the budget.
    near: Vertex,
    /// Its vertex in a plan that may exceed the budget.
    far: Vertex,
    /// The vertex under consideration.
    next: Vertex,
}

#[derive(Default)]
struct Plan {
    sources: Vec<Source>,
    /// The sources by the slope of their next segment. Positive floats order as their bits do.
    queue: BinaryHeap<(u64, usize)>,
}

thread_local! {
    /// Reused from row to row like a [`Scratch`](crate::sets::Scratch), which holds only numbers.
    static PLAN: RefCell<Plan> = RefCell::default();
}

/// The support function of `row`. `segment(source, depth, from)` continues a hull from a vertex.
#[inline]
pub(super) fn solve(
    row: &Row<'_>,
    budget: f64,
    destinations: &Destinations<'_>,
    segment: impl Fn(u32, usize, Vertex) -> Segment,
    distribution: Option<&mut Distribution>,
) -> Worst {
    PLAN.with_borrow_mut(|plan| {
        let (mut nominal, mut size) = (0.0, 0.0);
        plan.sources.clear();
        for ((&state, &mass), &outcome) in row.targets.iter().zip(row.nominal).zip(row.outcomes) {
            if mass > 0.0 {
                let home = Vertex::home(state, outcome);
                plan.sources.push(Source { state, mass, depth: 0, near: home, far: home, next: home });
                nominal += mass * outcome;
                size += mass * outcome.abs();
            }
        }
        let size = size.max(destinations.highest.abs());
        let (share, gap) = match plan.climb(budget, segment) {
            Climb::Spent { share } => (share, 0.0),
            Climb::TooDeep { slope } => plan.search_multiplier(budget, destinations, slope, size),
        };
        if let Some(distribution) = distribution {
            plan.write(row, share, distribution);
        }
        let value = plan.total(|s| s.near.outcome + share * (s.far.outcome - s.near.outcome));
        // Raising a rounded distance to the order multiplies its relative error by the order.
        let powers = (4.0 * f64::EPSILON * destinations.tariff.order).min(1.0) * (value - nominal).abs();
        Worst { value, error: gap + powers + SEARCH_ERROR * size }
    })
}

enum Climb {
    /// The optimum sends this share of each source's mass to `far`, and the rest to `near`.
    Spent { share: f64 },
    /// The plan `near` is optimal for this multiplier, and leaves some budget.
    TooDeep { slope: f64 },
}

impl Plan {
    #[inline]
    fn total(&self, amount: impl Fn(&Source) -> f64) -> f64 {
        self.sources.iter().map(|source| source.mass * amount(source)).sum()
    }

    /// Takes segments in falling order of slope until the budget runs out.
    #[inline]
    fn climb(&mut self, mut budget: f64, segment: impl Fn(u32, usize, Vertex) -> Segment) -> Climb {
        let look_ahead = |source: &mut Source| {
            let Segment { to, slope } = segment(source.state, source.depth, source.near);
            source.next = to;
            slope.to_bits()
        };
        self.queue.clear();
        self.queue.extend(self.sources.iter_mut().map(look_ahead).zip(0..));
        while let Some(mut steepest) = self.queue.peek_mut() {
            let (slope, source) = (f64::from_bits(steepest.0), &mut self.sources[steepest.1]);
            if slope == 0.0 {
                PeekMut::pop(steepest);
                continue;
            }
            source.far = source.next;
            let price = source.mass * (source.far.cost - source.near.cost);
            if price > budget {
                return Climb::Spent { share: budget / price };
            }
            budget -= price;
            source.near = source.far;
            source.depth += 1;
            if budget == 0.0 && price > 0.0 {
                break;
            }
            if source.depth == HULL_DEPTH {
                return Climb::TooDeep { slope };
            }
            steepest.0 = look_ahead(source);
        }
        Climb::Spent { share: 0.0 }
    }

    /// Brackets the multiplier below `high`, then closes in by cutting planes: the next multiplier is
    /// the one at which `near` and `far` tie. Returns the share sent far, and the duality gap.
    fn search_multiplier(
        &mut self,
        budget: f64,
        destinations: &Destinations<'_>,
        mut high: f64,
        size: f64,
    ) -> (f64, f64) {
        let mut factor = 2.0;
        let mut low = loop {
            let multiplier = high / factor;
            if self.respond(destinations, multiplier, false) > budget {
                self.sources.iter_mut().for_each(|source| source.far = source.next);
                break multiplier;
            }
            self.sources.iter_mut().for_each(|source| (source.near, source.far) = (source.next, source.next));
            if multiplier == 0.0 {
                return (0.0, 0.0);
            }
            (high, factor) = (multiplier, factor * factor);
        };
        let mut gap = f64::INFINITY;
        for step in 0..MOST_STEPS {
            let gain = self.total(|s| s.far.outcome - s.near.outcome) * destinations.scale;
            let tie = (gain / self.total(|s| s.far.cost - s.near.cost)).max(0.0);
            // Cutting planes creep across many orders of magnitude, which bisection leaps.
            let bisect = step % 2 == 0 && high > 4.0 * low;
            let multiplier = if bisect { high.sqrt() * low.max(f64::MIN_POSITIVE).sqrt() } else { tie };
            let cost = self.respond(destinations, multiplier, true);
            if !bisect {
                let toll = tie * self.total(|s| s.next.cost - s.near.cost) / destinations.scale;
                gap = (self.total(|s| s.next.outcome - s.near.outcome) - toll).max(0.0);
                if gap <= 4.0 * f64::EPSILON * size {
                    break;
                }
            }
            if cost > budget {
                low = multiplier;
                self.sources.iter_mut().for_each(|source| source.far = source.next);
            } else {
                high = multiplier;
                self.sources.iter_mut().for_each(|source| source.near = source.next);
            }
        }
        let left = budget - self.total(|s| s.near.cost);
        ((left / self.total(|s| s.far.cost - s.near.cost)).clamp(0.0, 1.0), gap)
    }

    /// Sets `next` to the best plan at `multiplier`, and returns its cost.
    fn respond(&mut self, destinations: &Destinations<'_>, multiplier: f64, bracketed: bool) -> f64 {
        for source in &mut self.sources {
            let settled = bracketed && source.near.state == source.far.state;
            source.next =
                if settled { source.near } else { destinations.best(source.state, source.near, multiplier) };
        }
        self.total(|source| source.next.cost)
    }

    fn write(&self, row: &Row<'_>, share: f64, distribution: &mut Distribution) {
        distribution.assign(row.targets.iter().map(|_| 0.0));
        for source in &self.sources {
            let moved = if source.far.state == source.near.state { 0.0 } else { share * source.mass };
            for (state, mass) in [(source.near.state, source.mass - moved), (source.far.state, moved)] {
                match row.targets.binary_search(&state) {
                    Ok(listed) => distribution.listed[listed] += mass,
                    Err(_) if mass > 0.0 => distribution.unlisted.push((state, mass)),
                    Err(_) => {}
                }
            }
        }
        distribution.unlisted.sort_unstable_by_key(|&(state, _)| state);
        distribution.unlisted.dedup_by(|next, kept| {
            let repeated = next.0 == kept.0;
            kept.1 += if repeated { next.1 } else { 0.0 };
            repeated
        });
    }
}
