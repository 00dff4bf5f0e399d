//! Robust RVI Q-learning, for average cost.

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp::core::sets::{ChiSquare, Contamination, KullbackLeibler, Nominal, TotalVariation, Wasserstein};
use rmdp::core::simulator::Sampler;
use rmdp::core::{Model, UncertaintySet};
use rmdp::envs::{Garnet, Inventory, RecyclingRobot};
use rmdp::learn::Mean;
use rmdp::learning::{MultilevelQLearning, Robust, TabularLearner, Training};
use rmdp::planning::Criterion;
use rmdp::plot::Axis;

use super::{Curves, chart, row, rules, solution, table, values};
use crate::Report;
use crate::runs::repeat;

const RADIUS: f64 = 0.4;

pub fn convergence() -> Result<Report> {
    const RUNS: u64 = 5;
    let model = Garnet::new(30, 20, 30)?.model(&mut ChaCha8Rng::seed_from_u64(0))?;
    let sets: [(&str, &dyn UncertaintySet); 5] = [
        ("contamination", &Contamination::new(RADIUS)?),
        ("tv", &TotalVariation::new(RADIUS)?),
        ("chi2", &ChiSquare::new(RADIUS)?),
        ("kl", &KullbackLeibler::new(RADIUS)?),
        ("wasserstein", &Wasserstein::new(RADIUS, model.geometry().context("no distances")?)?),
    ];
    let totals = [1e5, 2e5, 5e5, 1e6, 2e6];
    let (mut table, mut errors) =
        (table("set", ["exact gain", "learned gain"]), vec![Curves::new(); RUNS as usize]);
    for (name, set) in sets {
        let exact = values(&model, set, Criterion::AVERAGE, None)?[0];
        let gains: Curves = repeat(RUNS, |rng| {
            let mut simulator = Robust::new(Sampler::new(&model), set)?;
            let learner = MultilevelQLearning::new(simulator.simulator(), Criterion::AVERAGE)?;
            let mut training = Training::new(learner, rng.random(), 0);
            let gain =
                |&total| Ok(training.run_to(&mut simulator, total as u64)?.estimate(&simulator)?.values[0]);
            totals.iter().map(gain).collect()
        })?;
        let last = Mean::of(gains.iter().map(|gains| gains[totals.len() - 1]));
        table.row([name.to_owned(), format!("{exact:.4}"), last.to_string()]);
        errors
            .iter_mut()
            .zip(gains)
            .for_each(|(run, gains)| run.push(gains.iter().map(|g| g - exact).collect()));
    }
    let axes = [Axis::log("samples"), Axis::linear("learned gain − exact gain")];
    let charts = vec![chart("Robust RVI Q-learning", axes, &totals, &sets.map(|(name, _)| name), &errors)];
    Ok(Report {
        caption: format!("Garnet 30x20x30, radius {RADIUS}; 95% intervals over {RUNS} runs"),
        table,
        charts,
    })
}

pub fn robot() -> Result<Report> {
    compare("Recycling robot", &RecyclingRobot::default().model()?, 3e5)
}

pub fn inventory() -> Result<Report> {
    compare("Inventory", &Inventory { max_order: 16, ..Inventory::default() }.model()?, 2e7)
}

/// Learns with and without robustness, and evaluates each policy exactly over KL balls.
fn compare(title: &str, model: &Model, samples: f64) -> Result<Report> {
    const RUNS: u64 = 10;
    let methods: [(&str, &dyn UncertaintySet, Criterion); 3] = [
        ("ordinary", &Nominal, Criterion::AVERAGE),
        ("robust, kl:0.4", &KullbackLeibler::new(RADIUS)?, Criterion::AVERAGE),
        ("discount 0.6", &Nominal, Criterion::Discounted { discount: 1.0 - RADIUS }),
    ];
    let radii = [0.0, 0.05, 0.1, 0.2, 0.4, 0.6];
    let runs = repeat(RUNS, |rng| {
        let curve = |&(_, set, ref criterion): &(_, _, Criterion)| {
            let mut simulator = Robust::new(Sampler::new(model), set)?;
            let learner = MultilevelQLearning::new(simulator.simulator(), criterion.clone())?;
            let rule = rules(learner, &mut simulator, &[samples], rng)?.pop();
            let gain = |&radius: &f64| {
                Ok(values(model, &KullbackLeibler::new(radius)?, Criterion::AVERAGE, rule.as_ref())?[0])
            };
            radii.iter().map(gain).collect()
        };
        methods.iter().map(curve).collect()
    })?;
    let names = methods.each_ref().map(|(name, ..)| *name);
    let planned = solution(model, methods[1].1, Criterion::AVERAGE, None)?.policy;
    let mut table = table("KL radius of the test", names.iter().chain(&["planner, kl:0.4"]));
    for (point, &radius) in radii.iter().enumerate() {
        let exact =
            solution(model, &KullbackLeibler::new(radius)?, Criterion::AVERAGE, Some(&planned))?.values[0];
        table.row(row(radius, &runs, point, 3).into_iter().chain([format!("{exact:.3}")]));
    }
    let axes = [Axis::linear("KL radius of the test"), Axis::linear("worst-case average cost")];
    let caption =
        format!("exact worst-case average cost of the learned policy; 95% intervals over {RUNS} runs");
    Ok(Report { caption, table, charts: vec![chart(title, axes, &radii, &names, &runs)] })
}
