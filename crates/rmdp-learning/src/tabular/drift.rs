//! Telling when relative value iteration has no single gain to find.
//!
//! If states differ in gain, their relative values drift apart for ever, by that difference for
//! each unit of step size. Otherwise they settle, and the rates of drift fall to 0.

use serde::{Deserialize, Serialize};

use super::table::averaging_step;

/// Before this many sweeps, values that will settle still move as fast as those that will not.
const FEWEST_SWEEPS: u64 = 100;

/// A rate's margin is this many times its deviation over `√sweeps`: about four standard errors.
const MARGIN: f64 = 6.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Drift {
    /// For each state, running means of its rate and of that rate's absolute deviation.
    rates: Vec<(f64, f64)>,
    sweeps: u64,
    /// The sum of the step sizes.
    elapsed: f64,
}

impl Drift {
    pub fn new(states: usize) -> Self {
        Self { rates: vec![(0.0, 0.0); states], sweeps: 0, elapsed: 0.0 }
    }

    pub fn state_count(&self) -> usize {
        self.rates.len()
    }

    /// Records a sweep that moved the values from `before` to `after` with this step size.
    pub fn record(&mut self, before: &[f64], after: &[f64], step: impl Fn(u64) -> f64) {
        let (step, weight) = (step(self.sweeps), averaging_step(self.sweeps));
        for ((mean, deviation), (before, after)) in self.rates.iter_mut().zip(before.iter().zip(after)) {
            let surprise = (after - before) / step - *mean;
            if surprise.is_finite() {
                *mean += weight * surprise;
                *deviation += weight * (surprise.abs() - *deviation);
            }
        }
        self.sweeps = self.sweeps.saturating_add(1);
        self.elapsed += step;
    }

    /// Whether the rates differ, beyond noise and rounding, by enough to explain a quarter of the
    /// span of `values`.
    pub fn persists(&self, values: &[f64]) -> bool {
        let margin = MARGIN / (self.sweeps as f64).sqrt();
        let top = |numbers: &mut dyn Iterator<Item = f64>| numbers.fold(f64::NEG_INFINITY, f64::max);
        let rising = top(&mut self.rates.iter().map(|(mean, deviation)| mean - margin * deviation));
        let falling = top(&mut self.rates.iter().map(|(mean, deviation)| -mean - margin * deviation));
        let (highest, lowest) = (top(&mut values.iter().copied()), -top(&mut values.iter().map(|v| -v)));
        let rounding = 1e-9 * highest.abs().max(lowest.abs());
        self.sweeps >= FEWEST_SWEEPS
            && (rising + falling) * self.elapsed > 0.25 * (highest - lowest) + rounding
    }
}
