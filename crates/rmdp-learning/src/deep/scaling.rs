//! Observations in a range that suits a network, whatever their units.

use serde::{Deserialize, Serialize};

/// Maps the range seen of each coordinate onto `[−1, 1]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Scaling(Vec<[f32; 2]>);

impl Scaling {
    pub fn new(inputs: usize) -> Self {
        Self(vec![[f32::MAX, f32::MIN]; inputs])
    }

    pub fn include(&mut self, observation: &[f32]) {
        for ([low, high], &x) in self.0.iter_mut().zip(observation) {
            (*low, *high) = (low.min(x), high.max(x));
        }
    }

    pub fn write<'a>(&self, observation: &[f32], out: impl IntoIterator<Item = &'a mut f32>) {
        for ((out, &[low, high]), x) in out.into_iter().zip(&self.0).zip(observation) {
            *out = if high > low { ((x - low) - (high - x)) / (high - low) } else { 0.0 };
        }
    }
}
