//! rmdp against other programs, each with its best settings, on the same files in the same run.

pub mod deep;
pub mod generated;
mod loading;
pub mod package;
pub mod protocols;
mod python;
pub mod reach;
mod solving;
mod task;

use std::fs;

use anyhow::Result;
use xshell::{Shell, cmd};

use self::python::Python;
use crate::harness::cores;

/// For us and for the peers alike.
const ROUNDS: usize = 3;
const INTERVAL_RADIUS: f64 = 0.02;

pub fn run() -> Result<()> {
    let (python, shell) = (Python::with_peers()?, Shell::new()?);
    println!(
        "\n{}, {} cores, {}",
        processor().as_deref().unwrap_or(std::env::consts::ARCH),
        cores(),
        std::env::consts::OS
    );
    println!(
        "rmdp {}, {}, {}",
        env!("CARGO_PKG_VERSION"),
        cmd!(shell, "rustc --version").read()?,
        python.version()?
    );
    solving::random(&python)?;
    solving::textbook(&python)?;
    solving::others(&python)?;
    loading::run(&python)
}

fn processor() -> Option<String> {
    let about = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = about.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}
