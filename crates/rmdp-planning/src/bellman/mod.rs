//! The robust Bellman operator, as each state's advantage `min over a of σ(c + γ(V − V(s)))`.
//!
//! A terminal state counts as a free self-loop, so that the operator `T` is monotone and
//! `T(V + k) = TV + γk` in every model. Those two facts give all the certificates.
//!
//! | Module | Backs up |
//! |---|---|
//! | [`pair`] | one pair, with nature's reply |
//! | [`state`] | one state: the best action, or a given or s-rectangular mixture |
//! | [`sweep`] | many states, in parallel |

mod elimination;
mod frame;
mod pair;
mod state;
mod strategy;
mod sweep;

pub(crate) use frame::Frame;
pub(crate) use pair::{Mode, Operator};
pub(crate) use state::Play;
pub(crate) use strategy::Strategy;
pub(crate) use sweep::{Backups, Bellman};
