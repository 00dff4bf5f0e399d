//! What to solve.

use rmdp_core::dynamics::GeneratedModel;
use rmdp_core::{Model, ModelError, Policy, UncertaintySet, parameter};

use crate::criterion::{Criterion, Nature};
use crate::error::PlanError;
use crate::solution::Solution;
use crate::workers::{Cluster, Workers};

/// A robust control problem or, given a policy, a robust evaluation. Checked on construction.
#[derive(Clone)]
pub struct Problem<'a> {
    /// Only an outline, if the rows are `generated`.
    pub(crate) model: &'a Model,
    pub(crate) generated: Option<&'a GeneratedModel>,
    pub(crate) set: &'a dyn UncertaintySet,
    pub(crate) criterion: Criterion,
    pub(crate) nature: Nature,
    pub(crate) policy: Option<&'a Policy>,
    /// What each state pays at the end of the horizon, in the model's own sign. Empty for nothing.
    pub(crate) terminal_values: &'a [f64],
    pub(crate) start: Option<WarmStart<'a>>,
    pub(crate) workers: Workers<'a>,
}

/// What a solve starts from.
#[derive(Clone, Copy)]
pub(crate) struct WarmStart<'a> {
    /// The values or the bias, in the model's own sign.
    pub values: &'a [f64],
    pub policy: Option<&'a Policy>,
}

impl<'a> From<&'a Solution> for WarmStart<'a> {
    fn from(solution: &'a Solution) -> Self {
        Self { values: solution.bias.as_ref().unwrap_or(&solution.values), policy: Some(&solution.policy) }
    }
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
        if model.is_outline() {
            return Err(ModelError::Outline.into());
        }
        Self::checked(model, set, criterion)
    }

    /// The same for a model whose rows are generated as they are read. Discounted, finite-horizon and average cost then
    /// take memory for the pairs, and for the chain of one policy.
    ///
    /// Whatever reads the whole graph stores the model first, or fails at once if it would not fit: the other criteria,
    /// the analyses, and average cost whose bracket does not close, as with several gains.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn generated(
        model: &'a GeneratedModel,
        set: &'a dyn UncertaintySet,
        criterion: Criterion,
    ) -> Result<Self, PlanError> {
        Ok(Self { generated: Some(model), ..Self::checked(model.outline(), set, criterion)? })
    }

    /// The same problem on stored rows. Generated ones go into `kept`.
    pub(crate) fn stored(&self, kept: &'a mut Option<Model>) -> Result<Self, PlanError> {
        self.check_whole()?;
        let Some(generated) = self.generated else { return Ok(self.clone()) };
        Ok(Self { model: kept.insert(generated.stored()?), generated: None, ..self.clone() })
    }

    pub(crate) fn check_whole(&self) -> Result<(), PlanError> {
        match self.generated.is_some_and(GeneratedModel::is_share) && self.workers.is_alone() {
            true => Err(PlanError::Unsupported("a share of a model can be solved only on a cluster")),
            false => Ok(()),
        }
    }

    fn checked(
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
            model.check_steps(criterion.horizon().ok_or(PlanError::NeedsHorizon)?, set.allowed_support())?;
        }
        let (nature, workers) = (Nature::Adverse, Workers::default());
        Ok(Self {
            model,
            generated: None,
            set,
            criterion,
            nature,
            policy: None,
            terminal_values: &[],
            start: None,
            workers,
        })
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
        self.check_values("terminal value", values)?;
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

    /// Start from the policy and values of `solution`, which saves work if it solved a similar problem.
    /// The answer is the same within its error bound. A horizon has no use for a start.
    ///
    /// # Errors
    /// If the solution has another number of states.
    pub fn starting_from(self, solution: &'a Solution) -> Result<Self, PlanError> {
        let states = self.model.state_count();
        let fits = solution.values.len() == states
            && solution.bias.as_ref().is_none_or(|bias| bias.len() == states)
            && solution.policy.rules().iter().all(|rule| rule.state_count() == states);
        if !fits {
            return Err(PlanError::Unsupported("the solution belongs to another model"));
        }
        Ok(Self { start: Some(solution.into()), ..self })
    }

    /// Start from these `values`, or under average cost from this bias. They are costs or rewards, as the model's
    /// payoffs are. The answer is the same within its error bound. Other criteria have no use for them.
    ///
    /// # Errors
    /// Unless there is a finite value for each state.
    pub fn starting_from_values(self, values: &'a [f64]) -> Result<Self, PlanError> {
        self.check_values("starting value", values)?;
        Ok(Self { start: Some(WarmStart { values, policy: None }), ..self })
    }

    pub(crate) fn check_values(&self, name: &'static str, values: &[f64]) -> Result<(), PlanError> {
        let fits = values.len() == self.model.state_count();
        parameter::require(fits, "number of values", "that of the states", values.len() as f64)?;
        Ok(values
            .iter()
            .try_for_each(|&value| parameter::require(value.is_finite(), name, "finite", value))?)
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
        Ok(Self { workers: Workers::on(cluster), ..self })
    }

    /// The costs that a horizon's backward induction starts from.
    pub(crate) fn terminal_costs(&self) -> Vec<f64> {
        let mut costs: Vec<_> =
            self.terminal_values.iter().map(|&value| self.model.objective().signed(value)).collect();
        costs.resize(self.model.state_count(), 0.0);
        costs
    }
}
