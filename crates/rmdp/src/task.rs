//! A model with its set and criterion, ready to solve.

use std::ops::ControlFlow;
use std::sync::Arc;

use rmdp_core::dynamics::GeneratedModel;
use rmdp_core::sets::Support;
use rmdp_core::simulator::Sampler;
use rmdp_core::{Model, ModelError, Policy, Progress, UncertaintySet};
use rmdp_envs::Builtin;
use rmdp_planning::{Blackwell, Criterion, Nature, PlanError, Problem, Solution, blackwell};

use crate::error::Error;
use crate::message;
use crate::report::text::extremes;
use crate::setting::{HORIZON, INITIAL, SUPPORT};

/// The owner of everything that a [`Problem`] borrows.
pub struct Task {
    /// The nominal model, or the outline of a generated one.
    pub model: Model,
    /// Where the rows come from, if they are not stored.
    pub generated: Option<GeneratedModel>,
    /// The built-in that the model came from, if any.
    pub builtin: Option<Builtin>,
    /// The reward structures that make up the payoffs, if the file has any and they count.
    pub rewards: Vec<String>,
    /// The columns of the file that play no part.
    pub ignored_columns: Vec<String>,
    /// The distributions that nature chooses from.
    pub set: Arc<dyn UncertaintySet>,
    /// The set in a few words.
    pub set_description: String,
    /// What the agent optimises.
    pub criterion: Criterion,
    /// What each state pays at the end of the horizon, if anything.
    pub terminal_values: Option<Vec<f64>>,
    /// The values that a solve starts from, if any.
    pub warm_start: Option<Vec<f64>>,
    /// The states whose terminal value is never paid, since only `terminated` outcomes enter them.
    pub unpaid: Vec<usize>,
    /// The criterion's target as it was given, and what to avoid. Empty if it has none.
    pub target_description: String,
    /// Whose side nature is on.
    pub nature: Nature,
}

impl Task {
    /// The problem of evaluating `policy`, or without one, of finding the best.
    ///
    /// # Errors
    /// If the set, the criterion or the policy does not fit the model.
    pub fn problem<'a>(&'a self, policy: Option<&'a Policy>) -> Result<Problem<'a>, Error> {
        let problem = match &self.generated {
            Some(model) => Problem::generated(model, &*self.set, self.criterion.clone()),
            None => Problem::new(&self.model, &*self.set, self.criterion.clone()),
        };
        let mut problem = problem.map_err(|error| self.advised(error))?.with_nature(self.nature);
        if let Some(values) = &self.terminal_values {
            problem = problem.with_terminal_values(values)?;
        }
        if let Some(values) = &self.warm_start {
            problem = problem.starting_from_values(values)?;
        }
        Ok(match policy {
            Some(policy) => problem.with_policy(policy)?,
            None => problem,
        })
    }

    pub(crate) fn sampler(&self) -> Sampler<'_> {
        self.generated.as_ref().map_or_else(|| Sampler::new(&self.model), Sampler::from)
    }

    /// The Blackwell check of an average-cost task, with a verdict on `policy` if one is given.
    ///
    /// # Errors
    /// If the criterion is another, or the policy does not fit the model.
    pub fn blackwell(
        &self,
        policy: Option<&Policy>,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Blackwell, Error> {
        Ok(blackwell(&self.problem(policy)?, observer)?)
    }

    /// Adds what the options can do about a state that has no rows at some step.
    fn advised(&self, error: PlanError) -> Error {
        let PlanError::Model(ModelError::MissingStep { step, last, .. }) = error else { return error.into() };
        let advice = match step {
            0 if self.model.start().is_none() => message!("if play cannot start there, give {}", INITIAL),
            _ if step > last => message!("its rows cover a {} of {}", HORIZON, (last + 1).to_string()),
            1.. if self.set.allowed_support() == Support::Full => {
                message!("{} keeps nature from moving it there", SUPPORT.to("listed"))
            }
            _ => return error.into(),
        };
        Error::Input(message!("{}; {}", error.to_string(), advice))
    }

    /// One number for all of `values`: their mean under the model's start, or else over its states.
    pub fn overall(&self, values: &[f64]) -> f64 {
        let mean = || values.iter().map(|value| value / values.len() as f64).sum();
        self.initial_value(values).unwrap_or_else(mean)
    }

    /// What [`overall`](Self::overall) takes, in a few words.
    pub fn overall_description(&self) -> String {
        match (self.model.initial_state(), self.model.start()) {
            (Some(state), _) => format!("from state {}", self.model.states().get(state)),
            (None, Some(start)) => format!("mean over {} initial states", start.entries().len()),
            (None, None) => "mean over states".into(),
        }
    }

    /// The mean of `values` under the model's start, if it has one.
    pub fn initial_value(&self, values: &[f64]) -> Option<f64> {
        self.model.start().map(|start| start.mean(values))
    }

    /// The least and the largest of `values` in the states where play may start, if the model has a start.
    pub fn initial_range(&self, values: &[f64]) -> Option<(f64, f64)> {
        self.model
            .start()
            .map(|start| extremes(&start.states().map(|state| values[state]).collect::<Vec<_>>()))
    }

    /// For each state, the least and the largest true value that the solution's error bound allows.
    pub fn value_bounds(&self, solution: &Solution) -> (Vec<f64>, Vec<f64>) {
        let [least, largest] = match self.criterion {
            Criterion::Reach { .. } => [0.0, 1.0],
            _ => [f64::NEG_INFINITY, f64::INFINITY],
        };
        let around = |&value: &f64| match solution.error_bound {
            bound if bound == Some(0.0) || value.is_infinite() => (value, value),
            None => (least, largest),
            Some(bound) => ((value - bound).next_down().max(least), (value + bound).next_up().min(largest)),
        };
        solution.values.iter().map(around).unzip()
    }
}
