//! The Bellman operator for states that differ in gain.
//!
//! With gains `g` and bias `h`, both players rank a move by the next state's gain first, and by
//! `c + h` second. This is `T` at `h + Mg` as `M → ∞`, with the two parts kept apart so that
//! neither drowns the other in rounding.

use std::ops::Range;

use rmdp_core::sets::{Distribution, Extent, SRectangular, Support, Sweep};

use super::pair::nominal_is_floor;
use super::{Mixer, Play, Workspace, prepare};
use crate::Problem;
use crate::vector::{Span, magnitude};

/// `M`, relative to a row's other outcomes. Nature gives up at most its inverse in gain.
const GAIN_WEIGHT: f64 = 1e9;
/// A smaller `M`, at which a reply that stays within one gain and one row resolves the bias more finely.
const LEVEL_WEIGHT: f64 = 1e4;

/// One step from a state, against its own gain and bias.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// `q·g − g(s)`.
    pub drift: f64,
    /// The probability of moving to another gain.
    pub leaving: f64,
    /// `q·c`.
    pub cost: f64,
    /// `q·(c + h) − h(s)`, which equals the gain at a solution.
    pub excess: f64,
    /// How far from the gain rounding may leave `excess`, given that the bias is rounded too.
    pub noise: f64,
    /// How far `excess` may be from its exact value for this very bias. It is 0 for a step that
    /// costs nothing and moves between states of equal bias.
    pub error: f64,
    /// The probability of moving to another state.
    pub moving: f64,
    /// Whether the agent changed its action.
    pub switched: bool,
}

/// When the agent gives up its incumbent action.
#[derive(Clone, Copy)]
pub(crate) enum Preference {
    /// For one that is better by more than rounding, and than these margins.
    Clear { gain: f64, bias: f64 },
    /// For any that is better, once its error is added (+1) or taken off (−1).
    Exact(f64),
}

impl Step {
    pub(super) fn add(&mut self, weight: f64, other: Self) {
        self.drift += weight * other.drift;
        self.leaving += weight * other.leaving;
        self.cost += weight * other.cost;
        self.excess += weight * other.excess;
        self.noise += weight * other.noise;
        self.error += weight * other.error;
        self.moving += weight * other.moving;
    }

    /// Whether the agent prefers this step. Mass that stays at the state's own gain adds no doubt,
    /// so even a tiny leak is noticed.
    pub(super) fn beats(&self, other: &Self, preference: Preference) -> bool {
        let resolution = if let Preference::Clear { gain, .. } = preference { gain } else { 0.0 };
        if (self.drift - other.drift).abs() > resolution * (self.leaving + other.leaving) {
            return self.drift < other.drift;
        }
        match preference {
            Preference::Clear { bias, .. } => {
                self.excess + self.noise + other.noise + bias * self.moving < other.excess
            }
            Preference::Exact(side) => self.excess + side * self.error < other.excess + side * other.error,
        }
    }
}

/// A gap in gain of `widest` is worth `weight` in bias.
#[derive(Clone, Copy)]
struct Scale {
    widest: f64,
    weight: f64,
    /// Ignore the bias at other gains, which may be huge. A reply that stays level is the same.
    level_only: bool,
}

/// Nature's replies to fixed gains and bias.
pub(crate) struct Ranked<'a> {
    pub(super) problem: &'a Problem<'a>,
    gains: &'a [f64],
    bias: &'a [f64],
    /// `h + Mg` for every state, with the set prepared for it, if rows reach beyond their lists.
    everywhere: &'a [f64],
    sweep: &'a Sweep<'a>,
    /// The set prepared for rows on their own.
    alone: &'a Sweep<'a>,
    is_nominal: bool,
    nominal_is_floor: bool,
    residue: f64,
}

impl Ranked<'_> {
    /// Prepares the problem's set for `gains` and `bias`, and hands the result to `work`.
    pub fn with<T>(
        problem: &Problem<'_>,
        gains: &[f64],
        bias: &[f64],
        work: impl FnOnce(&Ranked<'_>) -> T,
    ) -> T {
        let (model, sign) = (problem.model, problem.nature.sign());
        let mut everywhere = Vec::new();
        if problem.set.confinement() == Support::Full {
            // Such a nature can always drift to the gain it likes best, so that one is exact.
            let span = Span::of(gains.iter().map(|gain| sign * gain));
            let spread =
                |pair| model.transition_costs(pair).map_or(0.0, |c| Span::of(c.iter().copied()).half_width());
            let size =
                magnitude(bias) + (0..model.pair_count()).map(spread).fold(span.half_width(), f64::max);
            let rank = |gain: f64| {
                if span.high > span.low { (sign * gain - span.high) / span.half_width() } else { 0.0 }
            };
            // Infinite costs are far apart from finite ones anyway, and a large M adds to the error.
            let weight = if problem.criterion.is_stopping() { LEVEL_WEIGHT } else { GAIN_WEIGHT };
            let weight = (weight * size).min(f64::MAX / 64.0);
            everywhere.extend(gains.iter().zip(bias).map(|(&gain, bias)| sign * bias + weight * rank(gain)));
        }
        let (sweep, alone) = (prepare(problem, &everywhere), prepare(problem, &[]));
        work(&Ranked {
            problem,
            gains,
            bias,
            everywhere: &everywhere,
            sweep: &sweep,
            alone: &alone,
            nominal_is_floor: nominal_is_floor(problem),
            residue: problem.set.residue(),
            is_nominal: problem.set.extent() == Extent::Nominal,
        })
    }

    /// Writes nature's reply to `pair`, and returns the step that it makes of it.
    pub fn step(&self, state: usize, pair: usize, work: &mut Workspace, reply: &mut Distribution) -> Step {
        if self.is_nominal {
            reply.assign(self.problem.model.probabilities(pair).iter().copied());
            return self.measure(state, pair, reply);
        }
        let mut step = self.step_at(GAIN_WEIGHT, state, pair, work, reply);
        let level =
            self.problem.model.targets(pair).iter().all(|&t| self.gains[t as usize] == self.gains[state]);
        let ranked_globally = !self.everywhere.is_empty();
        if step.leaving == 0.0 && reply.unlisted.is_empty() && (ranked_globally || !level) {
            step = self.step_at(LEVEL_WEIGHT, state, pair, work, reply);
            if step.leaving > 0.0 {
                step = self.step_at(GAIN_WEIGHT, state, pair, work, reply);
            }
        }
        step
    }

    /// Whether the nominal row alone shows that `pair` is no better than `best`, because both keep the
    /// state's gain and nature can only add to the row's cost.
    #[inline]
    pub fn is_dominated(&self, state: usize, pair: usize, best: &Step) -> bool {
        if !self.nominal_is_floor || best.leaving > 0.0 {
            return false;
        }
        let (row, gain, bias) = (self.problem.model.row(pair), self.gains[state], self.bias[state]);
        let (rounding, mut excess, mut size) = ((row.len() + 8) as f64 * f64::EPSILON, 0.0, 0.0);
        for (next, p, cost) in row {
            if self.gains[next] != gain {
                return false;
            }
            let rise = self.bias[next] - bias;
            (excess, size) = (excess + p * (cost + rise), size + p * (cost.abs() + rise.abs()));
        }
        self.problem.share(pair) * (excess - rounding * size) >= best.excess
    }

    fn step_at(
        &self,
        weight: f64,
        state: usize,
        pair: usize,
        work: &mut Workspace,
        reply: &mut Distribution,
    ) -> Step {
        let model = self.problem.model;
        let (sweep, everywhere) =
            if weight == LEVEL_WEIGHT { (self.alone, &[][..]) } else { (self.sweep, self.everywhere) };
        self.outcomes(state, pair, self.scale(weight, state, pair..pair + 1), everywhere, &mut work.outcomes);
        work.scratch.accuracy = 0.0;
        let row = sweep.row(pair, model.targets(pair), model.probabilities(pair), &work.outcomes);
        let worst = self.problem.set.support(&row, &mut work.scratch, Some(reply));
        let mut step = self.measure(state, pair, reply);
        if step.error > 0.0 {
            // Rounding may misplace a little of nature's mass.
            let level = row
                .targets
                .iter()
                .zip(row.outcomes)
                .filter(|(next, _)| self.gains[**next as usize] == self.gains[state]);
            let size = Span::of(level.map(|(_, &z)| z)).including(0.0).magnitude();
            step.error += worst.error + 0.5 * row.targets.len() as f64 * f64::EPSILON * size;
        }
        step
    }

    /// Plays the state's game under a shared budget. The moves are left with their weights and
    /// replies, and their mixed step is returned.
    pub fn shared_step(&self, set: &SRectangular, state: usize, play: Play<'_>, mixer: &mut Mixer) -> Step {
        let (model, greedy) = (self.problem.model, matches!(play, Play::Greedy));
        mixer.open(model, state, play.rule());
        for pair in model.pairs(state).filter(|_| greedy) {
            if !mixer.is_played(pair) {
                mixer.offer(pair, 0.0);
            }
        }
        let mut total = Step::default();
        for weight in [GAIN_WEIGHT, LEVEL_WEIGHT, GAIN_WEIGHT] {
            let (scale, earlier) = (self.scale(weight, state, model.pairs(state)), total);
            for action in mixer.moves() {
                // Outcomes are measured from the state's own, unless they are ranked everywhere.
                let (share, waiting) =
                    (self.problem.share(action.pair), self.everywhere.get(state).unwrap_or(&0.0));
                let cost = self.problem.nature.sign() * model.expected_cost(action.pair);
                (action.cost, action.scale) = (share * cost + (1.0 - share) * waiting, share);
                self.outcomes(state, action.pair, scale, self.everywhere, &mut action.outcomes);
            }
            let solve = if greedy { SRectangular::minimax } else { SRectangular::maximize };
            solve(set, model, self.sweep, mixer.moves(), 0.0);
            total = Step::default();
            for action in mixer.moves() {
                total.add(action.weight, self.measure(state, action.pair, &mut action.reply));
            }
            // As in `step`: refine a level reply, and go back if that makes it leave.
            let refining = weight == LEVEL_WEIGHT;
            if scale.widest == 0.0 || (total.leaving > 0.0) != refining || earlier.leaving > 0.0 {
                break;
            }
        }
        total
    }

    /// How gain and bias are weighed in the rows of `pairs`.
    fn scale(&self, weight: f64, state: usize, pairs: Range<usize>) -> Scale {
        let (model, level_only) = (self.problem.model, weight == LEVEL_WEIGHT);
        let gaps = pairs
            .clone()
            .flat_map(|pair| model.targets(pair))
            .map(|&next| self.gains[next as usize] - self.gains[state]);
        let widest = Span::of(gaps).magnitude();
        if widest == 0.0 {
            return Scale { level_only, widest, weight: 0.0 };
        }
        let rows = pairs
            .flat_map(|pair| model.row(pair))
            .filter(|&(next, ..)| !level_only || self.gains[next] == self.gains[state]);
        let size = rows
            .map(|(next, _, cost)| cost.abs() + (self.bias[next] - self.bias[state]).abs())
            .fold(0.0, f64::max);
        Scale {
            level_only,
            widest,
            weight: (weight * if size > 0.0 { size } else { widest }).min(f64::MAX / 64.0),
        }
    }

    fn outcomes(&self, state: usize, pair: usize, scale: Scale, everywhere: &[f64], outcomes: &mut Vec<f64>) {
        let (model, sign) = (self.problem.model, self.problem.nature.sign());
        let expected = model.expected_cost(pair);
        outcomes.clear();
        outcomes.extend(model.row(pair).map(|(next, _, cost)| {
            if let Some(value) = everywhere.get(next) {
                return value + sign * (cost - expected);
            }
            let (own, gap) = (
                cost - expected + (self.bias[next] - self.bias[state]),
                self.gains[next] - self.gains[state],
            );
            sign * if gap == 0.0 {
                own
            } else {
                scale.weight * (gap / scale.widest) + if scale.level_only { 0.0 } else { own }
            }
        }));
    }

    /// The step that `reply` makes of `pair`, once its residue is dropped.
    fn measure(&self, state: usize, pair: usize, reply: &mut Distribution) -> Step {
        let model = self.problem.model;
        let (gain, bias, expected) = (self.gains[state], self.bias[state], model.expected_cost(pair));
        if self.residue > 0.0 {
            drop_residue(reply, model.probabilities(pair), self.residue);
        }
        let (mut step, share) = (Step::default(), self.problem.share(pair));
        let listed = model.row(pair).zip(&reply.listed).map(|((next, _, cost), &q)| (next, q, cost));
        for (next, q, cost) in
            listed.chain(reply.unlisted.iter().map(|&(next, q)| (next as usize, q, expected)))
        {
            let (drift, rise) = (self.gains[next] - gain, self.bias[next] - bias);
            let noise = cost.abs() + if next == state { 0.0 } else { self.bias[next].abs() + bias.abs() };
            let (leaving, moving, error) =
                (f64::from(drift != 0.0), f64::from(next != state), cost.abs() + rise.abs());
            step.add(
                share * q,
                Step { drift, leaving, cost, excess: cost + rise, noise, error, moving, switched: false },
            );
        }
        let rounding = (reply.listed.len() + 8) as f64 * f64::EPSILON;
        step.noise *= rounding;
        step.error *= rounding;
        step
    }
}

/// Zeroes what rounding left of a probability that nature meant to remove, or not to add. In the
/// long run even 10⁻¹⁶ of a leak would decide where the chain ends up.
fn drop_residue(reply: &mut Distribution, nominal: &[f64], share: f64) {
    let (Distribution { listed, unlisted }, is_tiny) = (reply, |q: f64| 0.0 < q && q < 1e-14);
    let elsewhere = || unlisted.iter().map(|&(_, q)| q);
    if !listed.iter().copied().chain(elsewhere()).any(is_tiny) {
        return;
    }
    let moved: f64 = listed.iter().zip(nominal).map(|(q, p)| (q - p).max(0.0)).chain(elsewhere()).sum();
    let is_residue = |q: f64, p: f64| is_tiny(q) && q < share * if p > 0.0 { p } else { moved };
    listed.iter_mut().zip(nominal).filter(|(q, p)| is_residue(**q, **p)).for_each(|(q, _)| *q = 0.0);
    unlisted.retain(|&(_, q)| !is_residue(q, 0.0));
}
