//! From parameters to policies.

use rmdp_core::Model;
use serde::{Deserialize, Serialize};

use crate::robustness::softmax;

/// How one parameter `θ(s,a)` for each pair of a model makes a policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parameterization {
    /// `π = θ`. After each step, each state's row is projected onto the simplex.
    #[default]
    Direct,
    /// `π(a|s) ∝ exp θ(s,a)`. It only approaches a deterministic policy, so it takes more steps.
    Softmax,
}

impl Parameterization {
    /// Each pair's probability.
    pub(super) fn policy(self, model: &Model, parameters: &[f64]) -> Vec<f64> {
        let mut policy = parameters.to_vec();
        if self == Self::Softmax {
            for state in 0..model.state_count() {
                softmax(&mut policy[model.pairs(state)]);
            }
        }
        policy
    }
}

/// Moves `row` to the nearest distribution in Euclidean distance: `max(row − threshold, 0)`.
pub(super) fn project(row: &mut [f64]) {
    // A common shift changes nothing, and keeps a long step from swallowing the 1 below.
    let top = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    row.iter_mut().for_each(|entry| *entry -= top);
    let mut sorted = row.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let (mut sum, mut threshold) = (0.0, f64::NEG_INFINITY);
    for (count, entry) in (1..).zip(sorted) {
        sum += entry;
        threshold = threshold.max((sum - 1.0) / f64::from(count));
    }
    row.iter_mut().for_each(|entry| *entry = (*entry - threshold).max(0.0));
}

#[cfg(test)]
mod tests {
    #[test]
    fn projection_shifts_the_kept_entries_equally() {
        let mut row = [1.0, -3.0, 0.5];
        super::project(&mut row);
        assert_eq!(row, [0.75, 0.0, 0.25]);
    }
}
