//! The learners by name, and what each supports.

use std::fmt;
use std::str::FromStr;

use rmdp_learning::Parameterization;

use crate::Error;
use crate::Mistake::Unknown;

/// A learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Online Q-learning.
    Q,
    /// Online temporal differences, for a given policy.
    Td,
    /// Online TD with gradient correction, for a given policy.
    Tdc,
    /// Discounted Q-learning on multi-level Monte Carlo estimates.
    MlmcQ,
    /// Relative value iteration Q-learning, for average cost.
    RviQ,
    /// Relative value iteration TD, for a given policy's average cost.
    RviTd,
    /// Estimates the model, and solves it.
    PlugIn,
    /// Policy sub-gradient descent.
    PolicyGradient,
    /// Policy gradient descent on the log-sum-exp objective.
    SmoothedPolicyGradient,
    /// The actor-critic. On a simulator, or under a set beyond contamination, its networks are deep ones.
    ActorCritic,
    /// The actor-critic on the log-sum-exp objective.
    SmoothedActorCritic,
    /// A baseline: the ordinary actor-critic under perturbed observations.
    Arpl,
    /// A baseline: the ordinary actor-critic against a learning adversary.
    Rarl,
    /// Q-learning with a network.
    DeepQ,
}

impl Algorithm {
    /// Every learner.
    pub const ALL: [Self; 14] = [
        Self::Q,
        Self::Td,
        Self::Tdc,
        Self::MlmcQ,
        Self::RviQ,
        Self::RviTd,
        Self::PlugIn,
        Self::PolicyGradient,
        Self::SmoothedPolicyGradient,
        Self::ActorCritic,
        Self::SmoothedActorCritic,
        Self::Arpl,
        Self::Rarl,
        Self::DeepQ,
    ];

    /// The name that users give.
    pub fn name(self) -> &'static str {
        match self {
            Self::Q => "q",
            Self::Td => "td",
            Self::Tdc => "tdc",
            Self::MlmcQ => "mlmc-q",
            Self::RviQ => "rvi-q",
            Self::RviTd => "rvi-td",
            Self::PlugIn => "plug-in",
            Self::PolicyGradient => "policy-gradient",
            Self::SmoothedPolicyGradient => "smoothed-policy-gradient",
            Self::ActorCritic => "actor-critic",
            Self::SmoothedActorCritic => "smoothed-actor-critic",
            Self::Arpl => "arpl",
            Self::Rarl => "rarl",
            Self::DeepQ => "deep-q",
        }
    }

    /// Whether it only ever evaluates a given policy.
    fn evaluates(self) -> bool {
        matches!(self, Self::Td | Self::Tdc | Self::RviTd)
    }

    pub(super) fn is_online(self) -> bool {
        matches!(self, Self::Q | Self::Td | Self::Tdc)
    }

    pub(super) fn is_policy_gradient(self) -> bool {
        matches!(self, Self::PolicyGradient | Self::SmoothedPolicyGradient)
    }

    pub(super) fn is_actor_critic(self) -> bool {
        matches!(self, Self::ActorCritic | Self::SmoothedActorCritic | Self::Arpl | Self::Rarl)
    }

    pub(super) fn is_smoothed(self) -> bool {
        matches!(self, Self::SmoothedPolicyGradient | Self::SmoothedActorCritic)
    }

    /// Whether it takes sets other than contamination.
    pub(super) fn takes_any_set(self) -> bool {
        self.is_multilevel() || matches!(self, Self::Q | Self::Td | Self::PlugIn | Self::DeepQ)
    }

    pub(super) fn is_multilevel(self) -> bool {
        matches!(self, Self::MlmcQ | Self::RviQ | Self::RviTd)
    }

    /// Whether it learns from actions that a behaviour policy picks.
    pub(super) fn has_behaviour(self) -> bool {
        matches!(self, Self::Q | Self::Td)
    }

    /// Whether it takes the average criterion, or else the discounted one.
    pub(super) fn takes_criterion(self, average: bool) -> bool {
        matches!(self, Self::Q | Self::Td | Self::PlugIn)
            || average == matches!(self, Self::RviQ | Self::RviTd)
    }

    /// Whether it runs with a policy to evaluate, or else without one.
    pub(super) fn takes_policy(self, given: bool) -> bool {
        self == Self::PlugIn || given == self.evaluates()
    }

    /// The names of those that pass `test`, as `a, b or c`.
    pub(super) fn names(test: impl Fn(Self) -> bool) -> String {
        let names: Vec<_> =
            Self::ALL.into_iter().filter(|&algorithm| test(algorithm)).map(Self::name).collect();
        match &names[..] {
            [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
            _ => names.concat(),
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown =
            || Unknown.error(format!("no algorithm is named '{name}': choose {}", Self::names(|_| true)));
        Self::ALL
            .into_iter()
            .find(|algorithm| algorithm.name().eq_ignore_ascii_case(name))
            .ok_or_else(unknown)
    }
}

/// How an actor-critic holds its policy and its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Representation {
    /// A table over the states, or on CartPole over the cells of a grid.
    Tabular,
    /// A linear function of features. A model's features are its states' indicators.
    Linear,
    /// Networks.
    Neural,
}

impl FromStr for Representation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "tabular" => Ok(Self::Tabular),
            "linear" => Ok(Self::Linear),
            "neural" => Ok(Self::Neural),
            _ => Err(Unknown.error(format!("the representation is tabular, linear or neural, not '{name}'"))),
        }
    }
}

/// The parameterisation named `direct` or `softmax`.
///
/// # Errors
/// For any other name.
pub fn parse_parameterization(name: &str) -> Result<Parameterization, Error> {
    match name {
        "direct" => Ok(Parameterization::Direct),
        "softmax" => Ok(Parameterization::Softmax),
        _ => Err(Unknown.error(format!("the parameterisation is direct or softmax, not '{name}'"))),
    }
}
