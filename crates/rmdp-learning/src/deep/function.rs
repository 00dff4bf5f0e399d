//! What an actor or a critic must be able to do.

/// A function `f` of an observation, with one output for each action, that is trained on minibatches.
///
/// A critic's outputs are costs to go, less a common level, in units of the range of costs seen. An actor's are logits, so any class of policies
/// that gives every action some probability is such a function: its log-probabilities.
///
/// A minibatch is its rows, one after another.
pub trait Differentiable: Clone {
    /// The numbers in an observation, and the outputs.
    fn shape(&self) -> (usize, usize);

    /// The parameters `θ`.
    fn parameters(&self) -> &[f32];

    /// The same, to be trained.
    fn parameters_mut(&mut self) -> &mut [f32];

    /// Is shown each observation that is not terminal, so that it can scale its inputs.
    fn observe(&mut self, _observation: &[f32]) {}

    /// Overwrites `outputs` with `f` of each row of `inputs`. What it leaves in `tape` comes back to `backward`.
    fn forward(&self, inputs: &[f32], outputs: &mut [f32], tape: &mut Vec<f32>);

    /// Given a loss's derivatives in the outputs of the last `forward`, overwrites `gradient` with those in `θ`, summed
    /// over the rows, and any `input_slopes` with those in the inputs. Only a Wasserstein ball asks for these, of a critic.
    fn backward(
        &self,
        inputs: &[f32],
        slopes: &[f32],
        gradient: &mut [f32],
        input_slopes: Option<&mut [f32]>,
        tape: &mut Vec<f32>,
    );
}

/// One function's pass over a minibatch. Its room is kept for the next.
#[derive(Default)]
pub(super) struct Pass {
    pub outputs: Vec<f32>,
    /// The loss's derivatives in the outputs. `forward` sets them to 0.
    pub slopes: Vec<f32>,
    gradient: Vec<f32>,
    tape: Vec<f32>,
}

impl Pass {
    pub fn forward(&mut self, function: &impl Differentiable, inputs: &[f32]) {
        let (width, outputs) = function.shape();
        let count = inputs.len() / width * outputs;
        self.outputs.resize(count, 0.0);
        self.slopes.clear();
        self.slopes.resize(count, 0.0);
        function.forward(inputs, &mut self.outputs, &mut self.tape);
    }

    /// The gradient in the parameters.
    pub fn backward(
        &mut self,
        function: &impl Differentiable,
        inputs: &[f32],
        input_slopes: Option<&mut [f32]>,
    ) -> &[f32] {
        self.gradient.resize(function.parameters().len(), 0.0);
        function.backward(inputs, &self.slopes, &mut self.gradient, input_slopes, &mut self.tape);
        &self.gradient
    }
}
