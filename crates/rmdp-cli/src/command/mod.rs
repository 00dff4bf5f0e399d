//! The command line: one module for each subcommand, and what they share.

mod blackwell;
#[cfg(feature = "mpi")]
mod cluster;
mod compare;
mod completions;
mod convert;
mod ensemble;
mod evaluate;
mod explain;
mod fit;
mod improve;
mod info;
mod json;
mod learn;
mod output;
mod plan;
mod policy_conditioned;
mod signals;
mod simulate;
mod solve;
mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use rmdp::planning::Solution;

use rmdp::{Error, Threads};

use crate::error;
use rmdp::report::text::printable;

const OVERVIEW: &str = "\
Examples:
  rmdp solve frozenlake --discount 0.95 --set kl:0.1 --out policy.csv
  rmdp evaluate frozenlake --policy policy.csv --discount 0.95 --set kl:0.3
  rmdp explain inventory --average --set kl:0.1
  rmdp simulate inventory --samples 10000 --horizon 50 --out log.csv
  rmdp improve log.csv --discount 0.95 --out policy.csv
  rmdp convert inventory inventory.csv

Exit status:
  0 done, 1 bad input, 2 bad usage, 3 stopped early (the best result and its bound are printed)";

/// Policies that hold up when a Markov decision process's probabilities are only estimates
#[derive(Parser)]
#[command(name = "rmdp", version, after_help = OVERVIEW, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    Evaluate(evaluate::Evaluate),
    Explain(explain::Explain),
    Compare(compare::Compare),
    Ensemble(ensemble::Ensemble),
    Blackwell(blackwell::Blackwell),
    Learn(learn::Learn),
    Improve(improve::Improve),
    Fit(fit::Fit),
    Simulate(simulate::Simulate),
    PolicyConditioned(policy_conditioned::PolicyConditioned),
    Convert(convert::Convert),
    Info(info::Info),
    Completions(completions::Completions),
}

/// How the command ends, as its exit status.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    BadInput = 1,
    BadUsage = 2,
    StoppedEarly = 3,
}

impl Status {
    fn of(solution: &Solution) -> Self {
        if solution.converged() { Self::Done } else { Self::StoppedEarly }
    }
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    if let Err(error) = signals::listen() {
        return ExitCode::from(report(error) as u8);
    }
    #[cfg(feature = "mpi")]
    if let Some(status) = cluster::run() {
        return ExitCode::from(status as u8);
    }
    let result = match Cli::parse().command {
        Command::Solve(solve) => solve.run(),
        Command::Evaluate(evaluate) => evaluate.run(),
        Command::Explain(explain) => explain.run(),
        Command::Compare(compare) => compare.run(),
        Command::Blackwell(blackwell) => blackwell.run(),
        Command::Learn(learn) => learn.run(),
        Command::Ensemble(ensemble) => ensemble.run(),
        Command::Improve(improve) => improve.run(),
        Command::Fit(fit) => Threads::default().run(|| fit.run()),
        Command::Simulate(simulate) => Threads::default().run(|| simulate.run()),
        Command::PolicyConditioned(conditioned) => conditioned.run(),
        Command::Convert(convert) => Threads::default().run(|| convert.run()),
        Command::Info(info) => Threads::default().run(|| info.run()),
        Command::Completions(completions) => completions.run(),
    };
    ExitCode::from(result.unwrap_or_else(report) as u8)
}

fn report(error: Error) -> Status {
    // The reader of our output went away, as `head` does.
    if matches!(&error, Error::File(error) if error.io_kind() == Some(io::ErrorKind::BrokenPipe)) {
        return Status::Done;
    }
    // If standard error is closed too, the status is all that is left to say.
    let _ = writeln!(io::stderr(), "error: {}", printable(&error::worded(&error)));
    if error.is_usage() { Status::BadUsage } else { Status::BadInput }
}
