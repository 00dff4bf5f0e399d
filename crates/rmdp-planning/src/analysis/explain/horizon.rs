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
use crate::nature::{self, Need};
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
        masses: play.start.iter().map(|&mass| [mass; 2]).collect(),
        figures: Figures {
            action_values: vec![f64::NAN; pairs],
            error_bound: None,
            visits: vec![0.0; pairs],
            prices: vec![0.0; pairs],
            nominal_value: 0.0,
        },
    };
    stages::backwards(problem, horizon, |stage, steps| {
        walk.back(stage, steps).map(ControlFlow::<()>::Continue)
    })?;
    walk.values.reverse();
    for steps in stages::runs(problem.model, horizon) {
        stages::at(problem, steps.start, |stage, whole| walk.forward(stage, whole, steps))?;
    }
    walk.settle_up(horizon, |_| true);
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
    masses: Vec<[f64; 2]>,
    figures: Figures,
}

impl Walk<'_> {
    fn game<'g>(&self, stage: &Problem<'g>, step: usize) -> Game<'g> {
        Game { has_costs: !self.problem.criterion.is_stopping(), ..Game::new(stage, step, self.discount) }
    }

    fn back(&mut self, stage: &Problem<'_>, steps: Range<usize>) -> Result<(), PlanError> {
        let mut engine = Engine::new(&self.game(stage, steps.start));
        for now in steps.rev() {
            let (game, next) = (self.game(stage, now), &self.values[self.values.len() - 1]);
            engine.values = next.clone().into();
            self.error +=
                engine.sweep(&game, bellman::Play::Held, 0.0, Freeze::No)?.error + rounding(&game, next);
            let mut values = std::mem::take(&mut engine.values).into_relative();
            // A terminal state's value at the end is discounted like any other.
            let changes = |&state: &usize| !self.play.is_over[state] || game.has_costs;
            (0..values.len()).filter(changes).for_each(|state| values[state] += engine.residuals[state]);
            self.values.push(values);
        }
        Ok(())
    }

    /// Adds to the nominal value what is paid in the states where the play `ends` at this step, given whether it is over
    /// there.
    fn settle_up(&mut self, now: usize, ends: impl Fn(bool) -> bool) {
        let states = self.masses.iter().zip(&self.values[now]).zip(&self.play.is_over);
        let ended = states.filter(|&(_, &is_over)| ends(is_over));
        self.figures.nominal_value += weighted_sum(ended.map(|((&[_, mass], &value), _)| (mass, value)));
    }

    /// `whole` gives the index in the whole model of a pair of `stage`.
    fn forward(
        &mut self,
        stage: &Problem<'_>,
        whole: &dyn Fn(usize) -> usize,
        steps: Range<usize>,
    ) -> Result<(), PlanError> {
        let mut engine = Engine::new(&self.game(stage, steps.start));
        let mut shares = vec![0.0; stage.model.pair_count()];
        for now in steps {
            let (game, model) = (&self.game(stage, now), stage.model);
            self.settle_up(now, |is_over| is_over);
            let Self { problem, play, discount, values, masses, figures, .. } = self;
            let (own, next) = (&values[now], &values[now + 1]);
            let mut arrived = vec![[0.0; 2]; own.len()];
            let is_reached = |&state: &usize| !play.is_over[state] && masses[state] != [0.0; 2];
            shares.fill(0.0);
            for (rule, state) in
                game.rule.into_iter().flat_map(|rule| (0..own.len()).map(move |state| (rule, state)))
            {
                if is_reached(&state) {
                    rule.pairs(model, state).for_each(|(pair, share)| shares[pair] = share);
                }
            }
            let is_timed = problem.model.last_step().is_some();
            let is_valued =
                |pair: usize| now == if is_timed { problem.model.step(whole(pair)).unwrap_or(0) } else { 0 };
            let need = |pair: usize| {
                if shares[pair] > 0.0 || is_valued(pair) { Need::Weights } else { Need::Nothing }
            };
            engine.values = next.clone().into();
            let mut visit = |state: usize, pair: usize, reply: &mut Distribution| {
                let [exposed, trusting] = masses[state].map(|mass| mass * shares[pair]);
                let [worst, nominal] = step(game, pair, reply, next, 0.0);
                let onward = [*discount * exposed, *discount * trusting];
                for ((&target, q), p) in
                    model.targets(pair).iter().zip(&reply.listed).zip(model.probabilities(pair))
                {
                    let mass = &mut arrived[target as usize];
                    *mass = [mass[0] + onward[0] * q, mass[1] + onward[1] * p];
                }
                reply.unlisted.iter().for_each(|&(target, q)| arrived[target as usize][0] += onward[0] * q);
                if is_valued(pair) {
                    figures.action_values[whole(pair)] = match () {
                        () if play.is_over[state] => own[state],
                        () if play.is_levelled => nominal.max(own[state]),
                        () => worst,
                    };
                }
                figures.visits[whole(pair)] += exposed;
                figures.prices[whole(pair)] += trusting * (worst - nominal);
                figures.nominal_value += trusting * game.expected_cost(pair);
            };
            nature::for_each_reply(game, &mut engine.bellman, (&engine.values, 0), &need, &mut visit);
            *masses = arrived;
        }
        Ok(())
    }
}
