//! Kullback–Leibler balls.

use super::avoid::{affords, by_conditioning};
use super::maximize::{Maximize, Maximum, Rows, one_row};
use super::{
    Distribution, Extent, Forbidden, Radius, Row, Scratch, SetError, Support, Tiled, UncertaintySet, Worst,
};
use crate::Model;
use crate::kernel::{Lanes, Real, Tilt, Vector, ln};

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

impl Maximize for KullbackLeibler {
    #[inline(always)]
    fn maximize<L: Lanes>(&self, rows: Rows<'_, L>, reply: &mut [L::Cell]) -> Maximum<L::Vector> {
        let (lanes, radius) = (rows.nominal.lanes, rows.radius(&self.radius).min(WIDEST));
        let (spread, zero) = (rows.spread(radius), lanes.splat(0.0));
        let (nominal, scaling) = (&rows.nominal, spread.scaling);
        let (mean, accuracy) = (scaling.of(spread.summary.mean), scaling.scale * rows.accuracy);
        let [mut at_top, mut below, mut variance] = [zero; 3];
        for column in lanes.columns() {
            let (p, z) = nominal.at(column);
            let (top, gap) = (p.only_if(z.eq(scaling.top)), scaling.of(z) - mean);
            (at_top, below, variance) = (at_top + top, below + (p - top), (p * gap).mul_add(gap, variance));
        }
        let (at_top, below) = (lanes.sum(at_top), lanes.sum(below));
        let mut saturates = !spread.is_flat & below.le(radius);
        if L::Vector::any(saturates) {
            saturates = saturates & (-ln(at_top, -below)).le(radius);
        }

        // On `[−1, 0]` the divergence is at most `β² / 8`, and near `β² variance / 2`. The warm start is the
        // tilt's ratio to that guess, which barely moves with the values.
        let (mut low, mut high) = ((radius * 8.0).sqrt(), lanes.splat(f64::INFINITY));
        let guess = (radius * 2.0 / lanes.sum(variance)).sqrt().min(low.mul_add(8.0, 30.0));
        let is_warm = rows.warm_start.gt(0.0) & rows.warm_start.lt(high);
        let mut beta = (guess * rows.warm_start).if_else(is_warm, guess).max(low);
        let is_tilted = !(spread.is_flat | saturates);
        let (mut is_open, mut total, [mut value, mut error, mut newton]) = (is_tilted, at_top, [zero; 3]);
        // Enough steps to bisect the whole range of tilts, and too few for one to overflow.
        let steps = (L::Real::BIAS / 4.0) as usize - 6;
        for step in (1..=steps).take_while(|_| L::Vector::any(is_tilted)) {
            let tilt = nominal.tilt(scaling, beta, reply);
            (value, error) = estimate(tilt, beta, radius, mean, accuracy);
            // Newton's step for `√divergence = √radius`, which is nearly linear in β.
            newton =
                beta + ((radius * tilt.divergence).sqrt() - tilt.divergence) * 2.0 / (beta * tilt.variance);
            total.set_if(is_tilted, tilt.total);
            low.set_if(tilt.divergence.lt(radius), beta);
            high.set_if(!tilt.divergence.lt(radius), beta);
            let epsilon = 4.0 * L::Real::EPSILON;
            is_open = is_open & !error.le(accuracy.max(epsilon)) & high.gt(low * (1.0 + epsilon));
            if !L::Vector::any(is_open) || step == steps {
                break;
            }
            let mut next = (low.sqrt() * high.sqrt()).min(beta * 16.0);
            if step < 8 || step % 3 != 0 {
                next.set_if(newton.gt(low) & newton.lt(high.min(beta * 16.0)), newton);
            }
            beta.set_if(is_open, next);
        }
        let normal = (total.if_else(!spread.is_flat, 1.0) * L::Real::LIFT).recip();
        for column in lanes.columns() {
            let (p, z) = nominal.at(column);
            let weight = lanes
                .outcomes(reply, column)
                .if_else(is_tilted, p.only_if(spread.is_flat | z.eq(scaling.top)));
            lanes.store(reply, column, weight * L::Real::LIFT * normal);
        }
        let underflow = (total * beta.max(1.0)).recip() * (2.0 * L::Real::MIN_POSITIVE);
        let error = error + (lanes.lengths() + 8.0).mul_add(2.0 * L::Real::EPSILON, underflow);
        spread.maximum(
            radius,
            value.only_if(is_tilted),
            error.only_if(is_tilted),
            (newton / guess).only_if(is_tilted),
        )
    }
}

impl UncertaintySet for KullbackLeibler {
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

/// `σ` at `radius` with a bound on the error, from the `tilt` that is the worst case for its own divergence.
///
/// As a function of the radius `σ` is concave, with slope `1/β` and curvature `−1/(β³ variance)`. So the tangent
/// at the tilt lies above it, and the chord from radius 0 below. Close by, the Taylor parabola is far better: the
/// outcomes have range 1, so a step `Δ` in β changes the variance by a factor of at most `exp |Δ|`, which bounds
/// the remainder.
#[inline(always)]
fn estimate<V: Vector>(tilt: Tilt<V>, beta: V, radius: V, nominal_mean: V, accuracy: V) -> (V, V) {
    let (slope, inverse_variance) = (beta.recip(), tilt.variance.recip());
    let rise = (radius - tilt.divergence) * slope;
    let (tangent, step) = (tilt.mean + rise, rise * inverse_variance);
    let (drift, bend) = (step.abs() * slope.mul_add(3.0, 1.0), rise * step * slope * 0.5);
    // The variance is a difference of moments, and good only to their rounding.
    let remainder =
        bend * (tilt.mean * tilt.mean * inverse_variance).mul_add(450.0 * V::Real::EPSILON, drift);
    let is_close = tilt.variance.gt(0.0) & drift.lt(0.25) & remainder.lt(accuracy);
    let chord = nominal_mean + (tilt.mean - nominal_mean) * (radius / tilt.divergence);
    let gap = rise.if_else(rise.ge(0.0), (tangent - chord).abs());
    ((tangent - bend).if_else(is_close, tangent.min(0.0)), remainder.if_else(is_close, gap))
}
