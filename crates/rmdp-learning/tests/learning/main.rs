//! The learners against the exact planner and closed forms.

mod fixtures;
mod generative;
mod online;
mod resuming;
mod tdc;
