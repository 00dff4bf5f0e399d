//! How a model's rows lie among the numbers of its states, judged from a sample. It only picks the first method.

use std::collections::BTreeMap;

use crate::game::Game;

const SAMPLED_STATES: usize = 48;
const SAMPLED_PAIRS: usize = 4;
/// A move is short if it crosses no more than one in this many of the states.
const SHORT_MOVE: usize = 16;
/// Elimination in the states' own order is fast where all moves are this short.
const THIN: usize = 8;
/// The most offsets of a lattice, and the share of the moves that they must cover.
const MOST_OFFSETS: usize = 12;
const COVERAGE: f64 = 0.9;

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Shape {
    /// Most moves are long, so the chain may mix fast.
    #[default]
    Scattered,
    /// Most moves are short, so it cannot.
    Local,
    /// They are short and few, but not thin: a grid, or queues in a network. Nearly all go by one of these offsets,
    /// unless walls make the numbering irregular, and then there are none.
    Lattice(Vec<isize>),
}

impl Shape {
    pub fn of(game: &Game<'_>) -> Self {
        if !game.has_graph() {
            return Self::Scattered;
        }
        let (mut moves, reach) = (sample(game), (game.state_count() / SHORT_MOVE).max(1));
        if share(&moves, |from, to| from.abs_diff(to) <= reach) < 0.45 {
            return Self::Scattered;
        }
        moves.retain(|(from, to)| from != to);
        if game.model.longest_row() > MOST_OFFSETS + 1 {
            return Self::Local;
        }
        let (offset, mut counts) = (|from: usize, to: usize| to as isize - from as isize, BTreeMap::new());
        moves.iter().for_each(|&(from, to)| *counts.entry(offset(from, to)).or_insert(0) += 1);
        counts.retain(|_, count| *count > SAMPLED_STATES / 4);
        if counts.len() <= MOST_OFFSETS
            && share(&moves, |from, to| counts.contains_key(&offset(from, to))) >= COVERAGE
        {
            let is_wide = counts.keys().any(|offset| offset.unsigned_abs() > THIN);
            return if is_wide { Self::Lattice(counts.into_keys().collect()) } else { Self::Local };
        }
        // The short moves of a protocol lead on, where those of a grid can be undone.
        let is_wide_step = |from: usize, to: usize| {
            from.abs_diff(to) > THIN
                && game.successors(to).iter().take(MOST_OFFSETS.pow(2)).any(|&next| next as usize == from)
        };
        if share(&moves, is_wide_step) > 0.3 { Self::Lattice(Vec::new()) } else { Self::Local }
    }
}

/// Some moves, each from a state to a state.
fn sample(game: &Game<'_>) -> Vec<(usize, usize)> {
    let (states, mut moves) = (game.state_count(), Vec::new());
    for index in 1..=SAMPLED_STATES.min(states) {
        // Steps of the golden ratio keep clear of any period in the numbering.
        let state = ((index as f64 * 0.618_033_988_75).fract() * states as f64) as usize;
        for targets in game.pairs(state).take(SAMPLED_PAIRS).map(|pair| game.rows.targets(pair)) {
            let targets = targets.iter().step_by(targets.len().div_ceil(MOST_OFFSETS + 1));
            moves.extend(targets.map(|&target| (state, target as usize)));
        }
    }
    moves
}

fn share(moves: &[(usize, usize)], counts: impl Fn(usize, usize) -> bool) -> f64 {
    moves.iter().filter(|&&(from, to)| counts(from, to)).count() as f64 / moves.len() as f64
}
