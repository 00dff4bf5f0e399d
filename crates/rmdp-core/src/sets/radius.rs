//! One radius, or one for each pair.

use serde::{Deserialize, Serialize};

use super::{Extent, SetError, Support};
use crate::Model;
use crate::parameter::{self, OutOfRange};

/// The size of a set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Radius {
    /// The same for every pair.
    Uniform(f64),
    /// One for each pair of a model, in the order of [`Model::pairs`].
    PerPair(Vec<f64>),
}

impl Radius {
    /// The radius of `pair`.
    #[inline]
    pub fn of(&self, pair: usize) -> f64 {
        match self {
            Self::Uniform(radius) => *radius,
            Self::PerPair(radii) => radii[pair],
        }
    }

    fn values(&self) -> &[f64] {
        match self {
            Self::Uniform(radius) => std::slice::from_ref(radius),
            Self::PerPair(radii) => radii,
        }
    }

    pub(super) fn checked(self, check: impl Fn(f64) -> Result<(), OutOfRange>) -> Result<Self, SetError> {
        self.values().iter().copied().try_for_each(check)?;
        Ok(self)
    }

    pub(super) fn non_negative(self) -> Result<Self, SetError> {
        self.checked(|radius| parameter::non_negative("radius", radius))
    }

    /// `otherwise`, unless the radius is 0.
    pub(super) fn extent(&self, otherwise: Extent) -> Extent {
        if *self == Self::Uniform(0.0) { Extent::Nominal } else { otherwise }
    }

    /// `otherwise`, unless the radius is 0.
    pub(super) fn allowed_support(&self, otherwise: Support) -> Support {
        if *self == Self::Uniform(0.0) { Support::Listed } else { otherwise }
    }

    pub(super) fn check(&self, model: &Model) -> Result<(), SetError> {
        match self {
            Self::PerPair(radii) if radii.len() != model.pair_count() => {
                Err(SetError::Length { what: "radii", given: radii.len(), needed: model.pair_count() })
            }
            _ => Ok(()),
        }
    }
}

impl From<f64> for Radius {
    fn from(radius: f64) -> Self {
        Self::Uniform(radius)
    }
}

impl From<Vec<f64>> for Radius {
    fn from(radii: Vec<f64>) -> Self {
        Self::PerPair(radii)
    }
}
