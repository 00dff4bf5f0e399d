//! The best action of each of a block of states.
//!
//! The incumbents are backed up first, and then the rivals that action elimination leaves. Both come as lists,
//! so that short rows can share a tile.

use rmdp_core::sets::{Tile, Tiled};

use super::frozen::{Frozen, InTile, Reply};
use super::memory::Memory;
use super::pair::{Estimate, Mode, Operator, Workspace};
use super::tile::Pushed;
use crate::values::Values;

/// The states of a block, and about the most rivals in a list. Their rows should stay in the cache.
pub(super) const BLOCK: usize = 256;
/// How far down a list rows are fetched ahead.
const LOOKAHEAD: usize = 8;

/// How the agent acts, unless the game gives it a rule.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Play {
    /// It takes the best action.
    Greedy,
    /// It keeps its current strategy.
    Held,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Backup {
    pub advantage: f64,
    /// How far that may be from the exact advantage, of the best action or of the one chosen.
    pub error: f64,
    /// The mean size of the costs that are paid.
    pub cost_size: f64,
    pub switched: bool,
}

/// A pair to back up, and its state's place in the block.
#[derive(Clone, Copy, Default)]
struct Candidate {
    index: usize,
    pair: usize,
}

/// The best of a state's pairs so far.
#[derive(Clone, Copy)]
struct Contest {
    state: usize,
    winner: Option<usize>,
    best: Estimate,
    /// No pair so far is truly worth less than this.
    least: f64,
    /// As [`Memory::rise`] gives it.
    rise: f64,
}

/// Buffers that one thread reuses from block to block.
#[derive(Default)]
pub(super) struct Lists {
    contests: Vec<Contest>,
    candidates: Vec<Candidate>,
    tile: Tile,
    /// The rows in the tile.
    pushed: Vec<(Candidate, Pushed)>,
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
    /// Backs up `states`, and hands each result to `take` in their order.
    #[inline(always)]
    pub fn run(&mut self, states: &[u32], play: Play, lists: &mut Lists, mut take: impl FnMut(Backup)) {
        let game = self.operator.game;
        if self.operator.mixes {
            (0..states.len())
                .for_each(|index| take(self.mixture(self.first_slot + index, states[index] as usize, play)));
            return;
        }
        self.list_incumbents(states, lists);
        self.evaluate(lists, lists.candidates.len());
        if play == Play::Greedy && game.rule.is_none() {
            self.try_rivals(lists);
        }
        for (slot, &Contest { state, winner, best, least, .. }) in (self.first_slot..).zip(&lists.contests) {
            let Some(winner) = winner else {
                self.frozen.stay(slot, state);
                take(Backup::default());
                continue;
            };
            if self.operator.is_nominal {
                self.frozen.set(game, (slot, state), winner, game.model.probabilities(winner));
            }
            let choice = (winner - game.model.pairs(state).start) as u32;
            take(Backup {
                advantage: best.value,
                error: if best.value - least > best.error { best.value - least } else { best.error },
                cost_size: game.rate(winner) * game.cost_size(winner),
                switched: game.rule.is_none()
                    && std::mem::replace(self.memory.choice(state), choice) != choice,
            });
        }
    }

    #[inline(always)]
    fn list_incumbents(&mut self, states: &[u32], Lists { contests, candidates, .. }: &mut Lists) {
        let game = self.operator.game;
        contests.clear();
        candidates.clear();
        for (index, state) in states.iter().map(|&state| state as usize).enumerate() {
            let held = game.pairs(state).nth(*self.memory.choice(state) as usize);
            let held = held.filter(|&pair| game.rule.is_none() && game.allows(pair));
            if let Some(pair) = held.or_else(|| game.playable(state).next()) {
                candidates.push(Candidate { index, pair });
            }
            let rise = self.memory.rise(self.operator, self.values, state);
            contests.push(Contest {
                state,
                winner: None,
                best: Estimate::default(),
                least: f64::INFINITY,
                rise,
            });
        }
    }

    /// Backs up the pairs whose lower bound is below their state's best value so far.
    #[inline(always)]
    fn try_rivals(&mut self, lists: &mut Lists) {
        let (game, mut count) = (self.operator.game, 0);
        for index in 0..lists.contests.len() {
            let Contest { state, winner: Some(incumbent), .. } = lists.contests[index] else { continue };
            let mut pairs = game.model.pairs(state);
            while !pairs.is_empty() {
                let (Contest { least, rise, .. }, end) =
                    (lists.contests[index], pairs.end.min(pairs.start + BLOCK));
                if lists.candidates.len() < count + end - pairs.start {
                    lists.candidates.resize(2 * (count + end - pairs.start), Candidate::default());
                }
                // Without a branch, which would be taken at random.
                for pair in std::mem::replace(&mut pairs.start, end)..end {
                    lists.candidates[count] = Candidate { index, pair };
                    count += usize::from(
                        (pair != incumbent) & game.allows(pair) & !self.memory.eliminates(pair, rise, least),
                    );
                }
                if count >= BLOCK {
                    self.evaluate(lists, std::mem::take(&mut count));
                }
            }
        }
        self.evaluate(lists, count);
    }

    /// Enters the first `count` candidates in their contests.
    #[inline(never)]
    fn evaluate(&mut self, lists: &mut Lists, count: usize) {
        let (operator, values) = (self.operator, self.values);
        let Lists { contests, candidates, tile, pushed } = lists;
        let candidates = &candidates[..count];
        self.work.rows_read += count as u64;
        let fetch = |position: usize| {
            candidates.get(position + LOOKAHEAD).into_iter().for_each(|ahead| operator.prefetch(ahead.pair));
        };
        if operator.is_nominal {
            for (position, &Candidate { index, pair }) in candidates.iter().enumerate() {
                fetch(position);
                let contest = &mut contests[index];
                self.enter(contest, pair, operator.nominal(values, contest.state, pair));
            }
            return;
        }
        tile.clear(operator.precision);
        for (position, &candidate) in candidates.iter().enumerate() {
            fetch(position);
            let (state, pair) = (contests[candidate.index].state, candidate.pair);
            let Some(set) = operator.tiled.filter(|_| operator.fits_tile(state, pair)) else {
                self.evaluate_alone(&mut contests[candidate.index], candidate);
                continue;
            };
            let warm_start = *self.memory.warm_start(pair);
            pushed.push((candidate, operator.push(values, (state, pair), warm_start, tile, self.work)));
            if tile.is_full() {
                self.finish_tile(set, tile, pushed, contests);
            }
        }
        if let Some(set) = operator.tiled.filter(|_| !pushed.is_empty()) {
            self.finish_tile(set, tile, pushed, contests);
        }
    }

    #[inline(never)]
    fn finish_tile(
        &mut self,
        set: Tiled<'_>,
        tile: &mut Tile,
        pushed: &mut Vec<(Candidate, Pushed)>,
        contests: &mut [Contest],
    ) {
        let operator = self.operator;
        tile.maximize(set, operator.accuracy());
        for (lane, &(candidate, pushed)) in pushed.iter().enumerate() {
            let (contest, result) = (&mut contests[candidate.index], tile.result(lane));

            let Some(estimate) =
                operator.estimate(self.values, (contest.state, candidate.pair), pushed, result)
            else {
                self.evaluate_alone(contest, candidate);
                continue;
            };
            *self.memory.warm_start(candidate.pair) = result.warm_start;
            let jump = (result.jump > 0.0).then_some((pushed.unlisted, result.jump));
            self.enter_with(contest, candidate, estimate, &InTile { tile, lane, jump });
        }
        pushed.clear();
        tile.clear(operator.precision);
    }

    #[inline(never)]
    fn evaluate_alone(&mut self, contest: &mut Contest, candidate: Candidate) {
        let (operator, values, state, pair) = (self.operator, self.values, contest.state, candidate.pair);
        if contest.winner.is_none() || self.memory.may_beat(operator, values, state, pair, contest.least) {
            let estimate =
                self.memory.evaluate(operator, values, (state, pair), self.work, self.frozen.is_wanted());
            if self.enter(contest, pair, estimate) {
                self.frozen.set(
                    operator.game,
                    (self.first_slot + candidate.index, state),
                    pair,
                    &self.work.reply,
                );
            }
        }
    }

    #[inline(always)]
    fn enter_with(
        &mut self,
        contest: &mut Contest,
        candidate: Candidate,
        estimate: Estimate,
        reply: &impl Reply,
    ) {
        if self.enter(contest, candidate.pair, estimate) {
            self.frozen.set(
                self.operator.game,
                (self.first_slot + candidate.index, contest.state),
                candidate.pair,
                reply,
            );
        }
    }

    /// Says whether `pair` takes the lead. It must be better by more than both errors, so that rounding cannot make
    /// a policy flicker.
    #[inline(always)]
    fn enter(&mut self, contest: &mut Contest, pair: usize, estimate: Estimate) -> bool {
        self.memory.remember(pair, contest.rise, estimate);
        // A bound already leans to its side, and must be the least of all.
        let doubt = if let Mode::Bound(_) = self.operator.mode { 0.0 } else { 1.0 };
        let (best, lower) = (contest.best, estimate.value - doubt * estimate.error);
        contest.least = if lower < contest.least { lower } else { contest.least };
        let leads = contest.winner.is_none()
            || estimate.value + doubt * estimate.error < best.value - doubt * best.error;
        if leads {
            (contest.winner, contest.best) = (Some(pair), estimate);
        }
        leads
    }
}
