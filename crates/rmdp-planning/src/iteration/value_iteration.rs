//! Value iteration: `V ← V + τ(TV − V)`.

use super::engine::{Certificate, Engine};
use super::policy_iteration::End;
use super::tuning;
use crate::bellman::{Freeze, Play};
use crate::game::Game;
use crate::monitor::{Halt, Monitor};

/// `τ` without a discount, where the undamped iteration oscillates on periodic models.
const DAMPING: f64 = 0.75;
/// Sweeps in which the residual does not shrink, before the iteration gives up.
const STALLED_SWEEPS: u32 = 100;
/// Without a discount nothing ensures that it shrinks, so less than this share counts as not at all.
const LEAST_CONTRACTION: f64 = 1e-4;

/// Iterates on all states.
pub(crate) fn value_iteration(
    engine: &mut Engine,
    game: &Game<'_>,
    certificate: &mut dyn Certificate,
    monitor: &mut Monitor<'_, '_>,
) -> Result<End, Halt> {
    let (step, contraction) =
        if game.discount == 1.0 { (DAMPING, 1.0 - LEAST_CONTRACTION) } else { (1.0, 1.0) };
    let (mut accuracy, mut least, mut stalled) = (0.0, f64::INFINITY, 0);
    engine.select_all();
    loop {
        let residual = engine.sweep(game, Play::Greedy, accuracy, Freeze::No)?;
        let Some(goal) = certificate.review(game, engine, &residual, monitor)? else {
            return Ok(End::Certified);
        };
        monitor.count(1.0)?;
        let width = residual.width(true);
        (least, stalled) = if width < contraction * least { (width, 0) } else { (least, stalled + 1) };
        if width <= goal / 4.0 && accuracy <= goal / 16.0 || stalled >= STALLED_SWEEPS {
            return Ok(End::Settled);
        }
        accuracy = (goal / 16.0).max(tuning::SET_ACCURACY * width);
        engine.advance(step);
    }
}
