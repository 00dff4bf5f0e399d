//! Policy-conditioned sets against maximum likelihood, L1 balls and `improve`, on the same logs. The protocol is that of
//! Tirinzoni, Chen, Petrik and Ziebart (NeurIPS 2018).

pub mod gridworld;
mod methods;
pub mod species;

/// The logs behind each figure.
const RUNS: u64 = 20;
