//! Wasserstein sets on a line and on a grid, against total variation.

use anyhow::{Context, Result};
use rmdp_core::UncertaintySet;
use rmdp_core::sets::{TotalVariation, Wasserstein};

use crate::harness::{DISCOUNTED, at_most, builtin, race, sized, solve, table, timings};

pub fn run() -> Result<()> {
    table(
        "`wasserstein:0.1` against `tv:0.1`, discount 0.99, error 1e-6, one thread",
        &["Model", "Wasserstein seconds", "Sweeps", "TV seconds", "Sweeps", "× TV (target 10)"],
    );
    for spec in sized(["garnet:10000x8x32", "grid:200x200"], ["garnet:100x8x8", "grid:12x12"]) {
        let model = builtin(spec)?;
        let results = race(2, &[true, false], |&transport| {
            // Indexing the states' positions is part of the solve.
            let set: Box<dyn UncertaintySet> = match transport {
                true => {
                    Box::new(Wasserstein::new(0.1, model.geometry().context("the model has no geometry")?)?)
                }
                false => Box::new(TotalVariation::new(0.1)?),
            };
            solve(&model, &*set, DISCOUNTED)
        })?;
        println!("| `{spec}` |{} {} |", timings(&results), at_most(results[0].0 / results[1].0, 10.0));
    }
    Ok(())
}
