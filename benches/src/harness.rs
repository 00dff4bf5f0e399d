//! Timing, and the models and solves that the benchmarks share.

use std::ops::ControlFlow;
use std::time::Instant;
use std::{env, fs, thread};

use anyhow::{Result, ensure};
use rmdp::core::{Model, UncertaintySet};
use rmdp::envs::Builtin;
use rmdp::planning::{Criterion, Method, Problem, Solution, Solver};

pub const TOLERANCE: f64 = 1e-6;
pub const DISCOUNT: f64 = 0.99;
pub const DISCOUNTED: Criterion = Criterion::Discounted { discount: DISCOUNT };

/// The switch that swaps in tiny models, to check that a benchmark works.
pub const QUICK: &str = "--quick";

/// `full`, or `quick` under [`QUICK`].
pub fn sized<T>(full: T, quick: T) -> T {
    if env::args().any(|argument| argument == QUICK) { quick } else { full }
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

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

/// The median time of value iteration's first few sweeps, without its set-up.
pub fn sweep_seconds(model: &Model, set: &dyn UncertaintySet) -> Result<f64> {
    let mut ends = Vec::new();
    let solver = Solver::new().method(Method::ValueIteration).max_iterations(6);
    let _unfinished = solver
        .observer(|_| {
            ends.push(Instant::now());
            ControlFlow::Continue(())
        })
        .solve(&Problem::new(model, set, DISCOUNTED)?)?;
    let mut sweeps: Vec<_> = ends.windows(2).map(|ends| ends[1] - ends[0]).collect();
    ensure!(!sweeps.is_empty(), "value iteration ended after one sweep");
    sweeps.sort_unstable();
    Ok(sweeps[sweeps.len() / 2].as_secs_f64())
}

/// The process's largest resident size, where Linux reports it.
pub fn peak_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0)
}

/// The largest difference between two value vectors.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

pub fn geometric_mean(numbers: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = numbers.len() as f64;
    (numbers.map(f64::ln).sum::<f64>() / count).exp()
}

/// A figure, marked if it is above its target.
pub fn at_most(figure: f64, target: f64) -> String {
    marked(figure, figure <= target)
}

/// A figure, marked if it is below its target.
pub fn at_least(figure: f64, target: f64) -> String {
    marked(figure, figure >= target)
}

fn marked(figure: f64, met: bool) -> String {
    if met { format!("{figure:.2}") } else { format!("**{figure:.2}, missed**") }
}

/// Prints a table's title and header.
pub fn table(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
