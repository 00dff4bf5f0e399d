//! Answers as text for a terminal, and the parts that other reports are made of.

mod ensemble;
mod explanation;
mod improvement;
pub mod summary;
pub mod table;
pub mod text;
