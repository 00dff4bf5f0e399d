//! From plain options to a model, a set, a problem and its solution.
//!
//! An option that was not given is `None` or `false`, and one that is given but does not apply is
//! an [`Error::Usage`]. Each `check` finds the mistakes that show without reading a file.

mod criterion;
mod error;
pub mod learn;
mod logs;
mod model;
pub mod policy_conditioned;
mod set;
mod solver;
mod study;

use rmdp_core::{Model, Policy, UncertaintySet};
use rmdp_envs::Builtin;
use rmdp_planning::{Criterion, Nature, Problem};

pub use criterion::CriterionOptions;
pub use error::Error;
pub(crate) use error::require;
pub use logs::{FitRequest, SimulateRequest, carried_set, parse_shape};
pub use model::{LoadedModel, ModelOptions};
pub use set::{Rectangularity, SetChoice, SetOptions, parse_support};
pub use solver::{SolverOptions, parse_method};
pub use study::CompareRequest;

/// What to compute about a model, and how.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// What the agent optimises.
    pub criterion: CriterionOptions,
    /// What nature may do.
    pub set: SetOptions,
    /// How to solve, and when to stop.
    pub solver: SolverOptions,
}

impl Request {
    /// Checks all that can be checked without a model.
    ///
    /// # Errors
    /// If an option is missing, out of range, or does not apply.
    pub fn check(&self) -> Result<(), Error> {
        self.solver.check(self.criterion.criterion()?)?;
        self.set.check()
    }

    /// Builds the set around a model.
    ///
    /// # Errors
    /// As [`check`](Self::check), or if the set does not fit the model.
    pub fn prepare(&self, loaded: LoadedModel) -> Result<Task, Error> {
        self.check()?;
        let LoadedModel { model, set: carried, builtin } = loaded;
        let model = if self.set.expected_costs { model.with_expected_costs() } else { model };
        let (set, set_description) = self.set.build(&model, carried)?;
        let nature = if self.set.optimistic { Nature::Helpful } else { Nature::Adverse };
        let criterion = self.criterion.criterion_for(&model)?;
        Ok(Task { model, builtin, set, set_description, criterion, nature })
    }
}

/// The owner of everything that a [`Problem`] borrows.
pub struct Task {
    /// The nominal model.
    pub model: Model,
    /// The built-in that the model came from, if any.
    pub builtin: Option<Builtin>,
    /// The distributions that nature chooses from.
    pub set: Box<dyn UncertaintySet>,
    /// The set in a few words.
    pub set_description: String,
    /// What the agent optimises.
    pub criterion: Criterion,
    /// Whose side nature is on.
    pub nature: Nature,
}

impl Task {
    /// The problem of evaluating `policy`, or without one, of finding the best.
    ///
    /// # Errors
    /// If the set, the criterion or the policy does not fit the model.
    pub fn problem<'a>(&'a self, policy: Option<&'a Policy>) -> Result<Problem<'a>, Error> {
        let problem = Problem::new(&self.model, &*self.set, self.criterion)?.with_nature(self.nature);
        Ok(match policy {
            Some(policy) => problem.with_policy(policy)?,
            None => problem,
        })
    }
}
