//! What robustness costs: each set against the nominal solve, and against the baseline.

use anyhow::{Result, ensure};
use rmdp_core::UncertaintySet;
use rmdp_core::sets::{ChiSquare, Contamination, Cvar, KullbackLeibler, LInfinity, Nominal, TotalVariation};

use crate::baseline::{self, Support};
use crate::harness::{DISCOUNTED, TOLERANCE, builtin, distance, race, sized, solve, table};

pub fn run() -> Result<()> {
    let spec = sized("garnet:10000x8x32", "garnet:100x8x32");
    let model = builtin(spec)?;
    let sets: [(&str, &dyn UncertaintySet, Option<Support>); 7] = [
        ("nominal", &Nominal, None),
        ("contamination:0.1", &Contamination::new(0.1)?, None),
        ("tv:0.1", &TotalVariation::new(0.1)?, Some(baseline::total_variation)),
        ("kl:0.1", &KullbackLeibler::new(0.1)?, Some(baseline::kullback_leibler)),
        ("chi2:0.1", &ChiSquare::new(0.1)?, None),
        ("linf:0.02", &LInfinity::new(0.02)?, None),
        ("cvar:0.9", &Cvar::new(0.9)?, None),
    ];
    let results = race(7, &sets, |(_, set, _)| solve(&model, *set, DISCOUNTED))?;
    table(
        &format!("`{spec}`, discount 0.99, error 1e-6, one thread"),
        &["Set", "Seconds", "Sweeps", "× nominal", "Baseline seconds", "Speed-up"],
    );
    for ((name, _, support), (seconds, solution)) in sets.iter().zip(&results) {
        let mut against_baseline = " | ".to_owned();
        if let Some((slow, values)) =
            race(1, support.as_slice(), |&f| Ok(baseline::solve(&model, f, 0.1)))?.pop()
        {
            ensure!(
                distance(&values, &solution.values) <= 2.0 * TOLERANCE,
                "{name} disagrees with the baseline"
            );
            against_baseline = format!("{slow:.2} | {:.0}", slow / seconds);
        }
        println!(
            "| `{name}` | {seconds:.4} | {} | {:.2} | {against_baseline} |",
            solution.iterations,
            seconds / results[0].0
        );
    }
    Ok(())
}
