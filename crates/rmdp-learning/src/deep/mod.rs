//! Robust learning with networks, along a trajectory.

mod actor;
mod adam;
mod agent;
mod exploration;
mod forecast;
mod function;
mod learner;
mod nature;
mod perceptron;
mod ranges;
mod replay;
mod stakes;
mod states;
mod update;

pub use agent::{Agent, Decision};
pub use function::Differentiable;
pub use learner::DeepLearner;
pub use nature::DeepSet;
pub use perceptron::Perceptron;
