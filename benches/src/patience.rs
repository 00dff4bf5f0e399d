//! A slowly mixing model at a discount near 1.

use anyhow::Result;
use rmdp_core::UncertaintySet;
use rmdp_core::sets::{Nominal, Support, TotalVariation};
use rmdp_planning::Criterion;

use crate::harness::{DISCOUNTED, at_most, builtin, race, sized, solve, table, timings};

pub fn run() -> Result<()> {
    let criteria = [Criterion::Discounted { discount: 0.9999 }, DISCOUNTED];
    let sets: [(&str, &dyn UncertaintySet); 2] = [
        ("nominal", &Nominal),
        ("tv:0.1 --support listed", &TotalVariation::new(0.1)?.with_support(Support::Listed)),
    ];
    table(
        "Discount 0.9999 against 0.99, goal in a corner and in the middle, error 1e-6, one thread",
        &["Model", "Set", "Seconds at 0.9999", "Sweeps", "Seconds at 0.99", "Sweeps", "Ratio (target 5)"],
    );
    for spec in sized(["grid:200x200", "grid:200x200,goal=100x100"], ["grid:12x12", "grid:12x12,goal=6x6"]) {
        let model = builtin(spec)?;
        for (name, set) in sets {
            let results = race(2, &criteria, |criterion| solve(&model, set, criterion.clone()))?;
            println!(
                "| `{spec}` | `{name}` |{} {} |",
                timings(&results),
                at_most(results[0].0 / results[1].0, 5.0)
            );
        }
    }
    Ok(())
}
