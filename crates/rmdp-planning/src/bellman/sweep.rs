//! The operator on many states, with what it remembers from sweep to sweep.

use std::ops::Range;

use super::elimination::{Elimination, Level};
use super::frame::Frame;
use super::pair::{Mode, Operator, Workspace};
use super::state::{Backup, Frozen, Memory, Play, StateBackup};
use super::strategy::Strategy;
use crate::error::PlanError;
use crate::game::Game;
use crate::linear::{Chain, Rows};
use crate::values::Values;

/// Transitions in a part of a sweep: enough to hide the cost of handing it to a thread.
const PART_TRANSITIONS: usize = 1 << 16;

/// The results of a sweep, for each of its states.
#[derive(Default)]
pub(crate) struct Backups {
    pub advantages: Vec<f64>,
    pub errors: Vec<f64>,
    /// The Markov chain that both players' choices leave, if it was asked for.
    pub chain: Chain,
    pub is_frozen: bool,
    /// The largest mean size of the costs that a state pays.
    pub cost_size: f64,
    /// Whether the agent changed its action anywhere.
    pub switched: bool,
}

pub(crate) struct Bellman {
    pub strategy: Strategy,
    /// For each pair, the set's warm start. Single precision is plenty for a guess.
    warm_starts: Vec<f32>,
    elimination: Elimination,
    pub work: Workspace,
}

/// The memory of a range of states, which one thread has to itself.
struct Part<'m> {
    first_state: usize,
    first_pair: usize,
    choices: &'m mut [u32],
    weights: &'m mut [f64],
    warm_starts: &'m mut [f32],
    bounds: &'m mut [f64],
    level: Level,
}

impl<'m> Part<'m> {
    /// Splits off the states before `end`, whose pairs are those before `end_pair`.
    fn split_off(&mut self, end: usize, end_pair: usize) -> Self {
        fn front<'m, T>(slice: &mut &'m mut [T], length: usize) -> &'m mut [T] {
            slice.split_off_mut(..length).unwrap_or_default()
        }
        let (first_state, first_pair) = (
            std::mem::replace(&mut self.first_state, end),
            std::mem::replace(&mut self.first_pair, end_pair),
        );
        Self {
            first_state,
            first_pair,
            choices: front(&mut self.choices, end - first_state),
            weights: front(&mut self.weights, end_pair - first_pair),
            warm_starts: front(&mut self.warm_starts, end_pair - first_pair),
            bounds: front(&mut self.bounds, end_pair - first_pair),
            level: self.level,
        }
    }

    #[inline(always)]
    fn memory(&mut self, state: usize, pairs: Range<usize>) -> Memory<'_> {
        let own = pairs.start - self.first_pair..pairs.end - self.first_pair;
        Memory {
            choice: &mut self.choices[state - self.first_state],
            weights: self.weights.get_mut(own.clone()).unwrap_or_default(),
            warm_starts: self.warm_starts.get_mut(own.clone()).unwrap_or_default(),
            bounds: self.bounds.get_mut(own).unwrap_or_default(),
            level: self.level,
        }
    }
}

impl Bellman {
    pub fn new(game: &Game<'_>, strategy: Strategy) -> Self {
        let mut bellman = Self {
            strategy,
            warm_starts: Vec::new(),
            elimination: Elimination::default(),
            work: Workspace::default(),
        };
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

    fn memory(&mut self, level: Option<Level>) -> (Part<'_>, &mut Workspace) {
        let Self { strategy: Strategy { choices, weights }, warm_starts, elimination, work } = self;
        let bounds = if level.is_some() { &mut elimination.bounds[..] } else { &mut [] };
        (
            Part {
                first_state: 0,
                first_pair: 0,
                choices,
                weights,
                warm_starts,
                bounds,
                level: level.unwrap_or_default(),
            },
            work,
        )
    }

    /// Backs up one state, and leaves its row as the first of `rows`.
    #[inline]
    pub fn back_up(
        &mut self,
        operator: &Operator<'_>,
        values: &Values,
        state: usize,
        play: Play,
        rows: &mut Rows,
    ) -> Backup {
        let (mut part, work) = self.memory(None);
        rows.reset(1, 0);
        let (memory, frozen) = (
            part.memory(state, operator.game.model.pairs(state)),
            Frozen { rows: Some(rows), slot: 0, cost: 0.0 },
        );
        StateBackup { operator, values, state, memory, work, frozen }.run(play)
    }

    /// Backs up the ascending `states`. The chain is written only if `freezes`.
    pub fn sweep(
        &mut self,
        game: &Game<'_>,
        values: &Values,
        states: &[u32],
        (play, mode): (Play, Mode),
        freezes: bool,
        out: &mut Backups,
    ) -> Result<(), PlanError> {
        let model = game.model;
        let eliminates = states.len() == game.state_count() && !self.elimination.bounds.is_empty();
        let level = eliminates.then(|| self.elimination.advance(game.discount, values));
        let length =
            (PART_TRANSITIONS * game.state_count()).div_ceil(model.transition_count()).next_power_of_two();
        let rows = model.pair_count().max(model.state_count());
        let row_length = if freezes { model.transition_count() as f64 / rows as f64 + 1.0 } else { 0.0 };
        out.chain.reset(states.len(), length, row_length);
        out.advantages.resize(states.len(), 0.0);
        out.errors.resize(states.len(), 0.0);

        let (mut rest, _) = self.memory(level);
        let outputs =
            out.advantages.chunks_mut(length).zip(out.errors.chunks_mut(length)).zip(&mut out.chain.parts);
        let parts = states.chunks(length).zip(outputs).map(|(states, outputs)| {
            let last = states[states.len() - 1] as usize;
            (states, rest.split_off(last + 1, model.pairs(last).end), outputs)
        });
        let parts = parts.collect();
        let frame = Frame::new(game, values, states[0] as usize);
        let operator = &Operator::new(game, &frame, mode);
        let summaries = game.workers.map(parts, |(states, mut part, ((advantages, errors), rows))| {
            let (mut work, mut summary) = (Workspace::default(), [0.0; 3]);
            for (slot, state) in states.iter().map(|&state| state as usize).enumerate() {
                let frozen = Frozen { rows: freezes.then_some(&mut *rows), slot, cost: 0.0 };
                let memory = part.memory(state, model.pairs(state));
                let backup =
                    StateBackup { operator, values, state, memory, work: &mut work, frozen }.run(play);
                (advantages[slot], errors[slot]) = (backup.advantage, backup.error);
                let overflows = !(backup.advantage + backup.error).is_finite();
                summary = largest(summary, [backup.cost_size, backup.switched.into(), overflows.into()]);
            }
            summary
        });
        for numbers in [&mut out.advantages, &mut out.errors] {
            game.workers.share(states.iter().map(|&state| state as usize), numbers);
        }
        let [cost_size, switched, overflows] =
            game.workers.max(summaries.into_iter().fold([0.0; 3], largest));
        (out.cost_size, out.switched, out.is_frozen) = (cost_size, switched > 0.0, freezes);
        if overflows > 0.0 { Err(PlanError::Overflow) } else { Ok(()) }
    }
}

#[inline(always)]
fn largest(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|index| if b[index] > a[index] { b[index] } else { a[index] })
}
