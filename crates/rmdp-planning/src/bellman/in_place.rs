//! A Gauss–Seidel sweep, in which each backup already sees the ones before it.

use rmdp_core::kernel;

use super::{Bellman, Evaluator, prepare};
use crate::vector::magnitude;

impl Bellman<'_> {
    /// Backs `values` up in place, in the given order of states.
    ///
    /// Where values flow from a goal, a better action near it changes what is best further out.
    /// An ordinary sweep takes that one state further, and this one all the way. The result only
    /// proposes values: what the set prepared goes stale along the way.
    pub fn apply_in_place(&mut self, values: &mut [f64], order: &[u32]) {
        let (problem, scale) = (self.problem, self.problem.nature.sign() * self.discount);
        let start: Vec<f64> = values.iter().map(|value| scale * value).collect();
        let (mut continuation, sweep) = (start.clone(), prepare(problem, &start));
        let base = Evaluator::new(problem, &sweep, &start, magnitude(values), self.accuracy);
        let parts = problem.model.parts();
        for (index, state) in order.iter().map(|&state| state as usize).enumerate() {
            // The order jumps about in memory. A row's offsets must arrive before it can be asked for.
            let ahead =
                |steps| order.get(index + steps).map_or(0..0, |&state| problem.model.pairs(state as usize));
            kernel::prefetch(&parts.row_starts[ahead(8)]);
            let rows = parts.row_starts[ahead(4).start]..parts.row_starts[ahead(4).end];
            kernel::prefetch(&parts.targets[rows.clone()]);
            kernel::prefetch(&parts.probabilities[rows]);
            let block = &mut self.blocks[state >> self.block_states.trailing_zeros()];
            if let Some(value) = block.improve(&base.reading(&continuation), state) {
                (values[state], continuation[state]) = (value, scale * value);
            }
        }
        problem.peers.share(values);
    }
}
