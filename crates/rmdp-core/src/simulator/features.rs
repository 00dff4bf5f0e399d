//! States as vectors, for learners that approximate.

use serde::{Deserialize, Serialize};

/// A map `φ` from states to sparse vectors. Default step sizes assume `‖φ‖₂ ≤ 1`.
pub trait Features<State> {
    /// The length of `φ`.
    fn dimension(&self) -> usize;

    /// Replaces `out` with the entries `(index, value)` of `φ(state)`. Indices are distinct and below
    /// the dimension, and entries left out are zero.
    fn write(&self, state: &State, out: &mut Vec<(usize, f64)>);
}

/// One indicator for each state, which makes a linear learner a tabular one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OneHot {
    states: usize,
}

impl OneHot {
    /// Indicators of the numbers below `states`.
    pub fn new(states: usize) -> Self {
        Self { states }
    }
}

impl Features<usize> for OneHot {
    fn dimension(&self) -> usize {
        self.states
    }

    #[inline]
    fn write(&self, state: &usize, out: &mut Vec<(usize, f64)>) {
        out.clear();
        out.push((*state, 1.0));
    }
}
