//! Conditional value at risk.

use super::avoid::affords;
use super::maximize::{Maximize, Maximum, Rows, one_row};
use super::{
    Distribution, Extent, Forbidden, Radius, Row, Scratch, SetError, Support, Tiled, UncertaintySet, Worst,
};
use crate::kernel::{Lanes, Quantile, Real, Vector};
use crate::{Model, parameter};

/// The distributions with `q ≤ p / A`, for a level `A` in `(0, 1]`.
///
/// `σ(z) = min over t of t + p·(z − t)₊ / A` is the mean of the worst share `A` of the outcomes.
#[derive(Clone, Debug)]
pub struct Cvar {
    level: Radius,
}

impl Cvar {
    /// The set of this level. Level 1 is the nominal row.
    ///
    /// # Errors
    /// If a level lies outside `(0, 1]`.
    pub fn new(level: impl Into<Radius>) -> Result<Self, SetError> {
        let check = |a| parameter::require(a > 0.0 && a <= 1.0, "level", "above 0 and at most 1", a);
        Ok(Self { level: level.into().checked(check)? })
    }
}

impl Maximize for Cvar {
    #[inline(always)]
    fn maximize<L: Lanes>(&self, rows: Rows<'_, L>, reply: &mut [L::Cell]) -> Maximum<L::Vector> {
        let (lanes, level) = (rows.nominal.lanes, rows.radius(&self.level));
        // At level 1, a sum could round the least probabilities away.
        let mass = level.if_else(level.lt(1.0), f64::INFINITY);
        let tail = Quantile::upper(
            lanes,
            mass,
            rows.warm_start,
            #[inline(always)]
            |column| rows.nominal.at(column),
        );
        let (threshold, zero) = (tail.threshold, lanes.splat(0.0));
        let (share, scale) = (tail.share(mass - tail.above, zero), (level * L::Real::LIFT).recip());
        let (mut excess, mut place) = (zero, zero);
        for column in lanes.columns() {
            let (p, z) = rows.nominal.at(column);
            let (lifted, is_at) = (p * L::Real::LIFT, z.eq(threshold));
            let whole = (lifted * scale).only_if(z.gt(threshold));
            lanes.store(reply, column, (lifted * share * scale).if_else(is_at, whole));
            excess = whole.mul_add(z - threshold, excess);
            place.set_if(is_at, lanes.places(column));
        }
        Maximum::exact(threshold + lanes.sum(excess), lanes.highest(place))
    }
}

impl UncertaintySet for Cvar {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        one_row(self, row, scratch, distribution)
    }

    fn tiled(&self) -> Option<Tiled<'_>> {
        Some(Tiled::new(self))
    }

    fn check(&self, model: &Model) -> Result<(), SetError> {
        self.level.check(model)
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let (level, len) = (self.level.of(row.pair), row.nominal.len());
        // The smaller of the two masses has the more digits.
        forbidden.reweighted(row, possible, |kept, dropped| match kept < dropped {
            true => affords(kept, level, len),
            false => affords(1.0 - level, dropped, len),
        })
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        Extent::Reweighting
    }
}
