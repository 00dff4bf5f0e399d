//! How to solve: the method, when to stop, and who is watching.

use std::ops::ControlFlow;

use rmdp_core::{Model, Observer, Progress, Stop, memory, parameter};
use serde::{Deserialize, Serialize};

use crate::run::Run;
use crate::{Criterion, PlanError, Problem, Solution, average, finite_horizon, stopping};

/// The default tolerance, as a share of the size of the answer.
const RELATIVE_TOLERANCE: f64 = 1e-8;

/// How a solver proposes values. One Bellman sweep certifies them, whatever the method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// Freeze both players' choices, and solve the Markov chain that they leave. If that stops
    /// shrinking the error bound, let nature finish its reply before each change of policy, which
    /// cannot cycle. The default for a discount, and the only method for reachability with no
    /// horizon and for total cost.
    PolicyIteration,
    /// `V ← TV`. The only method for a finite horizon. Under average cost it is plain relative
    /// value iteration, damped so that periodic models converge: `V ← ¼V + ¾TV − f(V)`.
    ValueIteration,
    /// Robust relative value iteration, `V ← TV − f(V)`, with cheap passes over the frozen chain
    /// between sweeps. The default for average cost. Like [`ValueIteration`](Self::ValueIteration),
    /// it hands over to policy iteration if its bracket stays open, as it does when states differ
    /// in gain.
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

/// Solves [`Problem`]s.
#[must_use]
pub struct Solver<'a> {
    pub(crate) method: Option<Method>,
    pub(crate) tolerance: Option<f64>,
    /// The tolerance as a share of the size of the answer, where no absolute one is given.
    pub(crate) relative_tolerance: f64,
    max_iterations: Option<u64>,
    observer: Option<Observer<'a>>,
}

impl Default for Solver<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Solver<'a> {
    /// A solver with the fastest safe method for each criterion.
    pub fn new() -> Self {
        Self {
            method: None,
            tolerance: None,
            relative_tolerance: RELATIVE_TOLERANCE,
            max_iterations: None,
            observer: None,
        }
    }

    /// Names the method.
    pub fn method(self, method: Method) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Stops once the error bound is this small. The default is 10⁻⁸ of the largest absolute
    /// value, or cost of a chosen action, so rescaling the costs changes nothing.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Stops after this many sweeps. The default is the horizon, 10⁷ for a discount, and 10⁶ otherwise.
    pub fn max_iterations(self, max_iterations: u64) -> Self {
        Self { max_iterations: Some(max_iterations), ..self }
    }

    /// Calls `observer` after every sweep. `Break` ends the run with its best result so far.
    pub fn observer(self, observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Solves `problem`.
    ///
    /// # Errors
    /// If a setting is out of range or does not apply to the criterion, the values overflow, or
    /// the solver's tables would not fit in memory.
    pub fn solve(&mut self, problem: &Problem<'_>) -> Result<Solution, PlanError> {
        parameter::positive("tolerance", self.tolerance.unwrap_or(1.0))?;
        parameter::require(self.max_iterations != Some(0), "iteration limit", "at least 1", 0.0)?;
        if self.method.is_some_and(|method| !method.applies_to(&problem.criterion)) {
            return Err(PlanError::Unsupported("the method does not apply to this criterion"));
        }
        memory::ensure_fits("solving this model", working_memory(problem.model))?;
        match problem.criterion {
            Criterion::Discounted { discount } => {
                let mut run = Run::new(problem, discount);
                let stop = run.close_bracket(self)?;
                Ok(run.into_solution(stop))
            }
            Criterion::FiniteHorizon { horizon, discount } => {
                finite_horizon::solve(problem, horizon, discount, &[], self)
            }
            Criterion::Average { offset } => average::solve(problem, offset, self),
            Criterion::Reach { .. } | Criterion::Until { .. } | Criterion::Total => {
                stopping::solve(problem, self)
            }
        }
    }

    /// Solves a helper problem with default settings, while the observer keeps watch.
    pub(crate) fn subsolve(&mut self, problem: &Problem<'_>) -> Result<Solution, PlanError> {
        let mut watch = self.observer.as_mut();
        let forward = |progress: &Progress<'_>| {
            let progress = Progress { iteration: 0, fraction: 0.0, error_bound: None, ..*progress };
            watch.as_mut().map_or(ControlFlow::Continue(()), |observer| observer(&progress))
        };
        Solver::new().observer(forward).solve(problem)
    }

    /// The tolerance for an answer of this size.
    pub(crate) fn tolerance_for(&self, size: f64) -> f64 {
        self.tolerance.unwrap_or(self.relative_tolerance * size)
    }

    /// Reports progress, and gives the reason to stop early if there is one.
    pub(crate) fn poll(&mut self, progress: &Progress<'_>, default_limit: u64) -> Option<Stop> {
        if self.observer.as_mut().is_some_and(|observer| observer(progress).is_break()) {
            return Some(Stop::Interrupted);
        }
        (progress.iteration >= self.max_iterations.unwrap_or(default_limit)).then_some(Stop::IterationLimit)
    }
}

/// The bytes that every solve takes besides the model: some vectors of values, and a bound and a
/// warm start for each pair.
fn working_memory(model: &Model) -> f64 {
    64.0 * model.state_count() as f64 + 12.0 * model.pair_count() as f64
}
