//! Contamination sets.

use super::maximize::{Maximize, Maximum, Rows, one_row};
use super::{
    Distribution, Extent, Forbidden, Nominal, Prepared, Radius, Row, Scratch, SetError, Support, Tiled,
    UncertaintySet, Worst, ranking,
};
use crate::kernel::{Lanes, Vector};
use crate::{Model, parameter};

/// Mixtures `(1 − R) p + R q`, with `q` any distribution on the support.
///
/// `σ(z) = (1 − R) p·z + R max z`.
#[derive(Clone, Debug)]
pub struct Contamination {
    radius: Radius,
    support: Support,
}

impl Contamination {
    /// The set of this radius, with full support.
    ///
    /// # Errors
    /// If a radius lies outside `[0, 1]`.
    pub fn new(radius: impl Into<Radius>) -> Result<Self, SetError> {
        Ok(Self {
            radius: radius.into().checked(|radius| parameter::fraction("radius", radius))?,
            support: Support::Full,
        })
    }

    /// Sets where nature may move mass.
    #[must_use]
    pub fn with_support(self, support: Support) -> Self {
        Self { support, ..self }
    }
}

impl Maximize for Contamination {
    #[inline(always)]
    fn maximize<L: Lanes>(&self, rows: Rows<'_, L>, reply: &mut [L::Cell]) -> Maximum<L::Vector> {
        let (lanes, radius, destination) =
            (rows.nominal.lanes, rows.radius(&self.radius), rows.destination());
        let (kept, mut mean) = (-radius + 1.0, lanes.splat(0.0));
        for column in lanes.columns() {
            let (p, z) = rows.nominal.at(column);
            lanes.store(
                reply,
                column,
                p.mul_add(kept, radius.only_if(lanes.places(column).eq(destination.place))),
            );
            mean = p.mul_add(z, mean);
        }
        let value = kept * lanes.sum(mean) + radius * destination.outcome;
        Maximum { jump: radius.only_if(destination.place.lt(0.0)), ..Maximum::exact(value, rows.warm_start) }
    }
}

impl UncertaintySet for Contamination {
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
        forbidden.moved(row, self.support, possible, |dropped| dropped == 0.0 || radius == 1.0)
    }

    fn contamination(&self) -> Option<f64> {
        if let (&Radius::Uniform(radius), Support::Full) = (&self.radius, self.support) {
            Some(radius)
        } else {
            None
        }
    }

    fn allowed_support(&self) -> Support {
        self.radius.allowed_support(self.support)
    }

    fn extent(&self) -> Extent {
        self.radius.extent(Extent::AroundNominal)
    }
}
