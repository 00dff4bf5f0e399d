//! What a deep learner has learned: a policy, and its worst-case values.

use rand::Rng;
use rmdp_core::Objective;
use rmdp_core::simulator::{Environment, Observed};
use serde::{Deserialize, Serialize};

use super::function::Pass;
use super::stakes::Stakes;
use super::states::States;
use super::{Differentiable, Perceptron};
use crate::LearnError;
use crate::cost_range::CostRange;

/// A critic, with an actor unless the policy is greedy. It holds nothing of the training, so it is small to keep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agent<Critic = Perceptron, Actor = Perceptron> {
    pub(super) critic: Critic,
    /// The cost that the critic's outputs are measured from.
    pub(super) level: f32,
    pub(super) actor: Option<Actor>,
    pub(super) discount: f64,
    pub(super) objective: Objective,
    pub(super) costs: CostRange,
    pub(super) stakes: Stakes,
}

/// What an [`Agent`] makes of one state. Values are in the simulator's own sign.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The likeliest action.
    pub action: usize,
    /// The policy's worst-case value.
    pub value: f64,
    /// Each action's probability.
    pub probabilities: Vec<f64>,
    /// Each action's worst-case value, or NaN if it is not allowed.
    pub action_values: Vec<f64>,
}

/// The values of some states, in the critic's unit, with the room to find them.
#[derive(Default)]
pub(super) struct Valuation {
    pub policy: Pass,
    pub critic: Pass,
    pub values: Vec<f32>,
}

impl<Critic: Differentiable, Actor: Differentiable> Agent<Critic, Actor> {
    /// Its decision for an `observation`, among the actions that are `allowed`, or `None` if none is.
    ///
    /// # Errors
    /// If either has the wrong length, the observation is not finite, or the run has diverged.
    pub fn decide(&self, observation: &[f64], allowed: &[bool]) -> Result<Option<Decision>, LearnError> {
        self.decision(&States::one(observation, allowed.into())?)
    }

    /// Its decision in a `state` of any simulator with the same observations and actions, or `None` if it is terminal.
    ///
    /// # Errors
    /// As [`decide`](Self::decide).
    pub fn decide_in<S: Observed>(
        &self,
        simulator: &S,
        state: &S::State,
    ) -> Result<Option<Decision>, LearnError> {
        self.decision(&States::of(simulator, state)?)
    }

    /// The mean undiscounted return of the likeliest actions. The `environment` must end its episodes.
    ///
    /// # Errors
    /// As [`decide`](Self::decide).
    pub fn mean_return(
        &self,
        environment: &mut (impl Environment + Observed),
        episodes: u32,
        rng: &mut impl Rng,
    ) -> Result<f64, LearnError> {
        self.check((environment.observation_size(), environment.action_count()))?;
        let (mut cost, mut pass) = (0.0, Pass::default());
        for _ in 0..episodes {
            let mut state = environment.reset(rng);
            while let Some(action) =
                likeliest(self.policy(&self.critic, &States::of(environment, &state)?, &mut pass))
            {
                let step = environment.step(action, rng);
                (state, cost) = (step.next, cost + step.cost);
                if step.terminated || step.truncated {
                    break;
                }
            }
        }
        Ok(environment.objective().signed(cost / f64::from(episodes)))
    }

    /// The numbers in an observation, and the actions.
    pub fn shape(&self) -> (usize, usize) {
        self.critic.shape()
    }

    pub(super) fn check(&self, shape: (usize, usize)) -> Result<(), LearnError> {
        match self.shape() == shape && self.actor.iter().all(|actor| actor.shape() == shape) {
            true => Ok(()),
            false => Err(misfit()),
        }
    }

    fn decision(&self, state: &States) -> Result<Option<Decision>, LearnError> {
        self.check((state.observations.len(), state.allowed.len()))?;
        let mut found = Valuation::default();
        self.value(&self.critic, state, &mut found)?;
        let signed = |output: f32| Ok(self.objective.signed(self.cost_of(output)?));
        let outputs = &found.critic.outputs;
        let of_action = |action: usize| match state.allowed[action] {
            true => signed(
                self.offset() + outputs[action] - self.widening() * regret(outputs, &state.allowed, action),
            ),
            false => Ok(f64::NAN),
        };
        let Some(action) = likeliest(&found.policy.outputs) else { return Ok(None) };
        let total: f64 = found.policy.outputs.iter().map(|&p| f64::from(p)).sum();
        Ok(Some(Decision {
            action,
            value: signed(found.values[0])?,
            probabilities: found.policy.outputs.iter().map(|&p| f64::from(p) / total).collect(),
            action_values: (0..outputs.len()).map(of_action).collect::<Result<_, LearnError>>()?,
        }))
    }

    /// The cost that is 1 to the critic.
    pub(super) fn unit(&self) -> f32 {
        self.stakes.unit()
    }

    /// The share `α` of each action's regret that the critic adds to its target. That leaves the best values as they are,
    /// and widens every gap by `1 / (1 − α)`, so that noise seldom picks the action. An actor smooths the choice itself.
    pub(super) fn widening(&self) -> f32 {
        if self.actor.is_some() { 0.0 } else { 0.5 }
    }

    fn offset(&self) -> f32 {
        self.level / self.unit()
    }

    /// The nearest value to an output that the costs allow.
    fn cost_of(&self, output: f32) -> Result<f64, LearnError> {
        self.costs.nearest(f64::from(output) * f64::from(self.unit()), self.discount)
    }

    /// Each action's probability in each of `states`, as the outputs of `pass`. With no actor it is greedy for `chooser`.
    pub(super) fn policy<'a>(&self, chooser: &Critic, states: &States, pass: &'a mut Pass) -> &'a [f32] {
        match &self.actor {
            Some(actor) => pass.forward(actor, &states.observations),
            None => pass.forward(chooser, &states.observations),
        }
        let actions = self.shape().1;
        for (row, allowed) in pass.outputs.chunks_exact_mut(actions).zip(states.allowed.chunks_exact(actions))
        {
            match self.actor {
                Some(_) => softmax(row, allowed),
                None => greedy(row, allowed),
            }
        }
        &pass.outputs
    }

    /// `V = π·Q` in each of `states`.
    pub(super) fn value(
        &self,
        chooser: &Critic,
        states: &States,
        found: &mut Valuation,
    ) -> Result<(), LearnError> {
        let (policy, actions) = (self.policy(chooser, states, &mut found.policy), self.shape().1);
        found.critic.forward(&self.critic, &states.observations);
        found.values.clear();
        for (policy, costs) in policy.chunks_exact(actions).zip(found.critic.outputs.chunks_exact(actions)) {
            let mean = policy.iter().zip(costs).map(|(p, cost)| p * (self.offset() + cost)).sum();
            found.values.push((self.cost_of(mean)? / f64::from(self.unit())) as f32);
        }
        Ok(())
    }
}

pub(super) fn misfit() -> LearnError {
    LearnError::Simulator("has other observations or actions than the learner".into())
}

fn likeliest(probabilities: &[f32]) -> Option<usize> {
    let possible = (0..probabilities.len()).filter(|&action| probabilities[action] != 0.0);
    possible.min_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]))
}

/// How much more than the best that is allowed `action` costs.
pub(super) fn regret(costs: &[f32], allowed: &[bool], action: usize) -> f32 {
    let open = costs.iter().zip(allowed).filter(|(_, allowed)| **allowed);
    open.fold(0.0, |regret, (cost, _)| regret.max(costs[action] - cost))
}

/// Turns costs into the indicator of the least that is allowed.
pub(super) fn greedy(costs: &mut [f32], allowed: &[bool]) {
    let least =
        (0..allowed.len()).filter(|&action| allowed[action]).min_by(|&a, &b| costs[a].total_cmp(&costs[b]));
    costs.iter_mut().enumerate().for_each(|(action, p)| *p = f32::from(Some(action) == least));
}

/// Turns logits into probabilities over the allowed actions.
fn softmax(logits: &mut [f32], allowed: &[bool]) {
    // Smaller weights would lead to subnormal numbers, which are slow.
    const LEAST_LOGIT: f32 = -30.0;
    let open = logits.iter().zip(allowed).filter(|(_, allowed)| **allowed);
    let top = open.fold(f32::MIN, |top, (&logit, _)| top.max(logit));
    for (logit, &allowed) in logits.iter_mut().zip(allowed) {
        *logit = if allowed { (*logit - top).clamp(LEAST_LOGIT, 0.0).exp() } else { 0.0 };
    }
    let sum = logits.iter().sum::<f32>().max(1.0);
    logits.iter_mut().for_each(|weight| *weight /= sum);
}
