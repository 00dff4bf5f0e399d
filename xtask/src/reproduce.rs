//! `cargo xtask reproduce`.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell, names: &[String]) -> Result<()> {
    Ok(cmd!(shell, "cargo run --release --package rmdp-experiments -- {names...}").run()?)
}
