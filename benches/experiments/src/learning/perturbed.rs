//! Q-learning trained where the next state sometimes jumps, and tested where it does not.

use anyhow::{Result, bail};
use rmdp::core::sets::Contamination;
use rmdp::core::simulator::{Episodes, Sampler};
use rmdp::core::{Model, ModelBuilder, Policy};
use rmdp::envs::FrozenLake;
use rmdp::learning::QLearning;
use rmdp::planning::Criterion;
use rmdp::plot::Axis;

use super::{chart, row, rules, solution, success, table};
use crate::Report;
use crate::runs::repeat;

const RUNS: u64 = 10;
const DISCOUNT: f64 = 0.96;
const TOTALS: [f64; 6] = [3e5, 1e6, 3e6, 1e7, 3e7, 1e8];
/// The chance `p` of a jump, and the learner's radius `R`.
const SETTINGS: [(f64, f64); 3] = [(0.1, 0.1), (0.05, 0.2), (0.1, 0.2)];
const METHODS: [&str; 2] = ["ordinary", "robust"];
const MEASURE: &str = "chance of the goal";

pub fn lake() -> Result<Report> {
    let lake = FrozenLake::four_by_four().model()?;
    let (mut table, mut charts) = (table("p, R", METHODS.iter().chain(&["robust planner"])), Vec::new());
    for (jump, radius) in SETTINGS {
        let jumpy = with_jumps(&lake, jump)?;
        let runs = repeat(RUNS, |rng| {
            // Every method sees the same samples.
            let curve = |radius| {
                let mut simulator =
                    Episodes::new(Sampler::new(&jumpy).with_uniform_starts()).with_time_limit(100);
                let learner = QLearning::new(&simulator, DISCOUNT)?.with_contamination(radius)?;
                rules(learner, &mut simulator, &TOTALS, &mut rng.clone())?
                    .iter()
                    .map(|rule| success(&lake, rule))
                    .collect()
            };
            [0.0, radius].into_iter().map(curve).collect()
        })?;
        let (set, criterion) = (Contamination::new(radius)?, Criterion::Discounted { discount: DISCOUNT });
        let Policy::Stationary(planned) =
            solution(&jumpy.with_expected_costs(), &set, criterion, None)?.policy
        else {
            bail!("a discounted policy is stationary")
        };
        let exact = format!("{:.2}", success(&lake, &planned)?);
        table.row(row(format!("{jump}, {radius}"), &runs, TOTALS.len() - 1, 2).into_iter().chain([exact]));
        let axes = [Axis::log("samples"), Axis::linear(MEASURE)];
        charts.push(chart(&format!("p = {jump}, R = {radius}"), axes, &TOTALS, &METHODS, &runs));
    }
    Ok(Report { caption: format!("{MEASURE} with no jumps; 95% intervals over {RUNS} runs"), table, charts })
}

/// The lake with uniform jumps. A jump onto the goal, the last state, earns its reward too.
fn with_jumps(lake: &Model, jump: f64) -> Result<Model> {
    let states = lake.state_count();
    let mut builder = ModelBuilder::new(states, lake.actions().len(), lake.objective())?;
    for state in 0..states {
        for pair in lake.pairs(state) {
            let mut row = vec![jump / states as f64; states];
            lake.row(pair).for_each(|(next, p, _)| row[next] += (1.0 - jump) * p);
            for (next, p) in row.into_iter().enumerate() {
                builder.transition(state, lake.action(pair), next, p, f64::from(next == states - 1))?;
            }
        }
    }
    builder.initial_state(0);
    Ok(builder.build()?)
}
