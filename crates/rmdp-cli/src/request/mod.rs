//! From plain options to a model, a set, a problem and its solution.
//!
//! The command parses its arguments straight into these structs, so a field's documentation is its
//! help. An option that was not given is `None` or `false`, and one that is given but does not apply is
//! an [`Error::Usage`]. Each `check` finds the mistakes that show without reading a file.

mod columns;
mod criterion;
mod error;
mod input;
pub mod learn;
mod loaded;
mod logs;
mod model;
pub mod policy_conditioned;
mod set;
#[cfg(feature = "mpi")]
mod share;
mod solver;
mod study;
mod threads;
mod trace;

use clap::Args;
use rmdp_core::sets::{CarriedSet, Family, Support};
use rmdp_core::{Model, ModelError, Policy, UncertaintySet};
use rmdp_envs::Builtin;
use rmdp_io::ModelFile;
use rmdp_planning::{Criterion, Nature, PlanError, Problem, Solution};

pub use columns::ColumnOptions;
pub use criterion::{CriterionOptions, TerminalValues};
pub use error::Error;
pub(crate) use error::require;
pub use input::Input;
pub use loaded::LoadedModel;
pub use logs::{FitRequest, FittedLog, SimulateRequest, parse_shape};
pub use model::ModelOptions;
pub use set::{Rectangularity, SetChoice, SetOptions, parse_support};
pub use solver::{SolverOptions, parse_method};
pub use study::CompareRequest;
pub use threads::Threads;
pub use trace::Trace;
#[cfg(feature = "command")]
pub(crate) use trace::extremes;

/// What to compute about a model, and how.
#[derive(Args, Clone, Debug, Default)]
pub struct Request {
    /// What the agent optimises.
    #[command(flatten)]
    pub criterion: CriterionOptions,
    /// What nature may do.
    #[command(flatten)]
    pub set: SetOptions,
    /// How to solve, and when to stop.
    #[command(flatten)]
    pub solver: SolverOptions,
}

impl Request {
    /// Checks all that can be checked without a model.
    ///
    /// # Errors
    /// If an option is missing, out of range, or does not apply.
    pub fn check(&self) -> Result<(), Error> {
        let criterion = self.criterion.criterion()?;
        require(
            !(criterion.is_stopping() && self.set.shares_radius()),
            "--rectangular s does not apply with --reach, --until or --total",
        )?;
        require(
            !(self.criterion.reach.is_some() && self.set.expected_costs),
            "--expected-costs does not apply with --reach, which counts no payoffs",
        )?;
        self.solver.check(criterion)?;
        self.set.check()
    }

    /// Checks that nature's response under this criterion is a model.
    ///
    /// # Errors
    /// With a horizon.
    pub fn check_worst_case(&self) -> Result<(), Error> {
        require(
            self.criterion.horizon.is_none(),
            "--worst-case does not apply with --horizon, where nature's choice varies by step",
        )
    }

    /// Builds the set around a model.
    ///
    /// # Errors
    /// As [`check`](Self::check), if the set or the criterion does not fit the model, a target is
    /// unknown, or the answer depends on something that the file does not say.
    pub fn prepare(&self, loaded: LoadedModel) -> Result<Task, Error> {
        self.check()?;
        let criterion = self.criterion.criterion_for(&loaded)?;
        self.check_file(&loaded.file, &criterion)?;
        self.check_direction(&loaded.file)?;
        let (mut terminal_values, mut unpaid) = (self.criterion.terminal_values_for(&loaded)?, Vec::new());
        if let Some(values) = &mut terminal_values {
            unpaid.extend(
                loaded.file.endings().iter().filter(|&&ending| std::mem::take(&mut values[ending]) != 0.0),
            );
        }
        let LoadedModel { file: ModelFile { model, set: carried, rewards, ignored_columns, .. }, builtin } =
            loaded;
        let model = if self.set.expected_costs { model.with_expected_costs() } else { model };
        let (set, set_description) = self.build_set(&model, carried)?;
        let nature = if self.set.optimistic { Nature::Helpful } else { Nature::Adverse };
        let rewards = if self.criterion.reach.is_some() { Vec::new() } else { rewards };
        let target_description = self.criterion.target_description();
        Ok(Task {
            model,
            builtin,
            rewards,
            ignored_columns,
            set,
            set_description,
            criterion,
            terminal_values,
            unpaid,
            target_description,
            nature,
        })
    }

    /// Checks that the file says what the question needs, and nothing that the question would drop.
    fn check_file(&self, file: &ModelFile, criterion: &Criterion) -> Result<(), Error> {
        if let Some(cause) = file.unusable_payoffs.as_ref().filter(|_| self.criterion.reach.is_none()) {
            return Err(Error::usage(cause));
        }
        require(
            file.model.last_step().is_none() || criterion.horizon().is_some(),
            "the model's rows depend on the 'step', so it needs --horizon",
        )?;
        require(
            file.model.durations().is_none()
                || (self.criterion.discount.is_none() && criterion.horizon().is_none()),
            "the model has a 'duration' for each pair, which --discount and --horizon would not count: use \
         --average, or --ignore duration if every step counts alike",
        )?;
        if let Some(longest) = file.longest_horizon.filter(|&longest| criterion.horizon() > Some(longest)) {
            return Err(Error::Input(format!(
                "at step {longest} some pair has only its rows with a blank step, which do not sum to 1: the \
                 table covers a --horizon of {longest}"
            )));
        }
        let transports = matches!(self.set.choice, Some(SetChoice::Ball(Family::Wasserstein, _)));
        let has_points = self.set.coordinates.is_some() || file.model.parts().geometry.is_some();
        require(
            !(transports && file.arbitrary_ids) || has_points,
            "a wasserstein set needs distances, and this format's state numbers are none: give --coordinates FILE",
        )
    }

    /// The direction matters as soon as the agent or nature has a choice.
    fn check_direction(&self, file: &ModelFile) -> Result<(), Error> {
        let (directed, cause) = match self.criterion.reach {
            Some(_) => (self.criterion.reach_objective.is_some(), "--reach needs a direction"),
            None => (file.directed, "the file does not say whether its payoffs are costs or rewards"),
        };
        let is_chain = || (0..file.model.state_count()).all(|state| file.model.pairs(state).len() <= 1);
        require(
            directed || !self.is_uncertain(file.set.as_ref()) && is_chain(),
            format!("{cause}: give --minimize or --maximize"),
        )
    }

    fn is_uncertain(&self, carried: Option<&CarriedSet>) -> bool {
        self.set.choice.map_or(carried.is_some(), |choice| choice != SetChoice::Nominal)
    }

    /// On full support nature could jump to any goal or sink, so stopping criteria default to listed.
    fn build_set(
        &self,
        model: &Model,
        carried: Option<CarriedSet>,
    ) -> Result<(Box<dyn UncertaintySet>, String), Error> {
        // A file's own radii keep their support: a fitted set must cover successors that were never seen.
        let own_radii = self.set.choice.is_none() && matches!(carried, Some(CarriedSet::Radii { .. }));
        let listed =
            self.criterion.criterion()?.is_stopping() && !own_radii && self.is_uncertain(carried.as_ref());
        let support = self.set.support.or(listed.then_some(Support::Listed));
        SetOptions { support, ..self.set.clone() }.build(model, carried)
    }
}

/// The owner of everything that a [`Problem`] borrows.
pub struct Task {
    /// The nominal model.
    pub model: Model,
    /// The built-in that the model came from, if any.
    pub builtin: Option<Builtin>,
    /// The reward structures that make up the payoffs, if the file has any and they count.
    pub rewards: Vec<String>,
    /// The columns of the file that play no part.
    pub ignored_columns: Vec<String>,
    /// The distributions that nature chooses from.
    pub set: Box<dyn UncertaintySet>,
    /// The set in a few words.
    pub set_description: String,
    /// What the agent optimises.
    pub criterion: Criterion,
    /// What each state pays at the end of the horizon, if anything.
    pub terminal_values: Option<Vec<f64>>,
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
        let problem = Problem::new(&self.model, &*self.set, self.criterion.clone())
            .map_err(|error| self.advised(error));
        let mut problem = problem?.with_nature(self.nature);
        if let Some(values) = &self.terminal_values {
            problem = problem.with_terminal_values(values)?;
        }
        Ok(match policy {
            Some(policy) => problem.with_policy(policy)?,
            None => problem,
        })
    }

    /// Adds what the options can do about a state that has no rows at some step.
    fn advised(&self, error: PlanError) -> Error {
        let PlanError::Model(ModelError::MissingStep { step, last, .. }) = error else { return error.into() };
        let advice = match step {
            0 if self.model.start().is_none() => "if play cannot start there, give --initial".into(),
            _ if step > last => format!("its rows cover a --horizon of {}", last + 1),
            1.. if self.set.allowed_support() == Support::Full => {
                "--support listed keeps nature from moving it there".into()
            }
            _ => return error.into(),
        };
        Error::Input(format!("{error}; {advice}"))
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
            .map(|start| trace::extremes(&start.states().map(|state| values[state]).collect::<Vec<_>>()))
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
