//! Learning from a simulator: what robustness gains, and what it costs.

pub mod average;
pub mod control;
pub mod perturbed;
pub mod physics;
pub mod shifted;
pub mod worst_case;

use anyhow::{Context, Result, ensure};
use rand::{Rng, RngExt};
use rmdp::core::sets::Nominal;
use rmdp::core::{DecisionRule, Model, Policy, UncertaintySet};
use rmdp::learn::Mean;
use rmdp::learning::{TabularLearner, Training};
use rmdp::planning::{Criterion, Problem, Solution, Solver};
use rmdp::plot::{Axis, LineChart, Mark, Series};
use rmdp::report::table::{Align, Table};

use crate::statistics::mean_curve;

/// One run's result for each method, at each point of the horizontal axis.
type Curves = Vec<Vec<f64>>;

/// The exact solution for `policy`, or the optimal one.
fn solution(
    model: &Model,
    set: &dyn UncertaintySet,
    criterion: Criterion,
    policy: Option<&Policy>,
) -> Result<Solution> {
    let problem = policy.into_iter().try_fold(Problem::new(model, set, criterion)?, Problem::with_policy)?;
    let solution = Solver::new().solve(&problem)?;
    ensure!(solution.converged(), "the solve {}", solution.stop);
    Ok(solution)
}

/// The exact values of `rule`, or the optimal ones.
fn values(
    model: &Model,
    set: &dyn UncertaintySet,
    criterion: Criterion,
    rule: Option<&DecisionRule>,
) -> Result<Vec<f64>> {
    Ok(solution(model, set, criterion, rule.cloned().map(Policy::from).as_ref())?.values)
}

/// The exact chance that `rule` crosses `lake` within 100 steps.
fn success(lake: &Model, rule: &DecisionRule) -> Result<f64> {
    let criterion = Criterion::FiniteHorizon { horizon: 100, discount: 1.0 };
    Ok(values(lake, &Nominal, criterion, Some(rule))?
        [lake.initial_state().context("the lake has no start")?])
}

/// The learner's policy after each of these rising totals of samples.
fn rules<S>(
    learner: impl TabularLearner<S>,
    simulator: &mut S,
    totals: &[f64],
    rng: &mut impl Rng,
) -> Result<Vec<DecisionRule>> {
    let mut training = Training::new(learner, rng.random(), 0);
    totals
        .iter()
        .map(|&total| Ok(training.run_to(simulator, total as u64)?.estimate(simulator)?.rule))
        .collect()
}

/// A table whose first column holds names, and the others numbers.
fn table(first: &str, others: impl IntoIterator<Item = impl ToString>) -> Table {
    let others = others.into_iter().map(|name| (name.to_string(), Align::Right));
    Table::new([(first.to_owned(), Align::Left)].into_iter().chain(others))
}

/// Each method's mean curve over `runs`, with its band.
fn chart(title: &str, [x, y]: [Axis; 2], xs: &[f64], methods: &[&str], runs: &[Curves]) -> LineChart {
    let curve =
        |(i, name): (usize, &&str)| mean_curve(name, xs, &runs.iter().map(|run| &run[i]).collect::<Vec<_>>());
    LineChart { title: title.into(), x, y, series: unhidden(methods.iter().enumerate().map(curve).collect()) }
}

/// Widens each curve until it shows beside the later ones that run along most of it.
fn unhidden(mut curves: Vec<Series>) -> Vec<Series> {
    let heights: Vec<f64> =
        curves.iter().flat_map(|curve| curve.points.iter().map(|point| point.1)).collect();
    let [low, high] = rmdp::core::kernel::extremes(&heights);
    let covers = |later: &Series, own: &Series| {
        let is_close = |(a, b): &(&(f64, f64), &(f64, f64))| (a.1 - b.1).abs() < 0.01 * (high - low);
        2 * later.points.iter().zip(&own.points).filter(is_close).count() > own.points.len()
    };
    for own in 0..curves.len() {
        let above = curves[own + 1..].iter().filter(|later| covers(later, &curves[own])).count() as u32;
        curves[own].mark = Mark::Wide(2 + 4 * above);
    }
    curves
}

/// A table's row: `name`, and each method's mean over `runs` at one point of its curve.
fn row(name: impl ToString, runs: &[Curves], point: usize, digits: usize) -> Vec<String> {
    let cell = |i: usize| format!("{:.digits$}", Mean::of(runs.iter().map(|run| run[i][point])));
    [name.to_string()].into_iter().chain((0..runs[0].len()).map(cell)).collect()
}
