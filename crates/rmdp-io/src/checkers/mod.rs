//! The text formats of probabilistic model checkers: PRISM, Storm and bmdp-tool.
//!
//! All of them number their states, and know a choice by its position in its state. Readers fill a
//! [`Draft`](draft::Draft), and writers see the model through an [`Export`](export::Export).

mod actions;
pub(crate) mod bmdp;
mod companions;
mod draft;
pub(crate) mod drn;
pub(crate) mod explicit;
mod export;
mod rewards;
mod text;

pub use companions::{companions, is_companion};

use crate::model_file::INIT;

/// The label of the states whose self-loop stands for having no choice.
const DEADLOCK: &str = "deadlock";
