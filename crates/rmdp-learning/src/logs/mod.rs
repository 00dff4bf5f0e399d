//! From logged transitions to a model with a confidence set, and back.

mod bounds;
mod fit;
mod payoffs;
mod rows;
mod support;
mod tally;
mod trajectories;

pub use fit::{Evidence, Fit, Fitted, Shape, UNKNOWN_ACTION};
pub use support::Successors;
pub use tally::{Arrival, Tally};
pub use trajectories::trajectories;
