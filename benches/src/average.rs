//! Average cost against a discount, set by set, each with its default method.

use anyhow::Result;
use rmdp_core::UncertaintySet;
use rmdp_core::sets::{ChiSquare, Contamination, KullbackLeibler, Nominal, TotalVariation};
use rmdp_planning::Criterion;

use crate::harness::{DISCOUNTED, builtin, race, sized, solve, table, timings};

pub fn run() -> Result<()> {
    let spec = sized("garnet:10000x8x32", "garnet:100x8x32");
    let model = builtin(spec)?;
    let sets: [(&str, &dyn UncertaintySet); 5] = [
        ("nominal", &Nominal),
        ("contamination:0.1", &Contamination::new(0.1)?),
        ("tv:0.1", &TotalVariation::new(0.1)?),
        ("kl:0.1", &KullbackLeibler::new(0.1)?),
        ("chi2:0.1", &ChiSquare::new(0.1)?),
    ];
    table(
        &format!("`{spec}`, average cost against discount 0.99, error 1e-6, one thread"),
        &["Set", "Average seconds", "Sweeps", "Discounted seconds", "Sweeps", "× discounted"],
    );
    for (name, set) in sets {
        let results =
            race(20, &[Criterion::AVERAGE, DISCOUNTED], |criterion| solve(&model, set, criterion.clone()))?;
        println!("| `{name}` |{} {:.2} |", timings(&results), results[0].0 / results[1].0);
    }
    Ok(())
}
