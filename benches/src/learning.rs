//! What robustness adds to a step of Q-learning.
//!
//! At radius 0 the learner keeps no maximum. Nor does the robust one without terminal states, so
//! each model is also run with one, which makes it keep the maximum at every step.

use anyhow::Result;
use rmdp::core::simulator::{Episodes, Sampler};
use rmdp::core::{Model, ModelBuilder};
use rmdp::learning::{QLearning, Training};

use crate::harness::{DISCOUNT, builtin, sized, table};
use crate::timer::time;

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
    let (steps, mut rows) = (sized(1_000_000, 1000), Vec::new());
    for spec in ["garnet:10x4x5", "garnet:100000x4x5"] {
        let continuing = builtin(spec)?;
        for (terminals, model) in [(0, &continuing), (1, &with_terminal_state(&continuing)?)] {
            let sampler = Sampler::new(model);
            let nanoseconds = |radius: f64| {
                let timed =
                    time("learning", &format!("{spec}, {terminals} terminal, radius {radius}"), || {
                        let mut simulator = Episodes::new(sampler.clone());
                        let mut training = Training::new(
                            QLearning::new(&simulator, DISCOUNT)?.with_contamination(radius)?,
                            0,
                            0,
                        );
                        training.run_to(&mut simulator, steps)?;
                        Ok(training)
                    });
                timed.map(|(seconds, _)| 1e9 * seconds / steps as f64)
            };
            let (robust, ordinary) = (nanoseconds(0.2)?, nanoseconds(0.0)?);
            rows.push(format!(
                "| `{spec}` | {terminals} | {robust:.0} | {ordinary:.0} | {:.2} |",
                robust / ordinary
            ));
        }
    }
    table(
        "A step of Q-learning with its sampling, at discount 0.99 and radius 0.2 against 0",
        &["Model", "Terminal states", "Robust ns", "Ordinary ns", "Ratio"],
    );
    println!("{}", rows.join("\n"));
    Ok(())
}
