//! Deep Q-learning with its defaults on the classic control tasks.

use std::ops::ControlFlow;

use anyhow::Result;
use rmdp::learn::{Algorithm, LearnRequest, Mean};
use rmdp::plot::Axis;
use rmdp::{CriterionOptions, ModelOptions};

use super::{chart, table};
use crate::Report;

const RUNS: usize = 5;
/// Each simulator, with the mean return that counts as solving it.
const TASKS: [(&str, f64); 4] =
    [("cartpole", 475.0), ("acrobot", -100.0), ("mountaincar", -130.0), ("pendulum", -200.0)];

pub fn deep_q() -> Result<Report> {
    let totals: Vec<f64> = (1..=10).map(|test| f64::from(test) * 5e4).collect();
    let criterion = CriterionOptions { discount: Some(0.99), ..CriterionOptions::default() };
    let request = LearnRequest { runs: RUNS, criterion, ..LearnRequest::new(Algorithm::DeepQ) };
    let mut table = table("simulator", ["goal", "runs that reach it", "most samples needed", "last return"]);
    let mut charts = Vec::new();
    for (name, goal) in TASKS {
        let study = request.load(&ModelOptions::new(name), None)?;
        let (mut runs, mut returns) = (study.runs()?, vec![Vec::new(); RUNS]);
        for &total in &totals {
            runs.learn(total as u64, false, |_| ControlFlow::Continue(()))?;
            returns.iter_mut().zip(runs.learned()?.by_run).for_each(|(curve, now)| curve.push(now));
        }
        let reached: Vec<usize> =
            returns.iter().filter_map(|curve| curve.iter().position(|&now| now >= goal)).collect();
        let needed = reached.iter().max().map_or_else(String::new, |&test| totals[test].to_string());
        let last = Mean::of(returns.iter().map(|curve| curve[totals.len() - 1]));
        table.row([
            name.to_owned(),
            goal.to_string(),
            reached.len().to_string(),
            needed,
            format!("{last:.0}"),
        ]);
        let curves: Vec<_> = returns.into_iter().map(|curve| vec![curve]).collect();
        charts.push(chart(
            name,
            [Axis::linear("samples"), Axis::linear("mean return")],
            &totals,
            &["deep-q"],
            &curves,
        ));
    }
    Ok(Report {
        caption: format!("mean return of 100 test episodes; 95% intervals over {RUNS} runs"),
        table,
        charts,
    })
}
