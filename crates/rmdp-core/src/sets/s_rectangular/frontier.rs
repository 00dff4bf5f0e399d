//! What one action's value costs nature, for the smooth divergences.

use super::Move;
use crate::kernel::{self, Lanes, Moments, Scaling, Summary, Tilt, Vector, Weighted, on_row};
use crate::model::RowView;
use crate::sets::{Distribution, kl};

/// A point on an action's frontier: the `q` that maximises `slope · q·x − d(q, p)`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    /// The divergence per unit of value here.
    pub slope: f64,
    /// `q·x`.
    pub value: f64,
    /// `d(q, p)`.
    pub divergence: f64,
    /// The derivative of the value in the slope.
    pub response: f64,
}

/// An action's outcomes as `x = (z − top) / span` in `[−1, 0]`, and its current point.
#[derive(Debug, Default)]
pub(super) struct Curve {
    /// The action's largest value, its cost included.
    pub top: f64,
    pub span: f64,
    /// `p·x`.
    pub mean: f64,
    pub point: Point,
    x: Vec<f64>,
    /// `q`, up to a factor, where the point's slope is positive.
    weights: Vec<f64>,
}

impl Curve {
    /// Starts at the nominal row.
    pub fn start<'m>(action: &'m mut Move, rows: &RowView<'_>) -> &'m mut Self {
        let (curve, weights, outcomes) =
            (&mut action.curve, rows.probabilities(action.pair), &action.outcomes[..]);
        let (bottom, top) = on_row!(weights.len(), lanes => {
            let Summary { bottom, top, .. } = Weighted { lanes, weights, outcomes }.summary();
            (bottom.first(), top.first())
        });
        let span = top - bottom;
        curve.top = action.cost + action.scale * top;
        curve.span = Some(action.scale * span).filter(|&span| span >= f64::MIN_POSITIVE).unwrap_or(0.0);
        let scale = if curve.span > 0.0 { span.recip() } else { 0.0 };
        curve.x.clear();
        curve.x.extend(action.outcomes.iter().map(|z| ((z - top) * scale).clamp(-1.0, 0.0)));
        curve.weights.resize(curve.x.len(), 0.0);
        curve.mean = kernel::dot(rows.probabilities(action.pair), &curve.x);
        curve.rest();
        curve
    }

    /// The moments of `x − centre` over the outcomes at or above `cut`.
    fn moments(&self, weights: &[f64], cut: f64, centre: f64) -> Moments<f64> {
        on_row!(weights.len(), lanes => {
            let row = Weighted { lanes, weights, outcomes: &self.x };
            let Moments { kept, dropped, first, second, least } = row.moments(unscaled(lanes), lanes.splat(cut), lanes.splat(centre));
            Moments { kept: kept.first(), dropped: dropped.first(), first: first.first(), second: second.first(), least: least.first() }
        })
    }

    /// Goes back to the nominal row.
    pub fn rest(&mut self) {
        self.point = Point { value: self.mean, ..Point::default() };
    }

    /// The action's value where `q·x` is `value`.
    pub fn level(&self, value: f64) -> f64 {
        self.top + value * self.span
    }

    /// Writes the current `q`, drawn towards `p` so that it keeps only `share` of its divergence.
    pub fn reply(&self, nominal: &[f64], share: f64, reply: &mut Distribution) {
        if self.point.slope == 0.0 {
            return reply.assign(nominal.iter().copied());
        }
        let factor = share / self.weights[..nominal.len()].iter().sum::<f64>();
        reply.assign(nominal.iter().zip(&self.weights).map(|(p, w)| (1.0 - share) * p + factor * w));
    }
}

#[inline(always)]
fn unscaled<L: Lanes>(lanes: L) -> Scaling<L::Vector> {
    Scaling { top: lanes.splat(0.0), scale: lanes.splat(1.0) }
}

/// A divergence whose frontier has a slope everywhere.
pub(super) trait Frontier {
    /// Moves `curve` to a positive, finite slope.
    fn move_to(curve: &mut Curve, nominal: &[f64], slope: f64);

    /// The divergence of keeping the nominal mass `kept` alone, and dropping the rest.
    fn conditioning(kept: f64, dropped: f64) -> f64;

    /// Moves `curve` to its end, where `q` holds the highest outcomes alone.
    fn saturate(curve: &mut Curve, nominal: &[f64]) {
        let top = curve.moments(nominal, 0.0, 0.0);
        for ((w, p), &x) in curve.weights.iter_mut().zip(nominal).zip(&curve.x) {
            *w = if x == 0.0 { *p } else { 0.0 };
        }
        let divergence = Self::conditioning(top.kept, top.dropped);
        curve.point = Point { slope: f64::INFINITY, value: 0.0, divergence, response: 0.0 };
    }
}

/// `q ∝ p exp(slope · x)`.
pub(super) struct KlFrontier;

impl Frontier for KlFrontier {
    #[inline]
    fn move_to(curve: &mut Curve, nominal: &[f64], slope: f64) {
        curve.point = on_row!(nominal.len(), lanes => {
            let row = Weighted { lanes, weights: nominal, outcomes: &curve.x };
            let Tilt { mean, variance, divergence, .. } = row.tilt(unscaled(lanes), lanes.splat(slope), &mut curve.weights);
            Point { slope, value: mean.first(), divergence: divergence.first(), response: variance.first() }
        });
    }

    fn conditioning(kept: f64, dropped: f64) -> f64 {
        kl::conditioning(kept, dropped)
    }
}

/// `q = p (1/P + slope (x − m) / 2)` on the outcomes where that is positive, which have nominal
/// mass `P` and mean `m`.
pub(super) struct ChiSquareFrontier;

impl Frontier for ChiSquareFrontier {
    #[inline]
    fn move_to(curve: &mut Curve, nominal: &[f64], slope: f64) {
        let (mut cut, mut centre) = (-1.0, curve.mean);
        let mut face = curve.moments(nominal, cut, centre);
        while let zero = (centre + face.first / face.kept - 2.0 / (slope * face.kept)).min(0.0)
            && zero > cut
        {
            cut = zero;
            let rough = curve.moments(nominal, cut, 0.0);
            centre = rough.first / rough.kept;
            face = curve.moments(nominal, cut, centre);
        }
        let offset = face.first / face.kept;
        let (mean, response) = (centre + offset, 0.5 * (face.second - offset * face.first).max(0.0));
        let base = face.kept.recip();
        for ((w, p), &x) in curve.weights.iter_mut().zip(nominal).zip(&curve.x) {
            *w = if x >= cut { p * (base + 0.5 * slope * (x - centre - offset)).max(0.0) } else { 0.0 };
        }
        let divergence = Self::conditioning(face.kept, face.dropped) + 0.5 * slope * slope * response;
        curve.point = Point { slope, value: (mean + slope * response).min(0.0), divergence, response };
    }

    fn conditioning(kept: f64, dropped: f64) -> f64 {
        dropped / kept
    }
}
