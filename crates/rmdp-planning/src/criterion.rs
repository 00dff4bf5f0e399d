//! What the agent optimises, whose side nature is on, and by which method.

use rmdp_core::{Objective, parameter};
use serde::{Deserialize, Serialize};

use crate::error::PlanError;

/// How a run's costs add up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The long-run cost per step, or gain, of each state. It is per unit of time if the model has
    /// [durations](rmdp_core::Model::durations). A terminal state is a free self-loop.
    Average {
        /// Fixes the constant in the bias.
        offset: Offset,
    },
    /// The probability of reaching a target. The model's costs are ignored.
    ///
    /// Under [`Support::Full`](rmdp_core::sets::Support::Full) nature could jump to any goal or
    /// sink, so this and the next two criteria usually want listed support.
    Reach {
        /// The states to reach.
        target: Vec<usize>,
        /// States that end a play in failure, unless they are targets too.
        avoid: Vec<usize>,
        /// Whether the agent wants the probability low or high.
        objective: Objective,
        /// The most steps allowed, if there is a limit.
        horizon: Option<usize>,
    },
    /// The total cost until a target is reached. Missing it, with any probability, costs +∞.
    /// With rewards it earns −∞, unless none is negative: then it earns +∞, as in PRISM.
    Until {
        /// The states to reach.
        target: Vec<usize>,
    },
    /// The total cost, until a terminal state or for ever. It is infinite where the average cost
    /// is not 0.
    Total,
}

impl Criterion {
    /// Average cost, with the bias measured from the first state.
    pub const AVERAGE: Self = Self::Average { offset: Offset::State(0) };

    /// The number of steps, if it is finite.
    pub fn horizon(&self) -> Option<usize> {
        match *self {
            Self::FiniteHorizon { horizon, .. } => Some(horizon),
            Self::Reach { horizon, .. } => horizon,
            _ => None,
        }
    }

    /// Whether the criterion runs until a target or a terminal state.
    pub fn is_stopping(&self) -> bool {
        matches!(self, Self::Reach { .. } | Self::Until { .. } | Self::Total)
    }

    pub(crate) fn named_states(&self) -> [&[usize]; 2] {
        match self {
            Self::Reach { target, avoid, .. } => [target, avoid],
            Self::Until { target } => [target, &[]],
            _ => [&[], &[]],
        }
    }

    /// Checks the parameters.
    ///
    /// # Errors
    /// If the discount is out of range.
    pub fn check(&self) -> Result<(), PlanError> {
        match *self {
            Self::Average { .. } | Self::Reach { .. } | Self::Until { .. } | Self::Total => {}
            Self::Discounted { discount } => parameter::require(
                (0.0..1.0).contains(&discount),
                "discount",
                "at least 0 and below 1",
                discount,
            )?,
            Self::FiniteHorizon { discount, .. } => parameter::fraction("discount", discount)?,
        }
        Ok(())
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

/// The function `f` that relative value iteration subtracts: `V ← TV − f(V)`.
///
/// It shifts every state alike, so it fixes the bias's constant and changes nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Offset {
    /// The value of this reference state, whose bias is then 0.
    State(usize),
    /// The mean value, so that the bias has mean 0.
    Mean,
}

/// How a solver proposes values. One Bellman sweep certifies them, whatever the method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// Freeze both players' choices, and solve the Markov chain that they leave. If that goes in circles,
    /// damp the steps, and at last let nature finish its reply before each change of policy. The default without a horizon, and the only method for reachability with no
    /// horizon and for total cost.
    PolicyIteration,
    /// `V ← TV`. The only method for a finite horizon. Under average cost it is plain relative
    /// value iteration, damped so that periodic models converge: `V ← ¼V + ¾TV − f(V)`. It hands over
    /// to policy iteration if its bracket stays open, as it does when states differ in gain.
    ValueIteration,
    /// For average cost: robust relative value iteration, `V ← TV − f(V)`, with the frozen chain solved
    /// between sweeps. That is [`PolicyIteration`](Self::PolicyIteration) by another name.
    RelativeValueIteration,
    /// For average cost: discounted backups with the discount `(t+1)/(t+2)` at sweep `t`. The error
    /// falls like `1/t`, so the default tolerance is 10⁻⁴ of the size of the answer.
    Limit,
}

impl Method {
    /// Whether the method can solve `criterion`.
    pub fn applies_to(self, criterion: &Criterion) -> bool {
        match self {
            Self::ValueIteration => criterion.horizon().is_some() || !criterion.is_stopping(),
            Self::PolicyIteration => criterion.horizon().is_none(),
            Self::RelativeValueIteration | Self::Limit => matches!(criterion, Criterion::Average { .. }),
        }
    }
}
