//! The benchmarks behind the figures in `docs/performance.md`. Each prints a Markdown table.
//!
//! The targets are ratios between whole solves, so a benchmark times its contenders in turn,
//! several rounds over, and reports each one's fastest round.

mod average;
mod baseline;
mod discounted;
mod fit;
mod harness;
mod learning;
mod policy_conditioned;

use anyhow::{Result, bail};

type Benchmark = fn() -> Result<()>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("discounted", discounted::run),
    ("average", average::run),
    ("learning", learning::run),
    ("fit", fit::run),
    ("policy-conditioned", policy_conditioned::run),
];

fn main() -> Result<()> {
    let mut names: Vec<String> = std::env::args().skip(1).collect();
    if names.is_empty() {
        names.push(BENCHMARKS[0].0.to_owned());
    }
    for name in names {
        let Some((_, benchmark)) = BENCHMARKS.iter().find(|(known, _)| *known == name) else {
            let known: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
            bail!("there is no benchmark '{name}': choose from {}", known.join(", "));
        };
        harness::on_threads(1, benchmark)??;
    }
    Ok(())
}
