//! Opening files and standard streams, and writing files whole or not at all.

mod foreign;
mod reading;
mod writing;

pub(crate) use reading::{decompressed, open, parse_text};
pub(crate) use writing::stage;
pub use writing::{abandon_writes, write_atomically};
