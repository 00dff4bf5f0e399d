//! Our solves, robust ones included, as multiples of QuantEcon's nominal solve.

use anyhow::Result;
use rmdp_core::UncertaintySet;
use rmdp_core::sets::{
    ChiSquare, Contamination, KullbackLeibler, LInfinity, Nominal, Support, TotalVariation,
};

use super::python::Python;
use super::task::Task;
use super::{INTERVAL_RADIUS, ROUNDS};
use crate::harness::{DISCOUNTED, at_most, builtin, race, sized, solve, table};

pub fn run(python: &Python) -> Result<()> {
    let specs = sized(
        ["garnet:10000x8x32", "garnet:100000x4x8", "garnet:500x8x500", "grid:200x200"],
        ["garnet:100x8x8", "garnet:300x4x4", "garnet:20x8x20", "grid:12x12"],
    );
    let sets: [(&str, &dyn UncertaintySet, f64); 7] = [
        ("nominal", &Nominal, 0.5),
        ("contamination:0.1", &Contamination::new(0.1)?, 0.5),
        ("tv:0.1", &TotalVariation::new(0.1)?, 1.0),
        ("tv:0.1 --support listed", &TotalVariation::new(0.1)?.with_support(Support::Listed), 1.0),
        ("linf:0.02", &LInfinity::new(INTERVAL_RADIUS)?, 1.0),
        ("chi2:0.1", &ChiSquare::new(0.1)?, 1.0),
        ("kl:0.1", &KullbackLeibler::new(0.1)?, 2.0),
    ];
    let (nominal, intervals) = (0, 4);

    table(
        "Peers at discount 0.99, error 1e-6, one thread, against rmdp with the same set",
        &["Model", "Peer", "Set", "Fastest setting", "Seconds", "× rmdp", "Largest difference"],
    );
    let mut columns = Vec::new();
    for spec in specs {
        let model = builtin(spec)?;
        let ours = race(ROUNDS, &sets, |(_, set, _)| solve(&model, *set, DISCOUNTED))?;
        let time = |peer, set: usize| -> Result<f64> {
            let (seconds, solution) = &ours[set];
            let theirs = python.time(peer, &Task::new(&solution.values)?.with_model(&model)?)?;
            println!(
                "| `{spec}` | {} | `{}` | {} | {:.4} | {:.1} | {:.1e} |",
                theirs.program,
                sets[set].0,
                theirs.setting,
                theirs.seconds,
                theirs.seconds / seconds,
                theirs.difference
            );
            Ok(theirs.seconds)
        };
        let mark = time("quantecon", nominal)?;
        time("mdpsolver", nominal)?;
        if spec.starts_with("grid") {
            time("storm", intervals)?;
        }
        columns.push((mark, ours));
    }

    table(
        "rmdp's time as a multiple of QuantEcon's nominal time, with rmdp's seconds",
        &[&["Set", "Target"], &specs[..]].concat(),
    );
    for (index, (name, _, target)) in sets.iter().enumerate() {
        print!("| `{name}` | {target} |");
        for (mark, ours) in &columns {
            let seconds = ours[index].0;
            print!(" {} ({seconds:.4} s) |", at_most(seconds / mark, *target));
        }
        println!();
    }
    Ok(())
}
