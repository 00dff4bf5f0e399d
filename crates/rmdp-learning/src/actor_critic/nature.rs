//! Nature's side of the game.

use rand::{Rng, RngExt};
use rmdp_core::kernel::dot;
use serde::{Deserialize, Serialize};

use super::Candidates;
use crate::Robustness;
use crate::robustness::softmax;

/// The adversary's step for each sample drawn, on values in units of the largest cost.
const ADVERSARY_STEP: f64 = 2.5e-4;

/// How an [`ActorCritic`](crate::ActorCritic) uses the radius `R`.
///
/// The two baselines perturb the training run and then learn as if `R` were 0, so they ignore
/// smoothing, and their critics do not estimate worst-case values. Without terminal states RARL
/// has the robust optimal policy too, since both amount to the shorter discount `β`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Variant {
    /// The critic's target holds the worst case.
    #[default]
    Robust,
    /// With probability `R` the agent observes a uniformly drawn candidate state. Dynamics, costs
    /// and the actions on offer follow the true state.
    Arpl,
    /// With probability `R` the next state comes from an adversary, a softmax over the candidate
    /// states that climbs the critic's values. On a reservoir it is weak, because it forgets a
    /// state that is replaced.
    Rarl,
}

/// Nature's answer to the critic, as of the last refresh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Nature {
    /// `M(V)`, in units of the largest cost.
    pub maximum: f64,
    /// Running sums of the distribution over the candidates.
    cumulative: Vec<f64>,
    /// How many of those were live. A reservoir may have grown since.
    live: usize,
    /// RARL's logits.
    logits: Vec<f64>,
}

impl Nature {
    /// Takes the worst case of the candidates' `values`, of which the first `live` are live.
    pub fn maximize(&mut self, robustness: Robustness, mut values: Vec<f64>, live: usize) {
        self.maximum = robustness.maximum(&mut values);
        self.play(values, live);
    }

    /// Takes the adversary's gradient step `z += η γR/(1 − γ) q (V − q·V)`, worth `samples` samples.
    pub fn climb(&mut self, robustness: Robustness, values: &[f64], live: usize, samples: u64) {
        self.logits.resize(values.len(), 0.0);
        let mut weights = self.logits.clone();
        softmax(&mut weights);
        let mean = dot(&weights, values);
        let step = ADVERSARY_STEP * samples as f64 * robustness.nature_weight() / (1.0 - robustness.discount);
        for ((logit, q), value) in self.logits.iter_mut().zip(&weights).zip(values) {
            *logit += step * q * (value - mean);
        }
        self.play(weights, live);
    }

    /// Forgets what the adversary learned about a replaced candidate.
    pub fn forget(&mut self, slot: usize) {
        if let Some(logit) = self.logits.get_mut(slot) {
            *logit = 0.0;
        }
    }

    /// Nature's next state, or `None` for a terminal one.
    pub fn draw<State: Clone>(&self, candidates: &Candidates<State>, rng: &mut impl Rng) -> Option<State> {
        let level = rng.random::<f64>() * self.cumulative.last()?;
        let slot = self.cumulative.partition_point(|&sum| sum <= level);
        candidates.live[..self.live].get(slot).cloned()
    }

    fn play(&mut self, mut weights: Vec<f64>, live: usize) {
        (1..weights.len()).for_each(|i| weights[i] += weights[i - 1]);
        (self.cumulative, self.live) = (weights, live);
    }
}
