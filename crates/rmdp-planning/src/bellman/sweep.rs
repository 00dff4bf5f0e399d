//! The operator on many states, with what it remembers from sweep to sweep.

use crate::span::Span;
use rmdp_core::sets::{Precision, Support, Tiles};

use super::block::{Backup, Block, Buffers, Outputs, Play, Summary};
use super::contests::BLOCK;
use super::elimination::{Elimination, Level};
use super::frame::Frame;
use super::frozen::Frozen;
use super::memory::Memory;
use super::pair::{Mode, Operator, Workspace};
use super::strategy::Strategy;
use crate::error::PlanError;
use crate::game::Game;
use crate::linear::{Chain, Packed, Rows};
use crate::values::Values;

/// Transitions in a part of a sweep: enough to hide the cost of handing it to a thread.
const PART_TRANSITIONS: usize = 1 << 16;
/// The generated transitions that a block may hold, which should stay in the cache. A part has many such blocks, since it
/// sets up room for them.
const BLOCK_TRANSITIONS: usize = 1 << 15;
const GENERATED_PART_TRANSITIONS: usize = 1 << 19;

/// In what form a sweep leaves the Markov chain of both players' choices.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Freeze {
    #[default]
    No,
    Packed,
    Exact,
}

/// The results of a sweep, for each of its states.
#[derive(Default)]
pub(crate) struct Backups {
    pub advantages: Vec<f64>,
    pub errors: Vec<f64>,
    /// Which of the two forms holds the chain. The packed one comes in parts of `part_length` rows.
    pub freeze: Freeze,
    pub chain: Chain,
    pub packed: Vec<Packed>,
    pub part_length: usize,
    /// The largest mean size of the costs that a state pays.
    pub cost_size: f64,
    /// Whether the agent changed its action anywhere.
    pub switched: bool,
}

impl Backups {
    fn reset(&mut self, game: &Game<'_>, states: usize, freeze: Freeze) {
        let model = game.model;
        let transitions = game.generated.map_or(PART_TRANSITIONS, |_| GENERATED_PART_TRANSITIONS);
        let length = (transitions * game.state_count()).div_ceil(model.transition_count());
        (self.freeze, self.part_length) = (freeze, length.next_power_of_two().max(Packed::LANES));
        self.advantages.resize(states, 0.0);
        self.errors.resize(states, 0.0);
        if freeze == Freeze::Exact {
            let live = (model.pair_count() as f64 / model.state_count() as f64).min(1.0);
            self.chain.reset(states, self.part_length, live * game.chain_width() + 1.0);
            self.packed.clear();
        } else if freeze == Freeze::Packed {
            self.packed.resize_with(states.div_ceil(self.part_length), Packed::default);
        }
    }
}

pub(crate) struct Bellman {
    pub strategy: Strategy,
    /// For each pair, the set's warm start. Single precision is plenty for a guess.
    warm_starts: Vec<f32>,
    elimination: Elimination,

    pub work: Workspace,
    buffers: Box<Buffers>,
}

impl Bellman {
    pub fn new(game: &Game<'_>, strategy: Strategy) -> Self {
        let (warm_starts, elimination, work, buffers) = Default::default();
        let mut bellman = Self { strategy, warm_starts, elimination, work, buffers };
        bellman.adapt(game);
        bellman
    }

    /// Gets ready for a game with the same pairs, and perhaps another set.
    pub fn adapt(&mut self, game: &Game<'_>) {
        if !game.is_nominal() {
            self.warm_starts.resize(game.model.pair_count(), f32::NAN);
        }
        if game.shared_budget().is_some() && self.strategy.weights.is_empty() {
            self.strategy = Strategy::pure(game, std::mem::take(&mut self.strategy.choices));
        }
        self.elimination = Elimination::default();
    }

    /// Eliminates actions in the sweeps of the whole of `game`, until the next call of [`adapt`](Self::adapt).
    pub fn eliminate_actions(&mut self, game: &Game<'_>) {
        if game.rule.is_none() {
            self.elimination = Elimination::new(game);
        }
    }

    fn memory(&mut self, level: Option<Level>) -> (Memory<'_>, &mut Workspace, &mut Buffers) {
        let Self { strategy: Strategy { choices, weights }, warm_starts, elimination, work, buffers, .. } =
            self;
        let bounds = if level.is_some() { &mut elimination.bounds[..] } else { &mut [] };
        let level = level.unwrap_or_default();
        (
            Memory { first_state: 0, first_pair: 0, choices, weights, warm_starts, bounds, level },
            work,
            buffers,
        )
    }

    /// Backs up one state, and leaves its row as the first of `rows` if they are given.
    pub fn back_up(
        &mut self,
        operator: &Operator<'_>,
        values: &Values,
        state: usize,
        play: Play,
        rows: Option<&mut Rows>,
    ) -> Backup {
        let (memory, work, buffers) = self.memory(None);
        let frozen = rows.map_or(Frozen::Nowhere, |rows| {
            rows.reset(1, 0);
            Frozen::Exact(rows)
        });
        let (advantages, errors, summary) = (&mut [0.0], &mut [0.0], &mut Summary::default());
        let mut block = Block { operator, values, memory, work, frozen, first_slot: 0 };
        block.run(&[state as u32], play, buffers, Outputs { advantages, errors, summary });
        Backup {
            advantage: advantages[0],
            error: errors[0],
            cost_size: summary.cost_size,
            switched: summary.switched,
        }
    }

    /// The best backup of a `state` whose successors are known, and the probability that it moves to another.
    /// `rows` is room for its row, which is needed only if it `loops`.
    #[inline]
    pub fn back_up_moving(
        &mut self,
        operator: &Operator<'_>,
        values: &Values,
        state: usize,
        loops: bool,
        rows: &mut Rows,
    ) -> (Backup, f64) {
        let backup = self.back_up(operator, values, state, Play::Greedy, loops.then_some(&mut *rows));
        let moving = |(targets, weights): (&[u32], &[f64])| {
            targets.iter().zip(weights).filter(|&(&next, _)| next as usize != state).map(|(_, q)| q).sum()
        };
        (backup, if loops { moving(rows.row(0)) } else { 1.0 })
    }

    /// Backs up the ascending `states`.
    pub fn sweep(
        &mut self,
        game: &Game<'_>,
        values: &Values,
        states: &[u32],
        (play, mode): (Play, Mode),
        freeze: Freeze,
        out: &mut Backups,
    ) -> Result<(), PlanError> {
        let eliminates = states.len() == game.state_count()
            && game.restriction.is_none()
            && !self.elimination.bounds.is_empty();
        let level = eliminates.then(|| self.elimination.advance(game.discount, values));
        let frame = Frame::new(game, values, states[0] as usize);
        let operator = &Operator::new(game, &frame, mode).on_tiles(precision(game, values, states, mode));
        if freeze != Freeze::No && out.packed.is_empty() && out.chain.parts.is_empty() {
            game.ensure_chain_fits()?;
        }
        out.reset(game, states.len(), freeze);

        let (length, (mut rest, work, buffers)) = (out.part_length, self.memory(level));
        let (mut exact, mut packed, mut own) =
            (out.chain.parts.iter_mut(), out.packed.iter_mut(), Some((&mut *work, buffers)));
        let outputs = out.advantages.chunks_mut(length).zip(out.errors.chunks_mut(length));
        let parts = states.chunks(length).zip(outputs).map(|(states, outputs)| {
            let frozen = match freeze {
                Freeze::No => None,
                Freeze::Packed => packed.next().map(Frozen::Packed),
                Freeze::Exact => exact.next().map(Frozen::Exact),
            };
            let last = states[states.len() - 1] as usize;
            let memory = rest.split_off(last + 1, game.model.pairs(last).end);
            (states, memory, frozen.unwrap_or(Frozen::Nowhere), outputs, own.take())
        });
        let results = game.workers.map(parts.collect(), |(states, memory, mut frozen, outputs, own)| {
            if let Frozen::Packed(packed) = &mut frozen {
                let width = if operator.mixes || game.time_step.is_some() || game.merges_outcomes() {
                    0
                } else {
                    Packed::width_for(game.model)
                };
                packed.reset(states.len(), width + usize::from(width > 0 && game.support == Support::Full));
                if game.merges_outcomes() {
                    packed.rest.reset(0, 2 * game.chain_width() as usize * states.len());
                }
            }
            let mut fresh = None;
            let (work, buffers) = own.unwrap_or_else(|| {
                let (work, buffers) = fresh.insert(Default::default());
                (work, buffers)
            });
            let block = Block { operator, values, memory, work, frozen, first_slot: 0 };
            (
                sweep_part(block, states, play, buffers, outputs),
                fresh.map(|(work, _)| (work.rows_read, work.failure)),
            )
        });
        let (mut summary, mut failure) = ([0.0; 3], work.failure.take());
        for (own, fresh) in results {
            let (rows_read, own_failure) = fresh.unwrap_or_default();
            (summary, failure) = (largest(summary, own), failure.or(own_failure));
            work.rows_read += rows_read;
        }
        // The other processes must stop too.
        summary[2] += f64::from(failure.is_some());
        for numbers in [&mut out.advantages, &mut out.errors] {
            game.workers.share(states.iter().map(|&state| state as usize), numbers);
        }
        let [cost_size, switched, overflows] = game.workers.max(summary);
        (out.cost_size, out.switched) = (cost_size, switched > 0.0);
        if overflows > 0.0 { Err(failure.map_or(PlanError::Overflow, PlanError::from)) } else { Ok(()) }
    }
}

/// Single precision, if its rounding is within the accuracy of `mode`.
fn precision(game: &Game<'_>, values: &Values, states: &[u32], mode: Mode) -> Precision {
    let Mode::Estimate(accuracy @ f64::MIN_POSITIVE..) = mode else { return Precision::Double };
    if states.len() < game.state_count() || game.is_nominal() {
        return Precision::Double;
    }
    let costs = if game.has_transition_costs() { game.model.largest_cost() } else { 0.0 };
    let size = 2.0 * (Span::of_slice(values.relative()).half_width() + costs);
    let rounding =
        (game.model.longest_row().min(Tiles::LONGEST_ROW) + 8) as f64 * Precision::Single.rounding(size);
    if rounding <= accuracy && Precision::Single.suits(game.model, size) {
        Precision::Single
    } else {
        Precision::Double
    }
}

/// Returns the largest cost size, and whether any state switched or overflowed.
fn sweep_part(
    mut block: Block<'_, '_>,
    states: &[u32],
    play: Play,
    buffers: &mut Buffers,
    (advantages, errors): (&mut [f64], &mut [f64]),
) -> [f64; 3] {
    let (summary, game) = (&mut Summary::default(), block.operator.game);
    let per_state = game.model.longest_row().saturating_mul(game.model.actions().len());
    let length = game.generated.map_or(BLOCK, |_| (BLOCK_TRANSITIONS / per_state).clamp(1, BLOCK));
    for (states, (advantages, errors)) in
        states.chunks(length).zip(advantages.chunks_mut(length).zip(errors.chunks_mut(length)))
    {
        block.run(states, play, buffers, Outputs { advantages, errors, summary });
        block.first_slot += length;
    }
    if let (Frozen::Packed(packed), true) = (block.frozen, game.merges_outcomes()) {
        packed.compact();
    }
    let overflows = advantages
        .iter()
        .zip(errors)
        .fold(false, |overflows, (value, error)| overflows | !(value + *error).is_finite());
    [summary.cost_size, summary.switched.into(), overflows.into()]
}

fn largest(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|index| if b[index] > a[index] { b[index] } else { a[index] })
}
