//! Protocol models against Storm's sound mode.
//!
//! `RMDP_PROTOCOLS` names a folder with `consensus.drn`, `csma.drn` and `wlan.drn`: PRISM's example models as Storm
//! exports them, with the labels and rewards that the questions name. Their licence keeps them out of this project.

use std::path::{self, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use super::ROUNDS;
use super::python::Python;
use super::task::Task;
use crate::harness::{Question, at_most, geometric_mean, race, table};

/// Each model's name, our options, and Storm's formula.
const QUESTIONS: [(&str, &str, &str); 9] = [
    ("consensus", "--until finished --maximize --rewards steps", r#"R{"steps"}max=? [F "finished"]"#),
    ("consensus", "--until finished --minimize --rewards steps", r#"R{"steps"}min=? [F "finished"]"#),
    ("consensus", "--average --minimize --rewards x", r#"R{"x"}min=? [LRA]"#),
    ("consensus", "--average --maximize --rewards x", r#"R{"x"}max=? [LRA]"#),
    (
        "csma",
        "--reach all_delivered --avoid collision_max_backoff --maximize",
        r#"Pmax=? [!"collision_max_backoff" U "all_delivered"]"#,
    ),
    ("csma", "--until all_delivered --maximize --rewards time", r#"R{"time"}max=? [F "all_delivered"]"#),
    ("wlan", "--reach c --maximize", r#"Pmax=? [F "c"]"#),
    ("wlan", "--until g --maximize --rewards time", r#"R{"time"}max=? [F "g"]"#),
    ("wlan", "--until g --minimize --rewards cost", r#"R{"cost"}min=? [F "g"]"#),
];

pub fn run() -> Result<()> {
    let Some(folder) = env::var_os("RMDP_PROTOCOLS").map(PathBuf::from) else {
        println!("\nSet RMDP_PROTOCOLS to the folder of the protocol models.");
        return Ok(());
    };
    let (python, mut ratios) = (Python::with_peers()?, Vec::new());
    table(
        "Protocol models, one thread: rmdp to 1e-8 of the largest value, Storm to 1e-6 of the initial one",
        &["Model", "Question", "Storm's fastest sound method", "Storm, ms", "rmdp, ms", "Sweeps", "Ratio"],
    );
    for (name, options, formula) in QUESTIONS {
        let path = path::absolute(folder.join(name).with_extension("drn"))?.display().to_string();
        let Question { source, request } = Question::of([&*path].into_iter().chain(options.split(' ')))?;
        let own = request.prepare(source.load()?)?;
        let (problem, initial) =
            (own.problem(None)?, own.model.initial_state().context("the model has no initial state")?);
        let (seconds, solution) =
            race(2 * ROUNDS, &[()], |()| Ok(rmdp_planning::Solver::new().solve(&problem)?))?.remove(0);
        anyhow::ensure!(solution.converged(), "the solve {}", solution.stop);
        let task = Task::within(&[solution.values[initial]], 1e-6 * solution.values[initial].abs())?;
        fs::write(task.folder().join("problem"), format!("{path}\n{formula}"))?;
        let storm = python.time("storm_sound", &task)?;
        ratios.push(seconds / storm.seconds);
        let (theirs, ours, ratio) =
            (1e3 * storm.seconds, 1e3 * seconds, at_most(seconds / storm.seconds, 1.5));
        println!(
            "| {name} | `{options}` | {} | {theirs:.0} | {ours:.0} | {} | {ratio} |",
            storm.setting, solution.iterations
        );
    }
    println!("| Geometric mean | | | | | | {} |", at_most(geometric_mean(ratios.into_iter()), 0.5));
    Ok(())
}
