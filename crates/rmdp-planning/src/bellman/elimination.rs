//! Action elimination: skipping a pair, without reading its row, whose value is known to be too high.
//!
//! The operator is monotone and shifts with the values. So since a pair was last backed up, its value has
//! risen by at least the least rise of any state's.

use super::pair::nominal_is_lower_bound;
use crate::game::Game;
use crate::span::{Span, magnitude};
use crate::values::Values;
use rmdp_core::model::Costs;

/// The bounds are dropped once the total rise is this many times the values, which its rounding then hides.
const STALE: f64 = 1e6;

#[derive(Default)]
pub(super) struct Elimination {
    /// For each pair, a lower bound on `σ(c + γV)` less `rise`. Empty while no action is eliminated.
    pub bounds: Vec<f64>,
    /// `γV` at the last sweep.
    previous: Vec<f64>,
    /// The sum over sweeps of the least rise in `γV`.
    rise: f64,
}

/// What a sweep needs to turn advantages into bounds and back.
#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    pub rise: f64,
    pub rounding: f64,
}

impl Elimination {
    /// The bounds at `V = 0`, where a pair is worth its cost.
    pub fn new(game: &Game<'_>) -> Self {
        let pays_expected = nominal_is_lower_bound(game) || !game.has_transition_costs();
        let rounding = (game.model.longest_row() + 8) as f64 * f64::EPSILON;
        let bound = |pair| {
            let size = game.model.cost_size(pair);
            game.rate(pair)
                * if pays_expected { game.expected_cost(pair) - rounding * size.mean } else { -size.largest }
        };
        let bounds = match &game.model.parts().costs {
            Costs::PerPair(costs) if game.has_costs && game.time_step.is_none() => {
                costs.iter().map(|cost| cost - rounding * cost.abs()).collect()
            }
            _ => (0..game.model.pair_count()).map(bound).collect(),
        };
        Self { bounds, previous: vec![0.0; game.state_count()], rise: 0.0 }
    }

    /// Takes in the values of a new sweep.
    pub fn advance(&mut self, discount: f64, values: &Values) -> Level {
        let scaled = || values.relative().iter().map(|value| discount * value);
        self.previous.iter_mut().zip(scaled()).for_each(|(old, new)| *old = new - *old);
        let (change, size) = (Span::of_slice(&self.previous), magnitude(values.relative()));
        self.previous.iter_mut().zip(scaled()).for_each(|(old, new)| *old = new);
        self.rise += change.low;
        self.rise -= 2.0 * f64::EPSILON * (self.rise.abs() + change.magnitude() + size);
        if self.rise.abs() > STALE * size {
            self.bounds.fill(f64::NEG_INFINITY);
            self.rise = 0.0;
        }
        Level { rise: self.rise, rounding: 4.0 * f64::EPSILON * (self.rise.abs() + size) }
    }
}
