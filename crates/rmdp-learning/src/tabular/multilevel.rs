//! The multi-level Monte Carlo estimator of a support function.

use rand::{Rng, RngExt};
use rmdp_core::{UncertaintySet, parameter};
use serde::{Deserialize, Serialize};

use super::rows::{Draw, EmpiricalRows};
use crate::LearnError;

/// The deepest level allowed, whose draws take 512 MiB.
const MOST_LEVELS: u32 = 24;

/// Estimates the worst case `σ(p, V)` over any set, from draws of `p` (Wang et al., 2023).
///
/// `σ` is concave in `p`, so an empirical row underestimates it. The estimator draws a level `N` in
/// `0..=L` with probability `p_N ∝ (1 − Ψ)ᴺ`, then `2ᴺ⁺¹` next states, and returns
///
/// `σ(one draw) + [σ(all) − (σ(first half) + σ(second half)) / 2] / p_N`.
///
/// The first term is averaged over all the draws, which keeps its mean and cuts its variance.
///
/// Its mean is that of `σ` on an empirical row of `2ᴸ⁺¹` draws. The default, `Ψ = ½` and `L = 14`,
/// takes 15 draws on average. An outcome much rarer than 10⁻⁴ needs a larger `L`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Multilevel {
    stopping: f64,
    deepest: u32,
}

impl Default for Multilevel {
    fn default() -> Self {
        Self { stopping: 0.5, deepest: Self::DEEPEST }
    }
}

impl Multilevel {
    /// The default `L`.
    pub const DEEPEST: u32 = 14;

    /// The estimator with `Ψ = stopping` and `L = deepest`.
    ///
    /// # Errors
    /// Unless `stopping` lies in `[0.01, 0.99]` and `deepest` is at most 24.
    pub fn new(stopping: f64, deepest: u32) -> Result<Self, LearnError> {
        let moderate = (0.01..=0.99).contains(&stopping);
        parameter::require(
            moderate,
            "probability of stopping at a level",
            "between 0.01 and 0.99",
            stopping,
        )?;
        parameter::require(deepest <= MOST_LEVELS, "deepest level", "at most 24", deepest.into())?;
        Ok(Self { stopping, deepest })
    }

    /// One estimate of the worst expected entry of `values`, over `set` around the row of `pair`.
    /// `draw` samples that row's next state.
    ///
    /// # Panics
    /// If `draw` gives a state that has no value, or the set does not cover `pair` and the states.
    pub fn support<R: Rng>(
        &self,
        set: &dyn UncertaintySet,
        values: &[f64],
        pair: usize,
        rng: &mut R,
        mut draw: impl FnMut(&mut R) -> u32,
    ) -> f64 {
        let level = self.level(rng);
        let mut draws: Vec<Draw> =
            (0..Self::draws(level)).map(|_| Draw { next: draw(rng), cost: 0.0, ends: false }).collect();
        self.combine(&mut EmpiricalRows::new(set, values), pair, level, &mut draws)
    }

    /// Whether the parameters are valid, and can give `level`.
    pub(super) fn reaches(&self, level: u32) -> bool {
        Self::new(self.stopping, self.deepest).is_ok() && level <= self.deepest
    }

    pub(super) fn draws(level: u32) -> usize {
        2 << level
    }

    fn probability(&self, level: u32) -> f64 {
        let survival = |levels| (0..levels).fold(1.0, |p, _| p * (1.0 - self.stopping));
        self.stopping * survival(level) / (1.0 - survival(self.deepest + 1))
    }

    pub(super) fn level(&self, rng: &mut impl Rng) -> u32 {
        let (mut level, mut p, mut draw) = (0, self.probability(0), rng.random::<f64>());
        while draw >= p && level < self.deepest {
            (level, p, draw) = (level + 1, p * (1.0 - self.stopping), draw - p);
        }
        level
    }

    /// The estimate from a level's draws, which it reorders.
    pub(super) fn combine(
        &self,
        rows: &mut EmpiricalRows<'_>,
        pair: usize,
        level: u32,
        draws: &mut [Draw],
    ) -> f64 {
        let count = draws.len();
        let (early, late) = draws.split_at_mut(count / 2);
        let halves = 0.5 * rows.support(pair, early) + 0.5 * rows.support(pair, late);
        let correction = (rows.support(pair, draws) - halves) / self.probability(level);
        if level == 0 {
            return halves + correction;
        }
        let share = |same: &mut [Draw]| same.len() as f64 / count as f64 * rows.support(pair, &mut same[..1]);
        draws.chunk_by_mut(|a, b| a == b).map(share).sum::<f64>() + correction
    }
}
