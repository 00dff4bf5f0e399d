//! Learners that keep one number for each state-action pair.

mod batched;
mod behaviour;
mod drift;
mod empirical;
mod layout;
mod maximum;
mod multilevel;
mod online;
mod plug_in;
mod robust;
mod rows;
mod sweeping;
mod table;

pub use behaviour::Behaviour;
pub(crate) use empirical::Empirical;
pub use multilevel::Multilevel;
pub use online::QLearning;
pub use plug_in::PlugIn;
pub use robust::Robust;
pub use sweeping::MultilevelQLearning;
