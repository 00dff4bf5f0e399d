//! Contamination sets.

use super::ranking::{self, Destination};
use super::{
    Distribution, Extent, Forbidden, Nominal, Prepared, Radius, Row, Scratch, SetError, Support,
    UncertaintySet, Worst,
};
use crate::{Model, kernel, parameter};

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

impl UncertaintySet for Contamination {
    fn support(&self, row: &Row<'_>, _: &mut Scratch, distribution: Option<&mut Distribution>) -> Worst {
        let radius = self.radius.of(row.pair);
        let summary = kernel::summary(row.nominal, row.outcomes);
        let destination = Destination::find(row, summary.listed_top);
        if let Some(distribution) = distribution {
            distribution.assign(row.nominal.iter().map(|p| (1.0 - radius) * p));
            destination.receive(radius, row, distribution);
        }
        Worst::exact((1.0 - radius) * summary.mean + radius * destination.outcome)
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

    fn allowed_support(&self) -> Support {
        self.radius.allowed_support(self.support)
    }

    fn extent(&self) -> Extent {
        self.radius.extent(Extent::AroundNominal)
    }
}
