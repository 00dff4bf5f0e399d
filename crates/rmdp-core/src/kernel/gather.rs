//! Reading the values of a row's successors, which is where a sweep waits for memory.
//!
//! These are scalar loads. AVX-512 gathers made whole solves slower on the Skylake server that
//! the benchmarks ran on.
#![allow(unsafe_code)]

use fearless_simd::{Level, dispatch};

use super::lanes::{Along, Lanes};
use super::vector::{Real, Vector};

/// `Σ weights[i] · values[targets[i]]`, for targets in any order.
#[inline(always)]
pub fn gather_dot(targets: &[u32], weights: &[f64], values: &[f32]) -> f64 {
    let (targets, last_targets) = targets.as_chunks::<4>();
    let (weights, last_weights) = weights.as_chunks::<4>();
    // Four sums, so that each addition need not wait for the one before.
    let mut sums = [0.0; 4];
    for (targets, weights) in targets.iter().zip(weights) {
        for lane in 0..4 {
            sums[lane] += weights[lane] * f64::from(values[targets[lane] as usize]);
        }
    }
    for ((sum, &target), weight) in sums.iter_mut().zip(last_targets).zip(last_weights) {
        *sum += weight * f64::from(values[target as usize]);
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// `Σ w (v − origin)` and `Σ w |v − origin|` over the `weights`, where `v` is the value of each one's target.
#[inline(always)]
pub fn gather_gaps(targets: &[u32], weights: &[f64], values: &[f64], origin: f64) -> (f64, f64) {
    if targets.len() >= 2 * f64::LANES {
        return long_gaps(targets, weights, values, origin);
    }
    targets.iter().zip(weights).fold((0.0, 0.0), |(sum, size), (&target, weight)| {
        let gap = weight * (values[target as usize] - origin);
        (sum + gap, size + gap.abs())
    })
}

fn long_gaps(targets: &[u32], weights: &[f64], values: &[f64], origin: f64) -> (f64, f64) {
    dispatch!(Level::new(), simd => {
        let lanes = Along::new(simd, targets.len());
        let [mut sum, mut size] = [lanes.splat(0.0); 2];
        for column in lanes.columns() {
            let gap = lanes.weights(weights, column) * (lanes.gather(targets, values, column) - origin);
            (sum, size) = (sum + gap, size + gap.abs());
        }
        (lanes.sum(sum).first(), lanes.sum(size).first())
    })
}

/// Asks for the start of `data` to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(data: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in data.chunks(64 / size_of::<T>()).take(5) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = data;
}
