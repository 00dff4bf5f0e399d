//! One radius, or one for each pair.

use serde::{Deserialize, Serialize};

use super::{Extent, SetError, Support};
use crate::Model;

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

    pub(super) fn require(
        self,
        parameter: &'static str,
        expected: &'static str,
        valid: impl Fn(f64) -> bool,
    ) -> Result<Self, SetError> {
        match self.values().iter().find(|&&value| !valid(value)) {
            Some(&value) => Err(SetError::Parameter { parameter, expected, value }),
            None => Ok(self),
        }
    }

    pub(super) fn non_negative(self) -> Result<Self, SetError> {
        self.require("radius", "finite and at least 0", |radius| (0.0..f64::INFINITY).contains(&radius))
    }

    /// `otherwise`, unless the radius is 0.
    pub(super) fn extent(&self, otherwise: Extent) -> Extent {
        if *self == Self::Uniform(0.0) { Extent::Nominal } else { otherwise }
    }

    /// `otherwise`, unless the radius is 0.
    pub(super) fn confinement(&self, otherwise: Support) -> Support {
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
