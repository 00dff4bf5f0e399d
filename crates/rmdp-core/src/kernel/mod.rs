//! The loops over one row that every solver spends its time in.
//!
//! Each kernel is written once, against [`pulp::Simd`], and runs on the widest instruction set
//! that the processor has. The tests compare every instruction set with a plain version.

mod exp;
mod gather;
mod reduce;
#[cfg(test)]
mod tests;

use pulp::{Arch, Simd, WithSimd};

pub(crate) use exp::{Tilt, tilt};
pub use gather::{gather, gather_dot, prefetch};
pub use reduce::dot;
pub(crate) use reduce::{Split, moments, split, summary};

/// Runs `work` with the widest instruction set enabled, for the compiler to vectorise whatever is
/// inlined into it.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// Runs a kernel on a row of `len` entries.
#[inline(always)]
fn dispatch<K: WithSimd>(len: usize, kernel: K) -> K::Output {
    // A partial vector and its reductions cost more than a few scalar steps.
    if len <= 4 { kernel.with_simd(pulp::Scalar) } else { Arch::new().dispatch(kernel) }
}

/// Runs `$step` on each vector of weights and outcomes. The last is padded with weight 0 and a
/// copy of a real outcome, so padding changes neither a sum nor a maximum.
///
/// A macro, since a closure that failed to inline would lose the caller's target features.
macro_rules! for_each_vector {
    ($simd:ident, $weights:expr, $outcomes:expr, |$p:ident, $z:ident| $step:block) => {
        let (weights, last_weights) = S::as_simd_f64s($weights);
        let (outcomes, last_outcomes) = S::as_simd_f64s($outcomes);
        for (&$p, &$z) in weights.iter().zip(outcomes) $step
        if !last_outcomes.is_empty() {
            let ($p, $z) = $crate::kernel::pad($simd, last_weights, last_outcomes);
            $step
        }
    };
}
use for_each_vector;

#[inline(always)]
fn pad<S: Simd>(simd: S, weights: &[f64], outcomes: &[f64]) -> (S::f64s, S::f64s) {
    let real = simd.mask_between_m64s(0, outcomes.len() as u64).mask();
    let padded = simd.select_f64s(real, simd.partial_load_f64s(outcomes), simd.splat_f64s(outcomes[0]));
    (simd.partial_load_f64s(weights), padded)
}
