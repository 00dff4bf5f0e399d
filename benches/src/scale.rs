//! Time and memory at 1, 10 and 100 million transitions.

use std::env;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use rmdp::core::UncertaintySet;
use rmdp::core::sets::{Nominal, TotalVariation};

use crate::harness::{DISCOUNTED, at_most, builtin, peak_bytes, race, sized, solve, sweep_seconds, table};

/// Tells a fresh process, whose peak memory is the model's alone, which row to print.
const ROW: &str = "RMDP_SCALE_MODEL";

pub fn run() -> Result<()> {
    if let Ok(spec) = env::var(ROW) {
        return row(&spec);
    }
    table(
        "Generating and solving at discount 0.99, error 1e-6, one thread; a sweep may skip dominated actions",
        &[
            "Model",
            "Transitions",
            "Generate, s",
            "Nominal solve, s",
            "Nominal sweep, ms",
            "`tv:0.1` solve, s",
            "`tv:0.1` sweep, ms",
            "Peak MB",
            "Peak bytes a transition",
        ],
    );
    for states in sized([10_000, 100_000, 1_000_000], [30, 300, 3000]) {
        let spec = format!("garnet:{states}x4x24");
        let status = Command::new(env::current_exe()?).arg("scale").env(ROW, &spec).status()?;
        ensure!(status.success(), "measuring {spec} failed: {status}");
    }
    Ok(())
}

fn row(spec: &str) -> Result<()> {
    let start = Instant::now();
    let model = builtin(spec)?;
    let transitions = model.transition_count();
    print!("| `{spec}` | {transitions} | {:.2} |", start.elapsed().as_secs_f64());
    let sets: [&dyn UncertaintySet; 2] = [&Nominal, &TotalVariation::new(0.1)?];
    for set in sets {
        let seconds = race(1, &[set], |set| solve(&model, *set, DISCOUNTED).map(drop))?[0].0;
        print!(" {seconds:.3} | {:.2} |", 1e3 * sweep_seconds(&model, set)?);
    }
    let Some(peak) = peak_bytes() else {
        println!(" unknown | unknown |");
        return Ok(());
    };
    // The target is for the largest model, beside which the program itself takes no room.
    let target = if model.state_count() >= 1_000_000 { 16.0 } else { f64::INFINITY };
    println!(" {:.0} | {} |", peak / 1e6, at_most(peak / transitions as f64, target));
    Ok(())
}
