//! Independent, seeded runs.

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// The results of `run` with the seeds `0..count`, in that order on any number of threads.
pub fn repeat<T: Send>(count: u64, run: impl Fn(&mut ChaCha8Rng) -> Result<T> + Sync) -> Result<Vec<T>> {
    let seeded = |seed| run(&mut ChaCha8Rng::seed_from_u64(seed)).with_context(|| format!("at seed {seed}"));
    (0..count).into_par_iter().map(seeded).collect()
}
