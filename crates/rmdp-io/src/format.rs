//! The model formats, and the extensions that name them.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::file::content_extension;

/// A format of model files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A table with one transition a row. CRAAM's files are of this kind.
    Csv,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 1] = [Self::Csv];

    /// The name that [`FromStr`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "csv",
        }
    }

    pub(crate) fn of(path: &Path) -> Option<Self> {
        match content_extension(path).as_str() {
            "csv" | "tsv" | "txt" | "" => Some(Self::Csv),
            _ => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that is not a [`Format`]'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the known formats are: {}", Format::ALL.map(Format::name).join(", "))]
pub struct UnknownFormat;

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or(UnknownFormat)
    }
}
