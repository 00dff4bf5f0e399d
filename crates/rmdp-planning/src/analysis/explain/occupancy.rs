//! Where a policy spends its time on a model with no uncertainty.

use crate::error::PlanError;
use crate::game::Game;
use crate::graph::{Adjacency, Components};
use crate::linear::{LEAST_LEAK, LinearSolver};

/// The residual that an iteration may leave, of a start whose mass is 1.
const ACCURACY: f64 = 1e-14;

/// The chain of a game's rule on its nominal rows, from a start.
pub(super) struct Occupancy<'a> {
    game: &'a Game<'a>,
    /// Whether the play is over in each state.
    is_over: &'a [bool],
    start: &'a [f64],
    /// Whether a play that enters each state returns to it for ever. With a discount none does.
    is_recurrent: Vec<bool>,
}

impl<'a> Occupancy<'a> {
    pub fn new(game: &'a Game<'a>, is_over: &'a [bool], start: &'a [f64]) -> Self {
        let mut own = Self { game, is_over, start, is_recurrent: vec![false; start.len()] };
        if game.discount == 1.0 {
            let graph: Adjacency =
                (0..start.len()).map(|state| own.moves(state).map(|(next, _)| next as u32)).collect();
            Components::closed(&graph).into_iter().flatten().for_each(|state| own.is_recurrent[state] = true);
        }
        own
    }

    /// The expected discounted steps in each state, and 0 in a recurrent one.
    pub fn passing(&self) -> Result<Vec<f64>, PlanError> {
        let steps = self.steps(|state| self.is_recurrent[state])?;
        Ok(steps
            .into_iter()
            .zip(&self.is_recurrent)
            .map(|(steps, &stays)| if stays { 0.0 } else { steps })
            .collect())
    }

    /// The long-run share of the steps in each state where the play is not over.
    pub fn staying(&self) -> Result<Vec<f64>, PlanError> {
        let counts = |state: usize| self.is_recurrent[state] && !self.is_over[state];
        if !(0..self.start.len()).any(counts) {
            return Ok(vec![0.0; self.start.len()]);
        }
        let steps = self.steps(|_| false)?.into_iter().enumerate();
        Ok(steps.map(|(state, steps)| if counts(state) { LEAST_LEAK * steps } else { 0.0 }).collect())
    }

    fn moves(&self, state: usize) -> impl Iterator<Item = (usize, f64)> {
        let game = self.game;
        let played = game
            .rule
            .filter(|_| !self.is_over[state])
            .into_iter()
            .flat_map(move |rule| rule.pairs(game.model, state));
        let moves = played.flat_map(move |(pair, share)| {
            game.model.row(pair).map(move |(next, p, _)| (next, share * game.rate(pair) * p))
        });
        moves.filter(|&(_, p)| p > 0.0)
    }

    /// The expected discounted steps in each state, of a play that stops after one in a state that `ends` it.
    fn steps(&self, ends: impl Fn(usize) -> bool) -> Result<Vec<f64>, PlanError> {
        let (mut solver, discount) = (LinearSolver::default(), self.game.discount);
        solver.system.clear();
        for state in 0..self.start.len() {
            if ends(state) {
                solver.system.close_row(1.0);
            } else {
                self.moves(state).for_each(|(next, p)| solver.system.push(next, discount * p));
                solver.system.close_row((1.0 - discount).max(LEAST_LEAK));
            }
        }
        solver.prepare();
        let mut steps = self.start.to_vec();
        match solver.solve_transposed(&mut steps, ACCURACY) {
            true => Ok(steps),
            false => Err(PlanError::Unsupported(
                "the policy's chain mixes too slowly, for its size, to find its visits",
            )),
        }
    }
}
