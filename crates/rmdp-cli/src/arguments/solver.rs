//! The arguments that say how to solve, and when to stop.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::planning::Method;
use rmdp::{Error, Input, SolverOptions, StateValues, Threads, parse_method};

#[derive(Args)]
#[command(next_help_heading = "Solver")]
pub struct SolverArguments {
    /// policy-iteration (pi, the default) or value-iteration (vi, the only one with --horizon);
    /// with --average also rrvi (the default there) or limit. --reach, --until and --total have
    /// policy-iteration alone
    #[arg(long, value_name = "NAME", value_parser = parse_method)]
    pub method: Option<Method>,
    /// Stop once the error bound is this small [default: 1e-8 of the largest value or cost;
    /// 1e-4 with --method limit]
    #[arg(long, value_name = "ERROR", allow_negative_numbers = true)]
    pub tolerance: Option<f64>,
    /// Stop after N iterations, with the best result so far
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub max_iterations: Option<u64>,
    /// Start from a table of state and value or bias, as --values writes it for a similar problem
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub warm_start: Option<PathBuf>,
}

impl From<SolverArguments> for SolverOptions {
    fn from(SolverArguments { method, tolerance, max_iterations, warm_start }: SolverArguments) -> Self {
        let warm_start = warm_start.map(|path| StateValues::Table(Input::File(path)));
        Self { method, tolerance, max_iterations, warm_start }
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct ThreadArguments {
    /// The number of threads, which does not affect the result [default: one per core]
    #[arg(long = "threads", value_name = "N", allow_negative_numbers = true)]
    pub count: Option<usize>,
}

impl ThreadArguments {
    pub fn run<T: Send>(self, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        Threads { count: self.count }.run(work)
    }
}
