//! Nature's choice among the visited states, which it knows by their features.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::{Sparse, dot};
use crate::Robustness;

const RECENT: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Adversary {
    /// Whether each feature has been seen.
    seen: Vec<bool>,
    /// The first state to show each feature. With one-hot features, that is every visited state.
    first: Vec<Sparse>,
    /// Other states, oldest first.
    recent: Vec<Sparse>,
    /// A terminal state, whose features are all zero.
    terminal: Option<Sparse>,
    /// The states of positive weight `w`, each with the sum of the weights up to its own.
    choices: Vec<(Sparse, f64)>,
    /// `M(V) − w·V`, which is 0 without smoothing.
    pub excess: f64,
}

impl Adversary {
    pub fn new(dimension: usize) -> Self {
        let (first, recent, choices) = Default::default();
        Self { seen: vec![false; dimension], first, recent, terminal: None, choices, excess: 0.0 }
    }

    fn candidates(&self) -> impl Iterator<Item = &Sparse> {
        self.first.iter().chain(&self.recent).chain(&self.terminal)
    }

    pub fn most_candidates(&self) -> usize {
        self.seen.len() + RECENT + 1
    }

    /// Whether it was made for this many features. One read from a file may not be.
    pub fn fits(&self, dimension: usize) -> bool {
        let mut entries = self.candidates().chain(self.choices.iter().map(|(state, _)| state)).flatten();
        self.seen.len() == dimension && entries.all(|&(index, _)| index < dimension)
    }

    pub fn visit(&mut self, state: &Sparse, terminates: bool) {
        if state.iter().any(|&(index, _)| !self.seen[index]) {
            state.iter().for_each(|&(index, _)| self.seen[index] = true);
            self.first.push(state.clone());
        }
        if terminates {
            self.terminal = Some(Vec::new());
        }
    }

    /// Admits `state`, and weighs all candidates by their values. `unit` is the largest cost.
    pub fn respond(&mut self, state: &Sparse, weights: &[f64], robustness: Robustness, unit: f64) {
        if self.candidates().all(|known| known != state) {
            self.recent.push(state.clone());
            self.recent.drain(..self.recent.len().saturating_sub(RECENT));
        }
        let mut shares: Vec<f64> = self.candidates().map(|state| dot(state, weights) / unit).collect();
        let mut excess = unit * robustness.maximum(&mut shares);
        let (mut choices, mut mass) = (Vec::new(), 0.0);
        for (state, share) in self.candidates().zip(shares).filter(|&(_, share)| share > 0.0) {
            excess -= share * dot(state, weights);
            mass += share;
            choices.push((state.clone(), mass));
        }
        (self.choices, self.excess) = (choices, excess);
    }

    /// The features of a state drawn from `w`. Their mean is `φ̄`.
    pub fn draw(&self, rng: &mut impl Rng) -> &[(usize, f64)] {
        let level = if self.choices.len() > 1 { rng.random() } else { 0.0 };
        let index = self.choices.partition_point(|&(_, mass)| mass <= level);
        self.choices.get(index).or(self.choices.last()).map_or(&[], |(state, _)| state)
    }
}
