//! The worst-case gain of the robust and the ordinary method's policy, sweep by sweep.

use anyhow::Result;
use rmdp::core::sets::Nominal;
use rmdp::core::{Model, UncertaintySet};
use rmdp::learn::Mean;
use rmdp::planning::{Criterion, Method, Problem, Solver};
use rmdp::plot::{Axis, LineChart, Mark, Series};
use rmdp::report::table::{Align, Table};
use statrs::statistics::Statistics;

use super::{MODELS, gains, garnet, models, sets};
use crate::Report;
use crate::runs::repeat;
use crate::statistics::mean_curve;

const SWEEPS: usize = 15;

pub fn limit() -> Result<Report> {
    run("Limit method", Method::Limit)
}

pub fn rrvi() -> Result<Report> {
    run("Relative value iteration", Method::ValueIteration)
}

fn run(title: &str, method: Method) -> Result<Report> {
    let numbers = ["optimum", "robust", "ordinary", "ordinary − robust", "robust better in"];
    let mut table = Table::new([("set", Align::Left)].into_iter().chain(numbers.map(|n| (n, Align::Right))));
    let sweeps: Vec<f64> = (1..=SWEEPS).map(|sweep| sweep as f64).collect();
    let mut charts = Vec::new();
    for (name, set) in sets()? {
        let runs = repeat(MODELS, |rng| {
            let model = garnet(rng)?;
            let problem = Problem::new(&model, &*set, Criterion::AVERAGE)?;
            let curve = |planned_for| worst_case_gains(&problem, &model, planned_for, method);
            Ok((gains(&problem)?.mean(), curve(&*set)?, curve(&Nominal)?))
        })?;
        let (optima, robust, ordinary): (Vec<_>, Vec<_>, Vec<_>) = runs.into_iter().collect();
        let last = |curve: &Vec<f64>| curve[SWEEPS - 1];
        let savings: Vec<f64> = ordinary.iter().zip(&robust).map(|(o, r)| last(o) - last(r)).collect();
        let optimum = Mean::of(optima);
        table.row([
            name.to_owned(),
            optimum.to_string(),
            Mean::of(robust.iter().map(last)).to_string(),
            Mean::of(ordinary.iter().map(last)).to_string(),
            Mean::of(savings.iter().copied()).to_string(),
            format!("{} of {MODELS}", savings.iter().filter(|&&saving| saving > 1e-9).count()),
        ]);
        let level = Series::line("robust optimum", sweeps.iter().map(|&sweep| (sweep, optimum.value)));
        charts.push(LineChart {
            title: format!("{title}, {name}"),
            x: Axis::linear("sweep"),
            y: Axis::linear("worst-case cost per step"),
            series: vec![
                mean_curve("robust policy", &sweeps, &robust),
                mean_curve("ordinary policy", &sweeps, &ordinary),
                Series { mark: Mark::Dashed, ..level },
            ],
        });
    }
    let caption = format!("worst-case gain after {SWEEPS} sweeps; mean and 95% interval over {}", models());
    Ok(Report { caption, table, charts })
}

/// The gain under `judge`, from a uniform start, of the policy that `method` holds after each
/// sweep when it plans for the set `planned_for`.
fn worst_case_gains(
    judge: &Problem<'_>,
    model: &Model,
    planned_for: &dyn UncertaintySet,
    method: Method,
) -> Result<Vec<f64>> {
    let problem = Problem::new(model, planned_for, Criterion::AVERAGE)?;
    let after = |sweeps| {
        let policy = Solver::new().method(method).max_iterations(sweeps).solve(&problem)?.policy;
        Ok(gains(&judge.clone().with_policy(&policy)?)?.mean())
    };
    (1..=SWEEPS as u64).map(after).collect()
}
