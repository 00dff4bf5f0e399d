//! Gradient steps scaled by each parameter's own history.

use serde::{Deserialize, Serialize};

/// The share of each running moment that a step keeps.
const MEMORY: [f32; 2] = [0.9, 0.999];
/// Added to each gradient's square, so that the moments of a dead unit never become subnormal, which is slow.
const FLOOR: f32 = 1e-16;

/// Adam: `θ −= α m / √v`, where `m` and `v` are running means of the gradient and of its square, corrected for their
/// start at 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    pub steps: u64,
}

impl Adam {
    pub fn new(parameters: usize) -> Self {
        Self { means: vec![0.0; parameters], squares: vec![0.0; parameters], steps: 0 }
    }

    pub fn step(&mut self, parameters: &mut [f32], gradient: &[f32], size: f64) {
        self.steps += 1;
        let [first, second] = MEMORY.map(|memory| 1.0 - f64::from(memory).powf(self.steps as f64));
        let size = (size * second.sqrt() / first) as f32;
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((parameter, slope), (mean, square)) in parameters.iter_mut().zip(gradient).zip(moments) {
            *mean += (1.0 - MEMORY[0]) * (slope + FLOOR - *mean);
            *square += (1.0 - MEMORY[1]) * (slope * slope + FLOOR - *square);
            *parameter -= size * *mean / square.sqrt();
        }
    }
}
