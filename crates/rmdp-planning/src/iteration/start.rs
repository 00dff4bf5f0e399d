//! The values that a solve starts from, where it is given none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::engine::{Engine, Goal};
use super::policy_iteration::{Effort, End, policy_iteration};
use crate::bellman::Strategy;
use crate::error::PlanError;
use crate::game::Game;
use crate::linear::Shape;
use crate::monitor::Monitor;
use crate::renumbered::Renumbered;
use crate::span::Span;

/// The mean number of actions that calls for a coarse start, its residual as a share of the costs, and its most sweeps.
const MANY_ACTIONS: usize = 400;
const ROUGH: f64 = 1e-6;
const COARSE_SWEEPS: u64 = 20;

impl Engine {
    /// Starts from the cost of each state's first choice, which is a sweep from 0 that reads no row.
    ///
    /// Far from a goal all actions may look alike, and a round of policy iteration would carry its pull only a few
    /// states further. Such a model starts from the costs along the cheapest paths to the cheapest states.
    pub fn start_cold(&mut self, game: &Game<'_>) {
        let (mut ties, choices) = (0, &self.bellman.strategy.choices);
        let cost = |pair: usize| game.rate(pair) * game.expected_cost(pair);
        let own = |(state, &choice): (usize, &u32)| {
            let mut pairs = game.pairs(state);
            let least = pairs.nth(choice as usize).map_or(0.0, cost);
            ties += usize::from(pairs.next().is_some_and(|pair| cost(pair) == least));
            least
        };
        let mut values: Vec<f64> = match game.rule {
            None => choices.iter().enumerate().map(own).collect(),
            Some(_) => {
                (0..game.state_count()).map(|state| game.playable(state).next().map_or(0.0, cost)).collect()
            }
        };
        game.workers.share(0..values.len(), &mut values);
        if 2 * ties > values.len() && self.evaluator.shape != Shape::Scattered {
            self.add_paths(game, &mut values);
        }
        self.values = values.into();
        self.values.centre();
    }

    /// Where states have very many actions, as when a price or an amount is cut into steps, solves the game of a few
    /// of them first. The first sweep of all then rules out nearly every other for good.
    pub fn start_coarse(&mut self, game: &Game<'_>) -> Result<(), PlanError> {
        let (model, states) = (game.model, 0..game.state_count());
        let actions = model.pair_count() / game.state_count();
        if actions < MANY_ACTIONS || game.rule.is_some() || !game.has_graph() {
            return Ok(());
        }
        let pairs: Vec<usize> =
            states.flat_map(|state| model.pairs(state).step_by(actions.isqrt())).collect();
        let (model, set) = (&model.select(&pairs).try_into()?, &Renumbered { set: game.set, pairs });
        let coarse = &Game { set, ..game.on(model) };
        let (mut engine, mut goal) = (Self::new(coarse), Goal(ROUGH * game.model.largest_cost()));
        engine.start_cold(coarse);
        let mut own = Monitor::new(None, COARSE_SWEEPS, None);
        if let Ok(End::Settled) =
            policy_iteration(&mut engine, coarse, &mut goal, &mut own, Effort::Brief, &mut || false)
        {
            let choices =
                engine.bellman.strategy.choices.iter().map(|choice| choice * actions.isqrt() as u32);
            (self.values, self.bellman.strategy) = (engine.values, Strategy::pure(game, choices.collect()));
        }
        self.bellman.work.rows_read += engine.bellman.work.rows_read;
        Ok(())
    }

    /// Adds to each cost what those on a cheapest path to a cheapest state exceed that state's by (Dijkstra).
    fn add_paths(&mut self, game: &Game<'_>, costs: &mut [f64]) {
        let (least, predecessors) = (Span::of_slice(costs).low, self.predecessors(game));
        let mut is_reached: Vec<bool> = costs.iter().map(|&cost| cost == least).collect();
        // Each state's excess is kept as bits, which order as floats from 0 up do.
        let cheapest = (0..costs.len() as u32).filter(|&state| is_reached[state as usize]);
        let mut queue: BinaryHeap<_> = cheapest.map(|state| Reverse((0, state))).collect();
        while let Some(Reverse((excess, state))) = queue.pop() {
            for &source in predecessors.of(state as usize) {
                if !std::mem::replace(&mut is_reached[source as usize], true) {
                    costs[source as usize] += game.discount * f64::from_bits(excess);
                    queue.push(Reverse(((costs[source as usize] - least).to_bits(), source)));
                }
            }
        }
    }
}
