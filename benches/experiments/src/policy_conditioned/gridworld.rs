//! Growing grids, and the error of a grid of beliefs.

use anyhow::Result;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp::core::sets::Nominal;
use rmdp::core::simulator::{Episodes, Sampler};
use rmdp::core::{DecisionRule, Policy};
use rmdp::envs::{FeaturedModel, Gridworld};
use rmdp::learn::Mean;
use rmdp::planning::policy_conditioned::{Beliefs, Problem, Solver};
use rmdp::planning::{self, Criterion};
use rmdp::plot::{Axis, LineChart};
use rmdp::report::table::{Align, Table};

use super::RUNS;
use super::methods::{Log, METHODS, setting_of, start_of};
use crate::Report;
use crate::runs::repeat;
use crate::statistics::mean_curve;

const LAMBDA: f64 = 1.0;
const TRAJECTORIES: usize = 50;
const SIDES: [f64; 5] = [8.0, 10.0, 12.0, 14.0, 16.0];
const NODES: [f64; 7] = [2.0, 3.0, 6.0, 11.0, 21.0, 51.0, 101.0];
const MULTIPLIERS: u64 = 50;

pub fn growing() -> Result<Report> {
    let titles = ["side", "optimal"].into_iter().chain(METHODS).chain(["its worst case", "support only"]);
    let mut table = Table::new(titles.map(|title| (title, Align::Right)));
    let mut losses = METHODS.map(|_| vec![Vec::new(); RUNS as usize]);
    for side in SIDES {
        let truth = Gridworld { size: side as usize, ..Gridworld::default() }.featured()?;
        let (optimal, runs) = (true_return(&truth, None)?, repeat(RUNS, |rng| run(&truth, rng))?);
        let means = (0..METHODS.len() + 2)
            .map(|figure| format!("{:.1}", Mean::of(runs.iter().map(|run| run[figure]))));
        table.row([side.to_string(), format!("{optimal:.1}")].into_iter().chain(means));
        for (method, curves) in losses.iter_mut().enumerate() {
            curves.iter_mut().zip(&runs).for_each(|(curve, run)| curve.push(optimal - run[method]));
        }
    }
    let series = METHODS.iter().zip(&losses).map(|(name, curves)| mean_curve(name, &SIDES, curves)).collect();
    let (x, y) = (Axis::linear("side of the grid"), Axis::log("return lost against the optimum"));
    let charts =
        vec![LineChart { title: format!("The gridworld from {TRAJECTORIES} trajectories"), x, y, series }];
    Ok(Report { caption: format!("Exact true returns, with 95% intervals over {RUNS} logs"), table, charts })
}

/// Each method's true return from one log, and the policy-conditioned worst cases with the log and without.
fn run(truth: &FeaturedModel, rng: &mut impl Rng) -> Result<Vec<f64>> {
    let (setting, log) = (setting_of(truth)?, log_of(truth, rng));
    let found = Solver::new()
        .solve(&Problem::new(&setting, log.statistics(&setting)?, LAMBDA, Beliefs::Exact)?, rng)?;
    let mut figures = vec![found.policy.expected_return(&truth.model, &start_of(truth))?];
    for policy in log.markov_policies()? {
        figures.push(true_return(truth, Some(&policy))?);
    }
    figures.extend([found.worst_case.bound, found.worst_case.support_only]);
    Ok(figures)
}

fn log_of<'a>(truth: &'a FeaturedModel, rng: &mut impl Rng) -> Log<'a> {
    Log::new(truth, &mut Episodes::new(Sampler::new(&truth.model)), TRAJECTORIES, rng)
}

/// That of `policy`, or of the best one.
fn true_return(truth: &FeaturedModel, policy: Option<&Policy>) -> Result<f64> {
    let criterion = Criterion::FiniteHorizon { horizon: truth.horizon, discount: 1.0 };
    let problem = planning::Problem::new(&truth.model, &Nominal, criterion)?;
    let problem = if let Some(policy) = policy { problem.with_policy(policy)? } else { problem };
    Ok(planning::Solver::new().solve(&problem)?.values[0])
}

pub fn belief_error() -> Result<Report> {
    let (uniform, rng) =
        (Gridworld { size: 5, ..Gridworld::default() }.featured()?, &mut ChaCha8Rng::seed_from_u64(0));
    // One draw serves every state, which keeps the exact beliefs few enough to list.
    let weights: [f64; 4] = rng.random();
    let shares: Vec<_> =
        weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).enumerate().collect();
    let reference = DecisionRule::randomized(vec![shares; uniform.model.state_count()])?;
    let random = FeaturedModel { reference, ..uniform.clone() };

    let names = ["uniform reference", "random reference"];
    let errors = [errors(&uniform, rng)?, errors(&random, rng)?];
    let mut table = Table::new(["nodes"].into_iter().chain(names).map(|title| (title, Align::Right)));
    for (index, nodes) in NODES.iter().enumerate() {
        let means =
            errors.iter().map(|curves| format!("{:.5}", Mean::of(curves.iter().map(|curve| curve[index]))));
        table.row([nodes.to_string()].into_iter().chain(means));
    }
    let series = names.iter().zip(&errors).map(|(name, curves)| mean_curve(name, &NODES, curves)).collect();
    let (x, y) = (Axis::log("belief nodes"), Axis::log("error of the objective"));
    let charts = vec![LineChart { title: "A grid of beliefs on the 5x5 gridworld".into(), x, y, series }];
    let caption =
        format!("The distance from the exact objective, over {MULTIPLIERS} multipliers drawn from -10 to 10");
    Ok(Report { caption, table, charts })
}

/// For each random multiplier, the error with each number of [`NODES`].
fn errors(truth: &FeaturedModel, rng: &mut impl Rng) -> Result<Vec<Vec<f64>>> {
    let setting = setting_of(truth)?;
    let statistics = log_of(truth, rng).statistics(&setting)?;
    repeat(MULTIPLIERS, |rng| {
        let omega = [rng.random_range(-10.0..10.0)];
        let value =
            |beliefs| Ok(Problem::new(&setting, statistics.clone(), LAMBDA, beliefs)?.dual(&omega)?.value);
        let exact: f64 = value(Beliefs::Exact)?;
        NODES
            .iter()
            .map(|&nodes| value(Beliefs::Grid(nodes as usize)).map(|value| (value - exact).abs()))
            .collect()
    })
}
