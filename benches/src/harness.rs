//! Timing, and the models and solves that the benchmarks share.

use std::time::Instant;

use anyhow::{Result, ensure};
use rmdp_core::{Model, UncertaintySet};
use rmdp_envs::Builtin;
use rmdp_planning::{Criterion, Problem, Solution, Solver};

pub const TOLERANCE: f64 = 1e-6;
pub const DISCOUNT: f64 = 0.99;
pub const DISCOUNTED: Criterion = Criterion::Discounted { discount: DISCOUNT };

pub fn builtin(spec: &str) -> Result<Model> {
    Ok(spec.parse::<Builtin>()?.model(0)?)
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work))
}

/// Solves with the default method to [`TOLERANCE`].
pub fn solve(model: &Model, set: &dyn UncertaintySet, criterion: Criterion) -> Result<Solution> {
    let solution = Solver::new().tolerance(TOLERANCE).solve(&Problem::new(model, set, criterion)?)?;
    ensure!(solution.converged(), "the solve {}", solution.stop);
    Ok(solution)
}

/// Runs `work` on each contender in turn, `rounds` times, and gives each one's fewest seconds
/// with its result.
pub fn race<C, T>(rounds: usize, contenders: &[C], work: impl Fn(&C) -> Result<T>) -> Result<Vec<(f64, T)>> {
    let mut fastest = vec![f64::INFINITY; contenders.len()];
    let mut results = Vec::new();
    for _ in 0..rounds {
        results.clear();
        for (contender, fastest) in contenders.iter().zip(&mut fastest) {
            let start = Instant::now();
            results.push(work(contender)?);
            *fastest = fastest.min(start.elapsed().as_secs_f64());
        }
    }
    Ok(fastest.into_iter().zip(results).collect())
}

/// The largest difference between two value vectors.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// Prints a table's title and header.
pub fn table(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
