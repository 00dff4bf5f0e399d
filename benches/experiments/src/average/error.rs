//! How fast each method's error in the gain falls.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use rmdp::learn::Mean;
use rmdp::planning::{Criterion, Method, Problem, Solver};
use rmdp::plot::{Axis, LineChart};
use rmdp::report::table::{Align, Table};

use super::{MODELS, gains, garnet, models, sets};
use crate::Report;
use crate::runs::repeat;
use crate::statistics::{geometric_mean_curve, slope};

/// The limit method is read at the sweeps `1, 2, 4, …, 2^DOUBLINGS`.
const DOUBLINGS: u32 = 10;
/// Few enough that a typical error stays far above that of the reference gains.
const RRVI_SWEEPS: u64 = 20;

pub fn run() -> Result<Report> {
    let doublings: Vec<f64> = (0..=DOUBLINGS).map(|k| f64::from(1 << k)).collect();
    let sweeps: Vec<f64> = (1..=RRVI_SWEEPS).map(|sweep| sweep as f64).collect();
    let chart = |title: &str, x| LineChart {
        title: title.into(),
        x,
        y: Axis::log("largest error in the gain"),
        series: Vec::new(),
    };
    let mut limit_chart = chart("Limit method", Axis::log("sweep"));
    let mut rrvi_chart = chart("Relative value iteration", Axis::linear("sweep"));
    let mut table = Table::new([
        ("set", Align::Left),
        ("limit: log error against log t", Align::Right),
        ("RRVI: log₁₀ error against t", Align::Right),
        ("RRVI: factor per sweep", Align::Right),
    ]);
    for (name, set) in sets()? {
        let runs = repeat(MODELS, |rng| {
            let model = garnet(rng)?;
            let problem = Problem::new(&model, &*set, Criterion::AVERAGE)?;
            let truth = gains(&problem)?;
            let errors = |method, at| errors(&problem, &truth, method, at);
            Ok((errors(Method::Limit, &doublings)?, errors(Method::ValueIteration, &sweeps)?))
        })?;
        let (limit, rrvi): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        let power = tail_slope(&doublings, f64::log10, &limit);
        let rate = tail_slope(&sweeps, |sweep| sweep, &rrvi);
        let factor = 10f64.powf(rate.value);
        table.row([name.to_owned(), format!("{power:.3}"), format!("{rate:.3}"), format!("{factor:.2}")]);
        limit_chart.series.push(geometric_mean_curve(name, &doublings, &limit));
        rrvi_chart.series.push(geometric_mean_curve(name, &sweeps, &rrvi));
    }
    let caption = format!("slopes fitted to the later half of each curve; 95% intervals over {}", models());
    Ok(Report { caption, table, charts: vec![limit_chart, rrvi_chart] })
}

/// The largest distance of `method`'s estimate from `truth` after each of `sweeps`, which ascend.
fn errors(problem: &Problem<'_>, truth: &[f64], method: Method, sweeps: &[f64]) -> Result<Vec<f64>> {
    let mut errors = Vec::new();
    let solver = Solver::new().method(method).tolerance(1e-12);
    let stop = solver
        .observer(|progress| {
            if progress.iteration as f64 == sweeps[errors.len()] {
                errors
                    .push(progress.values.iter().zip(truth).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max));
            }
            if errors.len() < sweeps.len() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
        .solve(problem)?
        .stop;
    ensure!(errors.len() == sweeps.len(), "{method:?} {stop} before the last sweep");
    Ok(errors)
}

/// The slope of `log₁₀ error` against `scale(sweep)`, fitted to the later half of each curve.
fn tail_slope(sweeps: &[f64], scale: fn(f64) -> f64, curves: &[Vec<f64>]) -> Mean {
    Mean::of(curves.iter().map(|errors| {
        let points = sweeps.iter().zip(errors).map(|(&sweep, error)| (scale(sweep), error.log10()));
        slope(points.skip(sweeps.len() / 2))
    }))
}
