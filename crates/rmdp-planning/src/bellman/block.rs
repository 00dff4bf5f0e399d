//! The best action of each of a block of states.
//!
//! The incumbents are backed up first, and then the rivals that action elimination leaves. Both come as lists,
//! so that short rows can share a tile.

use rmdp_core::ModelError;
use rmdp_core::dynamics::Window;
use rmdp_core::sets::Tiled;

use super::batch::{BATCH, Batch, Candidate, leading};
use super::contests::{BLOCK, Contests, Leaders, List, NO_PAIR};
use super::frozen::{Frozen, InTile};
use super::memory::Memory;
use super::pair::{Operator, Workspace};
use crate::game::Game;
use crate::values::Values;

/// How the agent acts, unless the game gives it a rule.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Play {
    /// It takes the best action.
    Greedy,
    /// It keeps its current strategy.
    Held,
}

/// The backup of one state. See [`Outputs`] and [`Summary`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Backup {
    pub advantage: f64,
    pub error: f64,
    pub cost_size: f64,
    pub switched: bool,
}

/// What the backups of some states have besides their advantages.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// The largest mean size of the costs that a state pays.
    pub cost_size: f64,
    pub switched: bool,
}

/// Where the backups go.
pub(super) struct Outputs<'o> {
    pub advantages: &'o mut [f64],
    /// How far each may be from the exact advantage, of the best action or of the one chosen.
    pub errors: &'o mut [f64],
    pub summary: &'o mut Summary,
}

/// Buffers that one thread reuses from block to block.
pub(super) struct Buffers {
    contests: Contests,
    incumbents: [usize; BLOCK],
    list: List,
    batch: Batch,
    /// The generated rows that the block has read.
    window: Window,
}

impl Default for Buffers {
    fn default() -> Self {
        let (contests, list, batch, window) = Default::default();
        Self { contests, incumbents: [NO_PAIR; BLOCK], list, batch, window }
    }
}

/// What the backups of some states have in common.
pub(super) struct Block<'a, 'm> {
    pub operator: &'a Operator<'a>,
    pub values: &'a Values,
    pub memory: Memory<'m>,
    pub work: &'m mut Workspace,
    pub frozen: Frozen<'m>,
    /// The slot of the block's first state in the frozen rows.
    pub first_slot: usize,
}

impl Block<'_, '_> {
    /// Backs up `states`, of which there are at most [`BLOCK`].
    pub fn run(&mut self, states: &[u32], play: Play, buffers: &mut Buffers, out: Outputs<'_>) {
        if let Err(error) = self.try_run(states, play, buffers, out) {
            self.work.failure.get_or_insert(error);
        }
    }

    #[inline(always)]
    fn try_run(
        &mut self,
        states: &[u32],
        play: Play,
        Buffers { contests, incumbents, list, batch, window }: &mut Buffers,
        out: Outputs<'_>,
    ) -> Result<(), ModelError> {
        let (operator, game) = (self.operator, self.operator.game);
        if game.generated.is_some() {
            let [first, last] = [0, states.len() - 1].map(|place| game.model.pairs(states[place] as usize));
            window.reset(first.start..last.end);
        }
        if operator.mixes {
            let pairs =
                states.iter().flat_map(|&state| game.playable(state as usize).map(move |pair| (state, pair)));
            self.generate(window, pairs)?;
            self.with_rows(window, |block| block.mixtures(states, play, out));
            return Ok(());
        }
        contests.open(operator, self.values, &self.memory, states, list);
        self.generate(window, list.pairs())?;
        self.with_rows(window, |block| block.evaluate(contests, list, batch));
        let mut position = (0, 0);
        incumbents[..states.len()].copy_from_slice(&contests.winners[..states.len()]);
        while play == Play::Greedy && game.rule.is_none() && position.0 < states.len() {
            contests.list_rivals(operator, &self.memory, states, incumbents, &mut position, list);
            self.generate(window, list.pairs())?;
            self.with_rows(window, |block| block.evaluate(contests, list, batch));
        }
        self.close(states, contests, out.advantages, out.errors, out.summary);
        self.with_rows(window, |block| {
            block.frozen.finish_block(block.operator, block.first_slot, states, &contests.winners)
        });
        Ok(())
    }

    /// Adds the rows of these states' `pairs` to the `window`, unless they are stored.
    #[inline(always)]
    fn generate(
        &self,
        window: &mut Window,
        mut pairs: impl Iterator<Item = (u32, usize)>,
    ) -> Result<(), ModelError> {
        let Some(model) = self.operator.game.generated else { return Ok(()) };
        pairs.try_for_each(|(state, pair)| window.load(model, state as usize, pair))
    }

    /// Does `work` with the stored rows at hand, or else with those of the `window`.
    #[inline(always)]
    fn with_rows(&mut self, window: &Window, work: impl FnOnce(&mut Block<'_, '_>)) {
        let Some(model) = self.operator.game.generated else { return work(self) };
        let game = &Game { rows: window.view(model), ..*self.operator.game };
        let (operator, memory, frozen) =
            (&self.operator.with_rows_of(game), self.memory.reborrow(), self.frozen.reborrow());
        work(&mut Block {
            operator,
            values: self.values,
            memory,
            work: self.work,
            frozen,
            first_slot: self.first_slot,
        });
    }

    #[inline]
    fn close(
        &mut self,
        states: &[u32],
        contests: &Contests,
        advantages: &mut [f64],
        errors: &mut [f64],
        summary: &mut Summary,
    ) {
        let game = self.operator.game;
        let outputs = advantages.iter_mut().zip(errors).zip(states);
        for (index, ((advantage, error), &state)) in outputs.enumerate().take(BLOCK) {
            let (winner, best) = (contests.winners[index], contests.best[index]);
            if winner == NO_PAIR {
                (*advantage, *error) = (0.0, 0.0);
                continue;
            }
            let (shortfall, cost_size) =
                (best.value - contests.least[index], game.rate(winner) * game.cost_size(winner));
            (*advantage, *error) = (best.value, if shortfall > best.error { shortfall } else { best.error });
            summary.cost_size = if cost_size > summary.cost_size { cost_size } else { summary.cost_size };
            if game.rule.is_none() {
                let choice = (winner - game.model.pairs(state as usize).start) as u32;
                summary.switched |= std::mem::replace(self.memory.choice(state as usize), choice) != choice;
            }
        }
    }

    /// Enters the listed pairs in their contests.
    fn evaluate(&mut self, contests: &mut Contests, list: &mut List, batch: &mut Batch) {
        let (operator, mut count) = (self.operator, list.count);
        self.work.rows_read += count as u64;
        if !operator.needs_no_kernel() && (operator.tiled.is_none() || !operator.tiles_all()) {
            count = 0;
            for position in 0..list.count {
                let candidate = list.candidates[position];
                if operator.tiled.is_some() && operator.fits_tile(&candidate) {
                    (list.candidates[count], count) = (candidate, count + 1);
                } else {
                    self.evaluate_alone(contests, candidate);
                }
            }
        }
        let leaders = &mut Leaders { rows: [0; BATCH], count: 0 };
        for candidates in (0..count).step_by(BATCH).map(|first| &list.candidates[first..count]) {
            if let Some(set) = operator.tiled.filter(|_| !operator.needs_no_kernel()) {
                self.evaluate_tiles(set, contests, candidates, batch, leaders);
            } else {
                operator.nominal_batch(self.values, candidates, batch);
                contests.enter_all(candidates, &batch.found, false, &mut self.memory, leaders);
            }
        }
    }

    #[inline(never)]
    fn evaluate_tiles(
        &mut self,
        set: Tiled<'_>,
        contests: &mut Contests,
        candidates: &[Candidate],
        batch: &mut Batch,
        leaders: &mut Leaders,
    ) {
        let (warm_starts, first_pair) = (&mut *self.memory.warm_starts, self.memory.first_pair);
        for (own, candidate) in batch.tiles.warm_starts.iter_mut().zip(candidates) {
            *own = warm_starts[candidate.pair - first_pair];
        }
        self.operator.tiled_batch(set, self.values, candidates, batch);
        for (&own, candidate) in batch.tiles.warm_starts.iter().zip(candidates) {
            warm_starts[candidate.pair - first_pair] = own;
        }
        let left_out = contests.enter_all(candidates, &batch.found, true, &mut self.memory, leaders);
        let rows = leaders.rows[..if self.frozen.is_wanted() { leaders.count } else { 0 }].iter();
        for row in rows.map(|&row| usize::from(row) % BATCH) {
            let (Candidate { pair, state, index }, jump) = (candidates[row], batch.tiles.jumps[row]);
            if contests.winners[usize::from(index)] == pair {
                let reply = InTile {
                    tiles: &batch.tiles,
                    row,
                    jump: (jump > 0.0).then_some((batch.unlisted[row], jump)),
                };
                self.frozen.set(
                    self.operator.game,
                    (self.first_slot + usize::from(index), state as usize),
                    pair,
                    &reply,
                );
            }
        }
        let left_out = leading(if left_out { candidates } else { &[] });
        for (_, candidate) in left_out.filter(|&(row, _)| !batch.found.of(row).is_finite()) {
            self.evaluate_alone(contests, candidate);
        }
    }

    #[inline]
    fn evaluate_alone(&mut self, contests: &mut Contests, candidate: Candidate) {
        let (operator, values) = (self.operator, self.values);
        let (pair, state, index) = (candidate.pair, candidate.state as usize, usize::from(candidate.index));
        if operator.is_nominal {
            contests.enter(candidate, operator.nominal(values, state, pair), &mut self.memory);
        } else if contests.winners[index] == NO_PAIR
            || self.memory.may_beat(operator, values, state, pair, contests.least[index])
        {
            let estimate =
                self.memory.evaluate(operator, values, (state, pair), self.work, self.frozen.is_wanted());
            if contests.enter(candidate, estimate, &mut self.memory) {
                self.frozen.set(operator.game, (self.first_slot + index, state), pair, &self.work.reply);
            }
        }
    }
}
