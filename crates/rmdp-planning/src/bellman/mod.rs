//! The robust Bellman operator, as each state's advantage `min over a of σ(c + γ(V − V(s)))`.
//!
//! A terminal state counts as a free self-loop, so that the operator `T` is monotone and
//! `T(V + k) = TV + γk` in every model. Those two facts give all the certificates.
//!
//! | Module | Backs up |
//! |---|---|
//! | [`pair`] | one pair, with nature's reply |
//! | [`batch`] | a list of pairs, with short rows in tiles |
//! | [`replies`] | a list of pairs, for nature's replies alone |
//! | [`block`] | some states, each by its best action |
//! | [`mixture`] | one state, by a given or s-rectangular mixture of actions |
//! | [`sweep`] | many blocks, in parallel |

mod batch;
mod block;
mod contests;
mod elimination;
mod frame;
mod frozen;
mod memory;
mod mixture;
mod pair;
mod replies;
mod strategy;
mod sweep;

pub(crate) use block::Play;
pub(crate) use frame::Frame;
pub(crate) use pair::{Mode, Operator};
pub(crate) use strategy::Strategy;
pub(crate) use sweep::{Backups, Bellman, Freeze};
