//! Reading the values of a row's successors, which is where a sweep waits for memory.
//!
//! These are scalar loads. AVX-512 gathers made whole solves slower on the Skylake server that
//! the benchmarks ran on.
#![allow(unsafe_code)]

/// Replaces `out` with `values[target]` for each target.
#[inline]
pub fn gather(targets: &[u32], values: &[f64], out: &mut Vec<f64>) {
    out.clear();
    out.extend(targets.iter().map(|&target| values[target as usize]));
}

/// `Σ weights[i] · values[targets[i]]`, for targets in any order.
#[inline(always)]
pub fn gather_dot(targets: &[u32], weights: &[f64], values: &[f64]) -> f64 {
    let (targets, last_targets) = targets.as_chunks::<4>();
    let (weights, last_weights) = weights.as_chunks::<4>();
    // Four sums, so that each addition need not wait for the one before.
    let mut sums = [0.0; 4];
    for (targets, weights) in targets.iter().zip(weights) {
        for lane in 0..4 {
            sums[lane] += weights[lane] * values[targets[lane] as usize];
        }
    }
    for ((sum, &target), weight) in sums.iter_mut().zip(last_targets).zip(last_weights) {
        *sum += weight * values[target as usize];
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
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
