//! The backup of a state whose actions share one budget.

use std::ops::Range;

use rmdp_core::sets::{Move, SRectangular};
use rmdp_core::{DecisionRule, Model};

use super::Play;
use super::pair::{Estimate, Evaluator};

/// Weights that move by less than this do not count as a change of policy.
const STEADY: f64 = 1e-6;

/// A block's randomised policy, and the moves of the state at hand.
#[derive(Default)]
pub(crate) struct Mixer {
    first_pair: usize,
    /// Each pair's probability in the last greedy sweep.
    weights: Vec<f64>,
    warm_starts: Vec<f32>,
    /// Only the first `count` are in play. The rest keep their buffers.
    moves: Vec<Move>,
    count: usize,
}

impl Mixer {
    /// Starts by playing each of `incumbents` for sure.
    pub fn new(pairs: Range<usize>, incumbents: impl Iterator<Item = usize>) -> Self {
        let mut weights = vec![0.0; pairs.len()];
        incumbents.for_each(|pair| weights[pair - pairs.start] = 1.0);
        Self { first_pair: pairs.start, warm_starts: vec![f32::NAN; pairs.len()], weights, ..Self::default() }
    }

    /// The pairs of `state` that the last greedy sweep played, with their probabilities.
    pub fn played(&self, model: &Model, state: usize) -> impl Iterator<Item = (usize, f64)> {
        model
            .pairs(state)
            .map(|pair| (pair, self.weights[pair - self.first_pair]))
            .filter(|&(_, weight)| weight > 0.0)
    }

    pub fn moves(&mut self) -> &mut [Move] {
        &mut self.moves[..self.count]
    }

    /// Puts in play the pairs that `rule` plays in `state`, or without one, the incumbents.
    pub fn open(&mut self, model: &Model, state: usize, rule: Option<&DecisionRule>) {
        self.count = 0;
        match rule {
            Some(rule) => rule.pairs(model, state).for_each(|(pair, weight)| _ = self.offer(pair, weight)),
            None => {
                for pair in model.pairs(state) {
                    if self.is_played(pair) {
                        self.offer(pair, self.weights[pair - self.first_pair]);
                    }
                }
            }
        }
    }

    pub fn is_played(&self, pair: usize) -> bool {
        self.weights[pair - self.first_pair] > 0.0
    }

    /// Puts one more pair in play. Its cost and outcomes are for the caller to fill in.
    pub fn offer(&mut self, pair: usize, weight: f64) -> &mut Move {
        if self.count == self.moves.len() {
            self.moves.push(Move::default());
        }
        self.count += 1;
        let action = &mut self.moves[self.count - 1];
        (action.pair, action.weight) = (pair, weight);
        action.warm_start = f64::from(self.warm_starts[pair - self.first_pair]);
        action
    }

    /// Keeps the warm starts and, after a greedy backup, the weights. Says whether those changed.
    pub fn close(&mut self, play: Play<'_>) -> bool {
        let mut changed = false;
        for action in &self.moves[..self.count] {
            self.warm_starts[action.pair - self.first_pair] = action.warm_start as f32;
            if matches!(play, Play::Greedy) {
                let old = std::mem::replace(&mut self.weights[action.pair - self.first_pair], action.weight);
                changed |= (old - action.weight).abs() > STEADY;
            }
        }
        changed
    }

    /// The value of `state`, whose moves are left with their weights and nature's replies.
    ///
    /// An action whose nominal value is above the state's needs no budget and gets no weight. So
    /// last sweep's actions are tried first, and `is_rival` says which others could lower that.
    pub fn back_up(
        &mut self,
        set: &SRectangular,
        evaluator: &Evaluator<'_>,
        state: usize,
        play: Play<'_>,
        mut is_rival: impl FnMut(usize, f64) -> bool,
    ) -> Estimate {
        self.open(evaluator.model, state, play.rule());
        let mut rounding: f64 = self.moves().iter_mut().map(|action| evaluator.load(action)).sum();
        let estimate = evaluator.shared(set, self.moves(), matches!(play, Play::Greedy), rounding);
        let incumbents = self.count;
        for pair in evaluator.model.pairs(state).filter(|_| matches!(play, Play::Greedy)) {
            if !self.is_played(pair) && is_rival(pair, estimate.lower()) {
                rounding += evaluator.load(self.offer(pair, 0.0));
            }
        }
        if self.count == incumbents { estimate } else { evaluator.shared(set, self.moves(), true, rounding) }
    }
}
