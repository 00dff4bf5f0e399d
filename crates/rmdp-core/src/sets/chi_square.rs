//! Chi-square balls.

use super::avoid::{affords, by_conditioning};
use super::{
    Distribution, Extent, Forbidden, Nominal, Radius, Row, Scratch, SetError, Support, UncertaintySet, Worst,
};
use crate::{Model, kernel};

/// The distributions with `Σ (q − p)² / p ≤ R`.
///
/// `σ(z) = min over t of t + √((1 + R) p·(z − t)₊²)`, which is `mean + √(R · variance)` as long
/// as no probability reaches 0.
#[derive(Clone, Debug)]
pub struct ChiSquare {
    radius: Radius,
}

impl ChiSquare {
    /// The set of this radius.
    ///
    /// # Errors
    /// If a radius is negative or not finite.
    pub fn new(radius: impl Into<Radius>) -> Result<Self, SetError> {
        Ok(Self { radius: radius.into().non_negative()? })
    }
}

impl UncertaintySet for ChiSquare {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let radius = self.radius.of(row.pair);
        let summary = kernel::summary(row.nominal, row.outcomes);
        let span = summary.top - summary.bottom;
        if radius == 0.0 || span < f64::MIN_POSITIVE {
            let error = if radius == 0.0 { 0.0 } else { span };
            return Worst { error, ..Nominal.support(row, scratch, distribution) };
        }
        // Work with x = (z − top) / span in [−1, 0], where near ties at the top keep their digits.
        let (x, scale) = (&mut scratch.numbers, span.recip());
        x.clear();
        x.extend(row.outcomes.iter().map(|z| ((z - summary.top) * scale).clamp(-1.0, 0.0)));
        let mean = ((summary.mean - summary.top) * scale).clamp(-1.0, 0.0);

        // Outcomes whose probability would go negative are dropped, until none would. The cut
        // only rises, and never passes the optimal t.
        let mut face = Face::new(row.nominal, x, radius, -1.0, mean);
        while let cut = face.zero_at().min(0.0)
            && cut > face.cut
        {
            let mut entries = row.nominal.iter().zip(x.iter());
            if !entries.any(|(&p, &x)| p > 0.0 && face.cut <= x && x < cut) {
                break;
            }
            let smaller = Face::new(row.nominal, x, radius, cut, face.centre);
            if smaller.slack < 0.0 {
                break;
            }
            face = smaller;
        }
        if let Some(distribution) = distribution {
            let slope = if face.deviation > 0.0 { face.slack.sqrt() / face.deviation } else { 0.0 };
            let normal = face.kept.recip();
            distribution.assign(row.nominal.iter().zip(x.iter()).map(|(&p, &x)| {
                let ratio = 1.0 + (x - face.centre - face.offset) * slope;
                if x >= face.cut { p * normal * ratio.max(0.0) } else { 0.0 }
            }));
        }
        Worst::exact(
            summary.top + (face.centre + face.offset + face.deviation * face.slack.sqrt()).min(0.0) * span,
        )
    }

    fn check(&self, model: &Model) -> Result<(), SetError> {
        self.radius.check(model)
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let (radius, len) = (self.radius.of(row.pair), row.nominal.len());
        forbidden.reweighted(row, possible, |kept, dropped| affords(radius, dropped / kept, len))
    }

    fn support_avoiding(
        &self,
        row: &Row<'_>,
        forbidden: &[bool],
        scratch: &mut Scratch,
        distribution: &mut Distribution,
    ) -> Option<Worst> {
        by_conditioning(
            row,
            forbidden,
            self.radius.of(row.pair),
            |kept, dropped| (dropped / kept, kept),
            |row, radius| Self { radius: radius.into() }.support(row, scratch, Some(distribution)),
        )
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        self.radius.extent(Extent::Reweighting)
    }
}

/// The problem confined to the outcomes at or above `cut`, with probabilities free to go negative.
/// Its maximum is `mean + deviation · √slack`, under `p` conditioned on those outcomes.
struct Face {
    cut: f64,
    /// Their nominal mass `P`.
    kept: f64,
    /// `(1 + R) P − 1`: the radius that is left after dropping the others.
    slack: f64,
    /// A point near their mean, about which the variance is taken so that it does not cancel.
    centre: f64,
    /// Their mean less `centre`.
    offset: f64,
    /// Their standard deviation.
    deviation: f64,
}

impl Face {
    #[inline]
    fn new(nominal: &[f64], x: &[f64], radius: f64, cut: f64, centre: f64) -> Self {
        let moments = kernel::moments(nominal, x, cut, centre, 1.0);
        let offset = moments.first / moments.kept;
        // A large radius magnifies the variance, so move a centre that would make it cancel.
        let mean = centre + offset;
        if 2.0 * offset * offset > moments.second / moments.kept && mean != centre {
            return Self::new(nominal, x, radius, cut, mean);
        }
        let deviation = (moments.second / moments.kept - offset * offset).max(0.0).sqrt();
        Self {
            cut,
            kept: moments.kept,
            slack: radius * moments.kept - moments.dropped,
            centre,
            offset,
            deviation,
        }
    }

    /// The outcome whose probability would be 0.
    #[inline]
    fn zero_at(&self) -> f64 {
        if self.slack <= 0.0 {
            return self.cut;
        }
        // Rounded up, since an outcome just below it may hold nearly all the mass.
        let beyond = self.offset - self.deviation / self.slack.sqrt();
        let zero = self.centre + beyond;
        if zero - self.centre < beyond { zero.next_up() } else { zero }
    }
}
