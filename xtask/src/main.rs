//! The workspace's own tasks. `cargo xtask --help` lists them.

mod bench;
mod ci;
mod docs;
mod programs;
mod reproduce;
mod test;

use std::path::Path;

use anyhow::{Context, Result};
use clap::Parser;
use xshell::Shell;

use crate::programs::Programs;

/// Tests, checks, benchmarks and experiments for the rmdp workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the tests, the doctests, the examples and the manual's commands.
    Test,
    /// Run only the commands in the README and the manual.
    Docs,
    /// Check formatting, lints and rustdoc, run `test`, then test against OpenBLAS.
    Ci,
    /// Run the benchmarks, optimised.
    #[command(disable_help_flag = true)]
    Bench {
        /// Passed on to the benchmark program.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Rerun the manual's experiments, optimised: print their tables and redraw docs/figures.
    Reproduce {
        /// The experiments to run, or all if none is named. An unknown name lists them.
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
}

fn main() -> Result<()> {
    let task = Task::parse();
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no workspace")?);
    match task {
        Task::Test => test::run(&shell),
        Task::Docs => docs::run(&shell, &Programs::build(&shell)?.rmdp),
        Task::Ci => ci::run(&shell),
        Task::Bench { arguments } => bench::run(&shell, &arguments),
        Task::Reproduce { names } => reproduce::run(&shell, &names),
    }
}
