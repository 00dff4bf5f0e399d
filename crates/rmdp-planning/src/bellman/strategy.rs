//! The agent's current choices.

use rmdp_core::DecisionRule;
use rmdp_core::model::Costs;

use crate::game::Game;

#[derive(Clone, Default)]
pub(crate) struct Strategy {
    /// For each state, which of its pairs is played.
    pub choices: Vec<u32>,
    /// Under an s-rectangular set, the share of the time for which each pair is played. Otherwise empty.
    pub weights: Vec<f64>,
}

impl Strategy {
    /// The cheapest action of each state, which is the best one while all values are 0.
    pub fn myopic(game: &Game<'_>) -> Self {
        let cheapest = |state| match &game.model.parts().costs {
            Costs::PerPair(costs) if game.has_costs && game.time_step.is_none() => {
                first_least(costs[game.pairs(state)].iter().copied())
            }
            _ => first_least(game.pairs(state).map(|pair| game.rate(pair) * game.expected_cost(pair))),
        };
        Self::pure(game, (0..game.state_count()).map(cheapest).collect())
    }

    pub fn pure(game: &Game<'_>, choices: Vec<u32>) -> Self {
        let mut weights = Vec::new();
        if game.shared_budget().is_some() {
            weights.resize(game.model.pair_count(), 0.0);
            let chosen = choices
                .iter()
                .enumerate()
                .filter_map(|(state, &choice)| game.pairs(state).nth(choice as usize));
            chosen.for_each(|pair| weights[pair] = 1.0);
        }
        Self { choices, weights }
    }

    /// The likeliest actions of `rule`, where the model has them.
    pub fn like(game: &Game<'_>, rule: &DecisionRule) -> Self {
        let choice = |state| {
            let pair = rule.action(state).and_then(|action| game.model.pair(state, action));
            pair.map_or(0, |pair| pair - game.model.pairs(state).start) as u32
        };
        Self::pure(game, (0..game.state_count()).map(choice).collect())
    }

    /// The part for `states`, end to end.
    pub fn of(&self, game: &Game<'_>, states: &[u32]) -> Self {
        let weights = |&state: &u32| self.weights.get(game.model.pairs(state as usize)).unwrap_or_default();
        let choices = states.iter().map(|&state| self.choices[state as usize]).collect();
        Self { choices, weights: states.iter().flat_map(weights).copied().collect() }
    }

    /// Puts back the `part` that [`of`](Self::of) gave.
    pub fn copy_for(&mut self, game: &Game<'_>, states: &[u32], part: &Self) {
        states.iter().zip(&part.choices).for_each(|(&state, &choice)| self.choices[state as usize] = choice);
        let pairs = states.iter().flat_map(|&state| game.model.pairs(state as usize));
        pairs.zip(&part.weights).for_each(|(pair, &weight)| self.weights[pair] = weight);
    }

    /// The policy that plays these choices, or the game's own.
    pub fn rule(&self, game: &Game<'_>) -> DecisionRule {
        let (model, states) = (game.model, 0..game.state_count());
        if let Some(rule) = game.rule {
            return rule.clone();
        }
        if game.shared_budget().is_none() {
            let action =
                |state| game.pairs(state).nth(self.choices[state] as usize).map(|pair| model.action(pair));
            let shared = game
                .workers
                .share_rows(states.clone(), |state| action(state).map(|action| (action, 1.0)).into_iter());
            return match shared {
                Some(rows) => DecisionRule::deterministic(rows.iter().map(|row| Some(row.first()?.0))),
                None => DecisionRule::deterministic(states.map(action)),
            };
        }
        // A pair that takes less time is chosen more often for its share of the time.
        let row = |state| {
            let played = game.pairs(state).filter(|&pair| self.weights[pair] > 0.0);
            let frequency = |pair: usize| self.weights[pair] * game.rate(pair);
            let total: f64 = played.clone().map(frequency).sum();
            played.map(move |pair| (model.action(pair), frequency(pair) / total))
        };
        match game.workers.share_rows(states.clone(), row) {
            Some(rows) => DecisionRule::randomized(rows),
            None => DecisionRule::randomized(states.map(|state| row(state).collect())),
        }
        .expect("a minimax policy is a distribution")
    }
}

#[inline(always)]
fn first_least(costs: impl Iterator<Item = f64>) -> u32 {
    let better =
        |best: (u32, f64), next: (u32, f64)| std::hint::select_unpredictable(next.1 < best.1, next, best);
    (0..).zip(costs).fold((0, f64::INFINITY), better).0
}
