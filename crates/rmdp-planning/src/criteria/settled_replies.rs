//! Nature's replies in the states that the graph settles, where values cannot rank them: every way of
//! lingering is worth as much, for one step, as getting on.

use rmdp_core::sets::{Distribution, Scratch, Support, Sweep};

use super::average;
use super::qualitative::Qualitative;
use crate::criterion::Offset;
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::{Attractor, UNRANKED};
use crate::iteration::Engine;
use crate::monitor::Monitor;
use crate::nature;

/// The outcome of what nature must avoid, beside those of 0 and 1.
const PENALTY: f64 = -1e9;

/// Hands `work` a function that overwrites nature's reply to a pair, if its state is settled.
pub(super) fn with<T>(
    game: &Game<'_>,
    found: &Qualitative,
    work: impl FnOnce(&mut dyn FnMut(usize, usize, &mut Distribution)) -> T,
) -> Result<T, PlanError> {
    let Some((attractor, helps)) = &found.attractor else {
        // The infinite totals came from their gains, and so do the replies.
        let (game, mut engine) = (Game { leak: average::LEAK, ..*game }, Engine::new(game));
        let _ =
            average::solve(&mut engine, &game, Offset::Mean, None, &mut Monitor::new(None, u64::MAX, None))?;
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
    let Attractor { ranks, rounds, failures, .. } = attractor;
    let lowest = ranks.iter().copied().min().unwrap_or(UNRANKED);
    let earliest = (0..rounds.len()).filter(|&state| rounds[state] == 1).min_by_key(|&state| failures[state]);
    let jump = |state: usize| match helps {
        true if rounds[state] > 0 => PENALTY,
        true => f64::from(ranks[state] == lowest),
        false if rounds[state] == 1 => f64::from(Some(state) == earliest),
        false => PENALTY,
    };
    let everywhere: Vec<f64> =
        (0..if game.support == Support::Full { ranks.len() } else { 0 }).map(jump).collect();
    let (sweep, mut scratch) =
        (Sweep::new(game.set, &everywhere, game.model.longest_row()), Scratch::default());
    Ok(work(&mut |state, pair, reply| {
        if found.values[state].is_nan() || *helps != (rounds[state] == 0) {
            return;
        }
        // Whether the reply to these scores gives some probability to a positive one, and none to a negative one.
        let mut seek = |score: &dyn Fn(usize, f64) -> f64| {
            let outcomes: Vec<f64> = game.outcomes(pair).map(|(next, cost)| score(next, cost)).collect();
            scratch.warm_start = f64::NAN;
            game.set.support(
                &sweep.row(pair, game.model.targets(pair), game.model.probabilities(pair), &outcomes),
                &mut scratch,
                Some(reply),
            );
            reply
                .listed
                .iter_mut()
                .zip(&outcomes)
                .filter(|(q, z)| **z < 0.0 && **q < f64::EPSILON.sqrt())
                .for_each(|(q, _)| *q = 0.0);
            reply.listed.iter().zip(&outcomes).any(|(&q, &z)| q > 0.0 && z > 0.0)
                || reply.unlisted.iter().any(|&(next, _)| everywhere[next as usize] > 0.0)
        };
        if *helps {
            seek(&|next, _| if rounds[next] > 0 { PENALTY } else { f64::from(ranks[next] < ranks[state]) });
        } else if rounds[state] == 1
            || !seek(&|next, _| f64::from((1..rounds[state]).contains(&rounds[next])))
        {
            let is_lost = |next: usize| (1..=rounds[state]).contains(&rounds[next]);
            seek(&|next, cost| {
                if is_lost(next) {
                    f64::from(cost != 0.0 || failures[next] < failures[state])
                } else {
                    PENALTY
                }
            });
        }
    }))
}
