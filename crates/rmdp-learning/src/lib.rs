//! Robust reinforcement learning from a simulator.
//!
//! Every algorithm is a [`Learner`]. A [`Training`] owns one, with its random stream and its count
//! of samples, runs it on a [simulator](rmdp_core::simulator), and can be saved and resumed.
//!
//! Learners sample the nominal kernel only, and see only sampled costs. So they solve the model in
//! which every transition pays its row's expected cost
//! ([`Model::with_expected_costs`](rmdp_core::Model::with_expected_costs)).

mod error;
mod learner;
mod schedule;
mod training;

pub use error::LearnError;
pub use learner::{Estimate, Learner, TabularLearner};
pub use schedule::Schedule;
pub use training::Training;
