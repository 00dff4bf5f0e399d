//! One driver for each criterion: which game to play, and which certificate to ask for.

pub(crate) mod average;
mod bias;
pub(crate) mod discounted;
pub(crate) mod horizon;
mod limit;
pub(crate) mod qualitative;
mod settled_replies;
pub(crate) mod stages;
pub(crate) mod stopping;
