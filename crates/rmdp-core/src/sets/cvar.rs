//! Conditional value at risk.

use super::avoid::affords;
use super::quantile::Quantile;
use super::{
    Distribution, Extent, Forbidden, Nominal, Radius, Row, Scratch, SetError, Support, UncertaintySet, Worst,
};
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

impl UncertaintySet for Cvar {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let level = self.level.of(row.pair);
        if level == 1.0 {
            // A quantile would round the least probabilities away.
            return Nominal.support(row, scratch, distribution);
        }
        let tail = Quantile::upper(row.nominal, row.outcomes, level, scratch);
        if let Some(distribution) = distribution {
            distribution
                .assign(row.nominal.iter().zip(row.outcomes).map(|(p, &z)| p * tail.share(z) / level));
        }
        if level < 1e-6 {
            // A tiny probability times a tiny outcome underflows, so divide by the level first.
            let above = row.nominal.iter().zip(row.outcomes).filter(|&(_, &z)| z > tail.threshold);
            let excess: f64 = above.map(|(p, z)| p / level * (z - tail.threshold)).sum();
            return Worst::exact(tail.threshold + excess);
        }
        Worst::exact(tail.threshold + tail.excess / level)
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
