//! Modified policy iteration as a start for the stopping criteria in a lattice.
//!
//! Exact evaluations of the early policies cost much and tell little, since the target's pull has yet to find its
//! way past the obstacles. The terms of a lattice's series carry it there for less.

use super::engine::Engine;
use super::tuning;
use crate::bellman::{Freeze, Play};
use crate::game::{Game, Restriction};
use crate::linear::Shape;
use crate::monitor::{Halt, Monitor};
use crate::values::Values;

/// The share of the first residual, and the most rounds, after which exact evaluations take over.
const NEAR: f64 = 1e-10;
const MOST_ROUNDS: usize = 100;

impl Engine {
    /// Moves the values of the states that are not `settled` towards those of `game`, if its shape suits. Says whether
    /// they came so near that the strategy is worth bounding as it is.
    pub fn approach(
        &mut self,
        game: &Game<'_>,
        settled: &[bool],
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<bool, Halt> {
        let is_mostly_open = 2 * settled.iter().filter(|&&settled| settled).count() < settled.len();
        let anchor = settled.iter().position(|&settled| settled);
        let (Shape::Lattice(_), true, Some(anchor)) = (&self.evaluator.shape, is_mostly_open, anchor) else {
            return Ok(false);
        };
        // A settled state plays nothing, and so keeps its value.
        let is_open = |state: usize| game.pairs(state).map(move |_| !settled[state]);
        let (pairs, classes): (Vec<_>, _) =
            ((0..settled.len()).flat_map(is_open).collect(), vec![0; settled.len()]);
        let game = &Game { restriction: Some(Restriction { classes: &classes, pairs: &pairs }), ..*game };
        let (start, mut first, mut last) = (self.values.relative().to_vec(), 0.0, 0.0);
        for _ in 0..MOST_ROUNDS {
            let width =
                self.sweep(game, Play::Greedy, tuning::SET_ACCURACY * last, Freeze::Packed)?.width(false);
            monitor.count(1.0)?;
            (first, last) = (width.max(first), width);
            if width <= NEAR * first {
                break;
            }
            let Self { evaluator, backups, residuals, values, .. } = self;
            evaluator.evaluate_fast(game, (&mut backups.packed, backups.part_length), residuals, values, 0.0);
        }
        let (values, drift) = (self.values.relative(), self.values.relative()[anchor] - start[anchor]);
        let value = |state: usize| if settled[state] { start[state] } else { values[state] - drift };
        self.values = Values::from((0..settled.len()).map(value).collect::<Vec<_>>());
        Ok(last <= NEAR * first)
    }
}
