//! A robot that collects cans on one battery.

use rmdp_core::{Model, ModelBuilder, Objective};

use crate::EnvError;
use crate::limits::check_probability;

const HIGH: usize = 0;
const LOW: usize = 1;
const STRANDED: usize = 2;

const SEARCH: usize = 0;
const WAIT: usize = 1;
const RECHARGE: usize = 2;
const RESCUE: usize = 3;

/// A robot whose battery is `high` (the initial state) or `low`, or that is `stranded`.
///
/// | State | Action | Cost | Next state |
/// |---|---|---|---|
/// | `high` | `search` | −2 | `high` with probability `stay_high`, else `low` |
/// | `low` | `search` | −2 | `low` with probability `stay_low`, else `stranded` |
/// | `high`, `low` | `wait` | −1 | the same |
/// | `low` | `recharge` | 0 | `high` |
/// | `stranded` | `rescue` | 3 | `high` |
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecyclingRobot {
    /// The chance that a search leaves a high battery high: 0.7 by default.
    pub stay_high: f64,
    /// The chance that a search on a low battery does not strand the robot: 0.9.
    pub stay_low: f64,
}

impl Default for RecyclingRobot {
    fn default() -> Self {
        Self { stay_high: 0.7, stay_low: 0.9 }
    }
}

impl RecyclingRobot {
    /// The transition table.
    ///
    /// # Errors
    /// If a parameter is not a probability.
    pub fn model(&self) -> Result<Model, EnvError> {
        check_probability("stay-high", self.stay_high)?;
        check_probability("stay-low", self.stay_low)?;
        let (states, actions) = (["high", "low", "stranded"], ["search", "wait", "recharge", "rescue"]);
        let mut builder = ModelBuilder::new(states, actions, Objective::Minimize)?;
        builder
            .initial_state(HIGH)
            .transition(HIGH, SEARCH, HIGH, self.stay_high, -2.0)?
            .transition(HIGH, SEARCH, LOW, 1.0 - self.stay_high, -2.0)?
            .transition(HIGH, WAIT, HIGH, 1.0, -1.0)?
            .transition(LOW, SEARCH, LOW, self.stay_low, -2.0)?
            .transition(LOW, SEARCH, STRANDED, 1.0 - self.stay_low, -2.0)?
            .transition(LOW, WAIT, LOW, 1.0, -1.0)?
            .transition(LOW, RECHARGE, HIGH, 1.0, 0.0)?
            .transition(STRANDED, RESCUE, HIGH, 1.0, 3.0)?;
        Ok(builder.build()?)
    }
}
