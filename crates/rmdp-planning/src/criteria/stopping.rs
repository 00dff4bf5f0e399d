//! Criteria that run until something happens: reachability, cost until a target, and total cost.
//!
//! All three are the total cost of a game in which some states have a settled value. The graph settles what it
//! can. A game that ends with a tiny probability at each step proposes the strategies for the other states, and
//! the best responses to those bound the result.

use rmdp_core::sets::Support;
use rmdp_core::{Objective, Stop};

use super::qualitative::Qualitative;
use super::settled_replies;
use crate::bellman::{Freeze, Play, Strategy};
use crate::certify::{Bounds, Endless, Question};
use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::game::{Game, Restriction};
use crate::graph::{Adjacency, Components, NO_COMPONENT};
use crate::iteration::{Effort, Engine, solve_components};
use crate::monitor::{Halt, Monitor};
use crate::nature::{self, Need, Visit};
use crate::problem::Problem;
use crate::solution::Solution;
use crate::span::Span;
use crate::values::Values;

/// For each attempt: the leak, and the share of the tolerance that goes to slack in the bounds. The second suits
/// the longest plays that rounding allows.
const ATTEMPTS: [(f64, f64); 2] = [(1e-13, 1e-2), (1e-20, 1e-12)];
/// Where a play that never ends costs an infinity, the leak is this much smaller still, and the endless play's
/// cost this many times the size of a step's.
const FORBIDDING: f64 = 1e10;

/// What stands for an infinite value. Only nature's replies in the rows that no finite total plays look at it.
const VAST: f64 = 1e100;

/// The game of `problem`. A total does not depend on how long its steps take.
pub(crate) fn game<'a>(problem: &Problem<'a>) -> Game<'a> {
    Game { has_costs: !matches!(problem.criterion, Criterion::Reach { .. }), ..Game::new(problem, 0, 1.0) }
}

pub(crate) fn solve(
    engine: &mut Engine,
    game: &Game<'_>,
    criterion: &Criterion,
    monitor: &mut Monitor<'_, '_>,
) -> Result<Solution, PlanError> {
    Ok(solve_with(engine, game, criterion, monitor, |_, _, _| Ok(()))?.0)
}

/// As [`nature::for_each_reply`], for nature's best replies to the game's rule.
pub(crate) fn for_each_reply(
    engine: &mut Engine,
    game: &Game<'_>,
    criterion: &Criterion,
    need: &dyn Fn(usize) -> Need,
    visit: Visit<'_>,
) -> Result<(), PlanError> {
    let monitor = &mut Monitor::new(None, u64::MAX, None);
    let (_, visited) = solve_with(engine, game, criterion, monitor, |engine, restricted, found| {
        let member = found.values.iter().position(|value| !value.is_infinite()).unwrap_or(0);
        let Engine { bellman, values, .. } = engine;
        settled_replies::with(game, found, |overrule: Visit<'_>| {
            nature::for_each_reply(restricted, bellman, (values, member), need, &mut |state, pair, reply| {
                overrule(state, pair, reply);
                visit(state, pair, reply);
            });
        })
    })?;
    visited.ok_or(PlanError::Overflow)
}

/// Solves, and hands the engine, the game that it played and the graph's findings to `then`.
fn solve_with<T>(
    engine: &mut Engine,
    game: &Game<'_>,
    criterion: &Criterion,
    monitor: &mut Monitor<'_, '_>,
    then: impl FnOnce(&mut Engine, &Game<'_>, &Qualitative) -> Result<T, PlanError>,
) -> Result<(Solution, Option<T>), PlanError> {
    let objective =
        if let Criterion::Reach { objective, .. } = criterion { *objective } else { game.model.objective() };
    monitor.estimate = vec![f64::NAN; game.state_count()];
    let found = match Qualitative::new(engine, game, criterion, monitor) {
        Ok(found) => found,
        Err(halt) => {
            return Ok((
                monitor.solution(engine.bellman.strategy.rule(game).into(), Halt::stop(Err(halt))?),
                None,
            ));
        }
    };
    let restriction = found.restriction(game);
    let game = &Game {
        restriction: restriction.as_ref().map(|(classes, pairs)| Restriction { classes, pairs }),
        ..*game
    };
    let is_open = |state: usize| found.values[state].is_nan();
    let components = match game.support {
        Support::Listed => Components::new(game.state_count(), is_open, |state| game.successors(state)),
        Support::Full => {
            let ids: Vec<u32> =
                (0..game.state_count()).map(|state| if is_open(state) { 0 } else { NO_COMPONENT }).collect();
            let count = usize::from(ids.contains(&0));
            Components::with_ids(ids, count)
        }
    };
    let is_resumed = std::mem::replace(&mut engine.is_warm, true);
    let choice = |state: usize| {
        if is_resumed && is_open(state) {
            engine.bellman.strategy.choices[state]
        } else {
            found.choices[state]
        }
    };
    engine.bellman.strategy = Strategy::pure(game, (0..game.state_count()).map(choice).collect());
    let start = |&value: &f64| if value.is_nan() { 0.0 } else { value.clamp(-VAST, VAST) };
    engine.values = Values::from(found.values.iter().map(start).collect::<Vec<_>>());

    let within =
        |limit: f64| found.values.iter().map(|&value| if value.is_nan() { limit } else { value }).collect();
    let bounds = Bounds {
        lower: within(found.range.low),
        upper: within(found.range.high),
        rule: engine.bellman.strategy.rule(game),
    };
    let mut search = Search { engine, game, monitor, objective, bounds };
    search.publish();
    let stop = Halt::stop(search.run(&found, &components))?;
    let Search { bounds, .. } = search;
    Ok((monitor.solution(bounds.rule.into(), stop), Some(then(engine, game, &found)?)))
}

struct Search<'a, 's, 'o> {
    engine: &'a mut Engine,
    game: &'a Game<'a>,
    monitor: &'a mut Monitor<'s, 'o>,
    objective: Objective,
    bounds: Bounds,
}

impl Search<'_, '_, '_> {
    fn run(&mut self, found: &Qualitative, components: &Components) -> Result<Stop, Halt> {
        let game = self.game;
        let settled = || found.values.iter().map(|value| !value.is_nan()).collect::<Vec<_>>();
        let leaky = &Game { leak: ATTEMPTS[0].0, ..*game };
        let is_near = game.restriction.is_none() && self.engine.approach(leaky, &settled(), self.monitor)?;
        let attempts = ATTEMPTS.map(|attempt| (attempt, true));
        for ((leak, slack), proposes) in is_near.then_some((ATTEMPTS[0], false)).into_iter().chain(attempts) {
            // Players who have nothing at stake would be free to linger for ever. So a play that is cut short
            // costs a little, in the direction that makes the one who likes lingering head for its own ending.
            let scale = self.cost_size(components);
            let tolerance = self.monitor.tolerance_for(scale);
            let (leak, ending) = match found.endless {
                0.0 => (leak, found.sign * tolerance / 16.0),
                _ => (leak.max(ATTEMPTS[0].0) / FORBIDDING, found.sign * FORBIDDING * scale),
            };
            let leaky = Game { leak, step_cost: leak * ending, ..*game };
            let goal = (leak * ending).abs().max(leak * tolerance / 16.0) / 4.0;
            if proposes {
                solve_components(self.engine, &leaky, components, goal, self.monitor, Effort::Full)?;
            }
            self.engine.values.shift(-self.engine.values.offset);
            let scale = self.cost_size(components);
            self.refuse_endless_gain(&leaky, found, scale)?;

            let proposed = Span::of(
                components.members.iter().flatten().map(|&state| self.engine.values.get(state as usize)),
            );
            let tolerance = self.monitor.tolerance_for(scale.max(proposed.including(0.0).magnitude()));
            let question = Question {
                game,
                components,
                endless: Endless::Total(found.endless),
                slack,
                tolerance,
                effort: Effort::Full,
            };
            self.bounds.tighten(self.engine, &question, self.monitor)?;
            let certain = self.publish();
            if self.bounds.error() <= self.monitor.tolerance_for(scale.max(certain)) {
                self.monitor.finish();
                return Ok(Stop::Converged);
            }
        }
        self.monitor.finish();
        Ok(Stop::Precision)
    }

    /// The largest mean size of the costs that the current strategy pays in an open state, or 1 for a probability.
    fn cost_size(&self, components: &Components) -> f64 {
        let (game, choices) = (self.game, &self.engine.bellman.strategy.choices);
        let size = |state: usize| match game.rule {
            Some(_) => game.playable(state).map(|pair| game.cost_size(pair)).fold(0.0, f64::max),
            None => game
                .pairs(state)
                .nth(choices[state] as usize)
                .filter(|&pair| game.allows(pair))
                .map_or(0.0, |pair| game.cost_size(pair)),
        };
        if !game.has_costs {
            return 1.0;
        }
        game.size_of(
            Span::of(
                (0..game.state_count()).filter(|&state| components.ids[state] != NO_COMPONENT).map(size),
            )
            .including(0.0)
            .high,
        )
    }

    /// Makes the bounds the monitor's result, and returns the size that its finite values are sure to have.
    fn publish(&mut self) -> f64 {
        let error = self.bounds.error();
        self.monitor.estimate =
            self.bounds.middle().into_iter().map(|cost| self.objective.signed(cost)).collect();
        self.monitor.bound = error.is_finite().then_some(error);
        Span::of(self.monitor.estimate.iter().copied().filter(|value| value.is_finite()))
            .including(0.0)
            .magnitude()
            - error
    }

    /// Refuses a proposal in which a player who must end the play circles for ever, and gains by it.
    fn refuse_endless_gain(
        &mut self,
        leaky: &Game<'_>,
        found: &Qualitative,
        scale: f64,
    ) -> Result<(), PlanError> {
        let gains = |state: usize| {
            found.sign * leaky.leak * self.engine.values.get(state) < -f64::EPSILON.sqrt() * scale
        };
        let states: Vec<u32> = (0..leaky.state_count() as u32)
            .filter(|&state| found.endless != 0.0 && gains(state as usize))
            .collect();
        if states.is_empty() {
            return Ok(());
        }
        self.engine.select(&states);
        self.engine.sweep(leaky, Play::Held, 0.0, Freeze::Exact)?;
        let Engine { backups, domain, .. } = &*self.engine;
        let outside = states.len() as u32;
        let edges = |node| {
            backups
                .chain
                .entries(node)
                .filter(|&(_, q)| q > 0.0)
                .map(|(next, _)| domain.node(next).map_or(outside, |next| next as u32))
        };
        let mut graph: Adjacency = (0..states.len()).map(edges).collect();
        graph.push([]);
        match Components::closed(&graph).len() {
            1 => Ok(()),
            _ => Err(PlanError::Unsupported(
                "a cycle before the target has a negative total, so the cost has no lower bound",
            )),
        }
    }
}
