//! The replies by which nature attains what an attractor promises it.

use rmdp_core::sets::{Distribution, Scratch, Support, Sweep};

use super::attractor::{Attractor, UNRANKED};
use crate::game::Game;

/// The outcome of what nature must avoid, beside those of 0 and 1.
const PENALTY: f64 = -1e9;

impl Attractor {
    /// Hands `work` a function that overwrites nature's reply to a state's pair, where that `applies`. If nature
    /// `helps`, the replies approach the target from the ranked states, and otherwise miss it from the lost ones.
    pub fn steer_nature<T>(
        &self,
        game: &Game<'_>,
        helps: bool,
        applies: impl Fn(usize) -> bool,
        work: impl FnOnce(&mut dyn FnMut(usize, usize, &mut Distribution)) -> T,
    ) -> T {
        let Attractor { ranks, rounds, failures, .. } = self;
        let lowest = ranks.iter().copied().min().unwrap_or(UNRANKED);
        let earliest =
            (0..rounds.len()).filter(|&state| rounds[state] == 1).min_by_key(|&state| failures[state]);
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
        work(&mut |state, pair, reply| {
            if !applies(state) || helps != (rounds[state] == 0) {
                return;
            }
            // Whether the reply to these scores gives some probability to a positive one, and none to a negative one.
            let mut seek = |score: &dyn Fn(usize, f64) -> f64| {
                let outcomes: Vec<f64> = game.outcomes(pair).map(|(next, cost)| score(next, cost)).collect();
                scratch.warm_start = f64::NAN;
                game.set.support(
                    &sweep.row(pair, game.rows.targets(pair), game.rows.probabilities(pair), &outcomes),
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
            if helps {
                seek(&|next, _| {
                    if rounds[next] > 0 { PENALTY } else { f64::from(ranks[next] < ranks[state]) }
                });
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
        })
    }
}
