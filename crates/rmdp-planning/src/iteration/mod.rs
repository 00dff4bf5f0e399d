//! Proposing values: two-player policy iteration, and the plain value iteration that it is measured against.
//!
//! A criterion supplies the [`Game`](crate::game::Game), and a [`Certificate`] that says when to stop.

mod approach;
mod damping;
mod engine;
mod headway;
mod policy_iteration;
mod prioritized;
mod start;
mod topological;
mod tuning;
mod value_iteration;

pub(crate) use engine::{Certificate, Engine, Goal, Residual};
pub(crate) use headway::Headway;
pub(crate) use policy_iteration::{Effort, End, policy_iteration};
pub(crate) use topological::{solve_components, solve_whole};
pub(crate) use value_iteration::value_iteration;
