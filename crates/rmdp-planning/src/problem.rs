//! What to solve.

use rmdp_core::sets::{Extent, SRectangular};
use rmdp_core::{Model, Objective, Policy, UncertaintySet, parameter};
use serde::{Deserialize, Serialize};

use crate::average::semi_markov::Pace;
use crate::cluster::Peers;
use crate::{Cluster, Offset, PlanError};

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
    /// [durations](Model::durations). A terminal state is a free self-loop.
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

    fn named_states(&self) -> [&[usize]; 2] {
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

/// A robust control problem or, given a policy, a robust evaluation. Checked on construction.
#[derive(Clone)]
pub struct Problem<'a> {
    pub(crate) model: &'a Model,
    pub(crate) set: &'a dyn UncertaintySet,
    pub(crate) criterion: Criterion,
    pub(crate) nature: Nature,
    pub(crate) policy: Option<&'a Policy>,
    /// What each state pays at the end of the horizon, in the model's own sign. Empty for nothing.
    pub(crate) terminal_values: &'a [f64],
    /// One for each pair, while a model with durations is being solved, and otherwise none.
    pub(crate) paces: &'a [Pace],
    pub(crate) peers: Peers<'a>,
}

impl<'a> Problem<'a> {
    /// Find the policy that is best when nature picks each row of `model` from `set`.
    ///
    /// # Errors
    /// If the criterion is out of range or does not fit the model's steps or durations, or the set
    /// does not fit the model.
    pub fn new(
        model: &'a Model,
        set: &'a dyn UncertaintySet,
        criterion: Criterion,
    ) -> Result<Self, PlanError> {
        criterion.check()?;
        set.check(model)?;
        for &state in criterion.named_states().into_iter().flatten() {
            parameter::require(state < model.state_count(), "target", "a state of the model", state as f64)?;
        }
        if criterion.is_stopping() && set.shared_budget().is_some() {
            return Err(PlanError::Unsupported("reachability and total cost need an sa-rectangular set"));
        }
        let counts_steps = criterion.horizon().is_some() || matches!(criterion, Criterion::Discounted { .. });
        if model.durations().is_some() && counts_steps {
            return Err(PlanError::Durations);
        }
        if model.last_step().is_some() {
            model.check_steps(criterion.horizon().ok_or(PlanError::NeedsHorizon)?, set.confinement())?;
        }
        let (nature, peers) = (Nature::Adverse, Peers::default());
        Ok(Self { model, set, criterion, nature, policy: None, terminal_values: &[], paces: &[], peers })
    }

    /// Makes each state pay its entry of `values` at the end of the horizon, discounted as one more
    /// step would be. They are costs or rewards, as the model's payoffs are. A play that has reached
    /// a terminal state stays there, and pays that state's entry too.
    ///
    /// # Errors
    /// Unless the criterion is a finite horizon, and there is a finite value for each state.
    pub fn with_terminal_values(self, values: &'a [f64]) -> Result<Self, PlanError> {
        if !matches!(self.criterion, Criterion::FiniteHorizon { .. }) {
            return Err(PlanError::Unsupported(
                "terminal values apply only to the total cost over a horizon",
            ));
        }
        let (name, count) = ("number of terminal values", values.len() as f64);
        parameter::require(values.len() == self.model.state_count(), name, "that of the states", count)?;
        values.iter().try_for_each(|&value| {
            parameter::require(value.is_finite(), "terminal value", "finite", value)
        })?;
        Ok(Self { terminal_values: values, ..self })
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
            match self.criterion.horizon() {
                Some(horizon) if horizon == rules.len() => {}
                Some(horizon) => {
                    return Err(PlanError::Steps { policy: rules.len(), horizon });
                }
                _ => return Err(PlanError::Unsupported("a policy that depends on the step needs a horizon")),
            }
        }
        policy.check(self.model, self.criterion.horizon().unwrap_or(1))?;
        Ok(Self { policy: Some(policy), ..self })
    }

    /// Solve together with the other processes of `cluster`, each of which poses the same problem.
    ///
    /// The model must have every state, and the rows of [`Cluster::states`]. Other rows are ignored,
    /// and best left out. Every process gets the whole solution. Their observers must all stop at
    /// the same sweep. If the model mixes slowly or has several recurrent classes, each process also
    /// holds a copy of the current policy's rows.
    ///
    /// # Errors
    /// For reachability, total cost, rows that depend on the step, or the evaluation of a policy.
    pub fn on_cluster(self, cluster: &'a dyn Cluster) -> Result<Self, PlanError> {
        if self.criterion.is_stopping() || self.policy.is_some() {
            return Err(PlanError::Unsupported(
                "a cluster finds policies for discounted, finite-horizon and average cost only",
            ));
        }
        if self.model.last_step().is_some() {
            return Err(PlanError::Unsupported("a cluster takes no rows that depend on the step"));
        }
        let end = cluster.states().end;
        parameter::require(
            end <= self.model.state_count(),
            "end of a process's states",
            "within the model",
            end as f64,
        )?;
        Ok(Self { peers: Peers(Some(cluster)), ..self })
    }

    /// The size of an answer of this magnitude. One of 0 is measured by the costs that its rounding
    /// came from.
    pub(crate) fn size_of(&self, magnitude: f64) -> f64 {
        if magnitude > 0.0 {
            return magnitude;
        }
        let costs = (0..self.model.pair_count()).map(|pair| self.model.cost_size(pair).largest);
        let [largest] = self.peers.max([costs.fold(0.0, f64::max)]);
        if largest > 0.0 { largest } else { 1.0 }
    }

    /// The costs that a horizon's backward induction starts from.
    pub(crate) fn terminal_costs(&self) -> Vec<f64> {
        let mut costs: Vec<_> =
            self.terminal_values.iter().map(|&value| self.model.objective().signed(value)).collect();
        costs.resize(self.model.state_count(), 0.0);
        costs
    }

    /// The probability that `pair` acts in a step, which is 1 unless it has a [`Pace`].
    #[inline]
    pub(crate) fn share(&self, pair: usize) -> f64 {
        self.paces.get(pair).map_or(1.0, |pace| pace.share)
    }

    /// Whether the agent and nature both choose, and on opposite sides.
    pub(crate) fn has_two_players(&self) -> bool {
        self.policy.is_none() && self.nature == Nature::Adverse && self.set.extent() != Extent::Nominal
    }

    /// The set, if the actions of a state must share its radius. Two players on one side settle on
    /// a single action, so then they need not.
    pub(crate) fn shared_budget(&self) -> Option<&'a SRectangular> {
        self.set.shared_budget().filter(|_| self.nature == Nature::Adverse || self.policy.is_some())
    }
}
