//! A table that a request reads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rmdp_io::{Frame, Source};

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

impl From<OsString> for Input {
    fn from(path: OsString) -> Self {
        Self::File(path.into())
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
