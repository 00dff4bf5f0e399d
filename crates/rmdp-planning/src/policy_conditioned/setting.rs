//! All that is known before any data: support, payoffs, features and the reference policy.

use rmdp_core::model::{SUM_TOLERANCE, Timing};
use rmdp_core::{DecisionRule, Model, parameter};

use super::Error;
use crate::span::Span;

/// A finite-horizon process with unknown dynamics, and the policy that was logged in it.
#[derive(Clone, Debug)]
pub struct Setting<'a> {
    pub(super) model: &'a Model,
    features: Vec<f64>,
    pub(super) start: Vec<f64>,
    pub(super) reference: DecisionRule,
    /// `μ(a|s)` for each pair.
    pub(super) chances: Vec<f64>,
    /// `R` for each transition: a negated cost.
    pub(super) rewards: Vec<f64>,
    pub(super) horizon: usize,
}

impl<'a> Setting<'a> {
    /// The successors that `model` lists are the support, and its payoffs are the rewards or costs.
    /// Its probabilities are unused. `features` holds `φ(s,a,s′)` for one transition after another,
    /// in the order of [`Model::transitions`], and `start` a probability for each state. An episode
    /// takes `horizon` actions, or fewer if it reaches a terminal state.
    ///
    /// # Errors
    /// If a length is wrong, a feature is not finite, `start` is not a distribution, `reference`
    /// does not fit the model, or the horizon is 0. Also if the model has steps or durations, or
    /// outcomes that share a next state, which a log of states could not tell apart.
    pub fn new(
        model: &'a Model,
        features: Vec<f64>,
        start: &[f64],
        reference: &DecisionRule,
        horizon: usize,
    ) -> Result<Self, Error> {
        parameter::require(horizon > 0, "horizon", "at least 1", 0.0)?;
        if model.shares_targets() {
            return Err(Error::Unsupported("a policy-conditioned set needs one payoff for each next state"));
        }
        let dimension = (features.len() / model.transition_count()).max(1);
        Error::require_count("feature values", dimension * model.transition_count(), features.len())?;
        reference.check(model)?;
        let mut chances = vec![0.0; model.pair_count()];
        for (pair, chance) in (0..model.state_count()).flat_map(|state| reference.pairs(model, state)) {
            chances[pair] = chance;
        }
        let rewards =
            (0..model.pair_count()).flat_map(|pair| model.row(pair)).map(|(.., cost)| -cost).collect();
        let start = start_distribution(model, start)?;
        let setting =
            Self { model, features, start, reference: reference.clone(), chances, rewards, horizon };
        let finite = |pair| model.transitions(pair).flat_map(|i| setting.features(i)).all(|x| x.is_finite());
        match (0..model.pair_count()).find(|&pair| !finite(pair)) {
            Some(pair) => Err(Error::Feature { place: model.place(pair) }),
            None => Ok(setting),
        }
    }

    /// The support and payoffs.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// The most actions in an episode, `H`.
    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// The number of features, `d`.
    pub fn dimension(&self) -> usize {
        self.features.len() / self.rewards.len()
    }

    /// A `λ` that suits the payoffs, whatever their unit: the entropy then moves the objective by at
    /// most 2% of the horizon times their range.
    pub fn natural_lambda(&self) -> f64 {
        let range = 2.0 * self.range(|i| self.rewards[i]).half_width();
        let lambda = 100.0 * (self.model.longest_row() as f64).ln() / range;
        if lambda.is_normal() { lambda } else { 1.0 }
    }

    /// The features of one of the model's transitions.
    pub fn features(&self, transition: usize) -> &[f64] {
        &self.features[transition * self.dimension()..][..self.dimension()]
    }

    /// The range of an amount for each transition, and of the 0 that a finished episode gets.
    pub(super) fn range(&self, amount: impl Fn(usize) -> f64) -> Span {
        let finished = (0..self.model.state_count()).any(|state| self.model.is_terminal(state));
        Span::of((0..self.rewards.len()).map(amount).chain(finished.then_some(0.0)))
    }

    /// A reward in the model's own sign.
    pub(super) fn payoff(&self, reward: f64) -> f64 {
        self.model.objective().signed(-reward)
    }
}

/// Checks that `start` is a distribution over the states of `model`, and makes its sum exact.
pub(super) fn start_distribution(model: &Model, start: &[f64]) -> Result<Vec<f64>, Error> {
    if model.parts().timing != Timing::Stationary {
        return Err(Error::Unsupported("a policy-conditioned problem takes neither steps nor durations"));
    }
    Error::require_count("start probabilities", model.state_count(), start.len())?;
    Error::require_nonnegative("start probability", start)?;
    let sum: f64 = start.iter().sum();
    parameter::require((sum - 1.0).abs() <= SUM_TOLERANCE, "sum of the start probabilities", "1", sum)?;
    Ok(start.iter().map(|p| p / sum).collect())
}
