//! The loops over rows that every solver spends its time in.
//!
//! Each kernel is written once, over the precision, the instruction set, and the way in which rows lie in a
//! vector's lanes. It runs on the widest instruction set that the processor has. The tests compare each of
//! those forms with a plain version.

mod elementary;
mod gather;
mod lanes;
mod quantile;
mod reduce;
#[cfg(test)]
pub(crate) mod tests;
mod vector;

pub(crate) use elementary::ln;
pub use gather::{gather_gaps, gather_scaled, prefetch};
pub(crate) use lanes::{Across, Along, Column, Lanes, MaskOf, OneByOne};
pub(crate) use quantile::Quantile;
pub(crate) use reduce::{Moments, Scaling, Summary, Tilt, Weighted};
pub(crate) use vector::{Real, Scalar, Vector};

/// Runs `work` with the widest instruction set enabled, for the compiler to vectorise whatever is
/// inlined into it.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => work())
}

/// Evaluates `$kernel` with the `$lanes` that suit one row of this `$length`.
macro_rules! on_row {
    ($length:expr, $lanes:ident => $kernel:expr) => {
        if $length < <f64 as $crate::kernel::Real>::LANES {
            let $lanes = $crate::kernel::OneByOne($length);
            $kernel
        } else {
            fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
                let $lanes = $crate::kernel::Along::new(simd, $length);
                $kernel
            })
        }
    };
}
pub(crate) use on_row;

/// `Σ weights[i] · outcomes[i]`.
#[inline]
pub fn dot(weights: &[f64], outcomes: &[f64]) -> f64 {
    on_row!(weights.len().min(outcomes.len()), lanes => Weighted { lanes, weights, outcomes }.mean().first())
}

/// The least and the largest of `numbers`, passing over any NaN. They are `[∞, −∞]` if there is none.
pub fn extremes<T: Copy + PartialOrd + From<f32>>(numbers: &[T]) -> [T; 2] {
    const WIDTH: usize = 32;
    let lower = |least: T, x: T| if x < least { x } else { least };
    let higher = |largest: T, x: T| if x > largest { x } else { largest };
    let (chunks, rest) = numbers.as_chunks::<WIDTH>();
    let mut found = [f32::INFINITY.into(), f32::NEG_INFINITY.into()];
    if !chunks.is_empty() {
        found = vectorized(
            #[inline(always)]
            || {
                let (mut lows, mut highs) = ([found[0]; WIDTH], [found[1]; WIDTH]);
                for chunk in chunks {
                    for lane in 0..WIDTH {
                        (lows[lane], highs[lane]) =
                            (lower(lows[lane], chunk[lane]), higher(highs[lane], chunk[lane]));
                    }
                }
                [lows.into_iter().fold(found[0], lower), highs.into_iter().fold(found[1], higher)]
            },
        );
    }
    rest.iter().fold(found, |[low, high], &x| [lower(low, x), higher(high, x)])
}
