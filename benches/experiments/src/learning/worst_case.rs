//! Policy methods trained on a nominal model, and judged by their exact worst case.

use anyhow::Result;
use rand::Rng;
use rmdp::core::sets::Contamination;
use rmdp::core::simulator::{OneHot, Sampler};
use rmdp::core::{DecisionRule, Model};
use rmdp::envs::Garnet;
use rmdp::learning::{
    ActorCritic, Candidates, Descent, Parameterization, Robustness, Variant, policy_gradient,
};
use rmdp::planning::Criterion;
use rmdp::plot::Axis;

use super::{Curves, chart, row, rules, table, values};
use crate::Report;
use crate::runs::repeat;

const MODELS: u64 = 20;
const STATES: usize = 12;
const ACTIONS: usize = 6;
const DISCOUNT: f64 = 0.9;
const RADIUS: f64 = 0.25;
const METHODS: [&str; 5] = ["robust", "ordinary", "shorter discount", "ARPL", "RARL"];
const REGRET: &str = "worst-case cost above the optimum";

fn methods() -> Result<[(Robustness, Variant); 5]> {
    let robust = Robustness::new(DISCOUNT)?.with_contamination(RADIUS)?;
    Ok([
        (robust, Variant::Robust),
        (Robustness::new(DISCOUNT)?, Variant::Robust),
        (Robustness::new(DISCOUNT * (1.0 - RADIUS))?, Variant::Robust),
        (robust, Variant::Arpl),
        (robust, Variant::Rarl),
    ])
}

fn garnet(rng: &mut impl Rng) -> Result<Model> {
    Ok(Garnet::new(STATES, ACTIONS, 2)?.model(rng)?)
}

/// `J − J*` of each rule, from a uniform start.
fn regrets(model: &Model, rules: &[DecisionRule]) -> Result<Vec<f64>> {
    let (set, criterion) = (Contamination::new(RADIUS)?, Criterion::Discounted { discount: DISCOUNT });
    let cost = |rule| {
        values(model, &set, criterion.clone(), rule).map(|values| values.iter().sum::<f64>() / STATES as f64)
    };
    let optimum = cost(None)?;
    rules.iter().map(|rule| Ok(cost(Some(rule))? - optimum)).collect()
}

fn caption() -> String {
    format!("{REGRET}; 95% intervals over {MODELS} Garnet {STATES}x{ACTIONS}x2 models")
}

pub fn actor_critic() -> Result<Report> {
    let totals = [5e3, 1e4, 2e4, 5e4];
    let (mut table, mut charts) = (table("actor and critic", METHODS), Vec::new());
    for (name, units) in [("tabular", None), ("neural", Some(20))] {
        let runs = repeat(MODELS, |rng| {
            let model = garnet(rng)?;
            let curve = |(robustness, variant)| {
                let mut simulator = Sampler::new(&model);
                let rules = if let Some(units) = units {
                    let (features, all) = (OneHot::new(STATES), Candidates::all(&simulator)?);
                    let learner = ActorCritic::neural(&simulator, features, units, all, robustness, rng)?;
                    rules(learner.with_variant(variant), &mut simulator, &totals, rng)?
                } else {
                    let learner = ActorCritic::tabular(&simulator, robustness)?;
                    rules(learner.with_variant(variant), &mut simulator, &totals, rng)?
                };
                regrets(&model, &rules)
            };
            methods()?.into_iter().map(curve).collect()
        })?;
        table.row(row(name, &runs, totals.len() - 1, 4));
        let axes = [Axis::log("samples"), Axis::linear(REGRET)];
        charts.push(chart(&format!("Actor-critic, {name}"), axes, &totals, &METHODS, &runs));
    }
    Ok(Report { caption: caption(), table, charts })
}

/// RARL is left out: with exact gradients and a best-responding adversary it is the robust method.
pub fn gradient() -> Result<Report> {
    let iterations = [3.0, 10.0, 30.0, 100.0, 300.0];
    let runs = repeat(MODELS, |rng| {
        let (model, mut curves) = (garnet(rng)?, Curves::new());
        for (robustness, variant) in methods()?.into_iter().take(4) {
            let descend = |count: f64| match variant {
                Variant::Arpl => descend_with_noisy_observations(&model, count as u64),
                _ => Ok(Descent::new(robustness, Parameterization::Direct)
                    .with_iterations(count as u64)
                    .run(&model)?
                    .best
                    .rule),
            };
            curves.push(regrets(&model, &iterations.into_iter().map(descend).collect::<Result<Vec<_>>>()?)?);
        }
        Ok(curves)
    })?;
    let mut table = table("iterations", &METHODS[..4]);
    iterations.iter().enumerate().for_each(|(point, count)| table.row(row(count, &runs, point, 4)));
    let axes = [Axis::log("iterations"), Axis::linear(REGRET)];
    let charts = vec![chart("Exact policy gradient", axes, &iterations, &METHODS[..4], &runs)];
    Ok(Report { caption: caption(), table, charts })
}

/// ARPL with exact, exponentiated gradients. An agent that sees a uniform state with probability
/// `R` plays `(1 − R) π(s) + R mean π`. That map is symmetric, so it also carries the gradient back.
fn descend_with_noisy_observations(model: &Model, iterations: u64) -> Result<DecisionRule> {
    let blur = |table: &[f64]| -> Vec<f64> {
        let mean = |action| table.iter().skip(action).step_by(ACTIONS).sum::<f64>() / STATES as f64;
        table.iter().enumerate().map(|(pair, x)| (1.0 - RADIUS) * x + RADIUS * mean(pair % ACTIONS)).collect()
    };
    let (ordinary, start) = (Robustness::new(DISCOUNT)?, [1.0 / STATES as f64; STATES]);
    let mut policy = vec![1.0 / ACTIONS as f64; STATES * ACTIONS];
    for _ in 0..iterations {
        let at = policy_gradient(model, ordinary, Parameterization::Direct, &blur(&policy), &start)?;
        for (row, slopes) in policy.chunks_mut(ACTIONS).zip(blur(&at.gradient).chunks(ACTIONS)) {
            row.iter_mut().zip(slopes).for_each(|(p, slope)| *p *= (-2.0 * slope).exp());
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|p| *p /= sum);
        }
    }
    Ok(DecisionRule::randomized(policy.chunks(ACTIONS).map(|row| row.iter().copied().enumerate().collect()))?)
}
