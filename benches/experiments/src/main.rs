//! The experiments behind the manual's figures. Each prints a table and writes
//! `docs/figures/NAME.svg`, from fixed seeds.
//!
//! To add one, write a function that returns a [`Report`], and list it in [`EXPERIMENTS`].

mod average;
mod improve;
mod learning;
mod policy_conditioned;
mod runs;
mod statistics;

use std::path::Path;

use anyhow::{Context, Result};
use rmdp::plot::{self, LineChart};
use rmdp::report::table::Table;

/// What an experiment found.
struct Report {
    /// What was run, and what the table's numbers are.
    caption: String,
    table: Table,
    /// The figure's panels, from the top.
    charts: Vec<LineChart>,
}

type Experiment = (&'static str, fn() -> Result<Report>);

const EXPERIMENTS: &[Experiment] = &[
    ("average-limit", average::robustness::limit),
    ("average-rrvi", average::robustness::rrvi),
    ("average-error", average::error::run),
    ("perturbed-lake", learning::perturbed::lake),
    ("control", learning::control::run),
    ("worst-case-actor-critic", learning::worst_case::actor_critic),
    ("worst-case-gradient", learning::worst_case::gradient),
    ("rvi-convergence", learning::average::convergence),
    ("recycling-robot", learning::average::robot),
    ("inventory", learning::average::inventory),
    ("shifted-slip", learning::shifted::slip),
    ("shifted-physics", learning::physics::run),
    ("improve", improve::run),
    ("gridworld", policy_conditioned::gridworld::growing),
    ("belief-grid", policy_conditioned::gridworld::belief_error),
    ("invasive-species", policy_conditioned::species::run),
];

fn main() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).collect();
    let figures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/figures");
    for (name, experiment) in select(&names)? {
        let Report { caption, table, charts } = experiment().with_context(|| format!("{name} failed"))?;
        plot::save(&figures.join(format!("{name}.svg")), &plot::stack(&charts))?;
        println!("{name}: {caption}\n\n{table}\nWrote docs/figures/{name}.svg\n");
    }
    Ok(())
}

/// The experiments with these names, or all of them if there are none.
fn select(names: &[String]) -> Result<Vec<Experiment>> {
    if names.is_empty() {
        return Ok(EXPERIMENTS.to_vec());
    }
    let find = |name: &String| {
        EXPERIMENTS.iter().copied().find(|(known, _)| known == name).with_context(|| {
            let known: Vec<_> = EXPERIMENTS.iter().map(|(name, _)| *name).collect();
            format!("there is no experiment '{name}': choose from {}", known.join(", "))
        })
    };
    names.iter().map(find).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_name_lists_the_experiments() {
        let message = select(&["average-rrvi".into(), "typo".into()]).unwrap_err().to_string();
        assert!(message.contains("'typo'") && EXPERIMENTS.iter().all(|(name, _)| message.contains(name)));
    }
}
