//! Certified solvers for robust Markov decision processes.
//!
//! A [`Problem`] joins a model, an uncertainty set and a [`Criterion`]. A [`Solver`] turns it into
//! a [`Solution`]: the policy that is best in the worst case, its values, and a bound on their
//! error. Solvers run on the current rayon pool, and give the same bits on any number of threads.
//!
//! ```
//! use rmdp_planning::rmdp_core::sets::TotalVariation;
//! use rmdp_planning::rmdp_core::{ModelBuilder, Objective};
//! use rmdp_planning::{Criterion, Problem, Solver};
//!
//! // Each step costs 1 until the job is done, which the model says happens half the time.
//! let mut builder = ModelBuilder::new(["busy", "done"], ["work"], Objective::Minimize)?;
//! builder.transition(0, 0, 0, 0.5, 1.0)?.transition(0, 0, 1, 0.5, 1.0)?;
//! let (model, set) = (builder.build()?, TotalVariation::new(0.1)?);
//!
//! let problem = Problem::new(&model, &set, Criterion::Discounted { discount: 0.9 })?;
//! let solution = Solver::new().solve(&problem)?;
//! assert!((solution.values[0] - 1.0 / (1.0 - 0.9 * 0.6)).abs() <= solution.error_bound.unwrap());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crates in its interface are re-exported, so that this one is the only dependency needed.

mod analysis;
mod bellman;
mod certify;
mod criteria;
mod criterion;
mod error;
pub mod exact;
mod game;
mod graph;
mod iteration;
mod linear;
mod monitor;
mod nature;
pub mod policy_conditioned;
mod problem;
mod renumbered;
mod solution;
mod solver;
mod span;
mod values;
mod workers;

pub use analysis::blackwell::{Blackwell, GainGap, GivenPolicy, GridPoint, PolicyMet, blackwell};
pub use analysis::compare::{Comparison, Performance, compare};
pub use analysis::explain::{Choice, Explanation, explain};
// For policy gradient. It is no part of the interface.
#[doc(hidden)]
pub use analysis::markov_chain::MarkovChain;
pub use analysis::step::{BellmanStep, bellman_step};
pub use analysis::worst_case::worst_case_model;
pub use criterion::{Criterion, Method, Nature, Offset};
pub use error::PlanError;
pub use problem::Problem;
pub use rmdp_core::{self, Progress, Stop};
pub use solution::Solution;
pub use solver::Solver;
pub use workers::Cluster;
