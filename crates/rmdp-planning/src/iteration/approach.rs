//! Modified policy iteration as a start for the stopping criteria in a lattice.
//!
//! Exact evaluations of the early policies cost much and tell little, since the target's pull has yet to find its
//! way past the obstacles. The terms of a lattice's series carry it there for less.

use super::engine::{Certificate, Engine, Residual};
use super::policy_iteration::{Effort, End, policy_iteration};
use crate::error::PlanError;
use crate::game::{Game, Restriction};
use crate::linear::Shape;
use crate::monitor::{Halt, Monitor};
use crate::values::Values;

/// The share of the largest residual at which exact evaluations take over.
const NEAR: f64 = 1e-10;

/// Asks that the residual be [`NEAR`] 0, beside the largest so far.
struct Near(f64);

impl Certificate for Near {
    fn review(
        &mut self,
        _: &Game<'_>,
        _: &Engine,
        residual: &Residual,
        _: &mut Monitor<'_, '_>,
    ) -> Result<Option<f64>, PlanError> {
        self.0 = self.0.max(residual.width(false));
        Ok(Some(4.0 * NEAR * self.0))
    }
}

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
        let (start, is_warm) = (self.values.relative().to_vec(), std::mem::take(&mut self.is_warm));
        // It pauses once the series no longer pays.
        let end = policy_iteration(self, game, &mut Near(0.0), monitor, Effort::Full, &mut || true)?;
        self.is_warm = is_warm;
        let (values, drift) = (self.values.relative(), self.values.relative()[anchor] - start[anchor]);
        let value = |state: usize| if settled[state] { start[state] } else { values[state] - drift };
        self.values = Values::from((0..settled.len()).map(value).collect::<Vec<_>>());
        Ok(end == End::Settled)
    }
}
