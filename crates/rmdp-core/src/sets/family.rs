//! The names of the built-in sets that take a radius.

use serde::{Deserialize, Serialize};

use super::{
    ChiSquare, Contamination, Cvar, KullbackLeibler, LInfinity, Radius, SetError, Support, TotalVariation,
    UncertaintySet, Wasserstein,
};
use crate::model::Geometry;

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

    /// Whether its members can leave a row's listed successors.
    pub fn can_leave_listed(self) -> bool {
        matches!(self, Self::Contamination | Self::TotalVariation | Self::Wasserstein)
    }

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

/// A built-in set as data.
#[derive(Clone, Debug, PartialEq)]
pub struct Ball {
    /// Its kind.
    pub family: Family,
    /// Its size.
    pub radius: Radius,
    /// Where it may move mass, if it [can leave](Family::can_leave_listed) the listed successors.
    pub support: Support,
    /// Where the states lie, which only a Wasserstein ball needs.
    pub geometry: Option<Geometry>,
    /// The order of that distance.
    pub order: f64,
}

impl Ball {
    /// The ball on full support, of order 1, with no geometry.
    pub fn new(family: Family, radius: impl Into<Radius>) -> Self {
        Self { family, radius: radius.into(), support: Support::Full, geometry: None, order: 1.0 }
    }

    /// The set that it describes.
    ///
    /// # Errors
    /// If a radius or the order is out of range, or a Wasserstein ball has no geometry.
    pub fn build(self) -> Result<Box<dyn UncertaintySet>, SetError> {
        let Self { family, radius, support, geometry, order } = self;
        Ok(match family {
            Family::Contamination => Box::new(Contamination::new(radius)?.with_support(support)),
            Family::TotalVariation => Box::new(TotalVariation::new(radius)?.with_support(support)),
            Family::ChiSquare => Box::new(ChiSquare::new(radius)?),
            Family::KullbackLeibler => Box::new(KullbackLeibler::new(radius)?),
            Family::LInfinity => Box::new(LInfinity::new(radius)?),
            Family::Cvar => Box::new(Cvar::new(radius)?),
            Family::Wasserstein => {
                let geometry = geometry.ok_or(SetError::NoGeometry)?;
                Box::new(Wasserstein::new(radius, geometry)?.with_support(support).with_order(order)?)
            }
        })
    }
}
