//! The model formats, and the extensions that name them.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::paths::content_extension;

/// A format of model files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A table with one transition a row. CRAAM's files are of this kind.
    Csv,
    /// PRISM's explicit files: a `.tra` with its companions, or one `.pexp`.
    Prism,
    /// Storm's explicit files: a `.tra` that opens with `mdp` or `dtmc`, with its companions.
    Storm,
    /// Storm's direct encoding.
    Drn,
    /// The interval models of bmdp-tool, which IntervalMDP.jl reads too.
    Bmdp,
    /// A NumPy archive in our sparse layout. On reading, in whichever layout its arrays' names show.
    Npz,
    /// A NumPy archive of pymdptoolbox's `P[a, s, t]` and `R`.
    Mdptoolbox,
    /// A NumPy archive of QuantEcon's `Q` and `R`, by state and action or by pair.
    QuantEcon,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 8] = [
        Self::Csv,
        Self::Prism,
        Self::Storm,
        Self::Drn,
        Self::Bmdp,
        Self::Npz,
        Self::Mdptoolbox,
        Self::QuantEcon,
    ];

    /// The name that [`FromStr`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Prism => "prism",
            Self::Storm => "storm",
            Self::Drn => "drn",
            Self::Bmdp => "bmdp",
            Self::Npz => "npz",
            Self::Mdptoolbox => "mdptoolbox",
            Self::QuantEcon => "quantecon",
        }
    }

    /// Whether a file in the format may have [companions](crate::companions).
    pub fn has_companions(self) -> bool {
        matches!(self, Self::Prism | Self::Storm)
    }

    /// Whether the format is one of a model checker's, which number the states.
    pub fn is_checker(self) -> bool {
        matches!(self, Self::Prism | Self::Storm | Self::Drn | Self::Bmdp)
    }

    /// The format that the extension of `path` names, under any compression. On reading, the first line
    /// may still show a `.tra` file to be Storm's, or a `.txt` file to be bmdp-tool's.
    pub fn of(path: &Path) -> Option<Self> {
        match content_extension(path).as_str() {
            "csv" | "tsv" | "txt" | "" => Some(Self::Csv),
            "tra" | "pexp" => Some(Self::Prism),
            "drn" => Some(Self::Drn),
            "bmdp" => Some(Self::Bmdp),
            "npz" => Some(Self::Npz),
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
