//! Weighted quantiles, warm-started: the search behind every set that is a polytope.

use super::lanes::Lanes;
use super::vector::Vector;

/// From this probe on every other one is a random outcome, which bounds the expected work by `n log n`.
const INTERPOLATIONS: u32 = 8;
/// A probe that misses by no more than this many average weights is followed by its neighbour.
const NEAR_MISS: f64 = 2.0;

/// The threshold `t` at which the highest outcomes add up to a given mass.
#[derive(Clone, Copy)]
pub(crate) struct Quantile<V> {
    pub threshold: V,
    /// The weight above `t`, and at or above it.
    pub above: V,
    pub at_least: V,
}

impl<V: Vector> Quantile<V> {
    /// Finds `t` with `above ≤ mass ≤ at_least`, or the lowest outcome if all the weights fall short. `entries`
    /// gives the weights and the outcomes of a column.
    ///
    /// `start` is the place of the outcome that was `t` last time, or NaN. Near convergence it still is, which
    /// one pass confirms.
    #[inline(always)]
    pub fn upper<L: Lanes<Vector = V>>(
        lanes: L,
        mass: V,
        start: V,
        entries: impl Fn(usize) -> (V, V),
    ) -> Self {
        let (zero, infinity) = (lanes.splat(0.0), lanes.splat(f64::INFINITY));
        let (mut total, mut low, mut high, mut probe) = (zero, infinity, -infinity, -infinity);
        for column in lanes.columns() {
            let (weight, z) = entries(column);
            (total, low, high) = (total + weight, low.min(z), high.max(z));
            probe.set_if(lanes.places(column).eq(start), z);
        }
        let (total, mut low, mut high) = (lanes.sum(total), lanes.lowest(low), lanes.highest(high));
        let (mut probe, near) = (lanes.highest(probe), total * NEAR_MISS / lanes.lengths());
        high.set_if(total.le(mass), low);

        // `t` lies in `[low, high]`. `from` is the weight from `low` up, and `past` that above `high`.
        let (mut from, mut past, mut is_placed) = (total, zero, probe.ge(low));
        for attempt in 0.. {
            let is_open = low.lt(high);
            if !V::any(is_open) {
                break;
            }
            if attempt >= INTERPOLATIONS && attempt % 2 == 0 {
                probe = random_outcome(lanes, low, high, attempt, &entries);
            } else if V::any(is_open & !is_placed) {
                let position = (from - mass) / (from - past);
                let between = position.mul_add(high, low - position * low);
                probe.set_if(!is_placed, between.min(high).if_else(between.gt(low), low));
            }
            let (mut above, mut at_least, mut higher, mut lower) = (zero, zero, infinity, -infinity);
            for column in lanes.columns() {
                let (weight, z) = entries(column);
                above.set_if(z.gt(probe), above + weight);
                higher.set_if(z.gt(probe), higher.min(z));
                at_least.set_if(z.ge(probe), at_least + weight);
                lower.set_if(!z.ge(probe), lower.max(z));
            }
            let (above, at_least) = (lanes.sum(above), lanes.sum(at_least));
            let (rises, falls) = (above.gt(mass), at_least.lt(mass));
            low.set_if(is_open & !falls, lanes.lowest(higher).if_else(rises, probe));
            from.set_if(is_open & !falls, above.if_else(rises, at_least));
            high.set_if(is_open & !rises, lanes.highest(lower).if_else(falls, probe));
            past.set_if(is_open & !rises, at_least.if_else(falls, above));
            (probe, is_placed) = (low.if_else(rises, high), (above - mass).max(mass - at_least).le(near));
        }
        Self { threshold: low, above: past, at_least: from }
    }

    /// `part` as a share of the weight at the threshold. A part within `residue` of 0 is rounding, and counts as
    /// none: in the long run even that leak would decide where a chain ends up.
    #[inline(always)]
    pub fn share(self, part: V, residue: V) -> V {
        let weight = self.at_least - self.above;
        (part / weight).if_else(part.lt(weight), 1.0).only_if(part.gt(residue))
    }
}

/// Some outcome in `[low, high]`, by a hash of its place.
#[inline(always)]
fn random_outcome<L: Lanes>(
    lanes: L,
    low: L::Vector,
    high: L::Vector,
    seed: u32,
    entries: &impl Fn(usize) -> (L::Vector, L::Vector),
) -> L::Vector {
    let (mut best, mut chosen) = (lanes.splat(-1.0), low);
    for column in lanes.columns() {
        let hash = (column as u64 + 1).wrapping_mul(u64::from(seed + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (key, (_, z)) = (lanes.splat((hash >> 40) as f64), entries(column));
        let wins = z.ge(low) & z.le(high) & key.gt(best);
        best.set_if(wins, key);
        chosen.set_if(wins, z);
    }
    lanes.highest(chosen.if_else(best.eq(lanes.highest(best)), low))
}
