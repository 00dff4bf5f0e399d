//! Policies learned on one lake, and tested on others that are more slippery.

use anyhow::Result;
use rmdp::core::UncertaintySet;
use rmdp::core::sets::{KullbackLeibler, Nominal, TotalVariation};
use rmdp::core::simulator::Sampler;
use rmdp::envs::FrozenLake;
use rmdp::learning::{PlugIn, Robust};
use rmdp::planning::Criterion;
use rmdp::plot::Axis;

use super::{chart, row, rules, success, table};
use crate::Report;
use crate::runs::repeat;

const RUNS: u64 = 10;
const SAMPLES: f64 = 5e5;
const DISCOUNT: f64 = 0.95;
const SLIPS: [f64; 6] = [0.05, 0.1, 0.2, 0.3, 0.4, 0.5];
const METHODS: [&str; 4] = ["ordinary", "kl:0.1", "tv:0.05", "shorter discount"];
const TITLE: &str = "FrozenLake 8x8, trained at slip 0.05";
const MEASURE: &str = "chance of the goal";

pub fn slip() -> Result<Report> {
    let lake = |slip| FrozenLake::eight_by_eight().with_slip(slip)?.model();
    let training = lake(SLIPS[0])?;
    let simulator = Sampler::new(&training);
    let methods: [(&dyn UncertaintySet, f64); 4] = [
        (&Nominal, DISCOUNT),
        (&KullbackLeibler::new(0.1)?, DISCOUNT),
        (&TotalVariation::new(0.05)?, DISCOUNT),
        (&Nominal, DISCOUNT * (1.0 - 0.05)),
    ];
    let runs = repeat(RUNS, |rng| {
        // Every method sees the same samples.
        let curve = |&(set, discount)| {
            let learner = PlugIn::new(&simulator, Criterion::Discounted { discount })?;
            let rules =
                rules(learner, &mut Robust::new(simulator.clone(), set)?, &[SAMPLES], &mut rng.clone())?;
            SLIPS.iter().map(|&slip| success(&lake(slip)?, &rules[0])).collect()
        };
        methods.iter().map(curve).collect()
    })?;
    let mut table = table("slip", METHODS);
    SLIPS.iter().enumerate().for_each(|(point, slip)| table.row(row(slip, &runs, point, 2)));
    let charts = vec![chart(TITLE, [Axis::linear("slip"), Axis::linear(MEASURE)], &SLIPS, &METHODS, &runs)];
    Ok(Report { caption: format!("{TITLE}: {MEASURE}; 95% intervals over {RUNS} runs"), table, charts })
}
