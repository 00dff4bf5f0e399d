//! Total-variation balls.

use super::avoid::{LARGEST_RESIDUE, affords};
use super::maximize::{Maximize, Maximum, Rows, one_row};
use super::{
    Distribution, Extent, Forbidden, Nominal, Prepared, Radius, Row, Scratch, SetError, Support, Tiled,
    UncertaintySet, Worst, ranking,
};
use crate::Model;
use crate::kernel::{Lanes, Quantile, Vector};

/// The distributions with `½ ‖q − p‖₁ ≤ R`. A radius of 1 or more admits them all.
///
/// Nature moves mass `R` from the lowest outcomes to the highest:
/// `σ(z) = p·max(z, t) + R (max z − t)`, where `t` is the `R`-quantile of `z` under `p`.
#[derive(Clone, Debug)]
pub struct TotalVariation {
    radius: Radius,
    support: Support,
}

impl TotalVariation {
    /// The set of this radius, with full support.
    ///
    /// # Errors
    /// If a radius is negative or not finite.
    pub fn new(radius: impl Into<Radius>) -> Result<Self, SetError> {
        Ok(Self { radius: radius.into().non_negative()?, support: Support::Full })
    }

    /// Sets where nature may move mass.
    #[must_use]
    pub fn with_support(self, support: Support) -> Self {
        Self { support, ..self }
    }
}

impl Maximize for TotalVariation {
    #[inline(always)]
    fn maximize<L: Lanes>(&self, rows: Rows<'_, L>, reply: &mut [L::Cell]) -> Maximum<L::Vector> {
        let (lanes, radius, destination) =
            (rows.nominal.lanes, rows.radius(&self.radius).min(1.0), rows.destination());
        // Counted from below, the mass that moves keeps its digits however small it is.
        let moved = Quantile::upper(
            lanes,
            radius,
            rows.warm_start,
            #[inline(always)]
            |column| {
                let (p, z) = rows.nominal.at(column);
                (p, -z)
            },
        );
        let residue = rows.residue().min(radius * LARGEST_RESIDUE);
        let (threshold, kept) = (-moved.threshold, moved.share(moved.at_least - radius, residue));
        let [mut excess, mut place] = [lanes.splat(0.0); 2];
        for column in lanes.columns() {
            let ((p, z), places) = (rows.nominal.at(column), lanes.places(column));
            let (whole, is_at) = (p.only_if(z.gt(threshold)), z.eq(threshold));
            let received = radius.only_if(places.eq(destination.place));
            lanes.store(reply, column, (p * kept).if_else(is_at, whole) + received);
            excess = whole.mul_add(z - threshold, excess);
            place.set_if(is_at, places);
        }
        let value = (-radius + 1.0) * threshold + lanes.sum(excess) + radius * destination.outcome;
        Maximum {
            jump: radius.only_if(destination.place.lt(0.0)),
            ..Maximum::exact(value, lanes.highest(place))
        }
    }
}

impl UncertaintySet for TotalVariation {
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
        self.radius.check(model)
    }

    fn prepare(&self, values: &[f64], repriced: usize) -> Prepared {
        ranking::prepare(self.support, values, repriced)
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let radius = self.radius.of(row.pair);
        if radius == 0.0 {
            return Nominal.avoid(row, forbidden, possible);
        }
        forbidden.moved(row, self.support, possible, |dropped| affords(radius, dropped, row.nominal.len()))
    }

    fn allowed_support(&self) -> Support {
        self.radius.allowed_support(self.support)
    }

    fn extent(&self) -> Extent {
        self.radius.extent(Extent::AroundNominal)
    }
}
