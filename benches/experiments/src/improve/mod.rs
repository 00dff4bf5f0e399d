//! How often `improve` keeps its word, and how much it gains, on logs of models whose truth is known.

mod cases;

use std::ops::ControlFlow;

use anyhow::Result;
use rand::{Rng, RngExt};
use rmdp::core::{Model, Policy};
use rmdp::learning::{Arrival, Figure, Improve, LoggedStep, trajectories};
use rmdp::plot::{Axis, LineChart};
use rmdp::report::table::{Align, Table};

use self::cases::Case;
use crate::Report;
use crate::runs::repeat;
use crate::statistics::mean_curve;

const LOGS: u64 = 200;
const SIZES: [f64; 7] = [100.0, 300.0, 1000.0, 3000.0, 10_000.0, 30_000.0, 100_000.0];
/// True values that differ by this share are taken as equal: a hundred times the solver's tolerance.
const ROUNDING: f64 = 1e-6;
const COLUMNS: [&str; 10] = [
    "model",
    "rows",
    "departs",
    "worse",
    "gap closed",
    "interval given",
    "covers",
    "guarantee fails",
    "guarantee",
    "with known payoffs",
];

/// What came of one log.
struct Trial {
    departs: bool,
    is_worse: bool,
    /// The share of the way from the baseline's true value to the optimum, or NaN if there is none to go.
    closed: f64,
    /// Whether the policy's interval holds the truth, if there is one.
    covers: Option<bool>,
    /// Without known payoffs, and with them.
    guarantees: [f64; 2],
    fails: bool,
}

pub fn run() -> Result<Report> {
    let (mut table, mut series, mut proofs) =
        (Table::new(COLUMNS.map(|name| (name, Align::Right))), Vec::new(), 0);
    for case in cases::all()? {
        let [usual, best] = [case.solve(Some(&case.baseline))?.values, case.solve(None)?.values];
        let mut curves = vec![Vec::new(); LOGS as usize];
        for rows in SIZES {
            let trials = repeat(LOGS, |rng| trial(&case, [&usual, &best], rows as usize, rng))?;
            if case.name == "inventory" {
                proofs = trials.iter().filter(|trial| trial.guarantees[1] < usual[0]).count();
            }
            curves.iter_mut().zip(&trials).for_each(|(curve, trial)| curve.push(100.0 * trial.closed));
            table.row([case.name.to_owned(), rows.to_string()].into_iter().chain(summary(&trials)));
        }
        series.extend(curves[0][0].is_finite().then(|| mean_curve(case.name, &SIZES, &curves)));
    }
    let (x, y) = (Axis::log("rows of the log"), Axis::linear("% of the gap to the optimum"));
    let charts = vec![LineChart { title: "What improve gains on the baseline".into(), x, y, series }];
    let caption = format!(
        "{LOGS} logs a size. Shares are in percent, and guarantees are medians. With known payoffs, {proofs} of the inventory's \
         longest logs prove a cost below the baseline's"
    );
    Ok(Report { caption, table, charts })
}

fn summary(trials: &[Trial]) -> Vec<String> {
    let percent = |shares: Vec<f64>| match shares.len() {
        0 => "-".to_owned(),
        count => format!("{:.1}", 100.0 * shares.iter().sum::<f64>() / count as f64 + 0.0),
    };
    let share =
        |holds: fn(&Trial) -> bool| percent(trials.iter().map(|trial| f64::from(holds(trial))).collect());
    let median = |which: usize| {
        let mut bounds: Vec<f64> = trials.iter().map(|trial| trial.guarantees[which]).collect();
        bounds.sort_by(f64::total_cmp);
        rmdp::report::text::number(bounds[bounds.len() / 2], 1.0, 4)
    };
    vec![
        share(|trial| trial.departs),
        share(|trial| trial.is_worse),
        percent(trials.iter().map(|trial| trial.closed).filter(|closed| closed.is_finite()).collect()),
        share(|trial| trial.covers.is_some()),
        percent(trials.iter().filter_map(|trial| trial.covers.map(f64::from)).collect()),
        share(|trial| trial.fails),
        median(0),
        median(1),
    ]
}

/// `usual` and `best` are the true values of the baseline and of the optimum.
fn trial(case: &Case, [usual, best]: [&[f64]; 2], rows: usize, rng: &mut impl Rng) -> Result<Trial> {
    let (model, objective) = (&case.model, case.model.objective());
    let log = log_of(model, &case.baseline, case.episode, rows, rng)?;
    let improve = Improve {
        baseline: Some(case.baseline.clone()),
        seed: rng.random(),
        ..Improve::new(model.state_count(), objective, case.criterion.clone())
    };
    let found = improve.run(&log, |_| ControlFlow::Continue(()))?;
    let known = Improve { known_payoffs: true, ..improve }.run(&log, |_| ControlFlow::Continue(()))?;
    let [usual, best, truth] =
        [usual, best, &case.solve(Some(&found.policy))?.values].map(|v| found.start.mean(v));
    let guarantees = [found.guarantee, known.guarantee];
    let is_alike = |a: f64, b: f64| (a - b).abs() <= ROUNDING * a.abs();
    Ok(Trial {
        departs: found.better,
        is_worse: objective.signed(truth - usual) > 0.0 && !is_alike(truth, usual),
        closed: if is_alike(usual, best) { f64::NAN } else { (usual - truth) / (usual - best) },
        covers: found.estimate.ok().map(|Figure { interval: [low, high], .. }| (low..=high).contains(&truth)),
        fails: guarantees.iter().any(|&bound| objective.signed(truth - bound) > 0.0),
        guarantees,
    })
}

/// The first `rows` steps of `policy`, in episodes of at most `episode` steps.
fn log_of(
    model: &Model,
    policy: &Policy,
    episode: usize,
    rows: usize,
    rng: &mut impl Rng,
) -> Result<Vec<LoggedStep>> {
    let steps = trajectories(model, policy, Some(episode), rng)?.take(rows);
    let logged = steps.map(|(episode, state, action, step)| {
        let next = step.next as u32;
        let arrival = if step.terminated { Arrival::Terminated(Some(next)) } else { Arrival::In(next) };
        let payoff = model.objective().signed(step.cost);
        LoggedStep {
            episode: episode as u32,
            ..LoggedStep::new(state as u32, action as u32, arrival, payoff)
        }
    });
    Ok(logged.collect())
}
