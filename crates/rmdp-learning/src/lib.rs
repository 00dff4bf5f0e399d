//! Robust reinforcement learning from a simulator.
//!
//! Every algorithm is a [`Learner`]. A [`Training`] owns one, with its random stream and its count
//! of samples, runs it on a [simulator](rmdp_core::simulator), and can be saved and resumed.
//!
//! ```
//! use rmdp_learning::rmdp_core::simulator::{Episodes, Sampler};
//! use rmdp_learning::rmdp_core::{ModelBuilder, Objective};
//! use rmdp_learning::{QLearning, TabularLearner, Training};
//!
//! // Each step costs 1 until the job is done, which the simulator says happens half the time.
//! let mut builder = ModelBuilder::new(["busy", "done"], ["work"], Objective::Minimize)?;
//! builder.transition(0, 0, 0, 0.5, 1.0)?.transition(0, 0, 1, 0.5, 1.0)?;
//! let model = builder.build()?;
//! let mut simulator = Episodes::new(Sampler::new(&model));
//!
//! // Nature picks a fifth of the next states, so the job goes on with probability 0.6.
//! let mut training = Training::new(QLearning::new(&simulator, 0.9)?.with_contamination(0.2)?, 7, 0);
//! let estimate = training.run_to(&mut simulator, 200_000)?.estimate(&simulator)?;
//! assert!((estimate.values[0] - 1.0 / (1.0 - 0.9 * 0.6)).abs() < 0.03);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For any other set, put it around the simulator with [`Robust`]. [`QLearning`] then follows its trajectories, and
//! [`PlugIn`] and [`MultilevelQLearning`] draw from any pair of a
//! [generative model](rmdp_core::simulator::GenerativeModel). Nature reweights the sampled costs with the next states, so
//! these solve the planner's problem. The `own_environment` example has a simulator of its own.
//! On continuous states, [`DeepLearner`] does so with networks, or with functions of your own.
//!
//! Learners that take a contamination radius in place of a set move only the next state. They solve the model in which
//! every transition pays its row's [expected cost](rmdp_core::Model::with_expected_costs).
//!
//! With a log in place of a simulator, [`Improve`] gives a better policy with an estimate and a guarantee, and a
//! [`Fit`] gives a model and a confidence set to plan with.
//!
//! The crates in its interface are re-exported, so that this one is the only dependency needed.

mod actor_critic;
mod approximation;
mod cost_range;
mod deep;
mod error;
mod learner;
mod logs;
mod payoffs;
mod policy_gradient;
mod robustness;
mod schedule;
mod tabular;
mod tdc;
mod training;

pub use actor_critic::{ActorCritic, Candidates, Rollout, Variant};
pub use approximation::{Approximator, Linear, Network};
pub use deep::{Agent, Decision, DeepLearner, DeepSet, Differentiable, Perceptron};
pub use error::LearnError;
pub use learner::{Estimate, Learner, TabularLearner};
pub use logs::{
    Arrival, Departure, Evidence, Figure, Fit, Fitted, Improve, Improvement, LoggedStep, Shape, Successors,
    Tally, UNKNOWN_ACTION, Withheld, trajectories,
};
pub use policy_gradient::{Descended, Descent, Gradient, Parameterization, PolicyGradient, policy_gradient};
pub use robustness::Robustness;
pub use schedule::{Decay, Schedule};
pub use tabular::{Behaviour, Multilevel, MultilevelQLearning, PlugIn, QLearning, Robust};
pub use tdc::{Act, Tdc, UniformPolicy};
pub use training::Training;

pub use {rand, rmdp_core, rmdp_planning};
