//! The names of the built-in sets that take a radius.

use serde::{Deserialize, Serialize};

/// A built-in kind of set that takes a radius, as files and commands name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    /// [`Contamination`](super::Contamination).
    Contamination,
    /// [`TotalVariation`](super::TotalVariation).
    TotalVariation,
    /// [`ChiSquare`](super::ChiSquare).
    ChiSquare,
    /// [`KullbackLeibler`](super::KullbackLeibler).
    KullbackLeibler,
    /// [`Wasserstein`](super::Wasserstein).
    Wasserstein,
    /// [`LInfinity`](super::LInfinity).
    LInfinity,
    /// [`Cvar`](super::Cvar).
    Cvar,
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 7] = [
        Self::Contamination,
        Self::TotalVariation,
        Self::ChiSquare,
        Self::KullbackLeibler,
        Self::Wasserstein,
        Self::LInfinity,
        Self::Cvar,
    ];

    /// The family's short name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Contamination => "contamination",
            Self::TotalVariation => "tv",
            Self::ChiSquare => "chi2",
            Self::KullbackLeibler => "kl",
            Self::Wasserstein => "wasserstein",
            Self::LInfinity => "linf",
            Self::Cvar => "cvar",
        }
    }
}
