//! Total-variation balls.

use super::avoid::affords;
use super::quantile::{Quantile, sort_rising};
use super::radius::TINY_RADIUS;
use super::ranking::{self, Destination};
use super::{
    Distribution, Extent, Forbidden, Nominal, Prepared, Radius, Row, Scratch, SetError, Support,
    UncertaintySet, Worst,
};
use crate::{Model, kernel};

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

impl UncertaintySet for TotalVariation {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let radius = self.radius.of(row.pair).min(1.0);
        if radius == 0.0 {
            return Nominal.support(row, scratch, distribution);
        }
        let destination = Destination::find(row, kernel::summary(row.nominal, row.outcomes).listed_top);
        let kept = Quantile::upper(row.nominal, row.outcomes, 1.0 - radius, scratch)
            .without_residue(row.nominal.len());
        if let Some(distribution) = distribution {
            if radius < TINY_RADIUS {
                distribution.assign(row.nominal.iter().copied());
                take_from_lowest(radius, row.outcomes, &mut distribution.listed, &mut scratch.indices);
            } else {
                distribution.assign(row.nominal.iter().zip(row.outcomes).map(|(p, &z)| p * kept.share(z)));
            }
            destination.receive(radius, row, distribution);
        }
        Worst::exact((1.0 - radius) * kept.threshold + kept.excess + radius * destination.outcome)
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

/// Removes `mass` from the lowest outcomes, with rounding that is relative to `mass` and not to 1.
#[cold]
fn take_from_lowest(mass: f64, outcomes: &[f64], probabilities: &mut [f64], order: &mut Vec<usize>) {
    sort_rising(outcomes, order);
    let mut left = mass;
    for &index in order.iter() {
        let rest = probabilities[index] - left;
        if rest > 4.0 * f64::EPSILON * mass {
            probabilities[index] = rest;
            return;
        }
        (probabilities[index], left) = (0.0, -rest);
        if left <= 0.0 {
            return;
        }
    }
}
