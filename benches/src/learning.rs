//! What robustness adds to a step of Q-learning.
//!
//! At radius 0 the learner keeps no maximum. Nor does the robust one without terminal states, so
//! each model is also run with one, which makes it keep the maximum at every step.

use anyhow::Result;
use rmdp_core::simulator::{Episodes, Sampler};
use rmdp_core::{Model, ModelBuilder};
use rmdp_learning::{QLearning, Training};

use crate::harness::{DISCOUNT, builtin, race, table};

const STEPS: u64 = 4_000_000;

fn with_terminal_state(model: &Model) -> Result<Model> {
    let mut builder = ModelBuilder::new(model.state_count(), model.actions().len(), model.objective())?;
    for state in 1..model.state_count() {
        for pair in model.pairs(state) {
            for (next, p, cost) in model.row(pair) {
                builder.transition(state, model.action(pair), next, p, model.objective().signed(cost))?;
            }
        }
    }
    Ok(builder.build()?)
}

pub fn run() -> Result<()> {
    table(
        "Q-learning at discount 0.99, radius 0.2 against 0, 4 million steps with sampling, one thread",
        &["Model", "Terminal states", "Robust steps a second", "Robust ns", "Ordinary ns", "× ordinary"],
    );
    for spec in ["garnet:10x4x5", "garnet:100000x4x5"] {
        let continuing = builtin(spec)?;
        for (terminals, model) in [(0, &continuing), (1, &with_terminal_state(&continuing)?)] {
            let sampler = Sampler::new(model);
            let results = race(5, &[0.2, 0.0], |&radius| {
                let mut simulator = Episodes::new(sampler.clone());
                let mut training = Training::new(QLearning::new(&simulator, DISCOUNT, radius)?, 0, 0);
                training.run_to(&mut simulator, STEPS)?;
                Ok(training)
            })?;
            let [robust, ordinary] = [0, 1].map(|contender| 1e9 * results[contender].0 / STEPS as f64);
            let (rate, ratio) = (1e9 / robust, robust / ordinary);
            println!("| `{spec}` | {terminals} | {rate:.2e} | {robust:.1} | {ordinary:.1} | {ratio:.2} |");
        }
    }
    Ok(())
}
