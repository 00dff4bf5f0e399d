//! Pseudo-transient continuation, which tames the simultaneous iteration on a slow chain.
//!
//! Choices that are not yet right can trap a play, and an exact evaluation then gives values so large that they
//! drown all that was known. A damped one solves `(σ + I − γP) δ = d`, which goes only as far as about `1/σ`
//! steps of value iteration. That leaves the residual `σδ`, and whatever else the next sweep finds comes from
//! changed choices. `σ` falls while that surprise is less than the residual that the step began with.

use super::engine::Engine;
use super::tuning;

pub(super) struct Damping {
    /// `σ`.
    pub rate: f64,
    rounds: u32,
    rises: u32,
}

impl Damping {
    pub fn new() -> Self {
        Self { rate: tuning::FIRST_DAMPING, rounds: 0, rises: 0 }
    }

    /// Takes in a step that began with the residual `width`, and the sweep after it.
    pub fn adapt(&mut self, engine: &Engine, width: f64) {
        let surprise = engine.surprises().half_width();
        // A surprise in a few states is a better choice that spreads, which damping would only hold back.
        let is_front = engine.surprised(surprise / tuning::FEW as f64) <= tuning::FEW;
        let [least, at_last, at_front, most] = tuning::DAMPING_CHANGE;
        let most = if self.rises >= tuning::RISES {
            at_last
        } else if is_front {
            at_front
        } else {
            most
        };
        let factor = (surprise / width).clamp(least, most);
        self.rises += u32::from(factor > 1.0);
        self.rate = (self.rate * factor).min(1.0);
        self.rounds += 1;
    }

    /// Whether it has become too small beside `leak` to matter.
    pub fn has_faded(&self, leak: f64) -> bool {
        self.rate < tuning::FADED * leak
    }

    pub fn has_failed(&self) -> bool {
        self.rounds > tuning::DAMPED_ROUNDS
    }
}
