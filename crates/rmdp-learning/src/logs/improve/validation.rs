//! How far the data let a policy move from the baseline.
//!
//! Each of three folds judges the safe and the bold policy that the other two choose. One fold alone would miss most of
//! the gains in a short log. If neither policy clearly gains, the baseline stays. Otherwise the result is the boldest
//! blend of the two that gains at the confidence.

use super::estimate::{Influence, Noisy};
use super::sample::Sample;

pub(super) const FOLDS: usize = 3;
/// The blends are this many steps apart, from safe to bold.
pub(super) const BLENDS: usize = 20;
/// A step helps to choose the policies that the other folds judge, which can double the variance of the folds' mean. The
/// safe policy has less choice. Its factor is what keeps false claims under 5% where all actions are alike.
const BOLD_WIDENING: f64 = std::f64::consts::SQRT_2;
const SAFE_WIDENING: f64 = 1.2;
/// A log counts as short up to this many steps a pair.
const SHORT_LOG: f64 = 40.0;

/// How a log is spent. In a short one, finding a gain comes first. A long one can afford a narrow interval and a tight
/// guarantee, so it holds out more, and keeps to better known actions.
pub(super) struct Plan {
    /// The folds' shares of the steps. The last judges the result, and has from a third to two thirds.
    pub shares: [f64; FOLDS],
    /// The standard errors that a choice is charged: from ½ to 2.
    pub standard_errors: f64,
}

impl Plan {
    pub fn new(steps_per_pair: f64) -> Self {
        let length = (steps_per_pair / SHORT_LOG).powf(0.25).clamp(1.0, 2.0);
        let each = 1.0 / (3.0 * length);
        Self { shares: [each, each, 1.0 - 2.0 * each], standard_errors: length * length / 2.0 }
    }
}

/// What one fold says of each blend's cost, less the baseline's.
pub(super) struct Verdicts([Noisy; BLENDS + 1]);

impl Verdicts {
    /// To first order, a blend's difference is the blend of the two differences.
    pub fn new(sample: &Sample<'_>, [safe, bold]: &[Influence; 2]) -> Self {
        Self(std::array::from_fn(|blend| {
            let share = blend as f64 / BLENDS as f64;
            safe.combined(1.0 - share, bold, share).noisy(sample)
        }))
    }
}

/// The boldest blend that the `folds` support, if any. It must also gain on the last fold, whose policies it blends.
pub(super) fn boldest(folds: &[Verdicts], shares: &[f64], confidence: f64) -> Option<usize> {
    let pooled =
        |blend: usize| Noisy::mean(&folds.iter().map(|fold| fold.0[blend]).collect::<Vec<_>>(), shares);
    // Two policies are tried, so each has half the risk.
    let is_clear = |blend, widened| pooled(blend).shows_gain(f64::midpoint(confidence, 1.0), widened);
    let gains = |&blend: &usize| {
        pooled(blend).shows_gain(confidence, 1.0) && folds.last().is_some_and(|own| own.0[blend].value < 0.0)
    };
    (0..=BLENDS).rev().find(gains).filter(|_| is_clear(0, SAFE_WIDENING) || is_clear(BLENDS, BOLD_WIDENING))
}
