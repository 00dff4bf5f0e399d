//! Q-learning trained where the next state sometimes jumps, and tested where it does not.

use anyhow::Result;
use rand_chacha::ChaCha8Rng;
use rmdp::core::simulator::{Environment, Episodes, Sampler, Tabular};
use rmdp::core::{DecisionRule, Model, ModelBuilder};
use rmdp::envs::{CartPole, Discretised, FrozenLake, PerturbedTransitions};
use rmdp::learning::{Decay, QLearning, Schedule};
use rmdp::plot::Axis;

use super::{balanced_steps, chart, row, rules, success, table};
use crate::Report;
use crate::runs::repeat;

const RUNS: u64 = 30;
/// The chance `p` of a jump, and the learner's radius `R`.
const SETTINGS: [(f64, f64); 3] = [(0.1, 0.1), (0.05, 0.2), (0.1, 0.2)];
const METHODS: [&str; 3] = ["ordinary", "robust", "shorter discount"];

pub fn lake() -> Result<Report> {
    let lake = FrozenLake::four_by_four().model()?;
    let jumpy = SETTINGS.iter().map(|&(jump, _)| with_jumps(&lake, jump)).collect::<Result<Vec<_>>>()?;
    let simulator = |setting: usize| Ok(Episodes::new(Sampler::new(&jumpy[setting])).with_time_limit(100));
    compare("chance of the goal", 0.96, 300_000.0, simulator, |rule, _| success(&lake, rule))
}

pub fn cart_pole() -> Result<Report> {
    let simulator = |setting: usize| {
        let jumpy = PerturbedTransitions::new(CartPole::default(), SETTINGS[setting].0, CartPole::region())?;
        Ok(Discretised::new(Episodes::new(jumpy).with_time_limit(200), CartPole::grid()))
    };
    compare("steps balanced", 0.99, 200_000.0, simulator, |rule, rng| {
        balanced_steps(CartPole::default(), 200, rule, rng)
    })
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

fn compare<S: Environment + Tabular>(
    measure: &str,
    discount: f64,
    samples: f64,
    simulator: impl Fn(usize) -> Result<S> + Sync,
    score: impl Fn(&DecisionRule, &mut ChaCha8Rng) -> Result<f64> + Sync,
) -> Result<Report> {
    let totals = [0.02, 0.05, 0.1, 0.2, 0.5, 1.0].map(|share| share * samples);
    let (mut table, mut charts) = (table("p, R", METHODS), Vec::new());
    for (setting, (jump, radius)) in SETTINGS.into_iter().enumerate() {
        let runs = repeat(RUNS, |rng| {
            // Every method sees the same samples.
            let curve = |(discount, radius)| {
                let (mut simulator, mut rng) = (simulator(setting)?, rng.clone());
                let learner = QLearning::new(&simulator, discount)?
                    .with_contamination(radius)?
                    .with_schedule(Schedule::new(1.0, Decay { rate: 1.0, power: 0.6 })?);
                rules(learner, &mut simulator, &totals, &mut rng)?
                    .iter()
                    .map(|rule| score(rule, &mut rng))
                    .collect()
            };
            [(discount, 0.0), (discount, radius), (discount * (1.0 - radius), 0.0)]
                .into_iter()
                .map(curve)
                .collect()
        })?;
        table.row(row(format!("{jump}, {radius}"), &runs, totals.len() - 1, 2));
        let axes = [Axis::log("samples"), Axis::linear(measure)];
        charts.push(chart(&format!("p = {jump}, R = {radius}"), axes, &totals, &METHODS, &runs));
    }
    Ok(Report { caption: format!("{measure} with no jumps; 95% intervals over {RUNS} runs"), table, charts })
}
