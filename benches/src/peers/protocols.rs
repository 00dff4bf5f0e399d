//! Protocol models against Storm's sound mode.
//!
//! `RMDP_PROTOCOLS` names a folder with `consensus.drn`, `csma.drn` and `wlan.drn`: PRISM's example models as Storm
//! exports them, with the labels and rewards that the questions name. Their licence keeps them out of this project.

use std::path::{self, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use rmdp::core::Objective::{self, Maximize, Minimize};
use rmdp::{CriterionOptions, ModelOptions, Request};

use super::ROUNDS;
use super::python::Python;
use super::task::Task;
use crate::harness::{at_most, geometric_mean, race, table};

/// What is asked of a model, in the names of its reward structures and labels.
#[derive(Clone, Copy)]
enum Question {
    Until { rewards: &'static str, target: &'static str },
    Average { rewards: &'static str },
    Reach { target: &'static str, avoid: Option<&'static str> },
}

const QUESTIONS: [(&str, Objective, Question); 9] = [
    ("consensus", Maximize, Question::Until { rewards: "steps", target: "finished" }),
    ("consensus", Minimize, Question::Until { rewards: "steps", target: "finished" }),
    ("consensus", Minimize, Question::Average { rewards: "x" }),
    ("consensus", Maximize, Question::Average { rewards: "x" }),
    ("csma", Maximize, Question::Reach { target: "all_delivered", avoid: Some("collision_max_backoff") }),
    ("csma", Maximize, Question::Until { rewards: "time", target: "all_delivered" }),
    ("wlan", Maximize, Question::Reach { target: "c", avoid: None }),
    ("wlan", Maximize, Question::Until { rewards: "time", target: "g" }),
    ("wlan", Minimize, Question::Until { rewards: "cost", target: "g" }),
];

impl Question {
    /// As Storm takes it.
    fn formula(self, objective: Objective) -> String {
        let way = if objective == Maximize { "max" } else { "min" };
        match self {
            Self::Until { rewards, target } => format!("R{{{rewards:?}}}{way}=? [F {target:?}]"),
            Self::Average { rewards } => format!("R{{{rewards:?}}}{way}=? [LRA]"),
            Self::Reach { target, avoid: None } => format!("P{way}=? [F {target:?}]"),
            Self::Reach { target, avoid: Some(avoid) } => format!("P{way}=? [!{avoid:?} U {target:?}]"),
        }
    }

    fn task(self, path: &str, objective: Objective) -> Result<rmdp::Task> {
        let mut source = ModelOptions { objective: Some(objective), ..ModelOptions::new(path) };
        let (mut criterion, named) = (CriterionOptions::default(), |label: &str| vec![label.into()]);
        match self {
            Self::Until { rewards, target } => {
                (source.rewards, criterion.until) = (vec![rewards.into()], Some(named(target)))
            }
            Self::Average { rewards } => (source.rewards, criterion.average) = (vec![rewards.into()], true),
            Self::Reach { target, avoid } => {
                (criterion.reach, criterion.avoid) = (Some(named(target)), avoid.map(named))
            }
        }
        criterion.claim_direction(&mut source)?;
        Ok(Request::from(criterion).prepare(source.load()?)?)
    }
}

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
    for (name, objective, question) in QUESTIONS {
        let path = path::absolute(folder.join(name).with_extension("drn"))?.display().to_string();
        let (own, formula) = (question.task(&path, objective)?, question.formula(objective));
        let (problem, initial) =
            (own.problem(None)?, own.model.initial_state().context("the model has no initial state")?);
        let (seconds, solution) =
            race(2 * ROUNDS, &[()], |()| Ok(rmdp::planning::Solver::new().solve(&problem)?))?.remove(0);
        anyhow::ensure!(solution.converged(), "the solve {}", solution.stop);
        let task = Task::within(&[solution.values[initial]], 1e-6 * solution.values[initial].abs())?;
        fs::write(task.folder().join("problem"), format!("{path}\n{formula}"))?;
        let storm = python.time("storm_sound", &task)?;
        ratios.push(seconds / storm.seconds);
        let (theirs, ours, ratio) =
            (1e3 * storm.seconds, 1e3 * seconds, at_most(seconds / storm.seconds, 1.5));
        println!(
            "| {name} | `{formula}` | {} | {theirs:.0} | {ours:.0} | {} | {ratio} |",
            storm.setting, solution.iterations
        );
    }
    println!("| Geometric mean | | | | | | {} |", at_most(geometric_mean(ratios.into_iter()), 0.5));
    Ok(())
}
