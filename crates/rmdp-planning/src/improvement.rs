//! Policy iteration's step: from one Bellman sweep to the values that the next one tries.

use rmdp_core::Model;

use crate::bellman::{Bellman, Play, Residual};
use crate::chain::Chain;
use crate::{Problem, head_start};

/// Sweeps in a row without a new best bracket before the two players stop improving at once.
const PATIENCE: u32 = 8;
/// The most sweeps that nature gets for its reply to one policy.
const REPLY_SWEEPS: u32 = 30;

/// The share of the residual that the first step may leave.
const FORCING: f64 = 0.2;
/// Gauss–Seidel sweeps after each step on a slow chain. Two halve the steps that a grid takes.
const SWEEPS_IN_PLACE: usize = 2;
/// A chain with more entries than this outgrows the cache, and adds much to the memory.
const LARGE_CHAIN: f64 = 8e6;

/// Newton's method on `V = TV`: solve the chain that the last sweep froze.
///
/// With one player, that is policy iteration. With two it usually converges as fast, but can
/// cycle. So after [`PATIENCE`] setbacks each policy is held until nature has finished its reply,
/// which makes the policies' worst-case values fall monotonically.
pub(crate) struct Improvement<'a> {
    pub chain: Chain,
    /// The half-width of the first residual, and of the narrowest.
    first: Option<f64>,
    narrowest: f64,
    setbacks: u32,
    /// While a policy is held: the residual at which nature is done, and the sweeps left.
    holding: Option<(f64, u32)>,
    /// Until the chain is frozen: the last residual's half-width, and the factor by which a plain
    /// sweep must shrink it.
    plain: Option<(f64, f64)>,
    /// The model, until its values have had their head start.
    head_start: Option<&'a Model>,
}

impl<'a> Improvement<'a> {
    pub fn new(problem: &Problem<'a>, bellman: &Bellman<'_>) -> Self {
        // Where a sweep shrinks the residual enough, the chain is not worth copying out. Rows of
        // `n` random weights shrink it by about `√(2/n)`, which serves until there is a measurement.
        let model = problem.model;
        let [length] = problem.peers.max([model.transition_count() as f64 / model.pair_count() as f64]);

        let enough = if length * model.state_count() as f64 > LARGE_CHAIN { 0.6 } else { 0.1 };
        let plain = ((2.0 / length).sqrt() < enough).then_some((f64::INFINITY, 1.5 * enough));
        let head_start = Some(model).filter(|_| problem.policy.is_none() && problem.peers.0.is_none());
        Self {
            chain: bellman.chain(),
            first: None,
            narrowest: f64::INFINITY,
            setbacks: 0,
            holding: None,
            plain,
            head_start,
        }
    }

    /// How the agent acts in the next sweep, if it would otherwise play `play`.
    pub fn play<'p>(&self, play: Play<'p>) -> Play<'p> {
        if self.holding.is_some() && matches!(play, Play::Greedy) { Play::Incumbent } else { play }
    }

    /// The chain for the next sweep to fill, once plain sweeps no longer suffice.
    pub fn frozen(&mut self) -> Option<&mut Chain> {
        self.plain.is_none().then_some(&mut self.chain)
    }

    /// Whether the bracket keeps failing to shrink.
    pub fn is_struggling(&self) -> bool {
        self.setbacks >= PATIENCE
    }

    /// Moves `values` on from a sweep that gave `next`, which is used up. A residual of half-width
    /// `goal` would end the run.
    pub fn step(
        &mut self,
        bellman: &mut Bellman<'_>,
        residual: &Residual,
        goal: f64,
        discount: f64,
        values: &mut [f64],
        next: &mut Vec<f64>,
    ) {
        let width = residual.span.half_width();
        if let Some((last, factor)) = self.plain {
            self.plain = (width < factor * last).then_some((width, factor));
            return values.copy_from_slice(next);
        }
        let goal = goal.max(residual.noise);
        self.holding = match self.holding {
            Some((done, sweeps)) => (width > done.max(2.0 * goal) && sweeps > 0).then(|| (done, sweeps - 1)),
            None => {
                let recovered = width < self.narrowest && self.setbacks <= PATIENCE;
                self.setbacks =
                    if recovered { 0 } else { self.setbacks + u32::from(width >= self.narrowest) };
                self.narrowest = self.narrowest.min(width);
                (self.setbacks > PATIENCE).then(|| (self.forcing(width) * width, REPLY_SWEEPS))
            }
        };
        // On a slow chain the policy takes many rounds to settle, and accuracy is dear.
        let unsettled = self.chain.mixes_slowly && residual.switched && self.holding.is_none();
        let target = if unsettled { 0.25 * FORCING } else { self.forcing(width) } * width;
        // A few more passes are cheaper than one more sweep.
        let target = if target < 100.0 * goal { 0.5 * goal } else { target };
        next.iter_mut().zip(values.iter()).for_each(|(next, value)| *next -= value);
        let peers = bellman.problem.peers;
        if !self.chain.mixes_slowly && self.chain.correct_quickly(peers, discount, next, values, target) {
            return;
        }
        if discount == 1.0 {
            return;
        }
        let ceiling = |model: &Model| {
            (0..model.pair_count()).map(|pair| model.expected_cost(pair)).fold(0.0, f64::max)
                / (1.0 - discount)
        };
        if let Some(guess) =
            self.head_start.take().and_then(|model| head_start::spread(model, discount, ceiling(model)))
        {
            return values.copy_from_slice(&guess);
        }
        self.chain.correct(peers, discount, next, values, target);
        if unsettled && bellman.problem.shared_budget().is_none() {
            (0..SWEEPS_IN_PLACE).for_each(|_| bellman.apply_in_place(values, &self.chain.order));
        }
    }

    /// The share of the residual that a step may leave. Early chains are soon replaced, so they
    /// are solved roughly; the share falls with the residual, and with every setback.
    fn forcing(&mut self, width: f64) -> f64 {
        let progress = (width / *self.first.get_or_insert(width)).min(1.0);
        FORCING * progress * 0.5_f64.powi(self.setbacks.saturating_sub(PATIENCE).min(60) as i32)
    }
}
