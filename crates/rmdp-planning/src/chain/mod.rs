//! The Markov chain that is left when both players' choices are frozen, and its linear systems.
//!
//! Nothing here needs to be exact: a solution only proposes values, which the next Bellman sweep
//! certifies. Each method is tried while it pays, and hands over to a costlier one:
//!
//! | Method | Suits |
//! |---|---|
//! | Jacobi, ignoring the constant mode | chains that mix fast |
//! | Gauss–Seidel along the flow | chains that drift to a goal |
//! | BiCGSTAB on Gauss–Seidel | chains with a few slow modes |
//! | State elimination | small or thin chains, however slow |

mod elimination;
mod gain;
mod krylov;
mod order;
mod rows;
mod system;

use rayon::prelude::*;
use rmdp_core::kernel::gather_dot;

pub(crate) use self::rows::Rows;
use self::system::{Experience, System};
use crate::cluster::Peers;
use crate::graph::closed_classes;
use crate::vector::Span;

/// Jacobi gives up when three passes leave more than this share of the residual.
const SLOW_MIXING: f64 = 0.6;

/// A transition matrix `P`, in the Bellman operator's blocks of rows.
#[derive(Clone)]
pub(crate) struct Chain {
    states: usize,
    /// A power of two.
    block_states: usize,
    blocks: Vec<Rows>,
    /// What earlier solves found out, for the next one to go by.
    pub mixes_slowly: bool,
    experience: Experience,
    /// The states along the flow of the last slow chain that was corrected.
    pub order: Vec<u32>,
}

impl Chain {
    pub fn new(states: usize, block_states: usize) -> Self {
        let blocks = vec![Rows::new(); states.div_ceil(block_states)];
        Self {
            states,
            block_states,
            blocks,
            mixes_slowly: false,
            experience: Experience::default(),
            order: Vec::new(),
        }
    }

    /// A chain of the same model with other rows. An empty one is a self-loop.
    pub fn with_rows<I: Iterator<Item = (usize, f64)>>(&self, row: impl Fn(usize) -> I) -> Self {
        let mut rows = Rows::new();
        for state in 0..self.states {
            row(state).for_each(|(target, q)| rows.push(target as u32, q));
            rows.finish(state);
        }
        Self { block_states: self.states.next_power_of_two(), blocks: vec![rows], order: Vec::new(), ..*self }
    }

    /// Fills in the rows of the other processes' states.
    pub fn share(&mut self, peers: Peers<'_>) {
        let Some(whole) = peers.share_rows(|state| self.row(state)) else { return };
        for (rows, states) in self.blocks.iter_mut().zip(whole.chunks(self.block_states)) {
            rows.clear();
            for row in states {
                row.iter().for_each(|&(target, q)| rows.push(target as u32, q));
                rows.close();
            }
        }
    }

    /// The recurrent classes.
    pub fn closed_classes(&self) -> Vec<Vec<usize>> {
        closed_classes(self.states, |state| self.row(state).map(|(target, _)| target))
    }

    /// Moves `x` to the solution of `x = c + (1 − leak) Px`, in which `x = c` at `pinned` states,
    /// aiming for a residual of `target`. With no leak, every state must lead to a pinned one.
    pub fn total(&mut self, leak: f64, pinned: &[bool], c: &[f64], x: &mut Vec<f64>, target: f64) {
        self.experience.wary = true;
        *x = System::new(self, 1.0 - leak, |state| pinned[state]).solve(
            c,
            Some(x),
            target,
            &mut self.experience,
        );
    }

    pub fn blocks_mut(&mut self) -> &mut [Rows] {
        &mut self.blocks
    }

    /// The positive entries of the row of `state`.
    #[inline]
    pub fn row(&self, state: usize) -> impl Iterator<Item = (usize, f64)> + Clone + '_ {
        let (targets, weights) =
            self.blocks[state >> self.block_states.trailing_zeros()].row(state & (self.block_states - 1));
        targets.iter().zip(weights).filter(|(_, q)| **q > 0.0).map(|(&target, &q)| (target as usize, q))
    }

    /// Adds to `values` the `x` with `x = d + γPx`, aiming for a residual whose
    /// half-width is `target`.
    pub fn correct(&mut self, peers: Peers<'_>, discount: f64, d: &[f64], values: &mut [f64], target: f64) {
        self.share(peers);
        let system = System::new(self, discount, |_| false);
        let x = system.solve(d, None, target, &mut self.experience);
        values.iter_mut().zip(x).for_each(|(value, x)| *value += x);
        self.order = system.order;
    }

    /// As [`correct`](Self::correct), but up to a constant, with any discount up to 1, and only if
    /// the chain mixes fast. If not, it says so, and `d` is the part that is left to correct.
    pub fn correct_quickly(
        &mut self,
        peers: Peers<'_>,
        discount: f64,
        d: &mut Vec<f64>,
        values: &mut [f64],
        target: f64,
    ) -> bool {
        self.mixes_slowly = !self.jacobi(peers, discount, d, values, target);
        !self.mixes_slowly
    }

    /// Sums the series `d + γPd + (γP)²d + …` into `values`, and says whether it got to `target`.
    /// If not, `d` is the first term left out.
    fn jacobi(
        &self,
        peers: Peers<'_>,
        discount: f64,
        d: &mut Vec<f64>,
        values: &mut [f64],
        target: f64,
    ) -> bool {
        let mut next = vec![0.0; self.states];
        let mut checkpoint = Span::of(d.iter().copied()).half_width();
        for pass in 1.. {
            let chunks = values.par_chunks_mut(self.block_states).zip(d.par_chunks(self.block_states));
            let blocks = self.blocks.par_iter().zip(next.par_chunks_mut(self.block_states)).zip(chunks);
            let spans = blocks.map(|((rows, next), (values, own))| {
                values.iter_mut().zip(own).for_each(|(value, d)| *value += d);
                Span::of(rows.iter().zip(next).map(|((targets, weights), next)| {
                    *next = discount * gather_dot(targets, weights, d);
                    *next
                }))
            });
            let mut width = spans.reduce(|| Span::EMPTY, Span::join).half_width();
            if peers.0.is_some() {
                peers.share(&mut next);
                width = Span::of(next.iter().copied()).half_width();
            }
            std::mem::swap(d, &mut next);
            // The last term is free, and leaves a residual one pass smaller still.
            if width <= target {
                values.iter_mut().zip(d.iter()).for_each(|(value, d)| *value += d);
                return true;
            }
            if pass % 3 == 0 {
                if width > SLOW_MIXING * checkpoint {
                    break;
                }
                checkpoint = width;
            }
        }
        false
    }
}
