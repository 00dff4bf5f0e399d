//! Long-run average cost, as the limit of a vanishing leak.
//!
//! If all states share one gain, the bracket closes and that is all. If it stays open, the strategies of
//! the leaky game are bounded from both sides through their end components.

use std::cell::OnceCell;

use rmdp_core::sets::Support;
use rmdp_core::{DecisionRule, Stop, parameter};

use super::{bias, limit};
use crate::bellman::Strategy;
use crate::certify::{Bounds, Bracket, Endless, Question};
use crate::criterion::{Method, Offset};
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::Components;
use crate::iteration::{Effort, End, Engine, solve_whole, value_iteration};
use crate::monitor::{Halt, Monitor};
use crate::problem::Problem;
use crate::solution::Solution;
use crate::span::{Span, magnitude};

/// The leak is so small that a bias of 10¹⁵ costs moves no gain, and so large that two doubles resolve `V`.
pub(crate) const LEAK: f64 = 1.0 / (1_u128 << 66) as f64;

/// A gain below this share of the costs is sought no more precisely than one of that size.
const LEAST_GAIN: f64 = 1e-4;

/// For each attempt: the leak, the effort, and the share of the tolerance that goes to slack in the bounds.
/// Between two gains the rounding in `V` hides a bias of `ε / leak`, which a larger leak brings out.
const ATTEMPTS: [(f64, Effort, f64); 4] = [
    (LEAK, Effort::Brief, 1e-2),
    (1e-10, Effort::Full, 1e-2),
    (1e-14, Effort::Full, 1e-12),
    (LEAK, Effort::Full, 1e-12),
];

/// The game of `problem`, with time counted in steps that no duration is shorter than.
pub(crate) fn game<'a>(problem: &Problem<'a>) -> Result<Game<'a>, PlanError> {
    let time_step = problem.model.durations().map(|durations| {
        let [shortest] = problem.workers.max([-durations.iter().copied().fold(f64::INFINITY, f64::min)]);
        // A power of two, so that dividing by it is exact.
        f64::from_bits(shortest.to_bits() & f64::INFINITY.to_bits())
    });
    let game = Game { leak: LEAK, time_step, ..Game::new(problem, 0, 1.0) };
    match problem
        .workers
        .any(time_step.is_some() && (0..game.model.pair_count()).any(|pair| !game.rate(pair).is_normal()))
    {
        true => Err(PlanError::Unsupported("the durations are too far apart for double precision")),
        false => Ok(game),
    }
}

/// The gains, and a bias if there is an `offset` to measure it from.
pub(crate) fn solve(
    engine: &mut Engine,
    game: &Game<'_>,
    offset: Option<Offset>,
    method: Option<Method>,
    monitor: &mut Monitor<'_, '_>,
) -> Result<Solution, PlanError> {
    if let Some(Offset::State(state)) = offset {
        parameter::require(
            state < game.state_count(),
            "reference state",
            "a state of the model",
            state as f64,
        )?;
    }
    let gains = |engine: &mut Engine, method, monitor: &mut Monitor<'_, '_>| {
        gains(engine, game, method, offset.is_some(), monitor)
    };
    let mut solution = match method {
        Some(Method::Limit) => {
            limit::solve(engine, game, monitor, |monitor| gains(&mut Engine::new(game), None, monitor))?
        }
        _ => gains(engine, method, monitor)?,
    };
    if let Some((bias, offset)) = solution.bias.as_mut().zip(offset) {
        bias::measure_from(offset, bias);
    }
    Ok(solution)
}

fn gains(
    engine: &mut Engine,
    game: &Game<'_>,
    method: Option<Method>,
    needs_bias: bool,
    monitor: &mut Monitor<'_, '_>,
) -> Result<Solution, PlanError> {
    let mut search =
        Search { engine, game, monitor, bracket: Bracket::default(), rule: None, is_closed: false };
    let stop = Halt::stop(search.run(method))?;
    let Search { engine, monitor, bracket, rule, is_closed, .. } = search;
    let rule = rule.unwrap_or_else(|| bracket.strategy.rule(game));
    engine.select_all();
    let bias = match stop {
        _ if !needs_bias => None,
        Stop::Converged | Stop::Precision => {
            Some(bias::of(engine, game, &rule, &monitor.estimate, is_closed)?)
        }
        _ => Some(bias::rough(engine, game, bracket.cost_size)),
    };
    Ok(Solution { bias, ..monitor.solution(rule.into(), stop) })
}

struct Search<'a, 's, 'o> {
    engine: &'a mut Engine,
    game: &'a Game<'a>,
    monitor: &'a mut Monitor<'s, 'o>,
    bracket: Bracket,
    /// The policy of the monitor's result, if that is not the bracket's.
    rule: Option<DecisionRule>,
    /// Whether the bracket has closed.
    is_closed: bool,
}

impl Search<'_, '_, '_> {
    fn run(&mut self, method: Option<Method>) -> Result<Stop, Halt> {
        let (mut game, stored) = (*self.game, OnceCell::new());
        let (mut components, mut bounds) = (None, None);
        for (attempt, (leak, effort, slack)) in ATTEMPTS.into_iter().enumerate() {
            if let Some(Bounds { rule, .. }) = &bounds {
                (self.engine.bellman.strategy, self.engine.is_warm) = (Strategy::like(&game, rule), true);
            }
            if self.propose(&Game { leak, ..game }, method.filter(|_| attempt == 0), effort)?
                == End::Certified
            {
                self.is_closed = true;
                self.monitor.finish();
                return Ok(Stop::Converged);
            }
            if let Some(generated) = game.generated {
                // With no room for the graph, a later attempt may still close the bracket.
                if attempt + 1 < ATTEMPTS.len() && game.workers.any(generated.ensure_storable().is_err()) {
                    continue;
                }
                let model = generated.stored().map_err(PlanError::from)?;
                game = game.on(stored.get_or_init(|| model));
            }
            let components = components.get_or_insert_with(|| components_of(&game));
            let bounds = bounds.get_or_insert_with(|| self.bracket_bounds());
            let values = &self.engine.values;
            let proposed = Span::of((0..game.state_count()).map(|state| leak * values.get(state)));
            let tolerance =
                self.monitor.tolerance_for(self.size(proposed.magnitude() / game.time_step.unwrap_or(1.0)));
            let exact = Game { leak: 0.0, ..game };
            let question =
                Question { game: &exact, components, endless: Endless::Gain(LEAK), slack, tolerance, effort };
            bounds.tighten(self.engine, &question, self.monitor)?;
            self.publish(bounds);
            if self.monitor.bound <= Some(self.monitor.tolerance_for(self.size(self.bracket.size))) {
                break;
            }
        }
        self.monitor.finish();
        let size = game.size_of(self.bracket.size.max(self.bracket.cost_size));
        Ok(if self.monitor.bound <= Some(self.monitor.tolerance_for(size)) {
            Stop::Converged
        } else {
            Stop::Precision
        })
    }

    /// Solves the leaky game, while the bracket keeps watch.
    fn propose(&mut self, game: &Game<'_>, method: Option<Method>, effort: Effort) -> Result<End, Halt> {
        let (engine, before) = (&mut *self.engine, self.monitor.bound);
        engine.bellman.eliminate_actions(game);
        let mut end = Ok(End::Settled);
        if method == Some(Method::ValueIteration) {
            end = value_iteration(engine, game, &mut self.bracket, self.monitor);
        }
        if let Ok(End::Settled) = end {
            end = solve_whole(engine, game, &mut self.bracket, self.monitor, effort);
        }
        if self.monitor.bound != before {
            self.rule = None;
        }
        match end {
            // A slow leak can take a bias past the range of a double, and still leave the gains within it.
            Err(Halt::Failed(PlanError::Overflow)) if self.monitor.bound.is_some_and(f64::is_finite) => {
                *engine = Engine::new(game);
                Ok(End::Paused)
            }
            end => end,
        }
    }

    /// The size of these `gains`, or of a small part of the costs if that is more.
    fn size(&self, gains: f64) -> f64 {
        self.game.size_of(gains.max(LEAST_GAIN * self.bracket.cost_size))
    }

    fn bracket_bounds(&self) -> Bounds {
        let (gains, states) = (self.bracket.gains.expect("a sweep was reviewed"), self.game.state_count());
        Bounds {
            lower: vec![gains.low; states],
            upper: vec![gains.high; states],
            rule: self.bracket.strategy.rule(self.game),
        }
    }

    fn publish(&mut self, bounds: &Bounds) {
        let error = bounds.error();
        if Some(error) < self.monitor.bound {
            self.monitor.estimate = bounds.middle();
            self.game.report(&mut self.monitor.estimate);
            (self.monitor.bound, self.rule) = (Some(error), Some(bounds.rule.clone()));
            self.bracket.size = (magnitude(&self.monitor.estimate) - error).max(0.0);
        }
    }
}

/// The components of all states. Where nature can jump, or the rows are spread over processes, there is one.
fn components_of(game: &Game<'_>) -> Components {
    match game.support == Support::Listed && game.workers.is_alone() {
        true => Components::new(game.state_count(), |_| true, |state| game.successors(state)),
        false => Components::with_ids(vec![0; game.state_count()], 1),
    }
}
