//! What the graph alone says of a stopping criterion: probabilities of 0 and 1, and infinite totals.

use rmdp_core::Model;
use rmdp_core::sets::Support;

use super::average;
use crate::bellman::Strategy;
use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::{Attractor, Goal, Moves, UNRANKED};
use crate::iteration::Engine;
use crate::monitor::{Halt, Monitor};
use crate::span::Span;

/// All values here are costs, which the agent minimises.
pub(crate) struct Qualitative {
    /// The value of each state that the graph settles, and NaN for the others.
    pub values: Vec<f64>,
    /// Choices that attain those values, and elsewhere make for the end.
    pub choices: Vec<u32>,
    /// What a play that never ends costs, besides its steps.
    pub endless: f64,
    /// The sign of the costs of a play that ends, or 0 if they have both.
    pub sign: f64,
    /// Where every open value is known to lie.
    pub range: Span,
    /// The search behind the values, and whether nature helped in it.
    pub attractor: Option<(Attractor, bool)>,
}

/// For each state of `model`, whether it is among `states`.
pub(crate) fn mask(model: &Model, states: &[usize]) -> Vec<bool> {
    let mut mask = vec![false; model.state_count()];
    states.iter().for_each(|&state| mask[state] = true);
    mask
}

impl Qualitative {
    pub fn new(
        engine: &mut Engine,
        game: &Game<'_>,
        criterion: &Criterion,
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<Self, Halt> {
        // Getting to the target changes the cost in the direction `sign`.
        let mut attract = |target: &[bool], avoid: &[bool], sign: f64, idling| {
            let nature_helps = sign * game.nature.sign() > 0.0;
            let goal = Goal { target, avoid, agent_helps: sign < 0.0, nature_helps, idling };
            (Attractor::new(game, engine.predecessors(game), goal), nature_helps)
        };
        let states = 0..game.state_count();
        if let Criterion::Reach { target, avoid, objective, .. } = criterion {
            let prize = objective.signed(1.0);
            let attractor = attract(&mask(game.model, target), &mask(game.model, avoid), prize, false);
            let values = attractor
                .0
                .rounds
                .iter()
                .map(|round| *[prize, 0.0].get(*round as usize).unwrap_or(&f64::NAN));
            let (values, choices) = (values.collect(), attractor.0.choices.clone());
            return Ok(Self {
                values,
                choices,
                endless: 0.0,
                sign: prize,
                range: Span::of([0.0, prize]),
                attractor: Some(attractor),
            });
        }
        let target = match criterion {
            Criterion::Until { target } => mask(game.model, target),
            _ => states.clone().map(|state| game.model.is_terminal(state)).collect(),
        };
        let costs = Game { rule: None, ..*game }.cost_range(states.clone().filter(|&state| !target[state]));
        let range = Span {
            low: if costs.low < 0.0 { f64::NEG_INFINITY } else { 0.0 },
            high: if costs.high > 0.0 { f64::INFINITY } else { 0.0 },
        };
        let (sign, endless) = match criterion {
            // See `Criterion::Until` for what missing the target is worth.
            Criterion::Until { .. } => {
                let sign = if costs.high > 0.0 { 1.0 } else { game.model.objective().signed(1.0) };
                (sign, sign * f64::INFINITY)
            }
            _ if costs.low < 0.0 && costs.high > 0.0 => return Self::by_gain(game, monitor),
            _ => (if costs.low < 0.0 { -1.0 } else { 1.0 }, 0.0),
        };
        // A total of one sign is finite just if the play ends, or stops paying, with probability 1.
        let attractor = attract(&target, &[], -sign, endless == 0.0 && costs.low <= 0.0 && costs.high >= 0.0);
        let value = |state: usize| match attractor.0.ranks[state] {
            UNRANKED => sign * f64::INFINITY,
            _ if target[state] => 0.0,
            _ => f64::NAN,
        };
        let (values, choices) = (states.map(value).collect(), attractor.0.choices.clone());
        Ok(Self { values, choices, endless, sign, range, attractor: Some(attractor) })
    }

    /// With costs of both signs, a total is infinite where the gain is not 0.
    fn by_gain(game: &Game<'_>, monitor: &mut Monitor<'_, '_>) -> Result<Self, Halt> {
        let (game, mut engine) = (Game { leak: average::LEAK, ..*game }, Engine::new(game));
        let (solution, stop) =
            monitor.delegate(|monitor| average::solve(&mut engine, &game, None, None, monitor));
        let solution = solution?;
        stop.map_or(Ok(()), |stop| Err(Halt::Stopped(stop)))?;
        let bound = solution.error_bound.ok_or(PlanError::Overflow)?;
        let value = |(state, &gain): (usize, &f64)| match () {
            () if game.model.is_terminal(state) => 0.0,
            () if gain.abs() > bound => game.model.objective().signed(gain) * f64::INFINITY,
            () => f64::NAN,
        };
        let choices = Strategy::like(&game, &solution.policy.rules()[0]).choices;
        Ok(Self {
            values: solution.values.iter().enumerate().map(value).collect(),
            choices,
            endless: 0.0,
            sign: 0.0,
            range: Span::ALL,
            attractor: None,
        })
    }

    /// A class for each state, 0 if its value is finite, and the pairs that can keep an open one so. `None` if all are.
    pub fn restriction(&self, game: &Game<'_>) -> Option<(Vec<u32>, Vec<bool>)> {
        let values = &self.values;
        values.iter().any(|value| value.is_infinite()).then_some(())?;
        let wanted = game.nature.sign() * f64::INFINITY;
        let some_wanted = values.contains(&wanted);
        let mut pairs = vec![false; game.model.pair_count()];
        Moves::with(game, |moves| {
            for pair in
                (0..values.len()).filter(|&state| values[state].is_nan()).flat_map(|state| game.pairs(state))
            {
                let jumps = moves.avoid(pair, |_, _| false) == Some(Support::Full);
                let is_lost =
                    jumps && some_wanted || moves.possible(pair).any(|(next, _)| values[next] == wanted);
                pairs[pair] = !is_lost && moves.avoid(pair, |next, _| values[next].is_infinite()).is_some();
            }
        });
        Some((values.iter().map(|value| u32::from(value.is_infinite())).collect(), pairs))
    }
}
