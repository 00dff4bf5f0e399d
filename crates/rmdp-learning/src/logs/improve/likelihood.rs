//! An upper confidence bound on the mean of numbers that have a known top.
//!
//! For a mean `μ` and a stake `λ` up to `1 / (top − μ)`, the product of `1 − λ (z − μ)` over the numbers `z` is a
//! martingale. So is its average over the stakes under the arcsine law, which is at least the best stake's product over
//! `2 √(n + 1)` (Cover and Ordentlich, 1996). By Ville's inequality, then, with probability `1 − η` and for all `n` at
//! once, `μ` is at most
//!
//! ```text
//! max q·z  over the q on (−∞, top] with  n · KL(p̂ ‖ q) ≤ ln(1/η) + ln(2 √(n + 1)).
//! ```
//!
//! That is a support function, and its radius does not grow with the number of outcomes.

const MOST_STEPS: usize = 100;
/// The bound is flat in the stake at its least, so its own error is about the square of this.
const ACCURACY: f64 = 1e-8;

/// The radius for `n` numbers, at a `surprise` of `ln(1/η)`.
pub(super) fn radius(n: f64, surprise: f64) -> f64 {
    (surprise + std::f64::consts::LN_2 + 0.5 * n.ln_1p()) / n
}

/// The bound, and the `q` that attains it.
pub(super) struct Tilt {
    pub bound: f64,
    mean: f64,
    stake: f64,
    scale: f64,
}

impl Tilt {
    /// For `numbers`, each with its share, and none above `top`. The dual is the least over the stakes of
    /// `mean + (1 − exp(A − radius)) / λ`, with `A = p̂·ln(1 − λ (z − mean))`, so any stake gives a valid bound.
    pub fn new(numbers: &[(f64, f64)], top: f64, radius: f64) -> Self {
        let mean: f64 = numbers.iter().map(|(z, share)| share * z).sum();
        let highest = numbers.iter().map(|&(z, _)| z).fold(f64::NEG_INFINITY, f64::max);
        let (mut low, mut high) = (0.0, (top.max(highest) - mean).recip());
        if !(0.0..f64::INFINITY).contains(&high) {
            return Self { bound: top, mean, stake: 0.0, scale: 1.0 };
        }
        let variance: f64 = numbers.iter().map(|(z, share)| share * (z - mean).powi(2)).sum();
        let (mut stake, mut found) =
            ((2.0 * radius / variance).sqrt().min(high), Self { bound: top, mean, stake: 0.0, scale: 0.0 });
        let largest = high;
        for _ in 0..MOST_STEPS {
            let [mut logarithm, mut ratio, mut curvature] = [0.0; 3];
            for (z, share) in numbers {
                let bet = (stake * (z - mean)).min(1.0);
                let odds = bet / (1.0 - bet);
                logarithm += share * (-bet).ln_1p();
                (ratio, curvature) = (ratio + share * odds, curvature + share * odds * odds);
            }
            let excess = logarithm + ratio.ln_1p() - radius;
            if excess.is_finite() {
                let bound = (mean - (logarithm - radius).exp_m1() / stake).min(top);
                found =
                    Self { bound, mean, stake, scale: (logarithm - radius).exp().min(1.0 / (1.0 + ratio)) };
            }
            *(if excess <= 0.0 { &mut low } else { &mut high }) = stake;
            if excess.abs() <= ACCURACY * radius || low == largest || high - low <= f64::EPSILON * high {
                break;
            }
            let newton = stake * (1.0 - excess * (1.0 + ratio) / (curvature - ratio * ratio));
            stake = match newton {
                _ if low < newton && newton < high => newton,
                _ if high == largest && stake < largest && top > highest => largest,
                _ => f64::midpoint(low, high),
            };
        }
        found
    }

    /// `q / p̂` for the number `z`. What those leave goes to the top.
    pub fn ratio(&self, z: f64) -> f64 {
        self.scale / (1.0 - self.stake * (z - self.mean))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coin_has_the_bound_of_its_relative_entropy() {
        for (p, radius) in [(0.3, 0.05), (0.01, 1e-9), (0.9, 0.5), (1e-6, 2.0)] {
            let tilt = Tilt::new(&[(0.0, 1.0 - p), (1.0, p)], 1.0, radius);
            let q = tilt.bound;
            let entropy = p * (p / q).ln() + (1.0 - p) * ((q - p) / (1.0 - q)).ln_1p();
            assert!((entropy / radius - 1.0).abs() < 1e-6, "{p}: {entropy}");
            assert!((1.0 - (1.0 - p) * tilt.ratio(0.0) - q).abs() < 1e-7);
        }
    }

    #[test]
    fn an_unseen_top_gets_the_mass_that_the_radius_allows() {
        let tilt = Tilt::new(&[(2.0, 1.0)], 10.0, 0.1);
        assert!((tilt.ratio(2.0) - (-0.1_f64).exp()).abs() < 1e-15);
        assert!((tilt.bound - (10.0 - 8.0 * (-0.1_f64).exp())).abs() < 1e-14);
    }
}
