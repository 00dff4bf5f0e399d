//! How a model's rows lie among the numbers of its states, judged from a sample. It only picks the first method.

use std::collections::BTreeMap;

use crate::game::Game;

const SAMPLED_STATES: usize = 48;
const SAMPLED_PAIRS: usize = 4;
/// A move is short if it crosses no more than one in this many of the states, or is within the second number.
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
    /// Nearly all go by one of these offsets, and some of those are not small: a grid, or queues in a network.
    Lattice(Vec<isize>),
}

impl Shape {
    pub fn of(game: &Game<'_>) -> Self {
        let (states, mut counts) = (game.state_count(), BTreeMap::new());
        if !game.workers.is_alone() {
            return Self::Scattered;
        }
        // Steps of the golden ratio keep clear of any period in the numbering.
        let sample = (1..=SAMPLED_STATES.min(states))
            .map(|index| ((index as f64 * 0.618_033_988_75).fract() * states as f64) as usize);
        for state in sample {
            for pair in game.pairs(state).take(SAMPLED_PAIRS) {
                let targets = game.model.targets(pair);
                let targets = targets.iter().step_by(targets.len().div_ceil(MOST_OFFSETS + 1));
                targets.for_each(|&target| *counts.entry(target as isize - state as isize).or_insert(0) += 1);
            }
        }
        let share = |count: usize, counts: &BTreeMap<isize, usize>| {
            count as f64 / counts.values().sum::<usize>() as f64
        };
        let reach = (states / SHORT_MOVE).max(1) as isize;
        if share(counts.range(-reach..=reach).map(|(_, count)| count).sum(), &counts) < 0.45 {
            return Self::Scattered;
        }
        counts.remove(&0);
        let common: Vec<_> = counts.iter().filter(|&(_, &count)| count > SAMPLED_STATES / 4).collect();
        let is_lattice = common.len() <= MOST_OFFSETS
            && share(common.iter().map(|(_, count)| *count).sum(), &counts) >= COVERAGE
            && common.iter().any(|(offset, _)| offset.unsigned_abs() > THIN)
            && game.model.longest_row() <= MOST_OFFSETS + 1;
        if is_lattice {
            Self::Lattice(common.into_iter().map(|(&offset, _)| offset).collect())
        } else {
            Self::Local
        }
    }
}
