//! A policy that remembers how likely the reference policy was to act as it did.

use rand::{Rng, RngExt};
use rmdp_core::simulator::Environment;
use rmdp_core::{DecisionRule, Model, Names, PolicyError};
use serde::{Deserialize, Serialize};

use super::backward::{Actions, NO_ACTION};
use super::setting::start_distribution;
use super::weights::{Split, Weights};
use super::{Error, Setting};

/// A policy `πₜ(s,w)`, where `w` is the product of `μ(aᵢ|sᵢ)` over the actions taken so far.
///
/// It is deterministic if its beliefs are exact. On a grid it jumps at random between the two nodes
/// around `w`, and that is the policy to which all values and bounds refer.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Stored<Tables>")]
pub struct BeliefPolicy(Tables);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tables {
    states: Names,
    actions: Names,
    reference: DecisionRule,
    weights: Weights,
    choices: Actions,
}

/// A [`BeliefPolicy`] part of the way through an episode.
#[derive(Clone, Copy, Debug)]
pub struct Tracker<'a> {
    policy: &'a BeliefPolicy,
    step: usize,
    node: usize,
}

impl Tracker<'_> {
    /// Chooses the action in `state`, and updates the belief for having taken it. `None` past the
    /// horizon, and in a terminal or unknown state. Only a policy on a grid draws from `rng`.
    pub fn act(&mut self, state: usize, rng: &mut impl Rng) -> Option<usize> {
        let (action, split) = self.policy.decide(self.step, state, self.node)?;
        let jumps = split.upper_share > 0.0 && rng.random::<f64>() < split.upper_share;
        (self.step, self.node) = (self.step + 1, if jumps { split.upper } else { split.lower });
        Some(action)
    }

    /// The weight `w` on which the next action depends. The paper's belief is `1/(1+w)`. `None` at
    /// the horizon.
    pub fn weight(&self) -> Option<f64> {
        (self.step < self.policy.horizon()).then(|| self.policy.0.weights.nodes[self.step][self.node])
    }
}

impl BeliefPolicy {
    pub(super) fn new(setting: &Setting<'_>, weights: &Weights, choices: Actions) -> Self {
        let Setting { model, reference, .. } = setting;
        let (states, actions) = (model.states().clone(), model.actions().clone());
        Self(Tables { states, actions, reference: reference.clone(), weights: weights.clone(), choices })
    }

    /// The names of the states that the policy's indices refer to.
    pub fn states(&self) -> &Names {
        &self.0.states
    }

    /// The names of the actions that the policy's indices refer to.
    pub fn actions(&self) -> &Names {
        &self.0.actions
    }

    /// The most actions that it takes in an episode.
    pub fn horizon(&self) -> usize {
        self.0.choices.len()
    }

    /// Whether it tracks every reachable belief, and not a grid.
    pub fn is_exact(&self) -> bool {
        self.0.weights.exact
    }

    /// The most beliefs that it tells apart at any step.
    pub fn belief_count(&self) -> usize {
        self.0.weights.nodes.iter().map(Vec::len).fold(0, usize::max)
    }

    /// Begins an episode.
    pub fn start(&self) -> Tracker<'_> {
        Tracker { policy: self, step: 0, node: 0 }
    }

    /// Plays one episode, and returns its total payoff in the simulator's own sign. The simulator
    /// must number states and actions as the policy does.
    ///
    /// # Errors
    /// If the episode reaches a state in which the policy has no action that the simulator offers.
    pub fn run(
        &self,
        environment: &mut impl Environment<State = usize>,
        rng: &mut impl Rng,
    ) -> Result<f64, Error> {
        let (mut tracker, mut state, mut cost) = (self.start(), environment.reset(rng), 0.0);
        while tracker.step < self.horizon() && environment.actions(&state).len() > 0 {
            let name = || {
                if state < self.states().len() { self.states().get(state).into() } else { state.to_string() }
            };
            let action = tracker.act(state, rng).ok_or_else(|| PolicyError::Missing { state: name() })?;
            if !environment.actions(&state).any(|offered| offered == action) {
                return Err(self.unavailable(name(), action));
            }
            let step = environment.step(action, rng);
            (state, cost) = (step.next, cost + step.cost);
            if step.terminated || step.truncated {
                break;
            }
        }
        Ok(environment.objective().signed(cost))
    }

    /// The exact expected total payoff under the probabilities and payoffs of `model`, from the
    /// distribution `start` over its states. States and actions are matched by name.
    ///
    /// # Errors
    /// If `start` is not a distribution, or the policy can reach a state in which it has no action
    /// that the model offers.
    pub fn expected_return(&self, model: &Model, start: &[f64]) -> Result<f64, Error> {
        let (own_state, model_action) = (self.states().lookup(), model.actions().lookup());
        let own_states: Vec<_> = model.states().iter().map(|name| own_state(&name)).collect();
        let (mut masses, mut cost) = (start_distribution(model, start)?, 0.0);
        for (step, layers) in self.0.weights.nodes.windows(2).enumerate() {
            let (nodes, next_nodes) = (layers[0].len(), layers[1].len());
            let mut next = vec![0.0; model.state_count() * next_nodes];
            for (index, &mass) in masses.iter().enumerate() {
                let state = index / nodes;
                if mass == 0.0 || model.is_terminal(state) {
                    continue;
                }
                let name = || model.states().get(state).into_owned();
                let decision = own_states[state].and_then(|own| self.decide(step, own, index % nodes));
                let (action, split) = decision.ok_or_else(|| PolicyError::Missing { state: name() })?;
                let pair =
                    model_action(&self.actions().get(action)).and_then(|action| model.pair(state, action));
                let pair = pair.ok_or_else(|| self.unavailable(name(), action))?;
                cost += mass * model.expected_cost(pair);
                model
                    .row(pair)
                    .for_each(|(target, p, _)| split.add(&mut next[target * next_nodes..], mass * p));
            }
            masses = next;
        }
        Ok(model.objective().signed(cost))
    }

    /// The action, and where it takes the belief.
    fn decide(&self, step: usize, state: usize, node: usize) -> Option<(usize, Split)> {
        let Tables { reference, weights, choices, .. } = &self.0;
        let nodes = &weights.nodes[step];
        let action = choices.get(step)?.chunks(nodes.len()).nth(state)?[node];
        let action = (action != NO_ACTION).then_some(action as usize)?;
        let chance = reference.actions(state).find(|&(taken, _)| taken == action).map_or(0.0, |(_, p)| p);
        Some((action, weights.locate(step + 1, nodes[node] * chance)))
    }

    fn unavailable(&self, state: String, action: usize) -> Error {
        PolicyError::Unavailable { state, action: self.actions().get(action).into_owned() }.into()
    }

    pub(super) fn weights(&self) -> &Weights {
        &self.0.weights
    }

    pub(super) fn table(&self) -> &Actions {
        &self.0.choices
    }

    /// Checks that the policy can stand in for the maximum in the backward pass of `setting`.
    pub(super) fn check(&self, setting: &Setting<'_>) -> Result<(), Error> {
        let Setting { model, reference, horizon, .. } = setting;
        Error::require_count("steps in the policy", *horizon, self.horizon())?;
        if !(self.states().iter().eq(model.states().iter())
            && self.actions().iter().eq(model.actions().iter()))
        {
            return Err(Error::Mismatch("it was made for other states or actions"));
        }
        if !(0..model.state_count()).all(|state| self.0.reference.actions(state).eq(reference.actions(state)))
        {
            return Err(Error::Mismatch("it was made for another reference policy"));
        }
        for (choices, nodes) in self.0.choices.iter().zip(&self.0.weights.nodes) {
            for (index, &action) in choices.iter().enumerate() {
                let state = index / nodes.len();
                if !model.is_terminal(state) && model.pair(state, action as usize).is_none() {
                    let state = model.states().get(state).into_owned();
                    return Err(match action {
                        NO_ACTION => PolicyError::Missing { state }.into(),
                        _ => self.unavailable(state, action as usize),
                    });
                }
            }
        }
        Ok(())
    }
}

/// The serialised form, tagged with its format version.
#[derive(Serialize, Deserialize)]
enum Stored<T> {
    #[serde(rename = "rmdp-belief-policy-1")]
    Version1(T),
}

impl Serialize for BeliefPolicy {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::Version1(&self.0).serialize(serializer)
    }
}

impl TryFrom<Stored<Tables>> for BeliefPolicy {
    type Error = &'static str;

    fn try_from(Stored::Version1(tables): Stored<Tables>) -> Result<Self, Self::Error> {
        let Tables { states, actions, reference, weights, choices } = &tables;
        let fits = |(choices, nodes): (&Vec<u32>, &Vec<f64>)| {
            states.len().checked_mul(nodes.len()) == Some(choices.len())
                && choices.iter().all(|&action| action == NO_ACTION || (action as usize) < actions.len())
        };
        let valid = weights.is_valid()
            && reference.state_count() == states.len()
            && weights.nodes.len() == choices.len() + 1
            && choices.iter().zip(&weights.nodes).all(fits);
        if valid {
            Ok(Self(tables))
        } else {
            Err("the policy's tables do not match its states, actions and beliefs")
        }
    }
}
