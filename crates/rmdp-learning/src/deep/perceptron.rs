//! A network of rectified layers, on minibatches in single precision.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};
use rand::{Rng, RngExt};
use rmdp_core::kernel::vectorized;
use rmdp_core::memory::ensure_fits;
use rmdp_core::parameter;
use serde::{Deserialize, Serialize};

use super::Differentiable;
use super::ranges::{self, Range};
use crate::LearnError;

/// Affine layers with `max(0, ·)` between them. Each input is first mapped from the range seen onto `[−1, 1]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Perceptron {
    /// The numbers of inputs, of each hidden layer's units, and of outputs.
    widths: Vec<usize>,
    /// For each layer, a row of weights for each input and then the biases.
    parameters: Vec<f32>,
    seen: Vec<Range>,
}

#[derive(Deserialize)]
struct Stored {
    widths: Vec<usize>,
    parameters: Vec<f32>,
    seen: Vec<Range>,
}

impl TryFrom<Stored> for Perceptron {
    type Error = &'static str;

    fn try_from(Stored { widths, parameters, seen }: Stored) -> Result<Self, Self::Error> {
        let fits = widths.len() >= 2
            && !widths.contains(&0)
            && seen.len() == widths[0]
            && parameters.len() as f64 == parameter_count(&widths);
        fits.then_some(Self { widths, parameters, seen }).ok_or("a network's parts differ in size")
    }
}

fn parameter_count(widths: &[usize]) -> f64 {
    widths.windows(2).map(|pair| (pair[0] as f64 + 1.0) * pair[1] as f64).sum()
}

impl Perceptron {
    /// The units of the default hidden layers.
    pub const HIDDEN: &[usize] = &[64, 64];

    /// A network of this [shape](Differentiable::shape), which is linear if no layer is `hidden`. Hidden weights and
    /// biases are uniform within `1/√inputs`, and every output starts at 0.
    ///
    /// # Errors
    /// If a layer is empty, or the weights do not fit in memory.
    pub fn new(
        (inputs, outputs): (usize, usize),
        hidden: &[usize],
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        let widths = [&[inputs], hidden, &[outputs]].concat();
        parameter::require(!widths.contains(&0), "width of a layer", "at least 1", 0.0)?;
        ensure_fits("a network", 20.0 * parameter_count(&widths))?;
        let mut parameters = Vec::new();
        for (layer, pair) in widths.windows(2).enumerate() {
            let bound = if layer < hidden.len() { (pair[0] as f32).sqrt().recip() } else { 0.0 };
            parameters.extend((0..(pair[0] + 1) * pair[1]).map(|_| bound * rng.random_range(-1.0..1.0)));
        }
        Ok(Self { widths, parameters, seen: vec![Range::EMPTY; inputs] })
    }

    fn layers(&self) -> usize {
        self.widths.len() - 1
    }

    /// Where a layer's weights and its biases lie among the parameters.
    fn places(&self, layer: usize) -> [std::ops::Range<usize>; 2] {
        let start = parameter_count(&self.widths[..=layer]) as usize;
        let middle = start + self.widths[layer] * self.widths[layer + 1];
        [start..middle, middle..middle + self.widths[layer + 1]]
    }

    /// The numbers that enter the layers, for one row.
    fn units(&self) -> usize {
        self.widths[..self.layers()].iter().sum()
    }
}

fn matrix(numbers: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((numbers.len() / width, width), numbers).expect("it has whole rows")
}

fn matrix_mut(numbers: &mut [f32], width: usize) -> ArrayViewMut2<'_, f32> {
    ArrayViewMut2::from_shape((numbers.len() / width, width), numbers).expect("it has whole rows")
}

impl Differentiable for Perceptron {
    fn shape(&self) -> (usize, usize) {
        (self.widths[0], self.widths[self.layers()])
    }

    fn parameters(&self) -> &[f32] {
        &self.parameters
    }

    fn parameters_mut(&mut self) -> &mut [f32] {
        &mut self.parameters
    }

    fn observe(&mut self, observation: &[f32]) {
        ranges::include(&mut self.seen, observation);
    }

    fn forward(&self, inputs: &[f32], outputs: &mut [f32], tape: &mut Vec<f32>) {
        vectorized(
            #[inline(always)]
            || self.propagate(inputs, outputs, tape),
        );
    }

    fn backward(
        &self,
        inputs: &[f32],
        slopes: &[f32],
        gradient: &mut [f32],
        input_slopes: Option<&mut [f32]>,
        tape: &mut Vec<f32>,
    ) {
        let rows = inputs.len() / self.widths[0];
        vectorized(
            #[inline(always)]
            || self.propagate_back(rows, slopes, gradient, input_slopes, tape),
        );
    }
}

/// The tape holds what enters each layer, and then room for the slopes in the same.
impl Perceptron {
    #[inline(always)]
    fn propagate(&self, inputs: &[f32], outputs: &mut [f32], tape: &mut Vec<f32>) {
        let rows = inputs.len() / self.widths[0];
        tape.resize(2 * rows * self.units(), 0.0);
        for ((scaled, &input), range) in tape.iter_mut().zip(inputs).zip(self.seen.iter().cycle()) {
            *scaled = range.scaled(input);
        }
        let mut rest = &mut tape[..];
        for layer in 0..self.layers() {
            let (from, to, is_hidden) =
                (self.widths[layer], self.widths[layer + 1], layer + 1 < self.layers());
            let [weights, biases] = self.places(layer).map(|place| &self.parameters[place]);
            let entering;
            (entering, rest) = rest.split_at_mut(rows * from);
            let leaving = if is_hidden { &mut rest[..rows * to] } else { &mut *outputs };
            leaving.chunks_exact_mut(to).for_each(|row| row.copy_from_slice(biases));
            if rows == 1 {
                // A matrix product would first copy all the weights.
                for (input, row) in entering.iter().zip(weights.chunks_exact(to)) {
                    leaving.iter_mut().zip(row).for_each(|(unit, weight)| *unit += input * weight);
                }
            } else {
                general_mat_mul(
                    1.0,
                    &matrix(entering, from),
                    &matrix(weights, to),
                    1.0,
                    &mut matrix_mut(leaving, to),
                );
            }
            if is_hidden {
                leaving.iter_mut().for_each(|unit| *unit = unit.max(0.0));
            }
        }
    }

    #[inline(always)]
    fn propagate_back(
        &self,
        rows: usize,
        slopes: &[f32],
        gradient: &mut [f32],
        input_slopes: Option<&mut [f32]>,
        tape: &mut [f32],
    ) {
        let (units, mut room) = tape.split_at_mut(rows * self.units());
        let mut after = slopes;
        for layer in (0..self.layers()).rev() {
            let (from, to) = (self.widths[layer], self.widths[layer + 1]);
            let [of_weights, of_biases] = self.places(layer);
            let start = room.len() - rows * from;
            let (entering, weights) =
                (&units[start..room.len()], matrix(&self.parameters[of_weights.clone()], to));
            let mut of_weights = matrix_mut(&mut gradient[of_weights], to);
            general_mat_mul(1.0, &matrix(entering, from).t(), &matrix(after, to), 0.0, &mut of_weights);
            let of_biases = &mut gradient[of_biases];
            of_biases.fill(0.0);
            for row in after.chunks_exact(to) {
                of_biases.iter_mut().zip(row).for_each(|(sum, slope)| *sum += slope);
            }
            if layer == 0 && input_slopes.is_none() {
                return;
            }
            let before;
            (room, before) = room.split_at_mut(start);
            general_mat_mul(1.0, &matrix(after, to), &weights.t(), 0.0, &mut matrix_mut(before, from));
            if layer > 0 {
                before
                    .iter_mut()
                    .zip(entering)
                    .for_each(|(slope, &unit)| *slope = if unit > 0.0 { *slope } else { 0.0 });
            }
            after = before;
        }
        for ((out, slope), range) in
            input_slopes.into_iter().flatten().zip(after).zip(self.seen.iter().cycle())
        {
            *out = slope * range.factor();
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::super::function::Pass;
    use super::*;

    fn random() -> (Perceptron, Vec<f32>) {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut network = Perceptron::new((3, 2), &[5, 4], &mut rng).unwrap();
        network.parameters.fill_with(|| rng.random_range(-1.0..1.0));
        let inputs: Vec<f32> = (0..18).map(|_| rng.random_range(1.0..5.0)).collect();
        inputs.chunks(3).for_each(|row| network.observe(row));
        (network, inputs)
    }

    fn outputs(network: &Perceptron, inputs: &[f32]) -> Vec<f32> {
        let mut pass = Pass::default();
        pass.forward(network, inputs);
        pass.outputs
    }

    #[test]
    fn the_gradients_are_those_of_central_differences() {
        let ((network, inputs), mut pass, step) = (random(), Pass::default(), 1e-3);
        pass.forward(&network, &inputs);
        pass.slopes.clone_from(&pass.outputs);
        let mut of_inputs = vec![0.0; inputs.len()];
        let gradient = pass.backward(&network, &inputs, Some(&mut of_inputs));
        assert!(
            [&gradient[..20], &of_inputs].iter().all(|slopes| slopes.iter().any(|slope| slope.abs() > 0.05))
        );
        for (index, slope) in gradient.iter().chain(&of_inputs).enumerate() {
            let [above, below] = [step, -step].map(|shift| {
                let (mut network, mut inputs) = (network.clone(), inputs.clone());
                *network.parameters.iter_mut().chain(&mut inputs).nth(index).unwrap() += shift;
                outputs(&network, &inputs).iter().map(|output| output * output / 2.0).sum::<f32>()
            });
            assert!(((above - below) / (2.0 * step) - slope).abs() < 0.01, "{index}");
        }
    }

    #[test]
    fn one_row_gives_what_it_gives_in_a_minibatch() {
        let (network, inputs) = random();
        let (one, all) = (outputs(&network, &inputs[6..9]), outputs(&network, &inputs));
        assert!(one.iter().zip(&all[4..]).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
