//! Kullback–Leibler balls.

use super::avoid::{affords, by_conditioning};
use super::radius::TINY_RADIUS;
use super::{
    Distribution, Extent, Forbidden, Nominal, Radius, Row, Scratch, SetError, Support, UncertaintySet, Worst,
};
use crate::Model;
use crate::kernel::{self, Tilt};

/// Enough steps to bisect the whole range of tilts down to rounding.
const STEPS: usize = 250;
/// Above `−ln` of the least positive number, so a ball this wide holds every larger one.
const WIDEST: f64 = 746.0;

/// The distributions with `Σ q ln(q / p) ≤ R`.
///
/// `σ(z) = min over β > 0 of (R + ln p·exp(βz)) / β`, attained by the tilt `q ∝ p exp(βz)` whose
/// divergence is `R`. Once `R ≥ −ln p(argmax z)`, it is `max z`.
#[derive(Clone, Debug)]
pub struct KullbackLeibler {
    radius: Radius,
}

impl KullbackLeibler {
    /// The set of this radius.
    ///
    /// # Errors
    /// If a radius is negative or not finite.
    pub fn new(radius: impl Into<Radius>) -> Result<Self, SetError> {
        Ok(Self { radius: radius.into().non_negative()? })
    }
}

impl UncertaintySet for KullbackLeibler {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let radius = self.radius.of(row.pair).min(WIDEST);
        let summary = kernel::summary(row.nominal, row.outcomes);
        let (top, span) = (summary.top, summary.top - summary.bottom);
        if radius == 0.0 || span < f64::MIN_POSITIVE {
            let error = if radius == 0.0 { 0.0 } else { span };
            return Worst { error, ..Nominal.support(row, scratch, distribution) };
        }
        // Work with x = (z − top) / span in [−1, 0], where the divergence is at most β² / 8.
        let (scale, len) = (span.recip(), row.nominal.len());
        let (mean, accuracy) = ((summary.mean - top) * scale, scratch.accuracy * scale);
        let (mut low, mut high) = ((8.0 * radius).sqrt(), f64::INFINITY);
        // A tiny radius hardly moves the value, so any tilt would pass, whatever it removed.
        let mut beta = if radius < TINY_RADIUS { f64::INFINITY } else { scratch.warm_start };
        let check_first = beta == f64::INFINITY;
        let mut may_saturate = true;
        if !(low..high).contains(&beta) {
            let spread = kernel::moments(row.nominal, row.outcomes, summary.bottom, summary.mean, scale);
            beta = (2.0 * radius / spread.second).sqrt().min(8.0 * low + 30.0).max(low);
        }
        scratch.numbers.resize(len + 8, 0.0);
        let mut step = 0;
        let (point, value, error) = loop {
            // Checked late, unless it held last time: most rows finish in one pass without it.
            if may_saturate && (step == 1 || check_first) {
                let at_top = kernel::moments(row.nominal, row.outcomes, top, top, scale);
                if at_top.dropped <= at_top.kept * radius.exp_m1() {
                    scratch.warm_start = f64::INFINITY;
                    return saturate(row, top, at_top.kept, distribution);
                }
                may_saturate = false;
            }
            let point = Point::new(
                beta,
                kernel::tilt(row.nominal, row.outcomes, top, scale, beta, &mut scratch.numbers),
            );
            let (value, error) = point.estimate(radius, mean, accuracy);
            (low, high) = if point.divergence < radius { (beta, high) } else { (low, beta) };
            step += 1;
            if error <= accuracy.max(4.0 * f64::EPSILON)
                || high <= low * (1.0 + 4.0 * f64::EPSILON)
                || step == STEPS
            {
                break (point, value, error);
            }
            let newton = point.newton(radius);
            let trusted = newton > low && newton < high.min(16.0 * beta) && (step < 8 || step % 3 != 0);
            beta = if trusted { newton } else { (low * high).sqrt().min(16.0 * beta) };
        };
        scratch.warm_start = point.newton(radius);
        if let Some(distribution) = distribution {
            let normal = point.total.recip();
            distribution.assign(scratch.numbers[..len].iter().map(|w| w * normal));
        }
        let rounding =
            2.0 * (len + 8) as f64 * f64::EPSILON + 2.0 * f64::MIN_POSITIVE / (point.total * beta.max(1.0));
        Worst { value: top + value * span, error: (error + rounding) * span }
    }

    fn check(&self, model: &Model) -> Result<(), SetError> {
        self.radius.check(model)
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let (radius, len) = (self.radius.of(row.pair), row.nominal.len());
        forbidden.reweighted(row, possible, |kept, dropped| affords(radius, conditioning(kept, dropped), len))
    }

    fn support_avoiding(
        &self,
        row: &Row<'_>,
        forbidden: &[bool],
        scratch: &mut Scratch,
        distribution: &mut Distribution,
    ) -> Option<Worst> {
        let terms = |kept, dropped| (conditioning(kept, dropped), 1.0);
        by_conditioning(row, forbidden, self.radius.of(row.pair), terms, |row, radius| {
            Self { radius: radius.into() }.support(row, scratch, Some(distribution))
        })
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        self.radius.extent(Extent::Reweighting)
    }
}

/// The divergence of keeping the nominal mass `kept` alone, and dropping the rest: `−ln kept`.
pub(super) fn conditioning(kept: f64, dropped: f64) -> f64 {
    if dropped < kept { (dropped / kept).ln_1p() } else { -kept.ln() }
}

/// Nature can afford the highest outcomes alone, whose nominal mass is `mass`.
fn saturate(row: &Row<'_>, top: f64, mass: f64, distribution: Option<&mut Distribution>) -> Worst {
    if let Some(distribution) = distribution {
        distribution.assign(
            row.nominal.iter().zip(row.outcomes).map(|(p, &z)| if z == top { p / mass } else { 0.0 }),
        );
    }
    Worst::exact(top)
}

/// The tilt `q ∝ p exp(βx)`, which is the worst case for the radius `divergence`.
struct Point {
    beta: f64,
    total: f64,
    mean: f64,
    variance: f64,
    divergence: f64,
}

impl Point {
    #[inline]
    fn new(beta: f64, tilt: Tilt) -> Self {
        let (mean, variance, divergence) = tilt.statistics(beta);
        Self { beta, total: tilt.total, mean, variance, divergence }
    }

    /// `σ` at `radius`, with a bound on the error.
    ///
    /// As a function of the radius `σ` is concave, with slope `1/β` and curvature
    /// `−1/(β³ variance)`. So the tangent here lies above it, and the chord from radius 0 below.
    /// Close by, the Taylor parabola is far better: `x` has range 1, so a step `Δ` in β changes
    /// the variance by a factor of at most `exp |Δ|`, which bounds the remainder.
    #[inline]
    fn estimate(&self, radius: f64, nominal_mean: f64, accuracy: f64) -> (f64, f64) {
        let rise = (radius - self.divergence) / self.beta;
        let tangent = self.mean + rise;
        let step = rise / self.variance;
        let drift = step.abs() * (1.0 + 3.0 / self.beta);
        let bend = 0.5 * rise * step / self.beta;
        // The variance is a difference of moments, and good only to their rounding.
        let remainder = bend * (drift + 1e-13 * self.mean * self.mean / self.variance);
        if self.variance > 0.0 && drift < 0.25 && remainder < accuracy {
            return (tangent - bend, remainder);
        }
        let chord = nominal_mean + (self.mean - nominal_mean) * (radius / self.divergence).min(1.0);
        (tangent.min(0.0), if rise >= 0.0 { rise } else { (tangent - chord).abs() })
    }

    /// Newton's step for `√divergence = √radius`, which is nearly linear in β.
    #[inline]
    fn newton(&self, radius: f64) -> f64 {
        self.beta + 2.0 * ((radius * self.divergence).sqrt() - self.divergence) / (self.beta * self.variance)
    }
}
