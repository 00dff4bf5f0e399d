//! Weighted quantiles, warm-started: the search behind every set that is a polytope.

use super::Scratch;
use crate::kernel::{self, Split};

/// Passes of interpolation search before sorting, which bounds the worst case at `n log n`.
const PROBES: usize = 12;
/// Rounding errors mostly cancel, so a longer sum is allowed no more than one of this many terms.
const RESIDUE_TERMS: usize = 45;

/// The threshold `t` at which the highest outcomes add up to a given weight.
pub(super) struct Quantile {
    pub threshold: f64,
    /// `Σ weight · (z − t)₊`.
    pub excess: f64,
    /// The share of the weight at `t` that belongs to the highest outcomes.
    share: f64,
    /// That share as a weight.
    missing: f64,
}

impl Quantile {
    /// Finds `t` with `weight(z > t) ≤ mass ≤ weight(z ≥ t)`, or the nearer extreme if none has.
    ///
    /// The warm start is the index of the outcome that was `t` last time. Near convergence it
    /// still is, which one branch-free pass confirms.
    #[inline]
    pub fn upper(weights: &[f64], outcomes: &[f64], mass: f64, scratch: &mut Scratch) -> Self {
        let guess = outcomes.get(scratch.warm_start as usize).unwrap_or(&outcomes[0]);
        let mut found = (*guess, kernel::split(weights, outcomes, *guess));
        if found.1.above > mass || found.1.above + found.1.equal < mass {
            found = search(weights, outcomes, mass, found, &mut scratch.indices);
            scratch.warm_start = outcomes.iter().position(|&z| z == found.0).unwrap_or(0) as f64;
        }
        let (threshold, Split { above, equal, excess, .. }) = found;
        let share = if equal > 0.0 { ((mass - above) / equal).clamp(0.0, 1.0) } else { 0.0 };
        Self { threshold, excess, share, missing: mass - above }
    }

    /// The same, unless all that the threshold adds is the rounding in a sum of `len`
    /// probabilities. In the long run even that leak would decide where a chain ends up.
    #[inline]
    pub fn without_residue(self, len: usize) -> Self {
        let is_residue = self.missing <= f64::EPSILON * len.min(RESIDUE_TERMS) as f64;
        Self { share: if is_residue { 0.0 } else { self.share }, ..self }
    }

    /// The share of an outcome's weight that belongs to the highest outcomes.
    #[inline]
    pub fn share(&self, outcome: f64) -> f64 {
        let at_or_below = if outcome == self.threshold { self.share } else { 0.0 };
        if outcome > self.threshold { 1.0 } else { at_or_below }
    }
}

/// Fills `order` with the indices of `outcomes`, from the lowest outcome to the highest.
pub(super) fn sort_rising(outcomes: &[f64], order: &mut Vec<usize>) {
    order.clear();
    order.extend(0..outcomes.len());
    order.sort_unstable_by(|&a, &b| outcomes[a].total_cmp(&outcomes[b]));
}

/// Narrows the range of candidate outcomes from a probe that missed.
fn search(
    weights: &[f64],
    outcomes: &[f64],
    mass: f64,
    miss: (f64, Split),
    order: &mut Vec<usize>,
) -> (f64, Split) {
    let probe = |threshold| (threshold, kernel::split(weights, outcomes, threshold));
    // The quantile lies in [low, high]. `from` is the weight from `low` up, `past` that above `high`.
    let (mut low, mut high, mut from, mut past) = (f64::NEG_INFINITY, f64::INFINITY, 1.0, 0.0);
    let mut latest = miss;
    for attempt in 0..PROBES {
        let split = latest.1;
        let nearest = if split.above > mass {
            (low, from) = (split.next_higher, split.above);
            low
        } else if split.above + split.equal < mass && split.next_lower > f64::NEG_INFINITY {
            (high, past) = (split.next_lower, split.above + split.equal);
            high
        } else {
            return latest;
        };
        if low >= high {
            return probe(nearest);
        }
        // A stale warm start is most often off by one place.
        if attempt == 0 {
            latest = probe(nearest);
            continue;
        }
        if !(high - low).is_finite() {
            let summary = kernel::summary(weights, outcomes);
            (low, high) = (low.max(summary.bottom.min(high)), high.min(summary.listed_top));
            from = kernel::moments(weights, outcomes, low, 0.0, 0.0).kept;
        }
        let position = ((from - mass) / (from - past)).clamp(0.0, 1.0);
        latest = probe((low + (high - low) * position).max(low).min(high));
    }
    order.clear();
    order.extend(0..outcomes.len());
    order.sort_unstable_by(|&a, &b| outcomes[b].total_cmp(&outcomes[a]));
    let mut seen = 0.0;
    let reached = order.iter().find(|&&i| {
        seen += weights[i];
        seen >= mass
    });
    probe(outcomes[*reached.unwrap_or(&order[order.len() - 1])])
}
