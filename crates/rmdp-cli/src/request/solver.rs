//! The options that say how to solve, and when to stop.

use std::ops::ControlFlow;

use rmdp_core::Progress;
use rmdp_planning::{Criterion, Method, Problem, Solution, Solver};

use super::{Error, require};

/// More threads than any one machine has cores; each costs a stack and a share of every sweep.
const MAX_THREADS: usize = 1024;

/// The method named `policy-iteration` (`pi`), `value-iteration` (`vi`), `rrvi` or `limit`.
///
/// # Errors
/// For any other name.
pub fn parse_method(name: &str) -> Result<Method, Error> {
    match name {
        "policy-iteration" | "pi" => Ok(Method::PolicyIteration),
        "value-iteration" | "vi" => Ok(Method::ValueIteration),
        "rrvi" => Ok(Method::RelativeValueIteration),
        "limit" => Ok(Method::Limit),
        _ => Err(Error::usage(format!(
            "no method is named '{name}': choose policy-iteration (pi), value-iteration (vi), rrvi or limit"
        ))),
    }
}

/// How to solve, and when to stop. Whatever is not given takes [`Solver`]'s default.
#[derive(Clone, Debug, Default)]
pub struct SolverOptions {
    /// The algorithm.
    pub method: Option<Method>,
    /// The absolute error bound at which to stop.
    pub tolerance: Option<f64>,
    /// The most iterations to spend.
    pub max_iterations: Option<u64>,
    /// The number of threads under [`on_threads`](Self::on_threads). The default is one per core.
    pub threads: Option<usize>,
}

impl SolverOptions {
    pub(super) fn check(&self, criterion: Criterion) -> Result<(), Error> {
        require(
            self.tolerance.is_none_or(|tolerance| tolerance > 0.0 && tolerance.is_finite()),
            "--tolerance must be positive and finite",
        )?;
        require(self.max_iterations != Some(0), "--max-iterations must be at least 1")?;
        if criterion.horizon().is_some() {
            require(
                self.method.is_none_or(|method| method == Method::ValueIteration),
                "with --horizon the only --method is value-iteration",
            )?;
        } else if criterion.is_stopping() {
            require(
                self.method.is_none_or(|method| method == Method::PolicyIteration),
                "with --reach, --until or --total the only --method is policy-iteration",
            )?;
        }
        require(
            self.method.is_none_or(|method| method.applies_to(&criterion)),
            "this --method does not apply to the criterion; rrvi and limit need --average",
        )
    }

    /// Runs `work` on the number of threads asked for.
    ///
    /// # Errors
    /// If that is not from 1 to 1024, the threads cannot be started, or `work` fails.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        let Some(threads) = self.threads else { return work() };
        require((1..=MAX_THREADS).contains(&threads), format!("--threads must be from 1 to {MAX_THREADS}"))?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| Error::system(format!("start {threads} threads"), error))?.install(work)
    }

    /// Solves `problem`, and shows `observer` every iteration.
    ///
    /// # Errors
    /// If the planner refuses the problem.
    pub fn solve(
        &self,
        problem: &Problem<'_>,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Solution, Error> {
        Ok(self.solver(observer).solve(problem)?)
    }

    /// As [`solve`](Self::solve), taking the worst action in the states that each rule of the
    /// problem's policy leaves `open`.
    ///
    /// # Errors
    /// If the planner refuses the problem.
    pub fn solve_open(
        &self,
        problem: &Problem<'_>,
        open: &[Vec<usize>],
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Solution, Error> {
        Ok(self.solver(observer).solve_open(problem, open)?)
    }

    pub(super) fn solver<'a>(
        &self,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send + 'a,
    ) -> Solver<'a> {
        let mut solver = Solver::new().observer(observer);
        if let Some(method) = self.method {
            solver = solver.method(method);
        }
        if let Some(tolerance) = self.tolerance {
            solver = solver.tolerance(tolerance);
        }
        if let Some(limit) = self.max_iterations {
            solver = solver.max_iterations(limit);
        }
        solver
    }
}
