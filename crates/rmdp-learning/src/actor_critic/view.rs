//! What the actor and the critic make of one state.

use rand::{Rng, RngExt};
use rmdp_core::simulator::{Features, Simulator};

use super::ActorCritic;
use crate::robustness::softmax;
use crate::{Approximator, LearnError};

/// Reusable buffers, filled by [`ActorCritic::look`].
#[derive(Default)]
pub(super) struct View {
    pub features: Vec<(usize, f64)>,
    /// The actions on offer.
    pub actions: Vec<usize>,
    /// `π`, for each action on offer.
    pub policy: Vec<f64>,
    /// `Q`, by action number, in units of the largest cost.
    pub action_values: Vec<f64>,
    /// `V = π·Q`, which is 0 in a terminal state.
    pub value: f64,
    /// Room for one number for each action.
    pub outputs: Vec<f64>,
}

impl View {
    /// Draws from `π`, or gives `None` in a terminal state.
    pub fn draw(&self, rng: &mut impl Rng) -> Option<usize> {
        let mut level = rng.random::<f64>();
        let reached = self.policy.iter().position(|p| {
            level -= p;
            level < 0.0
        });
        reached.map(|index| self.actions[index]).or(self.actions.last().copied())
    }
}

impl<State: Clone, F: Features<State>, A: Approximator> ActorCritic<State, F, A> {
    /// Fills `view` for an agent that is in `state` and sees `observed`.
    pub(super) fn look(
        &self,
        simulator: &impl Simulator<State = State>,
        state: &State,
        observed: &State,
        view: &mut View,
    ) -> Result<(), LearnError> {
        let (dimension, action_count) = self.actor.shape();
        self.features.write(observed, &mut view.features);
        if !view.features.iter().all(|&(index, x)| index < dimension && x.is_finite()) {
            return Err(LearnError::Simulator("reached a state with an invalid feature".into()));
        }
        view.actions.clear();
        view.actions.extend(simulator.actions(state));
        if let Some(action) = view.actions.iter().find(|&&action| action >= action_count) {
            return Err(LearnError::Simulator(format!("offers action {action}, of only {action_count}")));
        }
        view.outputs.resize(action_count, 0.0);
        view.action_values.resize(action_count, 0.0);
        self.actor.evaluate(&view.features, &mut view.outputs);
        self.critic.evaluate(&view.features, &mut view.action_values);
        view.policy.clear();
        view.policy.extend(view.actions.iter().map(|&action| view.outputs[action]));
        softmax(&mut view.policy);
        view.value = view.actions.iter().zip(&view.policy).map(|(&a, p)| p * view.action_values[a]).sum();
        if view.value.is_finite() { Ok(()) } else { Err(LearnError::Diverged { what: "a state's value" }) }
    }
}
