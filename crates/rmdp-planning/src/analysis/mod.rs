//! What takes several solves, or goes on from one.

pub(crate) mod blackwell;
pub(crate) mod compare;
pub(crate) mod explain;
pub(crate) mod markov_chain;
mod open_policy;
pub(crate) mod step;
pub(crate) mod worst_case;
