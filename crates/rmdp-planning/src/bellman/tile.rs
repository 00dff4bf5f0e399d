//! The advantages of pairs whose rows share a tile.

use rmdp_core::kernel::prefetch;
use rmdp_core::sets::{Tile, TileResult};

use super::pair::{Estimate, Loaded, Operator, Workspace};
use crate::values::Values;

/// Rows that are shorter on average lie so close together that the processor fetches them ahead by itself.
const PREFETCHED_LENGTH: usize = 6;

/// What is kept of a row while it is in a tile.
#[derive(Clone, Copy)]
pub(super) struct Pushed {
    loaded: Loaded,
    /// The state that nature may jump to.
    pub unlisted: u32,
}

impl Operator<'_> {
    #[inline(always)]
    pub(super) fn prefetch(&self, pair: usize) {
        let model = self.game.model;
        if model.transition_count() >= PREFETCHED_LENGTH * model.pair_count() {
            prefetch(model.targets(pair));
            prefetch(model.probabilities(pair));
        }
    }

    #[inline(always)]
    pub(super) fn fits_tile(&self, state: usize, pair: usize) -> bool {
        self.game.model.transitions(pair).len() <= Tile::LONGEST_ROW && !self.has_blocked(state, pair)
    }

    /// Adds the row of `pair` to `tile`.
    #[inline(always)]
    pub(super) fn push(
        &self,
        values: &Values,
        (state, pair): (usize, usize),
        warm_start: f32,
        tile: &mut Tile,
        work: &mut Workspace,
    ) -> Pushed {
        let (game, model) = (self.game, self.game.model);
        let (unlisted, jump) = self.best_unlisted(pair).unwrap_or((0, f64::NEG_INFINITY));
        if !self.reads_values_alone {
            let loaded = self.load(values, state, pair, &mut work.outcomes);
            tile.push(pair, model.probabilities(pair), work.outcomes.iter().copied(), jump, warm_start);
            return Pushed { loaded, unlisted };
        }
        let (own, scale) = (values.point(state), self.sign * game.discount);
        let (origin, high, targets) =
            (self.origin.unwrap_or(own), values.relative(), model.targets(pair).iter());
        if values.is_extended() {
            let outcomes = targets.map(|&target| scale * values.point(target as usize).minus(origin));
            tile.push(pair, model.probabilities(pair), outcomes, jump, warm_start);
        } else {
            let outcomes = targets.map(|&target| scale * (high[target as usize] - origin.0));
            tile.push(pair, model.probabilities(pair), outcomes, jump, warm_start);
        }
        let shift = game.discount * own.minus(origin);
        Pushed { loaded: Loaded { constant: game.expected_cost(pair) - shift, size: shift.abs() }, unlisted }
    }

    /// The advantage of a pair from what its tile found, unless the row must be backed up on its own.
    #[inline(always)]
    pub(super) fn estimate(
        &self,
        values: &Values,
        (state, pair): (usize, usize),
        Pushed { loaded, .. }: Pushed,
        TileResult { worst, size, .. }: TileResult,
    ) -> Option<Estimate> {
        let terms = f64::from(self.game.model.transitions(pair).len() as u32 + 8);
        let outside = f64::EPSILON * (loaded.size + loaded.constant.abs());
        let error = worst.error + terms * self.precision.rounding(size) + terms * outside;
        let estimate = Estimate { value: loaded.constant + self.sign * worst.value, error };
        let is_sound = (estimate.value + error).is_finite() && self.near(values, state, pair, size).is_none();
        is_sound.then(|| self.finish(pair, estimate))
    }
}
