//! Random actions that last, so that a trajectory gets far from where it would have gone.

use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// The chance of beginning a random action halves in this many steps, and falls no lower than the least.
const FIRST_STEPS: f64 = 4000.0;
const LEAST_CHANCE: f64 = 0.02;
const LONGEST: f64 = 100.0;

/// Now and then holds a random action, for at least `n` steps with probability `1/n`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Exploration {
    action: usize,
    steps_left: u32,
    /// The steps since the first that was better or worse than another.
    informed: u64,
}

impl Exploration {
    /// The next action, unless it is to follow the policy.
    pub fn action(&mut self, allowed: &[bool], is_informed: bool, rng: &mut impl Rng) -> Option<usize> {
        self.informed += u64::from(is_informed);
        if self.steps_left == 0 || allowed.get(self.action) != Some(&true) {
            self.steps_left = 0;
            if !rng.random_bool((FIRST_STEPS / (FIRST_STEPS + self.informed as f64)).max(LEAST_CHANCE)) {
                return None;
            }
            self.action = (0..allowed.len()).filter(|&action| allowed[action]).choose(rng)?;
            self.steps_left = rng.random::<f64>().recip().min(LONGEST) as u32;
        }
        self.steps_left -= 1;
        Some(self.action)
    }
}
