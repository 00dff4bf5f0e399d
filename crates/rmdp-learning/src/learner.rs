//! The interface that every algorithm shares.

use rand::Rng;
use rmdp_core::DecisionRule;

use crate::LearnError;

/// An algorithm that improves its parameters from samples of a simulator `S`.
pub trait Learner<S> {
    /// Draws `samples` next states from `simulator`, and learns from them.
    ///
    /// Splitting a budget over several calls changes no bit of the result: an update that needs
    /// more samples than are left waits, half done, for the next call.
    ///
    /// # Errors
    /// If the run diverges, or the simulator breaks its contract.
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError>;

    /// Makes the next sample begin a new episode, for a run that goes on in an environment that has lost its place.
    fn end_episode(&mut self) {}
}

/// A learner whose result on a finite simulator can be written out state by state.
pub trait TabularLearner<S>: Learner<S> {
    /// The current policy and values.
    ///
    /// # Errors
    /// If they cannot be computed from what has been learned.
    fn estimate(&self, simulator: &S) -> Result<Estimate, LearnError>;
}

/// What a learner believes. Nothing in it is certified.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The policy learned, or the one evaluated.
    pub rule: DecisionRule,
    /// Each state's worst-case value, or under average cost its gain, in the simulator's own sign.
    pub values: Vec<f64>,
    /// Under average cost, each state's bias, up to a constant.
    pub bias: Option<Vec<f64>>,
    /// The states that a trajectory never acted in. Their actions and their values of 0 mean nothing.
    pub unvisited: Vec<usize>,
}

impl Estimate {
    /// A rule and its values, with no bias, and with every state visited.
    pub fn new(rule: DecisionRule, values: Vec<f64>) -> Self {
        Self { rule, values, bias: None, unvisited: Vec::new() }
    }
}
