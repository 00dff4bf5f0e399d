//! The payoffs that a log or a simulator shows for one transition.

use serde::{Deserialize, Serialize};

/// The most outcomes that are kept apart for one transition.
const MOST_OUTCOMES: usize = 256;

/// The count, mean and spread of some numbers, updated without cancellation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moments {
    pub count: u64,
    pub mean: f64,
    /// `Σ (x − mean)²`.
    pub squares: f64,
}

impl Moments {
    #[inline]
    pub fn join(self, other: Self) -> Self {
        if self.count == 0 {
            return other;
        }
        let count = self.count + other.count;
        let (gap, share) = (other.mean - self.mean, other.count as f64 / count as f64);
        let squares = self.squares + other.squares + gap * gap * share * self.count as f64;
        Self { count, mean: self.mean + gap * share, squares }
    }
}

/// Each distinct payoff with its count. Where there are more than [`MOST_OUTCOMES`], as with measured
/// costs, those that lie in one cell of an even grid are pooled, and the grid is as fine as that allows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Payoffs {
    /// Ascending, each with the lower end of its cell.
    outcomes: Vec<(f64, Moments)>,
    /// The width of a cell: a power of two, or 0 while every payoff is apart.
    width: f64,
}

impl Payoffs {
    #[inline]
    pub fn add(&mut self, moments: Moments) {
        let cell = self.cell(moments.mean);
        let at = self.outcomes.partition_point(|&(other, _)| other < cell);
        match self.outcomes.get_mut(at) {
            Some((other, own)) if *other == cell => *own = own.join(moments),
            _ => {
                // Most transitions have one payoff, and a vector starts with room for four.
                self.outcomes.reserve_exact(usize::from(self.outcomes.is_empty()));
                self.outcomes.insert(at, (cell, moments));
                self.coarsen();
            }
        }
    }

    pub fn join(&mut self, other: Self) {
        if self.outcomes.is_empty() {
            return *self = other;
        }
        other.outcomes().for_each(|moments| self.add(moments));
    }

    /// From the least payoff to the largest.
    pub fn outcomes(&self) -> impl Iterator<Item = Moments> {
        self.outcomes.iter().map(|&(_, moments)| moments)
    }

    /// Whether some payoffs that differ have been pooled.
    pub fn is_pooled(&self) -> bool {
        self.width > 0.0
    }

    #[inline]
    fn cell(&self, payoff: f64) -> f64 {
        // With no width, or one too small to divide by, a payoff is a cell of its own.
        Some((payoff / self.width).floor() * self.width).filter(|cell| cell.is_finite()).unwrap_or(payoff)
    }

    fn coarsen(&mut self) {
        while self.outcomes.len() > MOST_OUTCOMES {
            // The search starts from the closest two, so that a far outlier does not pool all the others.
            let gaps = self.outcomes.windows(2).map(|two| two[1].0 - two[0].0);
            let closest = gaps.fold(f64::MAX, f64::min).log2().floor().exp2();
            self.width = closest.max(2.0 * self.width).max(f64::MIN_POSITIVE);
            let mut outcomes = std::mem::take(&mut self.outcomes);
            outcomes.iter_mut().for_each(|(cell, _)| *cell = self.cell(*cell));
            outcomes.dedup_by(|next, kept| {
                let shared = next.0 == kept.0;
                kept.1 = if shared { kept.1.join(next.1) } else { kept.1 };
                shared
            });
            self.outcomes = outcomes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_payoffs_keep_their_mean_their_outlier_and_nearly_all_their_spread() {
        let mut payoffs = Payoffs::default();
        let numbers = || (0..10_000).map(|i| 1e6 + (f64::from(i) * 0.618_033_988_75).fract()).chain([1e9]);
        numbers().for_each(|mean| payoffs.add(Moments { count: 1, mean, squares: 0.0 }));
        let outcomes: Vec<_> = payoffs.outcomes().collect();
        assert!(payoffs.is_pooled() && (MOST_OUTCOMES / 2..=MOST_OUTCOMES).contains(&outcomes.len()));

        let (outlier, others) = outcomes.split_last().unwrap();
        assert_eq!((outlier.count, outlier.mean), (1, 1e9));
        let whole = others.iter().copied().fold(Moments::default(), Moments::join);
        let hidden: f64 = others.iter().map(|moments| moments.squares).sum();
        assert!((whole.mean - 1e6 - 0.5).abs() < 1e-3 && hidden < 1e-4 * whole.squares);
    }
}
