//! The benchmarks behind the figures in `docs/performance.md`. Each prints a Markdown table.
//!
//! Criterion times our own code. A race against a peer times the contenders in turn, several rounds over, and
//! reports each one's fastest round. `--quick` swaps in tiny models.

mod bandwidth;
mod fit;
mod harness;
mod learning;
mod peers;
mod policy_conditioned;
mod scale;
mod solves;
mod textbook;
mod timer;

use anyhow::{Result, bail};

/// It asks for huge pages, and keeps freed memory for the next solve.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Benchmark = fn() -> Result<()>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("discounted", solves::discounted),
    ("average", solves::average),
    ("textbook", textbook::run),
    ("peers", peers::run),
    ("protocols", peers::protocols::run),
    ("reach", peers::reach::run),
    ("python", peers::package::run),
    ("wasserstein", solves::wasserstein),
    ("s-rectangular", solves::s_rectangular),
    ("threads", solves::threads),
    ("bandwidth", bandwidth::run),
    ("patience", solves::patience),
    ("scale", scale::run),
    ("generated", peers::generated::run),
    ("learning", learning::run),
    ("deep-q", peers::deep::run),
    ("fit", fit::run),
    ("policy-conditioned", policy_conditioned::run),
];

fn main() -> Result<()> {
    let mut names: Vec<String> = std::env::args().skip(1).filter(|name| name != harness::QUICK).collect();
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
