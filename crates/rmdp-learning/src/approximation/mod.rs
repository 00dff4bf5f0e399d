//! Parametric functions from a state's features to one number for each action.

mod linear;
mod network;

pub use linear::Linear;
pub use network::Network;

/// A differentiable function `f` of sparse `(index, value)` features: an actor's logits, or a
/// critic's action values. A table is a [`Linear`] function of one-hot features.
pub trait Approximator {
    /// The number of features, and of outputs.
    fn shape(&self) -> (usize, usize);

    /// Overwrites `outputs` with `f(features)`.
    fn evaluate(&self, features: &[(usize, f64)], outputs: &mut [f64]);

    /// Steps along `g = ∇(changes·f)`, by `θ += g ‖changes‖² / ‖g‖²`.
    ///
    /// To first order that moves the outputs by `changes`, measured along `changes`. So a step size
    /// means the same whatever the representation and the scale of the features.
    fn adjust(&mut self, features: &[(usize, f64)], changes: &[f64]);

    /// Multiplies `f` by `factor`.
    fn rescale(&mut self, factor: f64);
}

fn squared_norm(features: &[(usize, f64)]) -> f64 {
    features.iter().map(|(_, x)| x * x).sum()
}

/// `sum += factor · row`, for the `index`th row of a matrix whose rows are as long as `sum`.
#[inline]
fn add_row(sum: &mut [f64], factor: f64, matrix: &[f64], index: usize) {
    let row = &matrix[index * sum.len()..][..sum.len()];
    for (sum, entry) in sum.iter_mut().zip(row) {
        *sum += factor * entry;
    }
}

/// `row += factor · change`, for the `index`th row of a matrix whose rows are as long as `change`.
#[inline]
fn add_to_row(matrix: &mut [f64], index: usize, factor: f64, change: &[f64]) {
    add_row(&mut matrix[index * change.len()..][..change.len()], factor, change, 0);
}
