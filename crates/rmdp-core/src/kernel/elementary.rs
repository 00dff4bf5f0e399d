//! The exponential and the logarithm in lanes, each to a few units in the last place.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use super::vector::{Real, Vector};

/// `1 / (i + 2)!`.
const TAYLOR: [f64; 12] = {
    let (mut terms, mut factorial, mut i) = ([0.0; 12], 1.0, 0);
    while i < terms.len() {
        factorial *= (i + 2) as f64;
        terms[i] = 1.0 / factorial;
        i += 1;
    }
    terms
};

/// `exp(x)` and `exp(x) − 1` for `x ≤ 0`. Results below the least normal number are flushed to 0.
///
/// Writes `x = k ln 2 + r` with `|r| ≤ ln 2 / 2`, and sums the Taylor series of `exp(r)`.
#[inline(always)]
pub(super) fn exp_negative<V: Vector>(x: V) -> (V, V) {
    let (rounder, [high, low]) = (1.5 / V::Real::EPSILON, V::Real::LN_2);
    // At this floor, the exponent field of `2ᵏ` is that of 0.
    let x = x.max(-V::Real::BIAS * LN_2);
    let k = x.mul_add(LOG2_E, rounder) - rounder;
    let r = k.mul_add(-low, k.mul_add(-high, x));

    // Even and odd powers apart, which halves the chain of dependent multiplications.
    let (square, pairs) = (r * r, V::Real::FRACTION_BITS as usize / 10);
    let (mut even, mut odd) = (r.splat(TAYLOR[2 * pairs]), r.splat(TAYLOR[2 * pairs + 1]));
    for pair in (0..pairs).rev() {
        even = even.mul_add(square, TAYLOR[2 * pair]);
        odd = odd.mul_add(square, TAYLOR[2 * pair + 1]);
    }
    let series_less_one = odd.mul_add(r, even).mul_add(square, r);
    let power = power_of_two(k);
    (power.mul_add(series_less_one, power), power.mul_add(series_less_one, power - 1.0))
}

/// `ln x` for `0 < x ≤ 1`. `less_one` is `x − 1`, with the digits that `x` lacks if it is near 1.
///
/// Writes `x = 2ᵏ (1 + s) / (1 − s)` with `|s| < 0.18`, and sums the series of `2 atanh s`.
#[inline(always)]
pub(crate) fn ln<V: Vector>(x: V, less_one: V) -> V {
    let lifted = x * V::Real::LIFT;
    let exponent = (lifted * SQRT_2).shifted_from_exponent() - (V::Real::EPSILON.recip() + V::Real::BIAS);
    let k = exponent - f64::from(V::Real::FRACTION_BITS + 2);
    let fraction = less_one.if_else(k.eq(0.0), lifted * power_of_two(-exponent) - 1.0);
    let s = fraction / (fraction + 2.0);
    let (square, mut series) = (s * s, s.splat(0.0));
    for term in (0..=V::Real::FRACTION_BITS / 5).rev() {
        series = series.mul_add(square, 2.0 / f64::from(2 * term + 1));
    }
    k.mul_add(LN_2, s * series)
}

/// `2ᵏ` for an integer `k`, and 0 for `−BIAS`.
#[inline(always)]
fn power_of_two<V: Vector>(k: V) -> V {
    // The sum leaves `k + BIAS` in the low bits.
    (k + (V::Real::BIAS + V::Real::EPSILON.recip())).shifted_to_exponent()
}
