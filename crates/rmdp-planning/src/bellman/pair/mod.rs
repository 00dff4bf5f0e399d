//! The advantage of one state-action pair, with nature's reply.

mod avoiding;
mod moves;

use std::sync::Arc;

use rmdp_core::ModelError;
use rmdp_core::kernel::{gather_gaps, gather_scaled};
use rmdp_core::sets::{
    Distribution, Extent, Move, Precision, Row, SRectangular, Scratch, Sweep, Tiled, Worst,
};

use super::frame::Frame;
use crate::criterion::Nature;
use crate::game::Game;
use crate::span::{Span, magnitude};
use crate::values::{Point, Values};

/// The size whose rounding covers a product that underflows.
const UNDERFLOW: f64 = f64::MIN_POSITIVE;

/// A computed value, and a bound on its error.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Estimate {
    #[inline(always)]
    pub fn lower(self) -> f64 {
        self.value - self.error
    }

    #[inline(always)]
    pub fn is_finite(self) -> bool {
        (self.value + self.error).is_finite()
    }
}

/// What a backup is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// An estimate, in which a set may leave this error.
    Estimate(f64),
    /// A bound from above (+1) or from below (−1), on the side that any player who chooses is after. It is
    /// exactly 0 for a move that costs nothing and stays among equal values.
    Bound(f64),
}

/// Buffers that one thread reuses from row to row.
#[derive(Default)]
pub(crate) struct Workspace {
    pub scratch: Scratch,
    outcomes: Vec<f64>,
    avoided: Vec<bool>,
    /// The rows backed up so far.
    pub rows_read: u64,
    /// Why a row could not be generated.
    pub(super) failure: Option<ModelError>,
    /// Nature's reply to the pair that was last backed up.
    pub reply: Distribution,

    /// Under an s-rectangular set, the moves of the last state. The rest keep their buffers.
    pub(super) moves: Vec<Move>,
    pub(super) move_count: usize,
}

impl Workspace {
    pub fn moves(&self) -> &[Move] {
        &self.moves[..self.move_count]
    }
}

/// Whether `p·z` is at most the robust value: nature maximises over a set that contains `p`.
pub(super) fn nominal_is_lower_bound(game: &Game<'_>) -> bool {
    match game.set.extent() {
        Extent::Nominal => true,
        Extent::Reweighting | Extent::AroundNominal => {
            game.nature == Nature::Adverse && game.restriction.is_none()
        }
        Extent::Unknown => false,
    }
}

/// The operator of a game, with its set prepared for some values.
#[derive(Clone)]
pub(crate) struct Operator<'a> {
    pub game: &'a Game<'a>,
    pub(super) mode: Mode,
    pub is_nominal: bool,
    pub(super) mixes: bool,
    pub(super) nominal_is_lower_bound: bool,
    pub shared_budget: Option<&'a SRectangular>,
    reweights: bool,
    /// The set's support function for tiles, if they are used, and their precision.
    pub(super) tiled: Option<Tiled<'a>>,
    pub(super) precision: Precision,
    /// In place of tiles, where nature's reply is the same jump from every row.
    pub(super) contaminated: Option<Contaminated>,
    /// Whether some listed outcomes cannot be reached. They must not count towards rounding.
    pub(super) hides_zeros: bool,
    pub(super) mean_length: usize,
    /// Nature maximises cost times this.
    pub(super) sign: f64,
    sweep: Arc<Sweep<'a>>,
    /// As in the [`Frame`].
    pub(super) origin: Option<Point>,
    everywhere: &'a [f64],
    /// The state that every row would jump to, with its outcome, if no outcome is repriced.
    pub(super) favourite: Option<(u32, f64)>,
}

/// A jump with the probability `radius` to nature's favourite `state`, which has this `value`.
#[derive(Clone, Copy)]
pub(super) struct Contaminated {
    pub radius: f64,
    pub state: u32,
    pub value: Point,
}

/// What a row's value has besides its outcomes.
#[derive(Clone, Copy)]
pub(super) struct Loaded {
    constant: f64,
    /// The magnitude of the numbers behind the outcomes.
    size: f64,
}

impl<'a> Operator<'a> {
    pub fn new(game: &'a Game<'a>, frame: &'a Frame, mode: Mode) -> Self {
        Self::with(game, frame, mode, game.has_transition_costs() || game.restriction.is_some())
    }

    /// For values that go on changing. A row sees those of its own outcomes, and the frame's for any other state.
    pub fn in_place(game: &'a Game<'a>, frame: &'a Frame) -> Self {
        Self::with(game, frame, Mode::Estimate(0.0), true)
    }

    fn with(game: &'a Game<'a>, frame: &'a Frame, mode: Mode, is_repriced: bool) -> Self {
        let repriced = if is_repriced { game.model.longest_row() } else { 0 };
        let (sweep, reweights) =
            (Sweep::new(game.set, &frame.outcomes, repriced), game.set.extent() == Extent::Reweighting);
        Self {
            game,
            mode,
            tiled: None,
            contaminated: None,
            precision: Precision::Double,
            hides_zeros: reweights && game.model.lists_zeros(),
            mean_length: game.model.transition_count() / game.model.pair_count(),
            favourite: sweep.row(0, &[], &[], &[]).best_unlisted().filter(|_| !is_repriced),
            is_nominal: game.is_nominal(),
            mixes: game.mixes(),
            nominal_is_lower_bound: nominal_is_lower_bound(game),
            shared_budget: game.shared_budget(),
            reweights,
            sign: game.nature.sign(),
            sweep: Arc::new(sweep),
            origin: frame.origin,
            everywhere: &frame.outcomes,
        }
    }

    /// The same, with short rows in tiles of this `precision` if the set has a kernel for them.
    pub(super) fn on_tiles(self, precision: Precision) -> Self {
        let hides_costs = self.hides_zeros && self.game.has_transition_costs();
        let tiled = self.game.set.tiled().filter(|_| matches!(self.mode, Mode::Estimate(_)) && !hides_costs);
        let jump =
            self.game.set.contamination().zip(self.favourite).zip(self.origin).filter(|_| tiled.is_some());
        let contaminated = jump.map(|((radius, (state, _)), value)| Contaminated { radius, state, value });
        Self { tiled, precision, contaminated, ..self }
    }

    /// The same for a `game` that differs only in the rows at hand.
    pub(super) fn with_rows_of(&self, game: &'a Game<'a>) -> Self {
        Self { game, ..self.clone() }
    }

    /// The state that nature would jump to from `pair`, with its outcome.
    #[inline(always)]
    pub(super) fn best_unlisted(&self, pair: usize) -> Option<(u32, f64)> {
        self.row(pair, &[]).best_unlisted()
    }

    /// The advantage of `pair` under its nominal row.
    #[inline(always)]
    pub(super) fn nominal(&self, values: &Values, state: usize, pair: usize) -> Estimate {
        let (game, (rise, size)) = (self.game, self.gaps(values, state, pair));
        let size = game.cost_size(pair) + game.discount * size;
        let error = match self.has_own_errors() {
            true => self.nominal_error(values, state, pair, size),
            false => rounding(game.rows.transitions(pair).len() as f64) * size,
        };
        self.finish(
            game.rate(pair),
            Estimate { value: game.expected_cost(pair) + game.discount * rise, error },
        )
    }

    /// Whether a nominal advantage has more to its error than ordinary rounding.
    #[inline(always)]
    pub(super) fn has_own_errors(&self) -> bool {
        self.game.row_error > 0.0 || matches!(self.mode, Mode::Bound(_))
    }

    /// The mean rise of the value along the nominal row of `pair`, and the mean size of the rise.
    #[inline(always)]
    pub(super) fn gaps(&self, values: &Values, state: usize, pair: usize) -> (f64, f64) {
        let (targets, weights) = (self.game.rows.targets(pair), self.game.rows.probabilities(pair));
        if !values.is_extended() {
            return gather_gaps(targets, weights, values.relative(), values.relative()[state]);
        }
        let own = values.point(state);
        targets.iter().zip(weights).fold((0.0, 0.0), |(rise, size), (&target, weight)| {
            let gap = weight * values.point(target as usize).minus(own);
            (rise + gap, size + gap.abs())
        })
    }

    /// The error of a nominal advantage of this `size`, with underflow and the row's own error.
    #[inline]
    fn nominal_error(&self, values: &Values, state: usize, pair: usize, mut size: f64) -> f64 {
        let (game, own) = (self.game, values.point(state));
        let (targets, weights) = (game.rows.targets(pair), game.rows.probabilities(pair));
        if size < f64::MIN_POSITIVE && matches!(self.mode, Mode::Bound(_)) {
            let moves = |(&target, &p): (&u32, &f64)| p > 0.0 && values.point(target as usize) != own;
            size = if size > 0.0 || targets.iter().zip(weights).any(moves) { UNDERFLOW } else { 0.0 };
        }
        let mut error = rounding(targets.len() as f64) * size;
        if game.row_error > 0.0 && size > 0.0 {
            let outcomes = game.outcomes(pair).map(|(target, cost)| {
                if game.blocks(state, target) { 0.0 } else { cost + values.point(target).minus(own) }
            });
            error += game.row_error * Span::of(outcomes).half_width();
        }
        error
    }

    /// The advantage of `pair`. If `replies`, nature's distribution is left in the workspace, unless it is nominal.
    #[inline(always)]
    pub fn pair(
        &self,
        values: &Values,
        state: usize,
        pair: usize,
        work: &mut Workspace,
        replies: bool,
    ) -> Estimate {
        if self.is_nominal {
            self.nominal(values, state, pair)
        } else {
            self.robust(values, state, pair, work, replies)
        }
    }

    fn robust(
        &self,
        values: &Values,
        state: usize,
        pair: usize,
        work: &mut Workspace,
        replies: bool,
    ) -> Estimate {
        work.scratch.accuracy = self.accuracy();
        let mut loaded = self.load(values, state, pair, &mut work.outcomes);
        let far = self.far_below(values, (state, pair), loaded.size, || Span::of_slice(&work.outcomes).high);
        let mut found = None;
        for floor in far.into_iter().chain(self.has_blocked(state, pair).then_some(f64::NEG_INFINITY)) {
            let (worst, size, avoids) = self.avoiding(state, pair, floor, work);
            if avoids || floor == f64::NEG_INFINITY {
                loaded.size = if floor == f64::NEG_INFINITY { size.max(loaded.size) } else { size };
                found = Some(worst);
                break;
            }
            self.load(values, state, pair, &mut work.outcomes);
        }
        let worst =
            found.unwrap_or_else(|| self.support(pair, work, replies || matches!(self.mode, Mode::Bound(_))));
        let Workspace { outcomes, reply, .. } = work;
        let estimate = match self.mode {
            Mode::Bound(_) => self.bound(values, state, pair, reply, worst.error, loaded.size),
            Mode::Estimate(_) => {
                let error =
                    worst.error + rounding(outcomes.len() as f64) * (loaded.size + loaded.constant.abs());
                Estimate { value: loaded.constant + self.sign * worst.value, error }
            }
        };
        self.finish(self.game.rate(pair), estimate)
    }

    #[inline(always)]
    fn support(&self, pair: usize, work: &mut Workspace, replies: bool) -> Worst {
        self.game.set.support(
            &self.row(pair, &work.outcomes),
            &mut work.scratch,
            replies.then_some(&mut work.reply),
        )
    }

    #[inline(always)]
    fn row<'r>(&'r self, pair: usize, outcomes: &'r [f64]) -> Row<'r> {
        self.sweep.row(pair, self.game.rows.targets(pair), self.game.rows.probabilities(pair), outcomes)
    }

    pub(super) fn accuracy(&self) -> f64 {
        if let Mode::Estimate(accuracy) = self.mode { accuracy } else { 0.0 }
    }

    /// Writes the outcomes of `pair`, in the sign that nature maximises.
    #[inline(always)]
    fn load(&self, values: &Values, state: usize, pair: usize, outcomes: &mut Vec<f64>) -> Loaded {
        let (game, rows, own) = (self.game, &self.game.rows, values.point(state));
        let (origin, scale) = (self.origin.unwrap_or(own), self.sign * game.discount);
        if values.is_extended() {
            outcomes.clear();
            outcomes.extend(
                rows.targets(pair).iter().map(|&target| scale * values.point(target as usize).minus(origin)),
            );
        } else {
            gather_scaled(rows.targets(pair), values.relative(), origin.0, scale, outcomes);
        }
        let (costs, base, shift) =
            (game.transition_costs(pair), self.base(pair), game.discount * own.minus(origin));
        if costs.is_none() && !self.hides_zeros && game.restriction.is_none() {
            return Loaded { constant: base - shift, size: magnitude(outcomes) + shift.abs() };
        }
        let mut size = 0.0;
        for (index, (outcome, &p)) in outcomes.iter_mut().zip(rows.probabilities(pair)).enumerate() {
            let extra = costs.map_or(0.0, |costs| costs[index] - base);
            // An outcome that nature cannot reach must not count towards rounding.
            let counts = self.can_reach(state, rows.targets(pair)[index] as usize, p);
            let own_size = if counts { outcome.abs() + extra.abs() } else { 0.0 };
            *outcome = if counts { *outcome + self.sign * extra } else { 0.0 };
            size = if own_size > size { own_size } else { size };
        }
        Loaded { constant: base - shift, size: size + shift.abs() }
    }

    /// Whether nature can put mass on a listed `target` of `state`, whose nominal probability is `p`.
    #[inline(always)]
    fn can_reach(&self, state: usize, target: usize, p: f64) -> bool {
        !(self.reweights && p == 0.0 || self.game.blocks(state, target))
    }

    /// The cost that the outcomes of `pair` leave out. An unlisted state pays the expected cost, so beside those
    /// the costs are measured from it.
    #[inline(always)]
    pub(super) fn base(&self, pair: usize) -> f64 {
        if self.origin.is_some() || !self.game.has_transition_costs() {
            self.game.expected_cost(pair)
        } else {
            0.0
        }
    }

    /// The advantage under nature's best `reply`, summed from the differences themselves. `size` is that of
    /// the outcomes in which the set sought it, and `error` what the set owned up to.
    fn bound(
        &self,
        values: &Values,
        state: usize,
        pair: usize,
        reply: &Distribution,
        error: f64,
        size: f64,
    ) -> Estimate {
        let (game, own, expected) = (self.game, values.point(state), self.game.expected_cost(pair));
        let term = |target: usize, cost: f64| {
            let gap = values.point(target).minus(own);
            Estimate { value: cost + gap, error: cost.abs() + gap.abs() }
        };
        let listed = game.outcomes(pair).zip(reply.listed.iter().copied());
        let mut sum = Estimate::default();
        for ((target, cost), q) in
            listed.chain(reply.unlisted.iter().map(|&(target, q)| ((target as usize, expected), q)))
        {
            let term = term(target, cost);
            let size = if q > 0.0 && term.error > 0.0 { (q * term.error).max(UNDERFLOW) } else { 0.0 };
            sum = Estimate { value: sum.value + q * term.value, error: sum.error + size };
        }
        if sum.error == 0.0 {
            return sum;
        }
        // Rounding may have misplaced a little of nature's mass.
        let len = reply.listed.len();
        sum.error = rounding(len as f64) * sum.error + error + 0.5 * len as f64 * f64::EPSILON * size;
        // No distribution is worth more than its best outcome.
        let is_no_gain = |term: Estimate| self.sign * term.value + 2.0 * f64::EPSILON * term.error <= 0.0;
        let reachable = game.outcomes(pair).zip(game.rows.probabilities(pair));
        let mut reachable = reachable.filter(|&((target, _), &p)| self.can_reach(state, target, p));
        let jump = self
            .origin
            .map(|best| best.minus(own))
            .map(|gap| Estimate { value: expected + gap, error: expected.abs() + gap.abs() });
        let is_capped = self.sign * sum.value + sum.error > 0.0
            && jump.is_none_or(is_no_gain)
            && reachable.all(|((target, cost), _)| is_no_gain(term(target, cost)));
        if is_capped { Estimate::default() } else { sum }
    }

    /// The advantage of a step in which a pair acts with the probability `rate`, given that of its acting.
    #[inline(always)]
    pub(super) fn finish(&self, rate: f64, acting: Estimate) -> Estimate {
        let lean = if let Mode::Bound(side) = self.mode { side * acting.error } else { 0.0 };
        Estimate { value: rate * (acting.value + lean) + self.game.step_cost, error: rate * acting.error }
    }
}

impl Loaded {
    pub const NONE: Self = Self { constant: 0.0, size: 0.0 };

    pub fn covering(self, other: Self) -> Self {
        Self { constant: self.constant.abs().max(other.constant.abs()), size: self.size.max(other.size) }
    }
}

/// A sum of `len` terms loses at most `len ε / 2` of their size, and a row's probabilities may miss 1 by as
/// much again. The rest allows for the few operations around the sum.
#[inline(always)]
pub(super) fn rounding(len: f64) -> f64 {
    (len + 8.0) * f64::EPSILON
}
