//! One radius for each state against one for each pair.

use anyhow::Result;
use rmdp_core::UncertaintySet;
use rmdp_core::sets::{ChiSquare, KullbackLeibler, SRectangular, Support, TotalVariation};

use crate::harness::{DISCOUNTED, at_most, builtin, race, sized, solve, table, timings};

pub fn run() -> Result<()> {
    let sets: [(&str, [&dyn UncertaintySet; 2]); 3] = [
        ("tv:0.1", [&SRectangular::total_variation(0.1, Support::Full)?, &TotalVariation::new(0.1)?]),
        ("kl:0.1", [&SRectangular::kullback_leibler(0.1)?, &KullbackLeibler::new(0.1)?]),
        ("chi2:0.1", [&SRectangular::chi_square(0.1)?, &ChiSquare::new(0.1)?]),
    ];
    table(
        "s-rectangular against sa-rectangular sets, discount 0.99, error 1e-6, one thread",
        &["Model", "Set", "s seconds", "Sweeps", "sa seconds", "Sweeps", "× sa (target 5)"],
    );
    let models =
        sized([("garnet:10000x8x32", 3), ("grid:200x200", 1)], [("garnet:100x8x8", 1), ("grid:12x12", 1)]);
    for (spec, rounds) in models {
        let model = builtin(spec)?;
        for (name, sets) in &sets {
            let results = race(rounds, sets, |set| solve(&model, *set, DISCOUNTED))?;
            println!(
                "| `{spec}` | `{name}` |{} {} |",
                timings(&results),
                at_most(results[0].0 / results[1].0, 5.0)
            );
        }
    }
    Ok(())
}
