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

mod average;
mod bellman;
mod blackwell;
mod bracket;
mod chain;
mod cluster;
mod compare;
mod error;
pub mod exact;
mod finite_horizon;
mod graph;
mod head_start;
mod improvement;
mod open_policy;
pub mod policy_conditioned;
mod problem;
mod renumbered;
mod run;
mod solution;
mod solver;
mod stages;
mod stopping;
mod vector;
mod worst_case;

pub use average::Offset;
pub use blackwell::{Blackwell, GainGap, GivenPolicy, GridPoint, PolicyMet, blackwell};
pub use cluster::Cluster;
pub use compare::{Comparison, Performance, compare};
pub use error::PlanError;
pub use problem::{Criterion, Nature, Problem};
pub use rmdp_core::{self, Progress, Stop};
pub use solution::Solution;
pub use solver::{Method, Solver};
pub use worst_case::worst_case_model;
