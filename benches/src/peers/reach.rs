//! Interval reachability against Storm, at the same true error.

use anyhow::{Context, Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp::core::sets::{CarriedSet, Interval};
use rmdp::core::{Model, ModelBuilder, Objective};
use rmdp::io::{ModelFile, write_model};
use rmdp::planning::{Criterion, Problem, Solver};

use super::python::Python;
use super::task::Task;
use super::{INTERVAL_RADIUS, ROUNDS};
use crate::harness::{TOLERANCE, at_least, distance, race, sized, solve, table};

/// The chance of each of the three directions that were not chosen.
const SLIP: f64 = 0.05;
const TRAP_SHARE: f64 = 0.08;

pub fn run() -> Result<()> {
    let python = Python::with_peers()?;
    let side = sized(200, 20);
    let (model, goal) = (grid(side)?, side * side - 1);
    let widened = |by: f64| model.parts().probabilities.iter().map(|p| (p + by).clamp(0.0, 1.0)).collect();
    let set = Interval::new(&model, widened(-INTERVAL_RADIUS), widened(INTERVAL_RADIUS))?;
    let criterion =
        Criterion::Reach { target: vec![goal], avoid: vec![], objective: Objective::Maximize, horizon: None };

    let ours = race(ROUNDS, &[()], |()| solve(&model, &set, criterion.clone()))?;
    let (seconds, solution) = &ours[0];
    let truth = Solver::new().tolerance(TOLERANCE / 100.0).solve(&Problem::new(&model, &set, criterion)?)?;
    ensure!(truth.converged(), "the reference solve {}", truth.stop);

    let task = Task::new(&truth.values)?;
    let mut file = ModelFile { set: Some(CarriedSet::Interval(set)), ..ModelFile::new(model) };
    file.labels.insert("goal".into(), vec![goal]);
    write_model(&task.folder().join("model.drn"), &file, None)?;
    let storm = python.time("storm_reach", &task)?;

    table(
        &format!(
            "Reaching the goal of a {side}×{side} interval grid, with chance {:.6}; one thread",
            truth.values[0]
        ),
        &["Program", "Setting", "Seconds", "True error", "Certified error", "× rmdp (target 5)"],
    );
    println!(
        "| rmdp | default | {seconds:.4} | {:.1e} | {:.1e} | 1 |",
        distance(&solution.values, &truth.values),
        solution.error_bound.context("nothing was certified")?
    );
    let ratio = at_least(storm.seconds / seconds, 5.0);
    let (program, setting) = (storm.program, storm.setting);
    println!("| {program} | {setting} | {:.4} | {:.1e} | none | {ratio} |", storm.seconds, storm.difference);
    Ok(())
}

/// A walk between opposite corners, past random traps. Walls block.
fn grid(side: usize) -> Result<Model> {
    let (last, mut random) = (side - 1, ChaCha8Rng::seed_from_u64(0));
    let mut builder = ModelBuilder::new(side * side, ["left", "down", "right", "up"], Objective::Minimize)?;
    builder.initial_state(0);
    for cell in 0..side * side - 1 {
        if cell > 0 && random.random_bool(TRAP_SHARE) {
            continue;
        }
        let (row, column) = (cell / side, cell % side);
        let neighbours = [
            (row, column.saturating_sub(1)),
            (last.min(row + 1), column),
            (row, last.min(column + 1)),
            (row.saturating_sub(1), column),
        ];
        for action in 0..neighbours.len() {
            for (direction, (row, column)) in neighbours.into_iter().enumerate() {
                let probability = if direction == action { 1.0 - 3.0 * SLIP } else { SLIP };
                builder.transition(cell, action, row * side + column, probability, 0.0)?;
            }
        }
    }
    Ok(builder.build()?)
}
