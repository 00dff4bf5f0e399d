//! A set as data that belongs to one model.

use super::{Ball, Family, Interval, Radius, Scenarios, SetError, UncertaintySet};
use crate::Model;

/// The uncertainty that comes with a model, from its file or from a fit.
#[derive(Clone, Debug, PartialEq)]
pub enum CarriedSet {
    /// Bounds on each transition's probability.
    Interval(Interval),
    /// A ball around each row.
    Radii {
        /// The kind of ball.
        family: Family,
        /// One radius for each state-action pair.
        radii: Vec<f64>,
    },
    /// A few candidate distributions for each pair.
    Scenarios(Scenarios),
}

impl CarriedSet {
    /// `interval`, `scenarios`, or the [family's name](Family::name).
    pub fn name(&self) -> &'static str {
        match self {
            Self::Interval(_) => "interval",
            Self::Radii { family, .. } => family.name(),
            Self::Scenarios(_) => "scenarios",
        }
    }

    /// The set itself, around `model`. Radii are those of a [`Ball`] in the model's own geometry.
    ///
    /// # Errors
    /// As [`Ball::build`].
    pub fn build(self, model: &Model) -> Result<Box<dyn UncertaintySet>, SetError> {
        match self {
            Self::Interval(interval) => Ok(Box::new(interval)),
            Self::Scenarios(scenarios) => Ok(Box::new(scenarios)),
            Self::Radii { family, radii } => {
                let geometry = (family == Family::Wasserstein).then(|| model.geometry()).flatten();
                Ball { geometry, ..Ball::new(family, radii) }.build()
            }
        }
    }

    /// Checks that the set fits `model`.
    ///
    /// # Errors
    /// If it was made for a model with other rows.
    pub fn check(&self, model: &Model) -> Result<(), SetError> {
        match self {
            Self::Interval(interval) => interval.check(model),
            Self::Radii { radii, .. } => Radius::from(radii.clone()).check(model),
            Self::Scenarios(scenarios) => scenarios.check(model),
        }
    }
}
