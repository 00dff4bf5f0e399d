//! The gain and bias of a chain with any number of recurrent classes.

use super::{Chain, System};
use crate::vector::magnitude;

/// Lazy steps of the chain that show where each class spends its time.
const OCCUPANCY_STEPS: usize = 30;

/// The solution of `g = Pg` and `g + h = c + Ph`.
pub(crate) struct GainAndBias {
    pub gains: Vec<f64>,
    /// Zero at one state of each recurrent class.
    pub bias: Vec<f64>,
    /// The largest absolute `c` of a recurrent state, which the rounding of `g` scales with.
    pub recurrent_cost: f64,
}

impl Chain {
    /// Evaluates the chain under the costs `c`.
    ///
    /// Each recurrent class is cut at an anchor. Its gain is the expected cost of a tour from the
    /// anchor back to it, over the tour's expected length. Every other state's gain is that of
    /// the anchor it ends up at, and the bias is the cost in excess of the gain on the way there.
    pub fn gain_and_bias(&mut self, costs: &[f64]) -> GainAndBias {
        let classes = self.closed_classes();
        let anchors = self.anchors(&classes);
        let mut pinned = vec![false; self.states];
        anchors.iter().for_each(|&anchor| pinned[anchor] = true);
        let system = System::new(self, 1.0, |state| pinned[state]);
        let mut experience = self.experience;
        let mut solve =
            |rhs: &[f64], accuracy: f64| system.solve(rhs, None, accuracy * magnitude(rhs), &mut experience);
        let recurrent = || {
            classes.iter().zip(&anchors).flat_map(|(class, &anchor)| class.iter().map(move |&s| (s, anchor)))
        };

        let (mut excess, mut steps) = (vec![0.0; self.states], vec![0.0; self.states]);
        for (state, anchor) in recurrent().filter(|(state, anchor)| state != anchor) {
            (excess[state], steps[state]) = (costs[state] - costs[anchor], 1.0);
        }
        let (excess, steps) = (solve(&excess, 1e-10), solve(&steps, 1e-10));
        let mut at_anchors = vec![0.0; self.states];
        for &anchor in &anchors {
            let after = |x: &[f64]| self.row(anchor).map(|(target, q)| q * x[target]).sum::<f64>();
            at_anchors[anchor] = costs[anchor] + after(&excess) / (1.0 + after(&steps));
        }
        let first = at_anchors[anchors[0]];
        anchors.iter().for_each(|&anchor| at_anchors[anchor] -= first);
        let mut gains = solve(&at_anchors, 1e-15);
        recurrent().for_each(|(state, anchor)| gains[state] = at_anchors[anchor]);
        gains.iter_mut().for_each(|gain| *gain += first);

        let surplus: Vec<f64> =
            (0..self.states).map(|s| if pinned[s] { 0.0 } else { costs[s] - gains[s] }).collect();
        let bias = solve(&surplus, 1e-10);
        self.experience = experience;
        let recurrent_cost = recurrent().map(|(state, _)| costs[state].abs()).fold(0.0, f64::max);
        GainAndBias { gains, bias, recurrent_cost }
    }

    /// A much-visited state of each class. Tours from a rare one would be too long to subtract.
    fn anchors(&self, classes: &[Vec<usize>]) -> Vec<usize> {
        let (mut mass, mut next) = (vec![1.0; self.states], vec![0.0; self.states]);
        let states = || classes.iter().filter(|class| class.len() > 1).flatten().copied();
        for _ in 0..OCCUPANCY_STEPS {
            for state in states() {
                self.row(state).for_each(|(target, q)| next[target] += q * mass[state]);
            }
            states()
                .for_each(|state| mass[state] = 0.25 * mass[state] + 0.75 * std::mem::take(&mut next[state]));
        }
        let busiest = |class: &Vec<usize>| class.iter().copied().max_by(|&a, &b| mass[a].total_cmp(&mass[b]));
        classes.iter().filter_map(busiest).collect()
    }
}
