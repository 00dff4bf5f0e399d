//! L-infinity balls.

use super::avoid::{LARGEST_RESIDUE, affords};
use super::fill::{Sides, fill};
use super::maximize::{Maximize, Maximum, Rows, one_row};
use super::{
    Distribution, Extent, Forbidden, Nominal, Radius, Row, Scratch, SetError, Support, Tiled, UncertaintySet,
    Worst,
};
use crate::Model;
use crate::kernel::{Lanes, Vector};

/// The distributions on the listed successors with `|q − p| ≤ R` in every entry.
#[derive(Clone, Debug)]
pub struct LInfinity {
    radius: Radius,
}

impl LInfinity {
    /// The set of this radius.
    ///
    /// # Errors
    /// If a radius is negative or not finite.
    pub fn new(radius: impl Into<Radius>) -> Result<Self, SetError> {
        Ok(Self { radius: radius.into().non_negative()? })
    }
}

impl Maximize for LInfinity {
    #[inline(always)]
    fn maximize<L: Lanes>(&self, rows: Rows<'_, L>, reply: &mut [L::Cell]) -> Maximum<L::Vector> {
        let (lanes, radius) = (rows.nominal.lanes, rows.radius(&self.radius).min(1.0));
        // Summed from what each outcome can give, the budget keeps its digits however small the radius is.
        let mut budget = lanes.splat(0.0);
        for column in lanes.columns() {
            budget = budget + rows.nominal.at(column).0.min(radius);
        }
        let budget = lanes.sum(budget);
        let residue = rows.residue().min(budget * LARGEST_RESIDUE);
        fill(
            lanes,
            [budget, residue],
            rows.warm_start,
            reply,
            #[inline(always)]
            |column| {
                let (p, outcome) = rows.nominal.at(column);
                let spare = p.min(radius);
                Sides { lower: p - spare, room: spare + lanes.listed(column, radius), outcome }
            },
        )
    }
}

impl UncertaintySet for LInfinity {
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

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let (radius, len) = (self.radius.of(row.pair), row.nominal.len());
        if radius == 0.0 {
            return Nominal.avoid(row, forbidden, possible);
        }
        let room = radius * forbidden.listed.iter().filter(|&&forbidden| !forbidden).count() as f64;
        let each_fits =
            row.nominal.iter().zip(forbidden.listed).all(|(&p, &out)| !out || affords(radius, p, len));
        forbidden.moved(row, Support::Listed, possible, |dropped| each_fits && affords(room, dropped, len))
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        self.radius.extent(Extent::AroundNominal)
    }
}
