//! What to solve.

use rmdp_core::sets::SRectangular;
use rmdp_core::{Model, Policy, UncertaintySet};
use serde::{Deserialize, Serialize};

use crate::{Offset, PlanError};

/// How a run's costs add up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Criterion {
    /// `Σ γᵗ cₜ` over all steps.
    Discounted {
        /// `γ`, in `[0, 1)`.
        discount: f64,
    },
    /// `Σ γᵗ cₜ` over the first steps. The best policy depends on the step.
    FiniteHorizon {
        /// The number of actions taken.
        horizon: usize,
        /// `γ`, in `[0, 1]`.
        discount: f64,
    },
    /// The long-run cost per step, or gain, of each state. A terminal state is a free self-loop.
    Average {
        /// Fixes the constant in the bias.
        offset: Offset,
    },
}

impl Criterion {
    /// Average cost, with the bias measured from the first state.
    pub const AVERAGE: Self = Self::Average { offset: Offset::State(0) };

    /// Checks the parameters.
    ///
    /// # Errors
    /// If the discount is out of range.
    pub fn check(&self) -> Result<(), PlanError> {
        match *self {
            Self::Average { .. } => Ok(()),
            Self::Discounted { discount } => PlanError::require(
                (0.0..1.0).contains(&discount),
                "discount",
                "at least 0 and below 1",
                discount,
            ),
            Self::FiniteHorizon { discount, .. } => {
                PlanError::require((0.0..=1.0).contains(&discount), "discount", "between 0 and 1", discount)
            }
        }
    }
}

/// Whose side nature is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Nature {
    /// Nature picks the worst member of the set.
    #[default]
    Adverse,
    /// Nature picks the best one.
    Helpful,
}

impl Nature {
    /// Nature maximises cost times this.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Adverse => 1.0,
            Self::Helpful => -1.0,
        }
    }
}

/// A robust control problem or, given a policy, a robust evaluation. Checked on construction.
#[derive(Clone)]
pub struct Problem<'a> {
    pub(crate) model: &'a Model,
    pub(crate) set: &'a dyn UncertaintySet,
    pub(crate) criterion: Criterion,
    pub(crate) nature: Nature,
    pub(crate) policy: Option<&'a Policy>,
}

impl<'a> Problem<'a> {
    /// Find the policy that is best when nature picks each row of `model` from `set`.
    ///
    /// # Errors
    /// If the criterion is out of range, or the set does not fit the model.
    pub fn new(
        model: &'a Model,
        set: &'a dyn UncertaintySet,
        criterion: Criterion,
    ) -> Result<Self, PlanError> {
        criterion.check()?;
        set.check(model)?;
        Ok(Self { model, set, criterion, nature: Nature::Adverse, policy: None })
    }

    /// Sets whose side nature is on.
    #[must_use]
    pub fn with_nature(self, nature: Nature) -> Self {
        Self { nature, ..self }
    }

    /// Evaluate `policy` in place of finding the best one.
    ///
    /// # Errors
    /// If the policy does not fit the model, or depends on time and does not match the horizon.
    pub fn with_policy(self, policy: &'a Policy) -> Result<Self, PlanError> {
        if let Policy::TimeDependent(rules) = policy {
            match self.criterion {
                Criterion::FiniteHorizon { horizon, .. } if horizon == rules.len() => {}
                Criterion::FiniteHorizon { horizon, .. } => {
                    return Err(PlanError::Steps { policy: rules.len(), horizon });
                }
                _ => return Err(PlanError::Unsupported("a policy that depends on the step needs a horizon")),
            }
        }
        policy.rules().iter().try_for_each(|rule| rule.check(self.model))?;
        Ok(Self { policy: Some(policy), ..self })
    }

    /// The set, if the actions of a state must share its radius. Two players on one side settle on
    /// a single action, so then they need not.
    pub(crate) fn shared_budget(&self) -> Option<&'a SRectangular> {
        self.set.shared_budget().filter(|_| self.nature == Nature::Adverse || self.policy.is_some())
    }
}
