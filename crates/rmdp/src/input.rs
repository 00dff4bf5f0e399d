//! A table that a request reads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rmdp_core::Model;
use rmdp_io::message::Setting;
use rmdp_io::{Frame, Source};

use crate::Mistake::OutOfRange;
use crate::error::Error;
use crate::message;
use crate::setting::TERMINAL_VALUES;

/// A file, or a table in memory.
#[derive(Clone, Debug)]
pub enum Input {
    /// A path, which is `-` for standard input.
    File(PathBuf),
    /// The columns of a table.
    Frame(Arc<Frame>),
}

impl Input {
    /// The path, if this is a file.
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl Default for Input {
    fn default() -> Self {
        Self::File(PathBuf::new())
    }
}

impl<'a> From<&'a Input> for Source<'a> {
    fn from(input: &'a Input) -> Self {
        match input {
            Input::File(path) => path.into(),
            Input::Frame(frame) => (&**frame).into(),
        }
    }
}

/// A number for each state, in the sign of the model's payoffs.
#[derive(Clone, Debug)]
pub enum StateValues {
    /// A table of `state,value`. A state that it leaves out has 0.
    Table(Input),
    /// One for each state.
    Given(Vec<f64>),
}

impl StateValues {
    /// The file that holds them, if one does.
    pub fn path(&self) -> Option<&Path> {
        if let Self::Table(table) = self { table.path() } else { None }
    }

    /// Those of `setting`, for the states of `model`.
    ///
    /// # Errors
    /// If the table is malformed, or there is not one value for each state.
    pub fn of(&self, setting: Setting, model: &Model) -> Result<Vec<f64>, Error> {
        let values = match self {
            Self::Table(table) if setting == TERMINAL_VALUES => rmdp_io::read_terminal_values(table, model)?,
            Self::Table(table) => rmdp_io::read_values(table, model)?,
            Self::Given(values) => values.clone(),
        };
        let [given, needed] = [values.len(), model.state_count()].map(|count| count.to_string());
        OutOfRange.unless(
            given == needed,
            message!("{} has {} values for {} states", setting, &*given, &*needed),
        )?;
        Ok(values)
    }
}
