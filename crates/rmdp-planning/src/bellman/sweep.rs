//! The operator on many states, with what it remembers from sweep to sweep.

use crate::span::Span;
use rmdp_core::sets::{Precision, Support, Tile};

use super::block::{BLOCK, Backup, Block, Lists, Play};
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
        let length = (PART_TRANSITIONS * game.state_count()).div_ceil(model.transition_count());
        (self.freeze, self.part_length) = (freeze, length.next_power_of_two().max(Packed::LANES));
        self.advantages.resize(states, 0.0);
        self.errors.resize(states, 0.0);
        if freeze == Freeze::Exact {
            let rows = model.pair_count().max(model.state_count());
            self.chain.reset(states, self.part_length, model.transition_count() as f64 / rows as f64 + 1.0);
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
    lists: Lists,
}

/// What the states of a part come to: the largest cost size, and whether any switched or overflowed.
type Summary = [f64; 3];

impl Bellman {
    pub fn new(game: &Game<'_>, strategy: Strategy) -> Self {
        let (warm_starts, elimination, work, lists) = Default::default();
        let mut bellman = Self { strategy, warm_starts, elimination, work, lists };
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

    fn memory(&mut self, level: Option<Level>) -> (Memory<'_>, &mut Workspace, &mut Lists) {
        let Self { strategy: Strategy { choices, weights }, warm_starts, elimination, work, lists, .. } =
            self;
        let bounds = if level.is_some() { &mut elimination.bounds[..] } else { &mut [] };
        let level = level.unwrap_or_default();
        (Memory { first_state: 0, first_pair: 0, choices, weights, warm_starts, bounds, level }, work, lists)
    }

    /// Backs up one state, and leaves its row as the first of `rows`.
    pub fn back_up(
        &mut self,
        operator: &Operator<'_>,
        values: &Values,
        state: usize,
        play: Play,
        rows: &mut Rows,
    ) -> Backup {
        let ((memory, work, lists), mut result) = (self.memory(None), Backup::default());
        rows.reset(1, 0);
        let mut block = Block { operator, values, memory, work, frozen: Frozen::Exact(rows), first_slot: 0 };
        block.run(&[state as u32], play, lists, |backup| result = backup);
        result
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
        let eliminates = states.len() == game.state_count() && !self.elimination.bounds.is_empty();
        let level = eliminates.then(|| self.elimination.advance(game.discount, values));
        let frame = Frame::new(game, values, states[0] as usize);
        let operator = &Operator::new(game, &frame, mode).on_tiles(precision(game, values, states, mode));
        out.reset(game, states.len(), freeze);

        let (length, (mut rest, work, lists)) = (out.part_length, self.memory(level));
        let (mut exact, mut packed, mut own) =
            (out.chain.parts.iter_mut(), out.packed.iter_mut(), Some((&mut *work, lists)));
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
                let width = Packed::width_for(game.model) + usize::from(game.support == Support::Full);
                packed.reset(states.len(), if game.mixes() || game.time_step.is_some() { 0 } else { width });
            }
            let mut fresh = None;
            let (work, lists) = own.unwrap_or_else(|| {
                let (work, lists) = fresh.insert(Default::default());
                (work, lists)
            });
            let block = Block { operator, values, memory, work, frozen, first_slot: 0 };
            (sweep_part(block, states, play, lists, outputs), fresh.map_or(0, |(work, _)| work.rows_read))
        });
        work.rows_read += results.iter().map(|&(_, rows_read)| rows_read).sum::<u64>();
        for numbers in [&mut out.advantages, &mut out.errors] {
            game.workers.share(states.iter().map(|&state| state as usize), numbers);
        }
        let summary = results.into_iter().map(|(summary, _)| summary).fold(Summary::default(), largest);
        let [cost_size, switched, overflows] = game.workers.max(summary);
        (out.cost_size, out.switched) = (cost_size, switched > 0.0);
        if overflows > 0.0 { Err(PlanError::Overflow) } else { Ok(()) }
    }
}

/// Single precision, if its rounding is within the accuracy of `mode`.
fn precision(game: &Game<'_>, values: &Values, states: &[u32], mode: Mode) -> Precision {
    let Mode::Estimate(accuracy @ f64::MIN_POSITIVE..) = mode else { return Precision::Double };
    if states.len() < game.state_count() || game.is_nominal() {
        return Precision::Double;
    }
    let costs = game.transition_costs(0).map_or(0.0, |_| game.model.largest_cost());
    let size = 2.0 * (Span::of_slice(values.relative()).half_width() + costs);
    let rounding =
        (game.model.longest_row().min(Tile::LONGEST_ROW) + 8) as f64 * Precision::Single.rounding(size);
    if rounding <= accuracy && Precision::Single.suits(game.model, size) {
        Precision::Single
    } else {
        Precision::Double
    }
}

fn sweep_part(
    mut block: Block<'_, '_>,
    states: &[u32],
    play: Play,
    lists: &mut Lists,
    (advantages, errors): (&mut [f64], &mut [f64]),
) -> Summary {
    let (mut summary, mut outputs) = (Summary::default(), advantages.iter_mut().zip(errors));

    for states in states.chunks(BLOCK) {
        block.run(states, play, lists, |backup| {
            let (advantage, error) = outputs.next().expect("each state has its output");
            (*advantage, *error) = (backup.advantage, backup.error);
            let overflows = !(backup.advantage + backup.error).is_finite();
            summary = largest(summary, [backup.cost_size, backup.switched.into(), overflows.into()]);
        });
        block.first_slot += BLOCK;
    }
    summary
}

#[inline(always)]
fn largest(a: Summary, b: Summary) -> Summary {
    std::array::from_fn(|index| if b[index] > a[index] { b[index] } else { a[index] })
}
