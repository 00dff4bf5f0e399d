//! `cargo xtask ci`: the quick checks first. The last step links the system's OpenBLAS.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --workspace --all-targets -- --deny warnings").run()?;
    cmd!(shell, "cargo doc --workspace --no-deps").env("RUSTDOCFLAGS", "--deny warnings").run()?;
    crate::test::run(shell)?;
    cmd!(shell, "cargo test --package rmdp-core --package rmdp-planning --features openblas").run()?;
    Ok(())
}
