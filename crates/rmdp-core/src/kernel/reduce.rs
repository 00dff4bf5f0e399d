//! Weighted sums and extremes of each row's outcomes.

use super::elementary::{exp_negative, ln};
use super::lanes::Lanes;
use super::vector::Vector;

/// Rows of weights and outcomes.
pub(crate) struct Weighted<'a, L: Lanes> {
    pub lanes: L,
    pub weights: &'a [L::Cell],
    pub outcomes: &'a [L::Cell],
}

/// The mean of a row, and its extremes among the outcomes of positive weight.
#[derive(Clone, Copy)]
pub(crate) struct Summary<V> {
    pub mean: V,
    pub bottom: V,
    pub top: V,
}

/// Takes outcomes to `x = (z − top) · scale` in `[−1, 0]`, where near ties at the top keep their digits.
#[derive(Clone, Copy)]
pub(crate) struct Scaling<V> {
    pub top: V,
    pub scale: V,
}

impl<V: Vector> Scaling<V> {
    /// Only an outcome of no weight lies outside the range by more than rounding.
    #[inline(always)]
    pub fn of(self, outcome: V) -> V {
        ((outcome - self.top) * self.scale).min(0.0).max(-1.0)
    }
}

/// Moments of `x − centre` over the outcomes whose `x` is at or above a cut.
#[derive(Clone, Copy)]
pub(crate) struct Moments<V> {
    /// The weight at or above the cut, and below it.
    pub kept: V,
    pub dropped: V,
    pub first: V,
    pub second: V,
    /// The least `x` that is kept and has weight.
    pub least: V,
}

/// The distribution `q ∝ p exp(βx)`.
#[derive(Clone, Copy)]
pub(crate) struct Tilt<V> {
    /// `Σ p exp(βx)`.
    pub total: V,
    /// The mean and variance of `x` under `q`, and the Kullback–Leibler divergence of `q`.
    pub mean: V,
    pub variance: V,
    pub divergence: V,
}

impl<L: Lanes> Weighted<'_, L> {
    /// The weights and the outcomes of a column.
    #[inline(always)]
    pub fn at(&self, column: usize) -> (L::Vector, L::Vector) {
        (self.lanes.weights(self.weights, column), self.lanes.outcomes(self.outcomes, column))
    }

    #[inline(always)]
    pub fn mean(&self) -> L::Vector {
        let mut mean = self.lanes.splat(0.0);
        for column in self.lanes.columns() {
            let (p, z) = self.at(column);
            mean = p.mul_add(z, mean);
        }
        self.lanes.sum(mean)
    }

    #[inline(always)]
    pub fn summary(&self) -> Summary<L::Vector> {
        let lanes = self.lanes;
        let (mut mean, mut bottom) = (lanes.splat(0.0), lanes.splat(f64::INFINITY));
        let mut top = -bottom;
        for column in lanes.columns() {
            let (p, z) = self.at(column);
            mean = p.mul_add(z, mean);
            bottom.set_if(p.gt(0.0), bottom.min(z));
            top.set_if(p.gt(0.0), top.max(z));
        }
        Summary { mean: lanes.sum(mean), bottom: lanes.lowest(bottom), top: lanes.highest(top) }
    }

    /// The largest outcome of any weight, and the first place that has it.
    #[inline(always)]
    pub fn peak(&self) -> (L::Vector, L::Vector) {
        let lanes = self.lanes;
        let (mut top, mut place) = (lanes.splat(f64::NEG_INFINITY), lanes.splat(0.0));
        for column in lanes.columns() {
            let z = lanes.outcomes(self.outcomes, column);
            place.set_if(z.gt(top), lanes.places(column));
            top = top.max(z);
        }
        let highest = lanes.highest(top);
        (highest, lanes.lowest(place.if_else(top.eq(highest), f64::INFINITY)))
    }

    #[inline(always)]
    pub fn moments(
        &self,
        scaling: Scaling<L::Vector>,
        cut: L::Vector,
        centre: L::Vector,
    ) -> Moments<L::Vector> {
        let lanes = self.lanes;
        let [mut kept, mut dropped, mut first, mut second, mut least] = [lanes.splat(0.0); 5];
        for column in lanes.columns() {
            let (p, z) = self.at(column);
            let x = scaling.of(z);
            let (weight, gap) = (p.only_if(x.ge(cut)), x - centre);
            (kept, dropped) = (kept + weight, dropped + (p - weight));
            (first, second) = (weight.mul_add(gap, first), (weight * gap).mul_add(gap, second));
            least.set_if(weight.gt(0.0), least.min(x));
        }
        Moments {
            kept: lanes.sum(kept),
            dropped: lanes.sum(dropped),
            first: lanes.sum(first),
            second: lanes.sum(second),
            least: lanes.lowest(least),
        }
    }

    /// Also writes `p exp(βx)` to `tilted`.
    #[inline(always)]
    pub fn tilt(
        &self,
        scaling: Scaling<L::Vector>,
        beta: L::Vector,
        tilted: &mut [L::Cell],
    ) -> Tilt<L::Vector> {
        let lanes = self.lanes;
        let [mut total, mut less_one, mut first, mut second] = [lanes.splat(0.0); 4];
        for column in lanes.columns() {
            let (p, z) = self.at(column);
            let x = scaling.of(z);
            let (exp, exp_less_one) = exp_negative(beta * x);
            let weight = p * exp;
            lanes.store(tilted, column, weight);
            (total, less_one) = (total + weight, p.mul_add(exp_less_one, less_one));
            (first, second) = (weight.mul_add(x, first), (weight * x).mul_add(x, second));
        }
        let total = lanes.sum(total);
        let mean = lanes.sum(first) / total;
        let divergence = (beta * mean - ln(total, lanes.sum(less_one))).max(0.0);
        Tilt { total, mean, variance: lanes.sum(second) / total - mean * mean, divergence }
    }
}
