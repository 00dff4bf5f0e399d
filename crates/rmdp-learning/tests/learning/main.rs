//! The learners against the exact planner and closed forms.

mod actor_critic;
mod batched;
mod deep;
mod fixtures;
mod generative;
mod improve;
mod logs;
mod online;
mod policy_gradient;
mod resuming;
mod stored;
mod tdc;
