//! Nature's replies in the states that the graph settles, where values cannot rank them: every way of
//! lingering is worth as much, for one step, as getting on.

use super::average;
use super::qualitative::Qualitative;

use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::monitor::Monitor;
use crate::nature::{self, Visit};

/// Hands `work` a function that overwrites nature's reply to a pair, if its state is settled.
pub(super) fn with<T>(
    game: &Game<'_>,
    found: &Qualitative,
    work: impl FnOnce(Visit<'_>) -> T,
) -> Result<T, PlanError> {
    let Some((attractor, helps)) = &found.attractor else {
        // The infinite totals came from their gains, and so do the replies.
        let (game, mut engine) = (Game { leak: average::LEAK, ..*game }, Engine::new(game));
        let _ = average::solve(&mut engine, &game, None, None, &mut Monitor::new(None, u64::MAX, None))?;
        let replies = nature::replies(&game, &mut engine.bellman, &engine.values, 0, &mut |_, _, _| ())?;
        return Ok(work(&mut |state, pair, reply| {
            if found.values[state].is_infinite() {
                let is_listed = |&(next, ..): &(usize, f64, f64)| game.model.transition(pair, next).is_some();
                reply.assign(replies.row(pair).filter(is_listed).map(|(_, q, _)| q));
                reply.unlisted.extend(
                    replies.row(pair).filter(|row| !is_listed(row)).map(|(next, q, _)| (next as u32, q)),
                );
            }
        }));
    };
    Ok(attractor.steer_nature(game, *helps, |state| !found.values[state].is_nan(), work))
}
