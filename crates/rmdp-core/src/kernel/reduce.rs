//! Weighted sums and extremes of a row's outcomes.

use pulp::{Simd, WithSimd};

use super::{dispatch, for_each_vector};

/// `Σ weights[i] · outcomes[i]`.
#[inline]
pub fn dot(weights: &[f64], outcomes: &[f64]) -> f64 {
    dispatch(weights.len(), DotKernel { weights, outcomes })
}

#[derive(Clone, Copy)]
pub(super) struct DotKernel<'a> {
    pub weights: &'a [f64],
    pub outcomes: &'a [f64],
}

impl WithSimd for DotKernel<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let mut sum = simd.splat_f64s(0.0);
        for_each_vector!(simd, self.weights, self.outcomes, |p, z| {
            sum = simd.mul_add_e_f64s(p, z, sum);
        });
        simd.reduce_sum_f64s(sum)
    }
}

/// The mean and extremes of a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// `Σ p z`.
    pub mean: f64,
    /// The least outcome of positive weight.
    pub bottom: f64,
    /// The largest outcome of positive weight.
    pub top: f64,
    /// The largest outcome of any weight.
    pub listed_top: f64,
}

#[inline]
pub(crate) fn summary(weights: &[f64], outcomes: &[f64]) -> Summary {
    dispatch(weights.len(), SummaryKernel { weights, outcomes })
}

#[derive(Clone, Copy)]
pub(super) struct SummaryKernel<'a> {
    pub weights: &'a [f64],
    pub outcomes: &'a [f64],
}

impl WithSimd for SummaryKernel<'_> {
    type Output = Summary;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Summary {
        let (zero, low, high) = limits(simd);
        let (mut mean, mut bottom, mut top, mut listed_top) = (zero, high, low, low);
        for_each_vector!(simd, self.weights, self.outcomes, |p, z| {
            let weighs = simd.greater_than_f64s(p, zero);
            mean = simd.mul_add_e_f64s(p, z, mean);
            bottom = simd.min_f64s(bottom, simd.select_f64s(weighs, z, high));
            top = simd.max_f64s(top, simd.select_f64s(weighs, z, low));
            listed_top = simd.max_f64s(listed_top, z);
        });
        Summary {
            mean: simd.reduce_sum_f64s(mean),
            bottom: simd.reduce_min_f64s(bottom),
            top: simd.reduce_max_f64s(top),
            listed_top: simd.reduce_max_f64s(listed_top),
        }
    }
}

/// A row as seen from a threshold `t`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    /// The weight of outcomes above `t`.
    pub above: f64,
    /// The weight of outcomes equal to `t`.
    pub equal: f64,
    /// `Σ p (z − t)₊`.
    pub excess: f64,
    /// The nearest outcome below `t`, or −∞.
    pub next_lower: f64,
    /// The nearest outcome above `t`, or +∞.
    pub next_higher: f64,
}

#[inline]
pub(crate) fn split(weights: &[f64], outcomes: &[f64], threshold: f64) -> Split {
    dispatch(weights.len(), SplitKernel { weights, outcomes, threshold })
}

#[derive(Clone, Copy)]
pub(super) struct SplitKernel<'a> {
    pub weights: &'a [f64],
    pub outcomes: &'a [f64],
    pub threshold: f64,
}

impl WithSimd for SplitKernel<'_> {
    type Output = Split;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Split {
        let (zero, low, high) = limits(simd);
        let t = simd.splat_f64s(self.threshold);
        let (mut above, mut equal, mut excess, mut next_lower, mut next_higher) =
            (zero, zero, zero, low, high);
        for_each_vector!(simd, self.weights, self.outcomes, |p, z| {
            let (higher, lower) = (simd.greater_than_f64s(z, t), simd.less_than_f64s(z, t));
            let kept = simd.select_f64s(higher, p, zero);
            above = simd.add_f64s(above, kept);
            equal = simd.add_f64s(equal, simd.select_f64s(simd.equal_f64s(z, t), p, zero));
            excess = simd.mul_add_e_f64s(kept, simd.sub_f64s(z, t), excess);
            next_lower = simd.max_f64s(next_lower, simd.select_f64s(lower, z, low));
            next_higher = simd.min_f64s(next_higher, simd.select_f64s(higher, z, high));
        });
        Split {
            above: simd.reduce_sum_f64s(above),
            equal: simd.reduce_sum_f64s(equal),
            excess: simd.reduce_sum_f64s(excess),
            next_lower: simd.reduce_max_f64s(next_lower),
            next_higher: simd.reduce_min_f64s(next_higher),
        }
    }
}

/// Moments of `x = (z − centre) · scale` over the outcomes at or above a cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    /// The weight at or above the cut.
    pub kept: f64,
    /// The weight below it.
    pub dropped: f64,
    /// `Σ p x`.
    pub first: f64,
    /// `Σ p x²`.
    pub second: f64,
}

#[inline]
pub(crate) fn moments(weights: &[f64], outcomes: &[f64], cut: f64, centre: f64, scale: f64) -> Moments {
    dispatch(weights.len(), MomentsKernel { weights, outcomes, cut, centre, scale })
}

#[derive(Clone, Copy)]
pub(super) struct MomentsKernel<'a> {
    pub weights: &'a [f64],
    pub outcomes: &'a [f64],
    pub cut: f64,
    pub centre: f64,
    pub scale: f64,
}

impl WithSimd for MomentsKernel<'_> {
    type Output = Moments;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Moments {
        let zero = simd.splat_f64s(0.0);
        let (cut, centre) = (simd.splat_f64s(self.cut), simd.splat_f64s(self.centre));
        let scale = simd.splat_f64s(self.scale);
        let (mut kept, mut dropped, mut first, mut second) = (zero, zero, zero, zero);
        for_each_vector!(simd, self.weights, self.outcomes, |p, z| {
            let weight = simd.select_f64s(simd.less_than_f64s(z, cut), zero, p);
            // An outcome of no weight may lie so far out that scaling it overflows.
            let gap = simd.select_f64s(simd.greater_than_f64s(weight, zero), simd.sub_f64s(z, centre), zero);
            let x = simd.mul_f64s(gap, scale);
            let weighted = simd.mul_f64s(weight, x);
            kept = simd.add_f64s(kept, weight);
            dropped = simd.add_f64s(dropped, simd.sub_f64s(p, weight));
            first = simd.add_f64s(first, weighted);
            second = simd.mul_add_e_f64s(weighted, x, second);
        });
        Moments {
            kept: simd.reduce_sum_f64s(kept),
            dropped: simd.reduce_sum_f64s(dropped),
            first: simd.reduce_sum_f64s(first),
            second: simd.reduce_sum_f64s(second),
        }
    }
}

/// Vectors of 0, −∞ and +∞.
#[inline(always)]
fn limits<S: Simd>(simd: S) -> (S::f64s, S::f64s, S::f64s) {
    (simd.splat_f64s(0.0), simd.splat_f64s(f64::NEG_INFINITY), simd.splat_f64s(f64::INFINITY))
}
