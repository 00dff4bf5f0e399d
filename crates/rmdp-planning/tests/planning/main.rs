//! The planners against plain solvers, closed forms and their own promises.

mod average;
mod blackwell;
mod cluster;
mod compare;
mod discounted;
mod finite_horizon;
mod policy_conditioned;
mod s_rectangular;
mod stopping;
mod support;
