//! A solve called from Python, against the same solve called from Rust.

use std::fs;

use anyhow::Result;
use rmdp::{ModelOptions, Request};

use super::ROUNDS;
use super::python::Python;
use super::task::Task;
use crate::harness::{DISCOUNT, DISCOUNTED, at_most, race, sized, solve, table};

/// How often the two languages take turns, so that both see the machine's quiet spells.
const TURNS: usize = 5;

pub fn run() -> Result<()> {
    let python = Python::with(&["--force-reinstall", "../crates/rmdp-py"])?;
    table(
        "`rmdp.solve` against `Solver::solve` at discount 0.99, error 1e-6, one thread",
        &["Model", "Set", "Rust, seconds", "Python, seconds", "Ratio (target 1.1)"],
    );
    for spec in sized(["garnet:10000x8x32", "grid:200x200"], ["garnet:100x8x8", "grid:12x12"]) {
        for set in ["nominal", "kl:0.1"] {
            let mut request = Request::default();
            (request.criterion.discount, request.set.choice) = (Some(DISCOUNT), Some(set.parse()?));
            let problem = request.prepare(ModelOptions::new(spec).load()?)?;
            let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
            for _ in 0..TURNS {
                let timed = race(ROUNDS, &[()], |()| solve(&problem.model, &*problem.set, DISCOUNTED))?;
                let (seconds, solution) = &timed[0];
                let task = Task::new(&solution.values)?;
                fs::write(task.folder().join("problem"), format!("{spec} {set}"))?;
                (ours, theirs) = (ours.min(*seconds), theirs.min(python.time("rmdp", &task)?.seconds));
            }
            println!("| `{spec}` | `{set}` | {ours:.4} | {theirs:.4} | {} |", at_most(theirs / ours, 1.1));
        }
    }
    Ok(())
}
