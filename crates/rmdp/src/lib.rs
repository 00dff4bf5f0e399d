//! Robust Markov decision processes and robust reinforcement learning, from a file to a certified answer.
//!
//! A [`Request`] says what to optimise and what nature may do. By default nature has the set that the model
//! carries, such as the intervals in this table:
//!
//! ```
//! # let table = "state,action,next_state,lower,upper,cost\nup,run,up,0.8,0.9,0\nup,run,down,0.1,0.2,10\n";
//! # let path = std::env::temp_dir().join(format!("rmdp-{}.csv", std::process::id()));
//! # std::fs::write(&path, table).unwrap();
//! let model = rmdp::ModelOptions::new(&path).load()?;
//! let answer = rmdp::Request::discounted(0.9).solve(model)?;
//! println!("{answer}\n{}", answer.explain()?);
//! # std::fs::remove_file(path).unwrap();
//! # assert!((answer.solution.values[0] - 2.0 / (1.0 - 0.9 * 0.8)).abs() < 1e-7);
//! # Ok::<(), rmdp::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | solve, evaluate or explain | [`Request`] |
//! | weigh robustness against its price | [`CompareRequest`] |
//! | value a policy on several whole models | [`EnsembleRequest`] |
//! | find a better policy from a log | [`ImproveRequest`] |
//! | fit a log, or write one | [`FitRequest`], [`SimulateRequest`] |
//! | learn from samples | [`learn`] |
//! | plan against a log's statistics | [`policy_conditioned`] |
//!
//! An option that is `None` or `false` is one that was not given. One that is given and does not apply is an
//! [`Error::Usage`], and each `check` finds such mistakes before any file is read.
//!
//! The libraries below these requests are re-exported, and each also works on its own.

use rmdp_io::message;

mod answer;
mod compare;
mod criterion;
mod ensemble;
mod error;
mod grid;
mod input;
pub mod learn;
mod loaded;
mod logs;
mod model;
#[cfg(feature = "plot")]
pub mod plot;
pub mod policy_conditioned;
pub mod report;
mod request;
mod set;
mod set_choice;
pub mod setting;
mod share;
mod solver;
mod task;
mod threads;
mod trace;

pub use answer::{Answer, Explained, GivenPolicy};
pub use compare::CompareRequest;
pub use criterion::{BiasOrigin, CriterionOptions};
pub use ensemble::{Ensemble, EnsembleRequest, Member};
pub use error::{Error, Mistake};
pub use grid::Grid;
pub use input::{Input, StateValues};
pub use loaded::{LoadedModel, Selector};
pub use logs::{
    FitRequest, FittedLog, ImproveRequest, Improved, LoadedLog, LogOptions, SimulateRequest, parse_shape,
};
pub use model::ModelOptions;
pub use request::Request;
pub use set::SetOptions;
pub use set_choice::{Rectangularity, SetChoice, SetKind, parse_support};
pub use solver::{SolverOptions, parse_method};
pub use task::Task;
pub use threads::Threads;
pub use trace::Trace;
pub use {
    rmdp_core as core, rmdp_envs as envs, rmdp_io as io, rmdp_learning as learning, rmdp_planning as planning,
};
