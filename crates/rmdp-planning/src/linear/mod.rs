//! The equations of the Markov chain that is left when both players' choices are frozen.
//!
//! Nothing here needs to be exact: a solution only proposes values, which a Bellman sweep certifies.
//! Each method is tried while it pays, and hands over to the next:
//!
//! | Method | Suits |
//! |---|---|
//! | [`jacobi`] | a whole model that mixes fast |
//! | [`power`] | the visits of such a chain |
//! | [`envelope`]: elimination in the states' own order | thin chains such as queues, however slow |
//! | [`gauss_seidel`], with BiCGSTAB | chains that drift to a goal, or have a few slow modes |
//! | [`multifrontal`]: elimination in a fill-reducing order | grids, however slow |
//!
//! Both eliminations take a pivot as the sum of what leaves a state, never as 1 less what stays, as
//! Grassmann, Taksar and Heyman do. Nothing then cancels, however slowly the chain leaks.

mod chain;
mod column;
mod diagonals;
mod domain;
mod envelope;
mod evaluation;
mod front;
mod gauss_seidel;
mod jacobi;
mod krylov;
mod multifrontal;
mod packed;
mod power;
mod shape;
mod solver;
mod symbolic;
mod system;
#[cfg(test)]
mod tests;

/// An elimination drops a weight below this. It is far below any leak, and the product of two would be subnormal,
/// which processors are many times slower at.
const NEGLIGIBLE: f64 = 1e-150;

/// The leak that stands in for none, so that a closed class has a pivot.
pub(crate) const LEAST_LEAK: f64 = 1e-120;

pub(crate) use chain::{Chain, Rows};
pub(crate) use domain::Domain;
pub(crate) use evaluation::{Evaluator, Targets};
pub(crate) use packed::Packed;
pub(crate) use shape::Shape;
pub(crate) use solver::LinearSolver;
pub(crate) use system::System;
