//! Our own timings, by criterion, which also reports the change since the last run.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use criterion::{Criterion, SamplingMode};

use crate::harness::sized;

const SAMPLES: usize = 10;

/// The median seconds of `work` over criterion's samples, and its result.
pub fn time<T>(group: &str, name: &str, work: impl Fn() -> Result<T>) -> Result<(f64, T)> {
    let (result, mut samples) = (work()?, Vec::new());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .with_file_name("target")
        .join(sized("criterion", "criterion-quick"));
    let mut criterion = Criterion::default()
        .sample_size(SAMPLES)
        .warm_up_time(Duration::from_millis(sized(100, 1)))
        .measurement_time(Duration::from_millis(sized(1000, 1)))
        .output_directory(&folder);
    criterion.benchmark_group(group).sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
        bencher.iter_custom(|count| {
            let start = Instant::now();
            (0..count).for_each(|_| drop(std::hint::black_box(work())));
            samples.push(start.elapsed().as_secs_f64() / count as f64);
            start.elapsed()
        });
    });
    let warm_up = samples.len() - SAMPLES;
    Ok((*samples[warm_up..].select_nth_unstable_by(SAMPLES / 2, f64::total_cmp).1, result))
}
