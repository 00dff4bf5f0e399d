//! The support function of a box of probabilities.

use super::maximize::Maximum;
use crate::kernel::{Lanes, Quantile, Vector};

/// A column of a box: each probability's lower bound, the room up to its upper one, and its outcome.
pub(super) struct Sides<V> {
    pub lower: V,
    pub room: V,
    pub outcome: V,
}

/// Maximises `q·z` over a box: start at the lower bounds, and fill in the `budget` that they leave in falling
/// order of outcome. Less than `residue` of it is rounding.
///
/// The value is `lower·z + min over t of budget · t + Σ room · (z − t)₊`.
#[inline(always)]
pub(super) fn fill<L: Lanes>(
    lanes: L,
    [budget, residue]: [L::Vector; 2],
    warm_start: L::Vector,
    reply: &mut [L::Cell],
    sides: impl Fn(usize) -> Sides<L::Vector>,
) -> Maximum<L::Vector> {
    let quantile = Quantile::upper(
        lanes,
        budget,
        warm_start,
        #[inline(always)]
        |column| {
            let Sides { room, outcome, .. } = sides(column);
            (room, outcome)
        },
    );
    let (threshold, share) = (quantile.threshold, quantile.share(budget - quantile.above, residue));
    let [mut base, mut excess, mut place] = [lanes.splat(0.0); 3];
    for column in lanes.columns() {
        let Sides { lower, room, outcome } = sides(column);
        let (full, is_at) = (room.only_if(outcome.gt(threshold)), outcome.eq(threshold));
        lanes.store(reply, column, lower + (room * share).if_else(is_at, full));
        (base, excess) = (lower.mul_add(outcome, base), full.mul_add(outcome - threshold, excess));
        place.set_if(is_at, lanes.places(column));
    }
    Maximum::exact(budget.mul_add(threshold, lanes.sum(base + excess)), lanes.highest(place))
}
