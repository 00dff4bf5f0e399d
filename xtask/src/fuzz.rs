//! `cargo xtask fuzz`: seeds each target's corpus under `target/fuzz`, and runs it under caps.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::programs::Programs;

/// An input of a few kilobytes that takes longer, or more memory, counts as a find.
const CAPS: [&str; 4] = ["-max_len=8192", "-timeout=5", "-rss_limit_mb=1024", "-malloc_limit_mb=256"];

pub fn run(shell: &Shell, targets: &[String], seconds: u32) -> Result<()> {
    let corpora = shell.create_dir("target/fuzz")?;
    let rmdp = Programs::build(shell)?.rmdp;
    cmd!(shell, "bash xtask/fuzz/seed.sh {rmdp} {corpora}").run()?;
    let all: Vec<_> =
        cmd!(shell, "cargo fuzz list --fuzz-dir xtask/fuzz").read()?.lines().map(str::to_owned).collect();
    for target in if targets.is_empty() { &all } else { targets } {
        let (corpus, limit) = (corpora.join(target), format!("-max_total_time={seconds}"));
        // The parsers are safe Rust, so a sanitizer would only slow them. Overflow checks are on.
        cmd!(
            shell,
            "cargo fuzz run --fuzz-dir xtask/fuzz --sanitizer none {target} {corpus} -- {limit} {CAPS...}"
        )
        .run()?;
    }
    Ok(())
}
