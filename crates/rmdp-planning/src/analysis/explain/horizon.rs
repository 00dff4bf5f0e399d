//! The figures of a policy with a horizon: its values backwards in time, and then where it goes, forwards.

use std::ops::{ControlFlow, Range};

use rmdp_core::memory::ensure_fits;
use rmdp_core::sets::Distribution;

use super::figures::{Figures, Play, rounding, step, weighted_sum};
use crate::bellman::{self, Freeze};
use crate::criteria::stages;
use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::nature;
use crate::problem::Problem;

/// `problem` has the policy.
pub(super) fn figures(
    problem: &Problem<'_>,
    play: &Play,
    horizon: usize,
    discount: f64,
) -> Result<Figures, PlanError> {
    let (states, pairs) = (problem.model.state_count(), problem.model.pair_count());
    ensure_fits(
        "the values at every step of this horizon",
        (horizon as f64 + 1.0) * (8.0 * states as f64 + 24.0),
    )?;
    let mut walk = Walk {
        problem,
        play,
        discount,
        values: vec![final_values(problem)],
        error: 0.0,
        masses: [play.start.clone(), play.start.clone()],
        figures: Figures {
            action_values: vec![f64::NAN; pairs],
            error_bound: None,
            visits: vec![0.0; pairs],
            prices: vec![0.0; pairs],
        },
    };
    stages::backwards(problem, horizon, |stage, steps| {
        walk.back(stage, steps).map(ControlFlow::<()>::Continue)
    })?;
    walk.values.reverse();
    for steps in stages::runs(problem.model, horizon) {
        stages::at(problem, steps.start, |stage, whole| walk.forward(stage, whole, steps))?;
    }
    Ok(Figures { error_bound: Some(walk.error), ..walk.figures })
}

fn final_values(problem: &Problem<'_>) -> Vec<f64> {
    let mut values = problem.terminal_costs();
    if let Criterion::Reach { target, objective, .. } = &problem.criterion {
        target.iter().for_each(|&state| values[state] = objective.signed(1.0));
    }
    values
}

struct Walk<'a> {
    problem: &'a Problem<'a>,
    play: &'a Play,
    discount: f64,
    /// Those of each step, give or take `error`.
    values: Vec<Vec<f64>>,
    error: f64,
    /// The discounted probability of each state at the current step: under nature's replies, and nominally.
    masses: [Vec<f64>; 2],
    figures: Figures,
}

impl Walk<'_> {
    fn game<'g>(&self, stage: &Problem<'g>, step: usize) -> Game<'g> {
        Game { has_costs: !self.problem.criterion.is_stopping(), ..Game::new(stage, step, self.discount) }
    }

    fn back(&mut self, stage: &Problem<'_>, steps: Range<usize>) -> Result<(), PlanError> {
        let mut engine = Engine::new(&self.game(stage, steps.start));
        for step in steps.rev() {
            let (game, mut values) = (self.game(stage, step), self.values[self.values.len() - 1].clone());
            engine.values = values.clone().into();
            self.error +=
                engine.sweep(&game, bellman::Play::Held, 0.0, Freeze::No)?.error + rounding(&game, &values);
            // A terminal state's value at the end is discounted like any other.
            let changes = |&state: &usize| !self.play.is_over[state] || game.has_costs;
            (0..values.len()).filter(changes).for_each(|state| values[state] += engine.residuals[state]);
            self.values.push(values);
        }
        Ok(())
    }

    /// `whole` gives the index in the whole model of a pair of `stage`.
    fn forward(
        &mut self,
        stage: &Problem<'_>,
        whole: &dyn Fn(usize) -> usize,
        steps: Range<usize>,
    ) -> Result<(), PlanError> {
        let mut engine = Engine::new(&self.game(stage, steps.start));
        for now in steps {
            let (game, model) = (&self.game(stage, now), stage.model);
            let Self { problem, play, discount, values, masses, figures, .. } = self;
            let ((own, next), mut arrived) =
                ((&values[now], &values[now + 1]), [(); 2].map(|()| vec![0.0; values[now].len()]));
            let share = |state: usize, pair: usize| {
                let played = game.rule.into_iter().flat_map(|rule| rule.pairs(model, state));
                played
                    .filter(|&(other, _)| other == pair && !play.is_over[state])
                    .map(|(_, share)| share)
                    .sum::<f64>()
            };
            let is_valued = |pair: usize| problem.model.step(whole(pair)).unwrap_or(0) == now;
            let is_wanted = |state: usize, pair| {
                is_valued(pair) || masses[0][state] + masses[1][state] > 0.0 && share(state, pair) > 0.0
            };
            engine.values = next.clone().into();
            let visit = |state: usize, pair: usize, reply: &mut Distribution| {
                let (worst, nominal) = (
                    weighted_sum(
                        outcomes(game, pair, reply)
                            .map(|(target, q, cost)| (q, cost + *discount * next[target])),
                    ),
                    step(game, pair, next, 0.0),
                );
                if is_valued(pair) {
                    figures.action_values[whole(pair)] = match () {
                        () if play.is_over[state] => own[state],
                        () if play.is_levelled => nominal.max(own[state]),
                        () => worst,
                    };
                }
                let [exposed, trusting] = masses.each_ref().map(|mass| mass[state] * share(state, pair));
                figures.visits[whole(pair)] += exposed;
                figures.prices[whole(pair)] += trusting * (worst - nominal);
                outcomes(game, pair, reply)
                    .for_each(|(target, q, _)| arrived[0][target] += *discount * exposed * q);
                model.row(pair).for_each(|(target, p, _)| arrived[1][target] += *discount * trusting * p);
            };
            nature::for_each_reply(game, &mut engine.bellman, (&engine.values, 0), is_wanted, visit);
            *masses = arrived;
        }
        Ok(())
    }
}

/// The next state, the probability and the cost of each outcome of nature's `reply` to `pair`.
fn outcomes(game: &Game<'_>, pair: usize, reply: &Distribution) -> impl Iterator<Item = (usize, f64, f64)> {
    let listed = game.outcomes(pair).zip(&reply.listed).map(|((target, cost), &q)| (target, q, cost));
    listed
        .chain(reply.unlisted.iter().map(move |&(target, q)| (target as usize, q, game.expected_cost(pair))))
}
