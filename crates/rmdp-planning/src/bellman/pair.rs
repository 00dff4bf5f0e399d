//! The value of one state-action pair, with nature's reply.

use rmdp_core::sets::{Distribution, Extent, Move, SRectangular, Scratch, Sweep};
use rmdp_core::{Model, UncertaintySet, kernel};

use crate::average::semi_markov::Pace;
use crate::{Nature, Problem};

/// A computed value and a bound on its error.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Estimate {
    #[inline]
    pub fn lower(self) -> f64 {
        self.value - self.error
    }
}

/// Buffers that one thread reuses from row to row.
#[derive(Default)]
pub(crate) struct Workspace {
    pub scratch: Scratch,
    pub(super) outcomes: Vec<f64>,
}

/// What the hardware will not fetch ahead by itself.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prefetch {
    Nothing,
    /// Long rows, between which a sweep jumps over skipped ones.
    Rows,
    /// The values of a short row's successors, among too many states to stay in the cache.
    Values,
}

/// Everything that stays fixed during one sweep.
pub(crate) struct Evaluator<'a> {
    pub model: &'a Model,
    /// Whether nature has no choice.
    pub is_nominal: bool,
    /// Whether a pair's nominal value is a lower bound on its robust one.
    pub nominal_is_floor: bool,
    pub shared_budget: Option<&'a SRectangular>,
    pub prefetch: Prefetch,
    pub paces: &'a [Pace],
    /// The length of a row that lists every state once, which needs no gather. 0 if that cannot be told.
    dense_length: usize,
    reweights: bool,
    set: &'a dyn UncertaintySet,
    sweep: &'a Sweep<'a>,
    continuation: &'a [f64],
    sign: f64,
    /// The largest absolute value of a state.
    pub size: f64,
    accuracy: f64,
}

/// Whether `p·z` is at most the robust value: nature maximises over a set that contains `p`.
pub(super) fn nominal_is_floor(problem: &Problem<'_>) -> bool {
    match problem.set.extent() {
        Extent::Nominal => true,
        Extent::Reweighting | Extent::AroundNominal => problem.nature == Nature::Adverse,
        Extent::Unknown => false,
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(
        problem: &Problem<'a>,
        sweep: &'a Sweep<'a>,
        continuation: &'a [f64],
        size: f64,
        accuracy: f64,
    ) -> Self {
        Self {
            model: problem.model,
            is_nominal: problem.set.extent() == Extent::Nominal,
            nominal_is_floor: nominal_is_floor(problem),
            shared_budget: problem.shared_budget(),
            prefetch: match problem.model.transition_count() / problem.model.pair_count() {
                16.. => Prefetch::Rows,
                5.. if continuation.len() > 1 << 15 => Prefetch::Values,
                _ => Prefetch::Nothing,
            },
            paces: problem.paces,
            dense_length: if problem.model.shares_targets() { 0 } else { continuation.len() },
            reweights: problem.set.extent() == Extent::Reweighting,
            set: problem.set,
            sweep,
            continuation,
            sign: problem.nature.sign(),
            size,
            accuracy,
        }
    }

    /// The same, with listed successors read from another `±γV`.
    #[inline(always)]
    pub fn reading<'b>(&'b self, continuation: &'b [f64]) -> Evaluator<'b> {
        Evaluator { continuation, ..*self }
    }

    /// Asks for what evaluating `pair` will read.
    #[inline(always)]
    pub fn prefetch(&self, pair: usize) {
        let targets = self.model.targets(pair);
        if self.prefetch == Prefetch::Rows {
            kernel::prefetch(targets);
            kernel::prefetch(self.model.probabilities(pair));
        } else {
            targets.iter().for_each(|&target| kernel::prefetch(&self.continuation[target as usize..][..1]));
        }
    }

    /// `p·(c + γV)`.
    #[inline(always)]
    pub fn nominal(&self, pair: usize) -> Estimate {
        let (model, targets) = (self.model, self.model.targets(pair));
        let mean = if targets.len() == self.dense_length {
            kernel::dot(model.probabilities(pair), self.continuation)
        } else {
            kernel::gather_dot(targets, model.probabilities(pair), self.continuation)
        };
        let error = self.rounding(targets.len(), model.cost_size(pair).mean);
        self.paced(pair, Estimate { value: model.expected_cost(pair) + self.sign * mean, error })
    }

    /// `σ(c + γV)`. `reply` receives nature's distribution.
    #[inline]
    pub fn robust(&self, pair: usize, work: &mut Workspace, reply: Option<&mut Distribution>) -> Estimate {
        let (model, rounding) = (self.model, self.outcomes(pair, &mut work.outcomes));
        work.scratch.accuracy = self.accuracy;
        let row = self.sweep.row(pair, model.targets(pair), model.probabilities(pair), &work.outcomes);
        let worst = self.set.support(&row, &mut work.scratch, reply);
        let value = model.expected_cost(pair) + self.sign * worst.value;
        self.paced(pair, Estimate { value, error: worst.error + rounding })
    }

    /// The value of a pair that is worth `acting` when it acts, and waits the rest of the time.
    #[inline(always)]
    fn paced(&self, pair: usize, acting: Estimate) -> Estimate {
        let Some(&Pace { state, share }) = self.paces.get(pair) else { return acting };
        let waiting = self.sign * self.continuation[state];
        let change = share * (acting.value - waiting);
        let error = share * acting.error + 2.0 * f64::EPSILON * (change.abs() + self.size);
        Estimate { value: waiting + change, error }
    }

    /// Fills in a move's cost and outcomes, and returns the rounding in its value.
    pub fn load(&self, action: &mut Move) -> f64 {
        let cost = self.sign * self.model.expected_cost(action.pair);
        let rounding = self.outcomes(action.pair, &mut action.outcomes);
        let Some(&Pace { state, share }) = self.paces.get(action.pair) else {
            (action.cost, action.scale) = (cost, 1.0);
            return rounding;
        };
        (action.cost, action.scale) = (share * cost + (1.0 - share) * self.continuation[state], share);
        share * rounding + 8.0 * f64::EPSILON * self.size
    }

    /// The value of loaded moves under a shared budget, with the best weights or their own.
    pub fn shared(&self, set: &SRectangular, moves: &mut [Move], greedy: bool, rounding: f64) -> Estimate {
        let solve = if greedy { SRectangular::minimax } else { SRectangular::maximize };
        let worst = solve(set, self.model, self.sweep, moves, self.accuracy);
        Estimate { value: self.sign * worst.value, error: worst.error + rounding }
    }

    /// Writes the outcomes of `pair`, and returns the rounding in its value.
    #[inline(always)]
    fn outcomes(&self, pair: usize, outcomes: &mut Vec<f64>) -> f64 {
        let (model, expected) = (self.model, self.model.expected_cost(pair));
        match model.targets(pair) {
            targets if targets.len() == self.dense_length => self.continuation.clone_into(outcomes),
            targets => kernel::gather(targets, self.continuation, outcomes),
        }
        let mut spread = 0.0;
        if let Some(costs) = model.transition_costs(pair) {
            for ((z, cost), &p) in outcomes.iter_mut().zip(costs).zip(model.probabilities(pair)) {
                // A cost that nature cannot reach must not count towards rounding.
                let extra = if self.reweights && p == 0.0 { 0.0 } else { cost - expected };
                *z += self.sign * extra;
                spread = if extra.abs() > spread { extra.abs() } else { spread };
            }
        }
        self.rounding(outcomes.len(), expected.abs() + spread)
    }

    /// A sum of `n` terms loses at most `n ε / 2` of their size, and the row's probabilities may
    /// miss 1 by as much again. The rest allows for the few operations around the sum.
    #[inline(always)]
    fn rounding(&self, len: usize, cost: f64) -> f64 {
        (len + 8) as f64 * f64::EPSILON * (cost + self.size)
    }
}
