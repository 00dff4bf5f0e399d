//! Pseudo-transient continuation, which tames the simultaneous iteration on a slow chain.
//!
//! Choices that are not yet right can trap a play, and an exact evaluation then gives values so large that they
//! drown all that was known. A damped one solves `(σ + I − γP) δ = d`, which goes only as far as about `1/σ`
//! steps of value iteration. That leaves the residual `σδ`, and whatever else the next sweep finds is a surprise
//! that comes from changed choices. `σ` is controlled like a trust region, by the size of that surprise.

use super::engine::{Engine, Snapshot};
use super::tuning;

pub(super) struct Damping {
    /// `σ`.
    pub rate: f64,
    rounds: u32,
    /// The least residual so far, which value iteration would never exceed.
    least: f64,
    /// The rounds since the residual was last near that.
    astray: u32,
    accepted: Snapshot,
}

impl Damping {
    pub fn from(accepted: Snapshot) -> Self {
        Self { rate: tuning::FIRST_DAMPING, rounds: 0, least: f64::INFINITY, astray: 0, accepted }
    }

    /// Judges a step that took the residual from `width` to `new_width`. Says whether it was undone.
    pub fn adapt(&mut self, engine: &mut Engine, width: f64, new_width: f64) -> bool {
        (self.least, self.rounds) = (self.least.min(width), self.rounds + 1);
        self.astray = if width > tuning::REJECTION * self.least { self.astray + 1 } else { 0 };
        let surprises = engine.surprises().including(0.0);
        // Surprises of one sign are one player's improvements, and those in a few states a choice that spreads.
        // Damping would only hold either back.
        let conflict = (-surprises.low).sqrt() * surprises.high.sqrt() / self.least;
        let is_front = engine.surprised(surprises.half_width() / tuning::FEW as f64) <= tuning::FEW;
        let [fastest, slowest, rise] = tuning::DAMPING_CHANGE;
        self.rate *= match conflict > 1.0 && !is_front {
            true => conflict.min(rise).min(self.rate.recip()),
            false => conflict.max(surprises.half_width() / width).clamp(fastest, slowest),
        };
        if conflict > tuning::REJECTION && !is_front && new_width > width {
            self.accepted.restore(engine, |_| true);
            return true;
        }
        self.accepted = Snapshot::of(engine);
        false
    }

    /// Whether it has become too small beside `leak` to matter.
    pub fn has_faded(&self, leak: f64) -> bool {
        self.rate < tuning::FADED * leak
    }

    pub fn has_failed(&self) -> bool {
        self.rounds > tuning::DAMPED_ROUNDS || self.astray > tuning::PATIENCE
    }
}
