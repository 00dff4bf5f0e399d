//! Confidence bounds for one state-action pair. Each takes its *surprise*, `ln(1/η)` for a failure
//! probability `η`.

use std::f64::consts::LN_2;

use statrs::function::beta::beta_reg;

use crate::payoffs::Moments;

/// The surprise for each of a pair's two bounds, on its transitions and on its cost:
/// `η = δ / (2 N (N + 1) n (n + 1))` after `n` visits, with `N` pairs tried.
///
/// The log decides both `n` and `N`. So the `j`-th pair to be tried gets `δ / (j (j + 1))`, which is
/// at least `δ / (N (N + 1))`, and its `n`-th visit `1 / (n (n + 1))` of that. Both series sum to 1.
pub(super) fn surprise(confidence: f64, pairs: usize, visits: u64) -> f64 {
    let share = |count: f64| count.ln() + count.ln_1p();
    LN_2 + share(pairs as f64) + share(visits as f64) - (-confidence).ln_1p()
}

/// Weissman's radius for `k` successors, `½ √((2/n) ln((2ᵏ − 2)/η))`, capped at 1.
pub(super) fn tv_radius(visits: u64, successors: usize, surprise: f64) -> f64 {
    if successors == 1 {
        return 0.0;
    }
    let k = successors as f64;
    let subsets = k * LN_2 + (-(1.0 - k).exp2()).ln_1p();
    ((subsets + surprise) / (2.0 * visits as f64)).sqrt().min(1.0)
}

/// The Clopper–Pearson interval for one of `k` successors, with `η / 2k` in each tail.
pub(super) fn interval(hits: u64, visits: u64, successors: usize, surprise: f64) -> [f64; 2] {
    if successors == 1 {
        return [1.0; 2];
    }
    let surprise = surprise + (2.0 * successors as f64).ln();
    [least_chance(hits, visits, surprise), 1.0 - least_chance(visits - hits, visits, surprise)]
}

/// The `p` at which `hits` or more in `visits` has probability `η`, rounded down.
fn least_chance(hits: u64, visits: u64, surprise: f64) -> f64 {
    let (x, n) = (hits as f64, visits as f64);
    if hits == 0 {
        return 0.0;
    }
    if hits == visits {
        return (-surprise / n).exp();
    }
    // A library quantile works to an absolute tolerance, which these tails are far below.
    let (tail, mut low, mut high) = ((-surprise).exp(), 0.0, x / n);
    for _ in 0..40 {
        let middle = f64::midpoint(low, high);
        *(if beta_reg(x, n - x + 1.0, middle) <= tail { &mut low } else { &mut high }) = middle;
    }
    low
}

/// The empirical-Bernstein margin on the mean of numbers within a range of this `width`:
/// `√(2 v ln(2/η) / n) + 7 width ln(2/η) / (3 (n − 1))`, with `v` the sample variance.
pub(super) fn mean_margin(sample: Moments, width: f64, surprise: f64) -> f64 {
    if sample.count < 2 {
        return width;
    }
    let (n, log) = (sample.count as f64, surprise + LN_2);
    (2.0 * sample.squares / (n - 1.0) * log / n).sqrt() + 7.0 * log / (3.0 * (n - 1.0)) * width
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_tabulated_clopper_pearson_bounds() {
        // Two successors at η = 0.1 leave 2.5% in each tail.
        let [low, high] = interval(3, 10, 2, 10f64.ln());
        assert!((low - 0.066_739_5).abs() < 1e-6 && (high - 0.652_452_9).abs() < 1e-6);
    }

    #[test]
    fn a_far_tail_of_a_long_log_matches_the_normal_limit() {
        // Φ(−8) = 6.221e-16.
        let [low, high] = interval(5_000_000, 10_000_000, 2, -(4.0 * 6.221e-16f64).ln());
        let reach = 8.0 * (0.25f64 / 1e7).sqrt();
        assert!((0.5 - low - reach).abs() < 2e-7 && (high - 0.5 - reach).abs() < 2e-7);
    }

    #[test]
    fn the_radius_is_hoeffdings_for_two_successors_and_finite_for_a_million() {
        assert!((tv_radius(100, 2, 20f64.ln()) - (40f64.ln() / 200.0).sqrt()).abs() < 1e-15);
        assert!((tv_radius(50_000_000, 1_000_000, 0.0) - (LN_2 / 100.0).sqrt()).abs() < 1e-15);
    }
}
