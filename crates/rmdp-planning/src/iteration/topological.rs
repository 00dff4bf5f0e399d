//! Solving strongly connected components one at a time, each after those that it leads to. An acyclic model
//! then takes a single pass.

use rmdp_core::sets::Support;

use super::engine::{Certificate, Engine, Goal, Residual};
use super::policy_iteration::{Effort, End, policy_iteration};
use super::tuning;
use crate::bellman::{Frame, Mode, Operator};
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::Components;
use crate::linear::Rows;
use crate::monitor::{Halt, Monitor};

/// Newton steps for a state with a self-loop, before it is left to policy iteration.
const NEWTON_STEPS: usize = 8;

/// Policy iteration on all states. The graph is searched only if the model
/// proves slow, since one that mixes fast is solved in less time than that takes.
pub(crate) fn solve_whole(
    engine: &mut Engine,
    game: &Game<'_>,
    certificate: &mut dyn Certificate,
    monitor: &mut Monitor<'_, '_>,
    effort: Effort,
) -> Result<End, Halt> {
    let (mut components, mut last) = (None, LastGoal(certificate, 0.0));
    let mut splits = || {
        let can_split = game.support == Support::Listed && game.has_graph();
        let found =
            can_split.then(|| Components::new(game.state_count(), |_| true, |state| game.successors(state)));
        let giant = tuning::GIANT_COMPONENT * game.state_count() as f64;
        components = found.filter(|found| found.members.iter().all(|members| members.len() as f64 <= giant));
        components.is_some()
    };
    engine.select_all();
    let end = policy_iteration(engine, game, &mut last, monitor, effort, &mut splits)?;
    let Some(components) = components else { return Ok(end) };
    let solved = solve_components(engine, game, &components, last.1 / 2.0, monitor, effort);
    engine.select_all();
    solved?;
    policy_iteration(engine, game, certificate, monitor, effort, &mut || false)
}

/// A certificate, with the goal that it last gave.
struct LastGoal<'a>(&'a mut dyn Certificate, f64);

impl Certificate for LastGoal<'_> {
    fn review(
        &mut self,
        game: &Game<'_>,
        engine: &Engine,
        residual: &Residual,
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<Option<f64>, PlanError> {
        Ok(self.0.review(game, engine, residual, monitor)?.inspect(|&goal| self.1 = goal))
    }
}

/// Brings the residual of each of `components` within `goal`.
pub(crate) fn solve_components(
    engine: &mut Engine,
    game: &Game<'_>,
    components: &Components,
    goal: f64,
    monitor: &mut Monitor<'_, '_>,
    effort: Effort,
) -> Result<(), Halt> {
    let (is_warm, share) = (engine.is_warm, 1.0 / game.state_count() as f64);
    let (mut row, listed) = (Rows::default(), Game { support: Support::Listed, ..*game });
    engine.values.extend_precision();
    let frame = Frame::new(&listed, &engine.values, 0);
    let operator = &Operator::new(&listed, &frame, Mode::Estimate(0.0));
    for members in components.members.iter() {
        if let ([state], Support::Listed) = (members, game.support)
            && solve_state(engine, operator, *state as usize, goal, &mut row)?
        {
            monitor.count(share)?;
            continue;
        }
        engine.select(members);
        engine.is_warm = is_warm;
        policy_iteration(engine, game, &mut Goal(goal), monitor, effort, &mut || false)?;
    }
    engine.is_warm = false;
    Ok(())
}

/// Solves for one state whose successors are known, and says whether that succeeded.
fn solve_state(
    engine: &mut Engine,
    operator: &Operator<'_>,
    state: usize,
    goal: f64,
    row: &mut Rows,
) -> Result<bool, PlanError> {
    let game = operator.game;
    let loops = game.may_stay(state);
    for _ in 0..NEWTON_STEPS {
        let (backup, moving) = engine.bellman.back_up_moving(operator, &engine.values, state, loops, row);
        let d = backup.advantage - game.leak * engine.values.get(state);
        let change = d / (game.leak + game.discount * moving);
        if !change.is_finite() {
            return Err(PlanError::Overflow);
        }
        if d.abs() <= goal / 4.0 * moving.max(game.leak) + engine.rounding(game, state, backup.error) {
            return Ok(true);
        }
        engine.values.add(state, change);
        // A large step carries its rounding, which the next one takes out.
        if !loops && backup.error <= goal.max(8.0 * f64::EPSILON * backup.cost_size) {
            return Ok(true);
        }
    }
    Ok(false)
}
