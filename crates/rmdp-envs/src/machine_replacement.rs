//! When to replace a machine that wears out.

use rmdp_core::{Model, ModelBuilder, Objective};

use crate::EnvError;
use crate::limits::{MAX_COUNT, check_builder_fits, check_count, check_finite, check_probability};

const KEEP: usize = 0;
const REPLACE: usize = 1;

/// A machine whose state is its level of wear, from 0 (new, the initial state) to broken.
///
/// `keep` costs `running_cost` times the level, and raises the level by one with probability `wear`.
/// A broken machine that is kept costs `breakdown_cost` and stays broken. `replace` costs
/// `replacement_cost` and leads to level 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MachineReplacement {
    /// The number of levels, new and broken included: 10 by default.
    pub levels: usize,
    /// The chance that a step wears the machine by one level: 0.2.
    pub wear: f64,
    /// The cost of a step, for each level of wear: 1.
    pub running_cost: f64,
    /// The cost of a step with a broken machine: 50.
    pub breakdown_cost: f64,
    /// The cost of a new machine: 30.
    pub replacement_cost: f64,
}

impl Default for MachineReplacement {
    fn default() -> Self {
        Self { levels: 10, wear: 0.2, running_cost: 1.0, breakdown_cost: 50.0, replacement_cost: 30.0 }
    }
}

impl MachineReplacement {
    /// The transition table.
    ///
    /// # Errors
    /// If there are fewer than 2 levels or more than memory holds, `wear` is not a probability, or
    /// a cost is not finite.
    pub fn model(&self) -> Result<Model, EnvError> {
        check_count("levels", self.levels, 2..=MAX_COUNT)?;
        check_probability("wear", self.wear)?;
        check_finite("running-cost", self.running_cost)?;
        check_finite("breakdown-cost", self.breakdown_cost)?;
        check_finite("replacement-cost", self.replacement_cost)?;
        check_builder_fits("a machine with this many levels", 3.0 * self.levels as f64)?;

        let broken = self.levels - 1;
        let mut builder = ModelBuilder::new(self.levels, ["keep", "replace"], Objective::Minimize)?;
        builder.initial_state(0);
        for level in 0..self.levels {
            if level == broken {
                builder.transition(level, KEEP, level, 1.0, self.breakdown_cost)?;
            } else {
                let cost = self.running_cost * level as f64;
                builder.transition(level, KEEP, level, 1.0 - self.wear, cost)?;
                builder.transition(level, KEEP, level + 1, self.wear, cost)?;
            }
            builder.transition(level, REPLACE, 0, 1.0, self.replacement_cost)?;
        }
        Ok(builder.build()?)
    }
}
