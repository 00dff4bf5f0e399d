//! Policy-conditioned sets against maximum likelihood and rectangular L1 sets, on the same logs.

use anyhow::Result;
use rand::Rng;
use rmdp::core::sets::{Row, Scratch, Support, TotalVariation};
use rmdp::core::{Model, Stop, UncertaintySet};
use rmdp::envs::{FeaturedModel, Gridworld, InvasiveSpecies};
use rmdp::learn::Mean;
use rmdp::planning::policy_conditioned::{Beliefs, Problem, Setting, Solver, Statistics, Tally};
use rmdp::plot::{Axis, LineChart, Mark, Series};
use rmdp::report::table::{Align, Table};

use crate::Report;
use crate::runs::repeat;
use crate::statistics::mean_curve;

const LAMBDA: f64 = 1.0;
/// The chance that some row lies outside its L1 ball.
const RISK: f64 = 0.05;
/// What each run measures: three true returns, and then three guarantees.
const FIGURES: [&str; 6] = [
    "policy-conditioned",
    "maximum likelihood",
    "L1",
    "policy-conditioned worst case",
    "support only",
    "L1 worst case",
];

struct Study {
    title: &'static str,
    truth: FeaturedModel,
    trajectories: &'static [f64],
    runs: u64,
    beliefs: Beliefs,
    solver: fn() -> Solver<'static>,
}

pub fn gridworld() -> Result<Report> {
    compare(&Study {
        title: "8x8 gridworld",
        truth: Gridworld::default().featured()?,
        trajectories: &[5.0, 20.0, 50.0, 200.0, 1000.0],
        runs: 20,
        beliefs: Beliefs::Exact,
        solver: Solver::new,
    })
}

pub fn invasive_species() -> Result<Report> {
    compare(&Study {
        title: "Invasive species",
        truth: InvasiveSpecies::default().featured()?,
        trajectories: &[5.0, 50.0, 500.0],
        runs: 4,
        beliefs: Beliefs::Grid(5),
        solver: || Solver::new().random_starts(0).tolerance(1e-4),
    })
}

fn compare(study: &Study) -> Result<Report> {
    let Study { title, truth, trajectories, runs, .. } = study;
    let FeaturedModel { model, features, reference, horizon, .. } = truth;
    let start: Vec<_> =
        (0..model.state_count()).map(|s| f64::from(model.initial_state() == Some(s))).collect();
    let setting = Setting::new(model, features.clone(), &start, reference, *horizon)?;
    let optimal = rectangular(truth, &model.parts().probabilities, |_, _| 0.0)?.actual;

    let results = repeat(*runs, |rng| {
        trajectories
            .iter()
            .map(|&count| run(study, &setting, &start, count as usize, rng))
            .collect::<Result<Vec<_>>>()
    })?;
    let curves = |figure: usize| -> Vec<Vec<f64>> {
        results.iter().map(|run| run.iter().map(|(figures, _)| figures[figure]).collect()).collect()
    };
    let mut table = Table::new(["trajectories"].into_iter().chain(FIGURES).map(|name| (name, Align::Right)));
    for (index, count) in trajectories.iter().enumerate() {
        let mean = |figure| format!("{:.1}", Mean::of(curves(figure).iter().map(|curve| curve[index])));
        table.row([count.to_string()].into_iter().chain((0..FIGURES.len()).map(mean)));
    }

    let series = |figure: usize| mean_curve(FIGURES[figure], trajectories, &curves(figure));
    let best =
        Series { mark: Mark::Dashed, ..Series::line("optimal", trajectories.iter().map(|&n| (n, optimal))) };
    let chart = |what: &str, series| LineChart {
        title: format!("{title}: {what}"),
        x: Axis::log("trajectories"),
        y: Axis::linear("total reward"),
        series,
    };
    let charts = vec![
        chart("the true return of each policy", vec![series(0), series(1), series(2), best]),
        chart("what is guaranteed", vec![series(3), Series { mark: Mark::Dashed, ..series(4) }, series(5)]),
    ];
    let unfinished = results.iter().flatten().filter(|(_, converged)| !converged).count();
    let caption = format!(
        "{title}: exact true returns, then guarantees, with 95% intervals over {runs} logs. \
         The optimal return is {optimal:.1}. Solves that stopped short of their tolerance: {unfinished}"
    );
    Ok(Report { caption, table, charts })
}

/// The [`FIGURES`] of one log, and whether the policy-conditioned solve converged.
fn run(
    study: &Study,
    setting: &Setting<'_>,
    start: &[f64],
    trajectories: usize,
    rng: &mut impl Rng,
) -> Result<([f64; 6], bool)> {
    let (truth, model) = (&study.truth, &study.truth.model);
    let (statistics, counts) = collect(truth, setting, trajectories, rng)?;
    let solution = (study.solver)().solve(&Problem::new(setting, statistics, LAMBDA, study.beliefs)?, rng)?;
    let (actual, worst) = (solution.policy.expected_return(model, start)?, solution.worst_case);

    let likeliest = rectangular(truth, &counts, |_, _| 0.0)?;
    // Weissman's inequality with a union bound over the pairs, halved from L1 to total variation.
    let robust = rectangular(truth, &counts, |visits, successors| {
        let events = model.pair_count() as f64 * 2f64.powi(successors as i32);
        (0.5 * (2.0 / visits * (events / RISK).ln()).sqrt()).min(1.0)
    })?;
    let figures = [actual, likeliest.actual, robust.actual, worst.bound, worst.support_only, robust.promised];
    Ok((figures, solution.stop == Stop::Converged && worst.stop == Stop::Converged))
}

/// The statistics of a fresh log, and how often it has each transition.
fn collect(
    truth: &FeaturedModel,
    setting: &Setting<'_>,
    trajectories: usize,
    rng: &mut impl Rng,
) -> Result<(Statistics, Vec<f64>)> {
    let FeaturedModel { model, reference, horizon, .. } = truth;
    let (policy, mut tally) = (reference.clone().into(), Tally::new(setting));
    let mut counts = vec![0.0; model.transition_count()];
    let steps = rmdp::learning::trajectories(model, &policy, Some(*horizon), rng)?;
    for (_, state, action, step) in steps.take(trajectories * horizon) {
        tally.step(state, action, step.next)?;
        let transition = model.pair(state, action).and_then(|pair| model.transition(pair, step.next));
        counts[transition.expect("the tally accepted the step")] += 1.0;
        if step.truncated {
            tally.end_episode()?;
        }
    }
    Ok((tally.statistics()?, counts))
}

/// A policy's total reward under the true model, and in the worst case of its own set.
struct Returns {
    actual: f64,
    promised: f64,
}

/// Plans against total-variation balls of `radius(visits, successors)` around the observed rows. A
/// pair that was never visited is uniform on its support. Ties are broken uniformly, which the
/// planner does not do: with few data most actions tie, and the order of actions would decide.
fn rectangular(truth: &FeaturedModel, counts: &[f64], radius: impl Fn(f64, usize) -> f64) -> Result<Returns> {
    let model = &truth.model;
    let balls = (0..model.pair_count()).map(|pair| {
        let row = &counts[model.transitions(pair)];
        let visits: f64 = row.iter().sum();
        let share = |count: &f64| if visits > 0.0 { count / visits } else { 1.0 / row.len() as f64 };
        let ball = TotalVariation::new(radius(visits, row.len()))?.with_support(Support::Listed);
        Ok((row.iter().map(share).collect(), ball))
    });
    let balls: Vec<(Vec<f64>, TotalVariation)> = balls.collect::<Result<_>>()?;

    let (mut promised, mut actual) = (vec![0.0; model.state_count()], vec![0.0; model.state_count()]);
    let mut scratch = Scratch::default();
    for _ in 0..truth.horizon {
        let backup = |state| {
            let worst = |pair: usize| {
                let (centre, ball) = &balls[pair];
                let outcomes: Vec<_> = model.row(pair).map(|(next, _, cost)| cost + promised[next]).collect();
                (
                    pair,
                    ball.support(&Row::new(model.targets(pair), centre, &outcomes), &mut scratch, None).value,
                )
            };
            let costs: Vec<_> = model.pairs(state).map(worst).collect();
            let least = costs.iter().map(|&(_, cost)| cost).fold(f64::INFINITY, f64::min);
            let ties = costs.iter().filter(|&&(_, cost)| cost <= least + 1e-9);
            let total: f64 = ties.clone().map(|&(pair, _)| expectation(model, pair, &actual)).sum();
            (least, total / ties.count() as f64)
        };
        (promised, actual) = (0..model.state_count()).map(backup).unzip();
    }
    let start = model.initial_state().expect("a featured model has an initial state");
    Ok(Returns { actual: -actual[start], promised: -promised[start] })
}

fn expectation(model: &Model, pair: usize, costs_to_go: &[f64]) -> f64 {
    model.row(pair).map(|(next, p, cost)| p * (cost + costs_to_go[next])).sum()
}

#[cfg(test)]
mod tests {
    use rmdp::planning::Criterion;

    use super::*;

    #[test]
    fn the_baseline_promises_what_the_planner_does() {
        let truth = Gridworld { size: 4, ..Gridworld::default() }.featured().unwrap();
        let ball = TotalVariation::new(0.2).unwrap().with_support(Support::Listed);
        let criterion = Criterion::FiniteHorizon { horizon: truth.horizon, discount: 1.0 };
        let problem = rmdp::planning::Problem::new(&truth.model, &ball, criterion).unwrap();
        let planned = rmdp::planning::Solver::new().solve(&problem).unwrap().values[0];
        let returns = rectangular(&truth, &truth.model.parts().probabilities, |_, _| 0.2).unwrap();
        assert!((returns.promised - planned).abs() < 1e-9 && returns.actual > planned);
    }
}
