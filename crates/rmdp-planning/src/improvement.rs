//! Policy iteration's step: from one Bellman sweep to the values that the next one tries.

use crate::bellman::{Bellman, Play, Residual};
use crate::chain::Chain;

/// Sweeps without a new best bracket before the two players stop improving at once.
const PATIENCE: u32 = 8;
/// The most sweeps that nature gets for its reply to one policy.
const REPLY_SWEEPS: u32 = 30;

/// Newton's method on `V = TV`: solve the chain that the last sweep froze.
///
/// With one player, that is policy iteration. With two it usually converges as fast, but can
/// cycle. So after [`PATIENCE`] setbacks each policy is held until nature has finished its reply,
/// which makes the policies' worst-case values fall monotonically.
pub(crate) struct Improvement {
    pub chain: Chain,
    /// The half-width of the first residual, and of the narrowest.
    first: Option<f64>,
    narrowest: f64,
    setbacks: u32,
    /// While a policy is held: the residual at which nature is done, and the sweeps left.
    holding: Option<(f64, u32)>,
}

impl Improvement {
    pub fn new(bellman: &Bellman<'_>) -> Self {
        Self { chain: bellman.chain(), first: None, narrowest: f64::INFINITY, setbacks: 0, holding: None }
    }

    /// How the agent acts in the next sweep, if it would otherwise play `play`.
    pub fn play<'a>(&self, play: Play<'a>) -> Play<'a> {
        if self.holding.is_some() && matches!(play, Play::Greedy) { Play::Incumbent } else { play }
    }

    /// Whether the bracket keeps failing to shrink.
    pub fn is_struggling(&self) -> bool {
        self.setbacks >= PATIENCE
    }

    /// Moves `values` on from a sweep that gave `next`, which is used up. A residual of half-width
    /// `goal` would end the run.
    pub fn step(
        &mut self,
        residual: &Residual,
        goal: f64,
        discount: f64,
        values: &mut [f64],
        next: &mut Vec<f64>,
    ) {
        let width = residual.span.half_width();
        let goal = goal.max(residual.noise);
        self.holding = match self.holding {
            Some((done, sweeps)) => (width > done.max(2.0 * goal) && sweeps > 0).then(|| (done, sweeps - 1)),
            None => {
                self.setbacks += u32::from(width >= self.narrowest);
                self.narrowest = self.narrowest.min(width);
                (self.setbacks > PATIENCE).then(|| (self.forcing(width) * width, REPLY_SWEEPS))
            }
        };
        let target = (self.forcing(width) * width).max(0.5 * goal);
        next.iter_mut().zip(values.iter()).for_each(|(next, value)| *next -= value);
        self.chain.correct(discount, next, values, target);
    }

    /// The share of the residual that a step may leave. Early chains are soon replaced, so they
    /// are solved roughly; the share falls with the residual, and with every setback.
    fn forcing(&mut self, width: f64) -> f64 {
        let progress = (width / *self.first.get_or_insert(width)).min(1.0);
        0.05 * progress * 0.5_f64.powi(self.setbacks.saturating_sub(PATIENCE).min(60) as i32)
    }
}
