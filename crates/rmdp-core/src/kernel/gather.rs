//! Reading the values of a row's successors, which is where a sweep waits for memory.
//!
//! These are scalar loads. AVX-512 gathers made whole solves slower on the Skylake server that
//! the benchmarks ran on.
#![allow(unsafe_code)]

use super::vectorized;

const LANES: usize = 8;

/// `Σ w (v − origin)` and `Σ w |v − origin|` over the `weights`, where `v` is the value of each one's target.
#[inline(always)]
pub fn gather_gaps<T: Copy + Into<f64>>(
    targets: &[u32],
    weights: &[f64],
    values: &[T],
    origin: f64,
) -> (f64, f64) {
    if targets.len() >= 2 * LANES {
        return long_gaps(targets, weights, values, origin);
    }
    gaps(targets.iter().map(|&target| values[target as usize].into()), weights, origin)
}

fn long_gaps<T: Copy + Into<f64>>(targets: &[u32], weights: &[f64], values: &[T], origin: f64) -> (f64, f64) {
    let Some(run) = run_of(targets, values) else {
        return scattered_gaps(targets, weights, values, origin);
    };
    vectorized(
        #[inline(always)]
        || {
            let ((run, last), (weights, last_weights)) =
                (run.as_chunks::<LANES>(), weights[..run.len()].as_chunks::<LANES>());
            let (mut sums, mut sizes) = ([0.0; LANES], [0.0; LANES]);
            for (values, weights) in run.iter().zip(weights) {
                for lane in 0..LANES {
                    let gap = weights[lane] * (values[lane].into() - origin);
                    (sums[lane], sizes[lane]) = (sums[lane] + gap, sizes[lane] + gap.abs());
                }
            }
            let (sum, size) = gaps(last.iter().map(|&value| value.into()), last_weights, origin);
            (sum + sums.iter().sum::<f64>(), size + sizes.iter().sum::<f64>())
        },
    )
}

/// In four sums, so that no addition waits for the one before.
#[inline(always)]
fn scattered_gaps<T: Copy + Into<f64>>(
    targets: &[u32],
    weights: &[f64],
    values: &[T],
    origin: f64,
) -> (f64, f64) {
    let value = |&target: &u32| values[target as usize].into();
    let ((targets, last), (weights, last_weights)) =
        (targets.as_chunks::<4>(), weights[..targets.len()].as_chunks::<4>());
    let (mut sums, mut sizes) = ([0.0; 4], [0.0; 4]);
    for (targets, weights) in targets.iter().zip(weights) {
        let gathered = targets.each_ref().map(value);
        for lane in 0..4 {
            let gap = weights[lane] * (gathered[lane] - origin);
            (sums[lane], sizes[lane]) = (sums[lane] + gap, sizes[lane] + gap.abs());
        }
    }
    let (sum, size) = gaps(last.iter().map(value), last_weights, origin);
    (sum + sums.iter().sum::<f64>(), size + sizes.iter().sum::<f64>())
}

#[inline(always)]
fn gaps(values: impl Iterator<Item = f64>, weights: &[f64], origin: f64) -> (f64, f64) {
    values.zip(weights).fold((0.0, 0.0), |(sum, size), (value, weight)| {
        let gap = weight * (value - origin);
        (sum + gap, size + gap.abs())
    })
}

/// The values of `targets`, if those are consecutive, as in a dense row or one of an inventory.
#[inline(always)]
fn run_of<'v, T>(targets: &[u32], values: &'v [T]) -> Option<&'v [T]> {
    let (&first, &last) = (targets.first()?, targets.last()?);
    let is_run = last.wrapping_sub(first) as usize + 1 == targets.len()
        && vectorized(
            #[inline(always)]
            || {
                targets
                    .iter()
                    .zip(&targets[1..])
                    .fold(0, |strays, (target, next)| strays | (target.wrapping_add(1) ^ next))
                    == 0
            },
        );
    is_run.then(|| &values[first as usize..=last as usize])
}

/// Replaces `out` with `scale · (v − origin)` for the value `v` of each target.
#[inline]
pub fn gather_scaled(targets: &[u32], values: &[f64], origin: f64, scale: f64, out: &mut Vec<f64>) {
    out.resize(targets.len(), 0.0);
    match run_of(targets, values) {
        Some(run) => vectorized(
            #[inline(always)]
            || out.iter_mut().zip(run).for_each(|(out, value)| *out = scale * (value - origin)),
        ),
        None => out
            .iter_mut()
            .zip(targets)
            .for_each(|(out, &target)| *out = scale * (values[target as usize] - origin)),
    }
}

/// Asks for the start of `data` to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(data: &[T]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let start = data.as_ptr().cast::<i8>();
        let (mut line, end) =
            (start.map_addr(|address| address & !63), start.addr() + size_of_val(data).min(512));
        while line.addr() < end {
            // SAFETY: every x86-64 processor has the instruction, and it reads nothing.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(line) };
            line = line.wrapping_add(64);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = data;
}
