//! Step sizes.

use rmdp_core::parameter;
use serde::{Deserialize, Serialize};

use crate::LearnError;

/// The step size `initial / (1 + rate · n)^power`, after `n` earlier updates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    initial: f64,
    rate: f64,
    power: f64,
}

/// How a step falls: it is divided by `(1 + rate · n)^power`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decay {
    /// How soon the fall sets in.
    pub rate: f64,
    /// How steep it becomes.
    pub power: f64,
}

impl Schedule {
    /// A falling step. Its sum diverges and its squares' converges for a power in `(½, 1]`.
    ///
    /// # Errors
    /// Unless `initial` is positive, the others are at least 0, and all are finite.
    pub fn new(initial: f64, Decay { rate, power }: Decay) -> Result<Self, LearnError> {
        parameter::positive("step size", initial)?;
        for value in [rate, power] {
            parameter::require(
                value >= 0.0 && value.is_finite(),
                "step size's decay",
                "finite and at least 0",
                value,
            )?;
        }
        Ok(Self { initial, rate, power })
    }

    /// A step that never changes.
    ///
    /// # Errors
    /// Unless it is positive and finite.
    pub fn constant(step: f64) -> Result<Self, LearnError> {
        Self::new(step, Decay { rate: 0.0, power: 1.0 })
    }

    /// The step after `updates` earlier ones.
    #[inline]
    pub fn at(&self, updates: u64) -> f64 {
        let base = 1.0 + self.rate * updates as f64;
        self.initial / if self.power == 1.0 { base } else { base.powf(self.power) }
    }
}
