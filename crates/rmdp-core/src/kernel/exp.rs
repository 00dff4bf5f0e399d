//! Exponential tilting of a row, on a vectorised `exp`.

use pulp::{Arch, Simd, WithSimd};

use super::for_each_vector;

/// Sums over `w = p · exp(βx)`, where `x = (z − top) · scale` lies in `[−1, 0]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tilt {
    /// `Σ w`.
    pub total: f64,
    /// `Σ p (exp(βx) − 1)`, which keeps the digits that `total − 1` loses when β is small.
    pub total_less_one: f64,
    /// `Σ w x`.
    pub first: f64,
    /// `Σ w x²`.
    pub second: f64,
}

impl Tilt {
    /// The mean and variance of `x` under `q ∝ w`, and the Kullback–Leibler divergence of `q`.
    #[inline]
    pub fn statistics(&self, beta: f64) -> (f64, f64, f64) {
        let mean = self.first / self.total;
        let log_total = if self.total > 0.9 { self.total_less_one.ln_1p() } else { self.total.ln() };
        (mean, self.second / self.total - mean * mean, (beta * mean - log_total).max(0.0))
    }
}

/// Tilts a row. The first entries of `tilted` receive `w`; it needs eight to spare.
#[inline]
pub(crate) fn tilt(
    weights: &[f64],
    outcomes: &[f64],
    top: f64,
    scale: f64,
    beta: f64,
    tilted: &mut [f64],
) -> Tilt {
    Arch::new().dispatch(TiltKernel { weights, outcomes, top, scale, beta, tilted })
}

pub(super) struct TiltKernel<'a> {
    pub weights: &'a [f64],
    pub outcomes: &'a [f64],
    pub top: f64,
    pub scale: f64,
    pub beta: f64,
    pub tilted: &'a mut [f64],
}

impl WithSimd for TiltKernel<'_> {
    type Output = Tilt;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Tilt {
        let (zero, minus_one) = (simd.splat_f64s(0.0), simd.splat_f64s(-1.0));
        let (top, scale) = (simd.splat_f64s(self.top), simd.splat_f64s(self.scale));
        let beta = simd.splat_f64s(self.beta);
        let (mut total, mut total_less_one, mut first, mut second) = (zero, zero, zero, zero);
        let mut tilted = S::as_mut_simd_f64s(self.tilted).0.iter_mut();
        for_each_vector!(simd, self.weights, self.outcomes, |p, z| {
            // Only outcomes of no weight lie outside [−1, 0] by more than rounding.
            let x =
                simd.max_f64s(simd.min_f64s(simd.mul_f64s(simd.sub_f64s(z, top), scale), zero), minus_one);
            let (exp, exp_less_one) = exp_negative(simd, simd.mul_f64s(beta, x));
            let w = simd.mul_f64s(p, exp);
            let weighted = simd.mul_f64s(w, x);
            *tilted.next().expect("the buffer has a vector to spare") = w;
            total = simd.add_f64s(total, w);
            total_less_one = simd.mul_add_e_f64s(p, exp_less_one, total_less_one);
            first = simd.add_f64s(first, weighted);
            second = simd.mul_add_e_f64s(weighted, x, second);
        });
        Tilt {
            total: simd.reduce_sum_f64s(total),
            total_less_one: simd.reduce_sum_f64s(total_less_one),
            first: simd.reduce_sum_f64s(first),
            second: simd.reduce_sum_f64s(second),
        }
    }
}

/// `exp(x)` and `exp(x) − 1` for `x ≤ 0`, each to a few units in the last place. Results below
/// the least normal number are flushed to 0.
///
/// Writes `x = k ln 2 + r` with `|r| ≤ ln 2 / 2`, and sums the Taylor series of `exp(r)` to `r¹³`.
#[inline(always)]
fn exp_negative<S: Simd>(simd: S, x: S::f64s) -> (S::f64s, S::f64s) {
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    // ln 2 in two parts, the first short enough that its product with k is exact.
    const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
    const LN_2_LOW: f64 = f64::from_bits(0x3dea_39ef_3579_3c76);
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

    // At this floor k is −1023, whose exponent field is that of 0.
    let x = simd.max_f64s(x, simd.splat_f64s(-709.0));
    let rounder = simd.splat_f64s(ROUNDER);
    let k =
        simd.sub_f64s(simd.mul_add_e_f64s(x, simd.splat_f64s(std::f64::consts::LOG2_E), rounder), rounder);
    let r = simd.mul_add_e_f64s(k, simd.splat_f64s(-LN_2_HIGH), x);
    let r = simd.mul_add_e_f64s(k, simd.splat_f64s(-LN_2_LOW), r);

    // Even and odd powers apart, which halves the chain of dependent multiplications.
    let square = simd.mul_f64s(r, r);
    let (mut even, mut odd) = (simd.splat_f64s(TAYLOR[10]), simd.splat_f64s(TAYLOR[11]));
    for i in [8, 6, 4, 2, 0] {
        even = simd.mul_add_e_f64s(even, square, simd.splat_f64s(TAYLOR[i]));
        odd = simd.mul_add_e_f64s(odd, square, simd.splat_f64s(TAYLOR[i + 1]));
    }
    let series_less_one = simd.mul_add_e_f64s(simd.mul_add_e_f64s(odd, r, even), square, r);

    let power = power_of_two(simd, k);
    let power_less_one = simd.sub_f64s(power, simd.splat_f64s(1.0));
    (
        simd.mul_add_e_f64s(power, series_less_one, power),
        simd.mul_add_e_f64s(power, series_less_one, power_less_one),
    )
}

/// `2ᵏ` for integers `k` from −1022 to 0, and 0 for −1023.
#[inline(always)]
fn power_of_two<S: Simd>(simd: S, k: S::f64s) -> S::f64s {
    // Adding 2⁵² leaves k + 1023 in the low bits, from where a shift takes it to the exponent.
    let mut lanes = [simd.add_f64s(k, simd.splat_f64s(1023.0 + (1u64 << 52) as f64))];
    for bits in pulp::bytemuck::cast_slice_mut::<_, u64>(&mut lanes) {
        *bits <<= 52;
    }
    lanes[0]
}
