//! `cargo xtask bench`.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell, arguments: &[String]) -> Result<()> {
    Ok(cmd!(shell, "cargo run --release --package rmdp-benches -- {arguments...}").run()?)
}
