//! The best pair so far in each state of a block, and the rivals that may still beat it.

use super::batch::{BATCH, Candidate, Estimates, leading};
use super::memory::Memory;
use super::pair::{Estimate, Mode, Operator};
use crate::values::Values;

/// The states of a block. Their rows should stay in the cache.
pub(super) const BLOCK: usize = 1 << u8::BITS;
/// Stands for the winner of a state that has none.
pub(super) const NO_PAIR: usize = usize::MAX;

pub(super) struct Contests {
    pub winners: [usize; BLOCK],
    pub best: [Estimate; BLOCK],
    /// No pair so far is truly worth less than this.
    pub least: [f64; BLOCK],
    /// As [`Memory::rise`] gives it.
    rises: [f64; BLOCK],
    /// The share of its error by which a pair must be better.
    doubt: f64,
}

/// The pairs that are to be backed up next.
pub(super) struct List {
    pub candidates: [Candidate; 2 * BLOCK],
    pub count: usize,
}

/// The rows of a batch whose pairs took the lead.
pub(super) struct Leaders {
    pub rows: [u8; BATCH],
    pub count: usize,
}

impl Default for Contests {
    fn default() -> Self {
        let [least, rises] = [[0.0; BLOCK]; 2];
        Self { winners: [NO_PAIR; BLOCK], best: [Estimate::default(); BLOCK], least, rises, doubt: 0.0 }
    }
}

impl Default for List {
    fn default() -> Self {
        Self { candidates: [Candidate::default(); 2 * BLOCK], count: 0 }
    }
}

impl List {
    /// Each candidate's state and pair.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, usize)> {
        self.candidates[..self.count].iter().map(|candidate| (candidate.state, candidate.pair))
    }
}

impl Contests {
    /// Starts afresh, and lists the pair that each of `states` plays now.
    #[inline]
    pub fn open(
        &mut self,
        operator: &Operator<'_>,
        values: &Values,
        memory: &Memory<'_>,
        states: &[u32],
        list: &mut List,
    ) {
        let (game, mut count) = (operator.game, 0);
        // A bound already leans to its side, and must be the least of all.
        self.doubt = if let Mode::Bound(_) = operator.mode { 0.0 } else { 1.0 };
        let is_free = game.rule.is_none() && game.restriction.is_none();
        for (index, &state) in states.iter().enumerate().take(BLOCK) {
            let pairs = game.pairs(state as usize);
            let mut pair = pairs.start + memory.choices[state as usize - memory.first_state] as usize;
            if !is_free || pair >= pairs.end {
                pair = playable(operator, state as usize, pair);
            }
            list.candidates[count] = Candidate { pair, state, index: index as u8 };
            count += usize::from(pair != NO_PAIR);
            (self.winners[index], self.least[index]) = (NO_PAIR, f64::INFINITY);
            self.rises[index] = memory.rise(operator, values, state as usize);
        }
        list.count = count;
    }

    /// Lists the rivals that action elimination leaves, from the pair `next` of the state at `index` on. Moves both
    /// on to where the list filled up, or past the last of `states`.
    #[inline(never)]
    pub fn list_rivals(
        &self,
        operator: &Operator<'_>,
        memory: &Memory<'_>,
        states: &[u32],
        incumbents: &[usize; BLOCK],
        (index, next): &mut (usize, usize),
        list: &mut List,
    ) {
        let (starts, mut count) = (&operator.game.model.parts().pair_starts[..], 0);
        let (mut own, mut from) = (*index, *next);
        while own < states.len().min(BLOCK) && count < BLOCK {
            let (state, incumbent) = (states[own], incumbents[own]);
            let (start, last) = (starts[state as usize].max(from), starts[state as usize + 1]);
            let end = if incumbent == NO_PAIR { start } else { last.min(start + BLOCK) };
            // Without a branch, which would be taken at random.
            let mut add = |pair: usize, is_wanted: bool| {
                list.candidates[count % (2 * BLOCK)] = Candidate { pair, state, index: own as u8 };
                count += usize::from(is_wanted & (pair != incumbent));
            };
            if let Some(bounds) = memory.bounds.get(start - memory.first_pair..end - memory.first_pair) {
                let bar = self.least[own] - self.rises[own] + memory.level.rounding;
                (start..).zip(bounds).for_each(|(pair, &bound)| add(pair, bound < bar));
            } else {
                (start..end).for_each(|pair| add(pair, operator.game.allows(pair)));
            }
            (own, from) = (own + usize::from(end == last || end == start), end);
        }
        (*index, *next, list.count) = (own, from, count);
    }

    /// Enters a batch of `candidates`, but for those whose error is not finite if `is_optional`. Says whether it
    /// left some out.
    #[inline(never)]
    pub fn enter_all(
        &mut self,
        candidates: &[Candidate],
        estimates: &Estimates,
        is_optional: bool,
        memory: &mut Memory<'_>,
        leaders: &mut Leaders,
    ) -> bool {
        let (mut count, mut left_out) = (0, false);
        for (row, candidate) in leading(candidates) {
            let estimate = estimates.of(row);
            if is_optional && !estimate.is_finite() {
                left_out = true;
                continue;
            }
            if self.enter(candidate, estimate, memory) {
                (leaders.rows[count % BATCH], count) = (row as u8, count + 1);
            }
        }
        leaders.count = count;
        left_out
    }

    /// Says whether the candidate takes the lead. It must be better by more than both errors, so that rounding
    /// cannot make a policy flicker.
    #[inline(always)]
    pub fn enter(
        &mut self,
        Candidate { pair, index, .. }: Candidate,
        estimate: Estimate,
        memory: &mut Memory<'_>,
    ) -> bool {
        let (index, doubt) = (usize::from(index), self.doubt);
        memory.remember(pair, self.rises[index], estimate);
        let (lower, bar) = (
            estimate.value - doubt * estimate.error,
            self.best[index].value - doubt * self.best[index].error,
        );
        let is_first = self.winners[index] == NO_PAIR;
        if !is_first && lower >= bar {
            return false;
        }
        self.least[index] = if lower < self.least[index] { lower } else { self.least[index] };
        let leads = is_first || estimate.value + doubt * estimate.error < bar;
        if leads {
            (self.winners[index], self.best[index]) = (pair, estimate);
        }
        leads
    }
}

/// `held` if `state` may play it, and otherwise the first pair that it may.
#[inline(never)]
fn playable(operator: &Operator<'_>, state: usize, held: usize) -> usize {
    let game = operator.game;
    match game.rule.is_none() && game.pairs(state).contains(&held) && game.allows(held) {
        true => held,
        false => game.playable(state).next().unwrap_or(NO_PAIR),
    }
}
