//! The perishable inventory on generated rows, against mdpax on the same function.

use std::fs;

use anyhow::{Result, ensure};
use rmdp::core::UncertaintySet;
use rmdp::core::sets::{KullbackLeibler, Nominal};
use rmdp::envs::Perishable;
use rmdp::planning::{Problem, Solver};

use super::ROUNDS;
use super::python::Python;
use super::task::Task;
use crate::harness::{DISCOUNTED, TOLERANCE, at_least, cores, on_threads, race, sized, table};

pub fn run() -> Result<()> {
    let python = Python::with(&["mdpax"])?;
    table(
        &format!(
            "`perishable` at discount 0.99 and error 1e-6, on {} threads. Our time includes checking every row.",
            cores()
        ),
        &[
            "Life",
            "Peer",
            "Its seconds",
            "Nominal, seconds",
            "Times as fast (target 10)",
            "KL, seconds",
            "Times as fast (target 2)",
        ],
    );
    let sets: [&dyn UncertaintySet; 2] = [&Nominal, &KullbackLeibler::new(0.05)?];
    for life in sized([4, 5], [2, 3]) {
        let ours = race(ROUNDS, &sets, |&set| {
            on_threads(cores(), || {
                let model = Perishable { life, ..Perishable::default() }.generated()?;
                let solution = Solver::new()
                    .tolerance(TOLERANCE)
                    .solve(&Problem::generated(&model, set, DISCOUNTED)?)?;
                ensure!(solution.converged(), "the solve {}", solution.stop);
                Ok(solution)
            })?
        })?;
        let task = Task::new(&ours[0].1.values)?;
        fs::write(task.folder().join("problem"), life.to_string())?;
        let peer = python.time_on(cores(), "mdpax", &task)?;
        let cells = |(seconds, target): (f64, f64)| {
            format!("{seconds:.3} | {}", at_least(peer.seconds / seconds, target))
        };
        let [nominal, robust] = [(ours[0].0, 10.0), (ours[1].0, 2.0)].map(cells);
        println!(
            "| {life} | {}, {} | {:.2} | {nominal} | {robust} |",
            peer.program, peer.setting, peer.seconds
        );
    }
    Ok(())
}
