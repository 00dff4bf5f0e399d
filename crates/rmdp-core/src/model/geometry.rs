//! Distances between states.

use serde::{Deserialize, Serialize};

use super::{ModelError, Names};

/// How coordinates give a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Metric {
    /// The straight line.
    Euclidean,
    /// The sum over axes: the number of moves on a grid.
    Manhattan,
}

/// A point for each state, which Wasserstein sets measure transport by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(usize, Vec<f64>, Metric)", into = "(usize, Vec<f64>, Metric)")]
pub struct Geometry {
    dimension: usize,
    coordinates: Vec<f64>,
    metric: Metric,
}

impl Geometry {
    /// Points of `dimension` coordinates each, one state after another.
    ///
    /// # Errors
    /// If a coordinate is not finite, or they do not divide into points.
    pub fn new(dimension: usize, coordinates: Vec<f64>, metric: Metric) -> Result<Self, ModelError> {
        if dimension == 0 || !coordinates.len().is_multiple_of(dimension) {
            return Err(ModelError::Layout("the coordinates do not divide into points"));
        }
        if !coordinates.iter().all(|x| x.is_finite()) {
            return Err(ModelError::Layout("a coordinate is not finite"));
        }
        Ok(Self { dimension, coordinates, metric })
    }

    /// The line on which each state lies at its id, if all the names are integers.
    pub fn of_integer_ids(states: &Names) -> Option<Self> {
        let coordinates = match states {
            Names::Numbered(count) => (0..*count).map(|id| id as f64).collect(),
            Names::Listed(names) => {
                names.iter().map(|name| Some(name.parse::<i64>().ok()? as f64)).collect::<Option<_>>()?
            }
        };
        Some(Self { dimension: 1, coordinates, metric: Metric::Euclidean })
    }

    /// How many states have a point.
    pub fn state_count(&self) -> usize {
        self.coordinates.len() / self.dimension
    }

    /// Coordinates per point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// How coordinates give a distance.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The coordinates of `state`.
    #[inline]
    pub fn point(&self, state: usize) -> &[f64] {
        &self.coordinates[state * self.dimension..][..self.dimension]
    }

    /// The distance between two states.
    #[inline]
    pub fn distance(&self, from: usize, to: usize) -> f64 {
        let gaps = self.point(from).iter().zip(self.point(to)).map(|(a, b)| (a - b).abs());
        match self.metric {
            Metric::Euclidean if self.dimension > 1 => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
            _ => gaps.sum(),
        }
    }
}

impl TryFrom<(usize, Vec<f64>, Metric)> for Geometry {
    type Error = ModelError;

    fn try_from((dimension, coordinates, metric): (usize, Vec<f64>, Metric)) -> Result<Self, ModelError> {
        Self::new(dimension, coordinates, metric)
    }
}

impl From<Geometry> for (usize, Vec<f64>, Metric) {
    fn from(geometry: Geometry) -> Self {
        (geometry.dimension, geometry.coordinates, geometry.metric)
    }
}
