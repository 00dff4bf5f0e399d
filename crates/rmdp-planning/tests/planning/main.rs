//! The planners against plain solvers, closed forms and their own promises.

mod average;
mod blackwell;
mod certificates;
mod cluster;
mod compare;
mod discounted;
mod explain;
mod finite_horizon;
mod generated;
mod leaks;
mod long_rows;
mod outcomes;
mod policy_conditioned;
mod s_rectangular;
mod shapes;
mod stopping;
mod support;
mod time;
