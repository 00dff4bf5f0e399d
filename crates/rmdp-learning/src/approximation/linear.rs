//! Linear functions, and so tables.

use rmdp_core::memory::ensure_fits;
use serde::{Deserialize, Serialize};

use super::{Approximator, add_row, add_to_row, squared_norm};
use crate::LearnError;

/// `f_a = θ_a·φ`. Strongly correlated features learn slowly: whiten them first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    shape: (usize, usize),
    /// One row for each feature.
    weights: Vec<f64>,
}

impl Linear {
    /// The zero function.
    ///
    /// # Errors
    /// If the weights do not fit in memory.
    pub fn new(features: usize, outputs: usize) -> Result<Self, LearnError> {
        ensure_fits("a linear function", 8.0 * features as f64 * outputs as f64)?;
        Ok(Self { shape: (features, outputs), weights: vec![0.0; features * outputs] })
    }
}

impl Approximator for Linear {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn evaluate(&self, features: &[(usize, f64)], outputs: &mut [f64]) {
        outputs.fill(0.0);
        for &(index, x) in features {
            add_row(outputs, x, &self.weights, index);
        }
    }

    fn adjust(&mut self, features: &[(usize, f64)], changes: &[f64]) {
        let norm = squared_norm(features);
        if norm > 0.0 {
            for &(index, x) in features {
                add_to_row(&mut self.weights, index, x / norm, changes);
            }
        }
    }

    fn rescale(&mut self, factor: f64) {
        self.weights.iter_mut().for_each(|weight| *weight *= factor);
    }
}
