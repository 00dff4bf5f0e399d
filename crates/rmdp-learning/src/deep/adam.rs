//! Gradient steps scaled by each parameter's own history.

use rmdp_core::kernel::vectorized;
use serde::{Deserialize, Serialize};

use super::Differentiable;
use super::function::Pass;
use crate::Schedule;

/// The share of each running moment that a step keeps.
const MEMORY: [f32; 2] = [0.9, 0.999];
/// Added to each gradient's square, so that the moments of a dead unit never become subnormal, which is slow.
const FLOOR: f32 = 1e-16;

/// Adam: `θ −= α m / √v`, where `m` and `v` are running means of the gradient and of its square, corrected for their
/// start at 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: u64,
}

impl Adam {
    /// Steps down the loss whose slopes are in `pass`, which went forward from `inputs`.
    pub fn step(
        &mut self,
        function: &mut impl Differentiable,
        inputs: &[f32],
        pass: &mut Pass,
        schedule: &Schedule,
    ) {
        let (gradient, size) = (pass.backward(function, inputs, None), schedule.at(self.steps));
        self.means.resize(gradient.len(), 0.0);
        self.squares.resize(gradient.len(), 0.0);
        self.steps += 1;
        let [first, second] = MEMORY.map(|memory| 1.0 - f64::from(memory).powf(self.steps as f64));
        let size = (size * second.sqrt() / first) as f32;
        let moments = self.means.iter_mut().zip(&mut self.squares);
        vectorized(
            #[inline(always)]
            || {
                for ((parameter, slope), (mean, square)) in
                    function.parameters_mut().iter_mut().zip(gradient).zip(moments)
                {
                    *mean += (1.0 - MEMORY[0]) * (slope + FLOOR - *mean);
                    *square += (1.0 - MEMORY[1]) * (slope * slope + FLOOR - *square);
                    *parameter -= size * *mean / square.sqrt();
                }
            },
        );
    }
}
