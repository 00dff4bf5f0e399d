//! The deep learners with their defaults on the classic control tasks.

use std::ops::ControlFlow;

use anyhow::Result;
use rmdp::learn::{Algorithm, LearnRequest};
use rmdp::plot::{Axis, LineChart, Series};
use rmdp::{CriterionOptions, ModelOptions};

use super::table;
use crate::Report;

const RUNS: usize = 5;
const TOTALS: [u64; 10] =
    [10_000, 20_000, 50_000, 100_000, 150_000, 200_000, 300_000, 500_000, 700_000, 1_000_000];
/// Each simulator, with the mean return that counts as solving it.
const TASKS: [(&str, f64); 4] =
    [("cartpole", 475.0), ("acrobot", -100.0), ("mountaincar", -130.0), ("pendulum", -200.0)];

pub fn run() -> Result<Report> {
    let columns = ["goal", "runs that reach it", "most samples needed", "last returns, worst to best"];
    let (mut table, mut charts) = (table("simulator, learner", columns), Vec::new());
    for (name, goal) in TASKS {
        let mut series = Vec::new();
        for algorithm in [Algorithm::DeepQ, Algorithm::ActorCritic] {
            let mut tests = returns(name, algorithm)?;
            let first = |run: usize| tests.iter().position(|returns| returns[run] >= goal);
            let reached: Vec<usize> = (0..RUNS).filter_map(first).collect();
            let needed = reached.iter().max().map_or_else(String::new, |&test| TOTALS[test].to_string());
            tests.iter_mut().for_each(|returns| returns.sort_by(f64::total_cmp));
            let last: Vec<_> = tests[TOTALS.len() - 1].iter().map(|mean| format!("{mean:.0}")).collect();
            table.row([
                format!("{name}, {algorithm}"),
                goal.to_string(),
                reached.len().to_string(),
                needed,
                last.join(", "),
            ]);
            let points = TOTALS.iter().map(|&total| total as f64).zip(&tests);
            series.push(Series {
                band: points.clone().map(|(total, returns)| (total, returns[0], returns[RUNS - 1])).collect(),
                ..Series::line(algorithm.name(), points.map(|(total, returns)| (total, returns[RUNS / 2])))
            });
        }
        let (title, x, y) =
            (format!("{name}: the median and the range"), Axis::log("samples"), Axis::linear("mean return"));
        charts.push(LineChart { title, x, y, series });
    }
    Ok(Report { caption: format!("mean return of 100 test episodes, in each of {RUNS} runs"), table, charts })
}

/// At each total, each run's mean return.
fn returns(simulator: &str, algorithm: Algorithm) -> Result<Vec<Vec<f64>>> {
    let criterion = CriterionOptions { discount: Some(0.99), ..CriterionOptions::default() };
    let request = LearnRequest { runs: RUNS, criterion, ..LearnRequest::new(algorithm) };
    let study = request.load(&ModelOptions::new(simulator), None)?;
    let mut runs = study.runs()?;
    let test = |total| {
        runs.learn(total, false, |_| ControlFlow::Continue(()))?;
        Ok(runs.learned()?.by_run)
    };
    TOTALS.into_iter().map(test).collect()
}
