//! A network of rectified layers, on minibatches in single precision.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// Affine layers with `max(0, ·)` between them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Perceptron {
    /// The numbers of inputs, of each hidden layer's units, and of outputs.
    widths: Vec<usize>,
    /// For each layer, a row of weights for each input and then the biases.
    pub parameters: Vec<f32>,
}

/// What each layer gives for a minibatch, a row for each member. The inputs come first.
pub(super) struct Activations(Vec<Array2<f32>>);

impl Activations {
    pub fn inputs(&mut self) -> &mut Array2<f32> {
        &mut self.0[0]
    }

    pub fn outputs(&self) -> &Array2<f32> {
        &self.0[self.0.len() - 1]
    }

    pub fn outputs_mut(&mut self) -> &mut Array2<f32> {
        self.0.last_mut().expect("there are inputs")
    }
}

impl Perceptron {
    /// Hidden weights and biases are uniform within `1/√inputs`, and every output starts at 0.
    pub fn new(widths: Vec<usize>, rng: &mut impl Rng) -> Self {
        let mut parameters = Vec::new();
        for (layer, pair) in widths.windows(2).enumerate() {
            let bound = if layer + 2 < widths.len() { (pair[0] as f32).sqrt().recip() } else { 0.0 };
            parameters.extend((0..(pair[0] + 1) * pair[1]).map(|_| bound * rng.random_range(-1.0..1.0)));
        }
        Self { widths, parameters }
    }

    /// Whether it has these widths, and the parameters for them.
    pub fn has_widths(&self, widths: &[usize]) -> bool {
        self.widths == widths && self.parameters.len() == self.start(widths.len() - 1)
    }

    pub fn activations(&self, rows: usize) -> Activations {
        Activations(self.widths.iter().map(|&width| Array2::zeros((rows, width))).collect())
    }

    fn start(&self, layer: usize) -> usize {
        self.widths.windows(2).take(layer).map(|pair| (pair[0] + 1) * pair[1]).sum()
    }

    fn layer(&self, layer: usize) -> (ArrayView2<'_, f32>, ArrayView1<'_, f32>) {
        let shape = (self.widths[layer], self.widths[layer + 1]);
        let own = &self.parameters[self.start(layer)..self.start(layer + 1)];
        let (weights, biases) = own.split_at(shape.0 * shape.1);
        (ArrayView2::from_shape(shape, weights).expect("it has that length"), biases.into())
    }

    /// Fills in all that follows the inputs.
    pub fn forward(&self, Activations(layers): &mut Activations) {
        for layer in 0..layers.len() - 1 {
            let is_hidden = layer + 2 < layers.len();
            let [inputs, outputs] = layers.get_disjoint_mut([layer, layer + 1]).expect("they differ");
            let (weights, biases) = self.layer(layer);
            outputs.assign(&biases);
            if inputs.nrows() == 1 {
                // A matrix product would first copy all the weights.
                let mut outputs = outputs.row_mut(0);
                inputs.iter().zip(weights.rows()).for_each(|(&input, row)| outputs.scaled_add(input, &row));
            } else {
                general_mat_mul(1.0, inputs, &weights, 1.0, outputs);
            }
            if is_hidden {
                outputs.mapv_inplace(|unit| unit.max(0.0));
            }
        }
    }

    /// Given a loss's derivatives in the outputs of `slopes`, overwrites `gradient` with those for the parameters.
    pub fn backward(
        &self,
        Activations(layers): &Activations,
        Activations(slopes): &mut Activations,
        gradient: &mut [f32],
    ) {
        for layer in (0..layers.len() - 1).rev() {
            let [before, after] = slopes.get_disjoint_mut([layer, layer + 1]).expect("they differ");
            let (weights, _) = self.layer(layer);
            let own = &mut gradient[self.start(layer)..self.start(layer + 1)];
            let (of_weights, of_biases) = own.split_at_mut(weights.len());
            let mut of_weights =
                ArrayViewMut2::from_shape(weights.dim(), of_weights).expect("it has that length");
            general_mat_mul(1.0, &layers[layer].t(), after, 0.0, &mut of_weights);
            ArrayViewMut1::from(of_biases).assign(&after.sum_axis(Axis(0)));
            if layer > 0 {
                general_mat_mul(1.0, after, &weights.t(), 0.0, before);
                before.zip_mut_with(&layers[layer], |slope, &unit| {
                    *slope = if unit > 0.0 { *slope } else { 0.0 }
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn random() -> (Perceptron, Activations) {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut network = Perceptron::new(vec![3, 5, 4, 2], &mut rng);
        network.parameters.fill_with(|| rng.random_range(-1.0..1.0));
        let mut batch = network.activations(6);
        batch.inputs().mapv_inplace(|_| rng.random_range(-1.0..1.0));
        network.forward(&mut batch);
        (network, batch)
    }

    #[test]
    fn the_gradient_is_that_of_central_differences() {
        let ((network, mut batch), step) = (random(), 1e-3);
        let (mut slopes, mut gradient) = (network.activations(6), vec![0.0; network.parameters.len()]);
        slopes.outputs_mut().assign(batch.outputs());
        network.backward(&batch, &mut slopes, &mut gradient);
        assert!(gradient[..20].iter().any(|slope| slope.abs() > 0.1));
        for (index, slope) in gradient.iter().enumerate() {
            let [above, below] = [step, -step].map(|shift| {
                let mut moved = network.clone();
                moved.parameters[index] += shift;
                moved.forward(&mut batch);
                batch.outputs().iter().map(|output| output * output / 2.0).sum::<f32>()
            });
            assert!(((above - below) / (2.0 * step) - slope).abs() < 0.01, "{index}");
        }
    }

    #[test]
    fn one_row_gives_what_it_gives_in_a_minibatch() {
        let (network, mut batch) = random();
        let mut one = network.activations(1);
        one.inputs().assign(&batch.inputs().row(2));
        network.forward(&mut one);
        assert!(one.outputs().iter().zip(batch.outputs().row(2)).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
