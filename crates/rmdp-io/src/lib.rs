//! Model, policy, log and coordinate files for robust Markov decision processes.
//!
//! Readers take tables as spreadsheets, R and pandas save them, and name the line of whatever they
//! refuse. Writers replace a file whole or not at all. Everywhere, the path `-` is standard input
//! or output, gzip and xz are read as they come, and a name that ends in `.gz` or `.xz` is
//! written so.
//!
//! ```
//! use rmdp_io::{ReadOptions, read_model, write_model};
//!
//! let folder = tempfile::tempdir()?;
//! let (saved, copy) = (folder.path().join("machine.csv"), folder.path().join("copy.csv.gz"));
//! std::fs::write(&saved, "State;Action;Next state;Probability;Cost\n\
//!                         good;run;good;0,9;0\n\
//!                         good;run;worn;1/10;2\n")?;
//!
//! let file = read_model(&saved, &ReadOptions::default())?;
//! assert_eq!(file.model.probabilities(0), [0.9, 0.1]);
//!
//! write_model(&copy, &file, None)?;
//! assert_eq!(read_model(&copy, &ReadOptions::default())?, file);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crates in its interface are re-exported, so that this one is the only dependency needed.

#[macro_use]
pub mod message;

pub mod arrays;
mod assembly;
mod checkers;
mod csv;
mod error;
mod file;
mod format;
mod json;
mod labels;
mod meaning;
mod model_file;
mod models;
mod npz;
mod paths;
mod problem;
mod share;
mod source;
mod table;
mod trajectories;

pub use checkers::{companions, is_companion};
pub use csv::{
    FeatureFile, Log, LogRecord, NamedPolicy, PairColumn, Successor, read_coordinates, read_features,
    read_log, read_open_policy, read_policy, read_start, read_successors, read_terminal_values, read_values,
    write_log, write_pairs, write_policy, write_values,
};
pub use error::Error;
pub use file::{abandon_writes, write_atomically};
pub use format::{Format, UnknownFormat};
pub use json::{is_json, read_json, write_json};
pub use labels::{Labels, lookup, spelt_alike};
pub use model_file::{ModelFile, ReadOptions, ending_of};
pub use models::{read_model, write_model};
pub use problem::{ProblemFile, read_problem};
pub use share::Share;
pub use source::Source;
pub use table::{Cells, Columns, Frame};
pub use trajectories::{Trajectories, read_trajectories};

pub use rmdp_core;
