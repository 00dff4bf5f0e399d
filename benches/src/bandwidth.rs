//! A nominal sweep against the speed at which one thread can read memory.
//!
//! The models have one action, so that no row is skipped as dominated.

use std::hint::black_box;

use anyhow::Result;
use rmdp::core::sets::Nominal;

use crate::harness::{builtin, race, sized, sweep_seconds, table};

/// A target and a probability.
const TRANSITION_BYTES: usize = size_of::<u32>() + size_of::<f64>();
/// A row's start and its cost.
const PAIR_BYTES: usize = size_of::<usize>() + size_of::<f64>();

pub fn run() -> Result<()> {
    let memory = read_bandwidth(sized(1 << 30, 1 << 22))?;
    table(
        "A nominal sweep on one thread, counting the model's bytes and not the values'",
        &["Model", "MB", "Sweep, ms", "Sweep, GB/s", "Memory, GB/s", "Share"],
    );
    let specs = sized(
        ["garnet:80000x1x32", "garnet:1000000x1x24", "garnet:20000x1x2000"],
        ["garnet:800x1x32", "garnet:1000x1x24", "garnet:200x1x100"],
    );
    for spec in specs {
        let model = builtin(spec)?;
        let bytes = (TRANSITION_BYTES * model.transition_count() + PAIR_BYTES * model.pair_count()) as f64;
        let seconds = sweep_seconds(&model, &Nominal)?;
        let rate = bytes / seconds;
        println!(
            "| `{spec}` | {:.0} | {:.2} | {:.1} | {:.1} | {:.0}% |",
            bytes / 1e6,
            1e3 * seconds,
            rate / 1e9,
            memory / 1e9,
            100.0 * rate / memory
        );
    }
    Ok(())
}

/// Bytes a second when summing an array larger than any cache. It is read as two streams, as a
/// sweep reads targets and probabilities.
fn read_bandwidth(bytes: usize) -> Result<f64> {
    let words: Vec<u64> = (0..(bytes / size_of::<u64>()) as u64).collect();
    let results = race(5, &[words.split_at(words.len() / 2)], |halves| {
        let (first, second) = black_box(*halves);
        Ok(black_box(first.iter().zip(second).fold(0, |sum: u64, (a, b)| sum.wrapping_add(a ^ b))))
    })?;
    Ok(bytes as f64 / results[0].0)
}
