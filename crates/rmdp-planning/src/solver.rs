//! How to solve: the method, when to stop, and who is watching.

use std::ops::ControlFlow;

use rmdp_core::{Model, Observer, Progress, memory, parameter};

use crate::bellman::Strategy;
use crate::criteria::{average, discounted, horizon, stopping};
use crate::criterion::{Criterion, Method};
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::monitor::Monitor;
use crate::problem::{Problem, WarmStart};
use crate::solution::Solution;

/// Solves [`Problem`]s.
#[must_use]
pub struct Solver<'a> {
    pub(crate) method: Option<Method>,
    pub(crate) tolerance: Option<f64>,
    needs_bias: bool,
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
        Self { method: None, tolerance: None, needs_bias: true, max_iterations: None, observer: None }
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

    /// Leaves out the bias, where only the gains are wanted.
    pub(crate) fn without_bias(self) -> Self {
        Self { needs_bias: false, ..self }
    }

    /// Solves `problem`.
    ///
    /// # Errors
    /// If a setting is out of range or does not apply to the criterion, the values overflow, or
    /// the solver's tables would not fit in memory.
    pub fn solve(&mut self, problem: &Problem<'_>) -> Result<Solution, PlanError> {
        self.resume(problem, &mut None)
    }

    /// Solves `problem`, going on from the `engine` of an earlier solve on the same model, if there is one.
    pub(crate) fn resume(
        &mut self,
        problem: &Problem<'_>,
        engine: &mut Option<Engine>,
    ) -> Result<Solution, PlanError> {
        parameter::positive("tolerance", self.tolerance.unwrap_or(1.0))?;
        parameter::require(self.max_iterations != Some(0), "iteration limit", "at least 1", 0.0)?;
        if self.method.is_some_and(|method| !method.applies_to(&problem.criterion)) {
            return Err(PlanError::Unsupported("the method does not apply to this criterion"));
        }
        problem.check_whole()?;
        let reads_graph = problem.criterion.is_stopping()
            || matches!(problem.criterion, Criterion::Reach { .. })
            || self.method == Some(Method::Limit);
        if reads_graph && problem.generated.is_some() {
            return self.resume(&problem.stored(&mut None)?, engine);
        }
        memory::ensure_fits("solving this model", working_memory(problem.model))?;
        let (method, needs_bias, criterion) = (self.method, self.needs_bias, &problem.criterion);
        let monitor = &mut self.monitor(match criterion {
            _ if criterion.horizon().is_some() => u64::MAX,
            Criterion::Discounted { .. } => 10_000_000,
            _ => 1_000_000,
        });
        let game = &match *criterion {
            Criterion::FiniteHorizon { horizon, discount } => {
                return horizon::solve(problem, horizon, discount, monitor);
            }
            Criterion::Reach { horizon: Some(horizon), .. } => {
                return horizon::solve(problem, horizon, 1.0, monitor);
            }
            Criterion::Discounted { discount } => Game::new(problem, 0, discount),
            Criterion::Average { .. } => average::game(problem)?,
            _ => stopping::game(problem),
        };
        let has_no_room = game.generated.is_some() && game.workers.any(game.ensure_chain_fits().is_err());
        let method = method.or(has_no_room.then_some(Method::ValueIteration));
        let is_resumed = engine.is_some();
        let engine = engine.get_or_insert_with(|| Engine::new(game));
        if is_resumed {
            engine.bellman.adapt(game);
            engine.is_warm = true;
        } else if let Some(start) = problem.start {
            start_from(engine, game, start);
        } else if !criterion.is_stopping() && !matches!(method, Some(Method::ValueIteration | Method::Limit))
        {
            engine.start_cold(game);
            engine.start_coarse(game)?;
        }
        let solution = match *criterion {
            Criterion::Discounted { .. } => discounted::solve(engine, game, method, monitor),
            Criterion::Average { offset } => {
                average::solve(engine, game, needs_bias.then_some(offset), method, monitor)
            }
            _ => stopping::solve(engine, game, criterion, monitor),
        }?;
        Ok(Solution {
            rows_read: game.workers.sum(std::mem::take(&mut engine.bellman.work.rows_read)),
            ..solution
        })
    }

    /// Shows the observer some work between solves, and says whether it asks to stop.
    pub(crate) fn is_interrupted(&mut self, progress: &Progress<'_>) -> bool {
        self.observer.as_mut().is_some_and(|observer| observer(progress).is_break())
    }

    /// A monitor with these settings, which otherwise stops after `limit` iterations.
    fn monitor(&mut self, limit: u64) -> Monitor<'_, 'a> {
        Monitor::new(self.tolerance, self.max_iterations.unwrap_or(limit), self.observer.as_mut())
    }
}

/// Takes any policy of `start`, and its values as far as they are finite.
pub(crate) fn start_from(engine: &mut Engine, game: &Game<'_>, start: WarmStart<'_>) {
    let cost = |&payoff: &f64| if payoff.is_finite() { game.model.objective().signed(payoff) } else { 0.0 };
    engine.values = start.values.iter().map(cost).collect::<Vec<_>>().into();
    engine.values.centre();
    engine.is_given = start.policy.is_none();
    if let Some(rule) = start.policy.and_then(|policy| policy.rule(0)) {
        (engine.bellman.strategy, engine.is_warm) = (Strategy::like(game, rule), true);
    }
}

/// The bytes that every solve takes besides the model: some vectors of values, and a bound and a
/// warm start for each pair.
fn working_memory(model: &Model) -> f64 {
    100.0 * model.state_count() as f64 + 12.0 * model.pair_count() as f64
}
