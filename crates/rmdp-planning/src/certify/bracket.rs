//! The bound that one sweep gives.
//!
//! For any `V`, with `d = TV − V`, both the optimum and the worst-case value of the policy greedy for `V`
//! lie in the bracket
//!
//! ```text
//! discounted:  TV + γ/(1−γ) · min d  ≤  V*  ≤  TV + γ/(1−γ) · max d
//! average:                    min d  ≤  g*  ≤  max d
//! ```
//!
//! The result is the bracket's midpoint, and the error bound its half-width.

use crate::bellman::Strategy;
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::{Certificate, Engine, Residual};
use crate::monitor::Monitor;
use crate::span::{Span, magnitude};

/// A bracket within this many times the rounding of its sweep cannot be expected to narrow.
const TIGHT: f64 = 8.0;

/// Keeps the narrowest bracket of a run as the monitor's result.
#[derive(Default)]
pub(crate) struct Bracket {
    /// The strategy that goes with it.
    pub strategy: Strategy,
    /// The size that the answer is sure to have. That of a wild first guess would let it pass itself.
    pub size: f64,
    /// The largest mean size of the costs that the strategy pays in a step.
    pub cost_size: f64,
    /// Without a discount: the bracket, per unit of time.
    pub gains: Option<Span>,
    first_bound: Option<f64>,
}

impl Certificate for Bracket {
    fn review(
        &mut self,
        game: &Game<'_>,
        engine: &Engine,
        residual: &Residual,
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<Option<f64>, PlanError> {
        let (is_average, time_step) = (game.discount == 1.0, game.time_step.unwrap_or(1.0));
        let (span, scale) = match is_average {
            true => (residual.advantage, time_step.recip()),
            false => (residual.span, game.discount / game.leak),
        };
        let (middle, values) = (scale * span.middle(), &engine.values);
        let own = if is_average {
            0.0
        } else {
            values.offset.abs() + magnitude(values.relative()) + span.magnitude()
        };
        let bound = scale * span.half_width()
            + if is_average { 0.0 } else { residual.error }
            + 4.0 * f64::EPSILON * (own + scale * span.magnitude());
        // A cost that is paid once is no measure of a gain, unless only rounding holds the bracket open.
        let is_tight = span.half_width() <= TIGHT * residual.error;
        if monitor.bound.is_none_or(|best| bound < best) {
            let value = |(own, d): (&f64, &f64)| {
                if is_average { middle } else { (values.offset + middle) + (own + d) }
            };
            monitor.estimate.clear();
            monitor.estimate.extend(values.relative().iter().zip(&engine.residuals).map(value));
            game.report(&mut monitor.estimate);
            monitor.bound = Some(bound);
            self.strategy.clone_from(&engine.bellman.strategy);
            self.cost_size = engine.backups.cost_size / time_step;
            self.size = (magnitude(&monitor.estimate) - bound).max(if is_average && !is_tight {
                0.0
            } else {
                self.cost_size
            });
            self.gains = is_average.then_some(Span { low: middle - bound, high: middle + bound });
        }
        let (bound, tolerance) = (monitor.bound.unwrap_or(bound), monitor.tolerance_for(self.size));
        if !(bound + self.size).is_finite() {
            return Err(PlanError::Overflow);
        }
        let first = *self.first_bound.get_or_insert(bound);
        monitor.fraction = if tolerance > 0.0 {
            ((first / bound).ln() / (first / tolerance).ln()).clamp(0.0, 1.0)
        } else {
            0.0
        };
        Ok((bound > tolerance).then_some(tolerance / if is_average { scale } else { 1.0 + scale }))
    }
}
