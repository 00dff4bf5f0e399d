//! Two threads against one.

use anyhow::{Result, ensure};
use rmdp_core::sets::KullbackLeibler;

use crate::harness::{DISCOUNTED, at_least, builtin, on_threads, race, sized, solve, table};

pub fn run() -> Result<()> {
    let set = KullbackLeibler::new(0.1)?;
    table(
        "`kl:0.1` at discount 0.99, error 1e-6; the values and policies are identical",
        &["Model", "One thread, seconds", "Two threads, seconds", "Speed-up (target 1.6)"],
    );
    for spec in sized(["garnet:50000x8x32", "garnet:100000x4x8"], ["garnet:1000x8x32", "garnet:2000x4x8"]) {
        let model = builtin(spec)?;
        let results = race(5, &[1, 2], |&threads| on_threads(threads, || solve(&model, &set, DISCOUNTED))?)?;
        let ((one, alone), (two, together)) = (&results[0], &results[1]);
        ensure!(
            alone.values == together.values && alone.policy == together.policy,
            "the result on {spec} depends on the number of threads"
        );
        println!("| `{spec}` | {one:.3} | {two:.3} | {} |", at_least(one / two, 1.6));
    }
    Ok(())
}
