//! The policies that each method finds from one log.

use std::ops::ControlFlow;

use anyhow::Result;
use rand::{Rng, RngExt};
use rmdp::core::sets::{Row, Scratch, Support, TotalVariation};
use rmdp::core::simulator::{Environment, Step};
use rmdp::core::{DecisionRule, Policy, UncertaintySet};
use rmdp::envs::FeaturedModel;
use rmdp::learning::{Arrival, Improve, LoggedStep};
use rmdp::planning::Criterion;
use rmdp::planning::policy_conditioned::{Setting, Statistics, Tally};

/// The chance that some row lies outside its L1 ball.
const RISK: f64 = 0.05;
/// The policy-conditioned one, and then those of [`Log::markov_policies`].
pub const METHODS: [&str; 4] = ["policy-conditioned", "maximum likelihood", "L1", "improve"];

/// The setting of a model that has an initial state.
pub fn setting_of(known: &FeaturedModel) -> Result<Setting<'_>> {
    Ok(Setting::new(&known.model, known.features.clone(), &start_of(known), &known.reference, known.horizon)?)
}

pub fn start_of(FeaturedModel { model, .. }: &FeaturedModel) -> Vec<f64> {
    (0..model.state_count()).map(|state| f64::from(model.initial_state() == Some(state))).collect()
}

/// Plays `policy` for `horizon` steps, and returns each one's state, action and result.
pub fn episode(
    world: &mut impl Environment<State = usize>,
    policy: &Policy,
    horizon: usize,
    rng: &mut impl Rng,
) -> Vec<(usize, usize, Step<usize>)> {
    let mut state = world.reset(rng);
    let mut play = |rule: &DecisionRule| {
        let mut left = rng.random::<f64>();
        let mut actions = rule.actions(state).map(|(action, probability)| {
            left -= probability;
            (action, left)
        });
        let action = actions.find(|&(_, left)| left < 0.0).map(|(action, _)| action).or(rule.action(state))?;
        let step = world.step(action, rng);
        Some((std::mem::replace(&mut state, step.next), action, step))
    };
    (0..horizon).map_while(|step| play(policy.rule(step)?)).collect()
}

/// Episodes of the reference policy. The methods know all of `known` but its probabilities.
pub struct Log<'a> {
    known: &'a FeaturedModel,
    episodes: Vec<Vec<(usize, usize, Step<usize>)>>,
}

impl<'a> Log<'a> {
    pub fn new(
        known: &'a FeaturedModel,
        world: &mut impl Environment<State = usize>,
        count: usize,
        rng: &mut impl Rng,
    ) -> Self {
        let reference = known.reference.clone().into();
        Self { known, episodes: (0..count).map(|_| episode(world, &reference, known.horizon, rng)).collect() }
    }

    pub fn statistics(&self, setting: &Setting<'_>) -> Result<Statistics> {
        let mut tally = Tally::new(setting);
        for episode in &self.episodes {
            episode.iter().try_for_each(|&(state, action, step)| tally.step(state, action, step.next))?;
            tally.end_episode()?;
        }
        Ok(tally.statistics()?)
    }

    /// Those of maximum likelihood, of L1 balls and of `improve`.
    pub fn markov_policies(&self) -> Result<[Policy; 3]> {
        let FeaturedModel { model, reference, horizon, .. } = self.known;
        let (mut counts, mut steps) = (vec![0.0; model.transition_count()], Vec::new());
        for (episode, own) in (0..).zip(&self.episodes) {
            for &(state, action, step) in own {
                let transition = model.pair(state, action).and_then(|pair| model.transition(pair, step.next));
                counts[transition.expect("every step is in the support")] += 1.0;
                let (arrival, payoff) = (Arrival::In(step.next as u32), model.objective().signed(step.cost));
                steps.push(LoggedStep {
                    episode,
                    ..LoggedStep::new(state as u32, action as u32, arrival, payoff)
                });
            }
        }
        // Weissman's inequality with a union bound over the pairs, halved from L1 to total variation.
        let radius = |visits: f64, successors: usize| {
            let events = model.pair_count() as f64 * 2f64.powi(successors as i32);
            (0.5 * (2.0 / visits * (events / RISK).ln()).sqrt()).min(1.0)
        };
        let criterion = Criterion::FiniteHorizon { horizon: *horizon, discount: 1.0 };
        let improve = Improve {
            baseline: Some(reference.clone().into()),
            ..Improve::new(model.state_count(), model.objective(), criterion)
        };
        Ok([
            rectangular(self.known, &counts, |_, _| 0.0)?.0,
            rectangular(self.known, &counts, radius)?.0,
            improve.run(&steps, |_| ControlFlow::Continue(()))?.policy,
        ])
    }
}

/// Plans against total-variation balls of `radius(visits, successors)` around the observed rows, and also returns the
/// worst-case costs. A pair that was never visited is uniform on its support. Ties are broken uniformly, which the
/// planner does not do: with few data most actions tie, and the order of actions would decide.
fn rectangular(
    known: &FeaturedModel,
    counts: &[f64],
    radius: impl Fn(f64, usize) -> f64,
) -> Result<(Policy, Vec<f64>)> {
    let model = &known.model;
    let balls = (0..model.pair_count()).map(|pair| {
        let row = &counts[model.transitions(pair)];
        let visits: f64 = row.iter().sum();
        let share = |count: &f64| if visits > 0.0 { count / visits } else { 1.0 / row.len() as f64 };
        let ball = TotalVariation::new(radius(visits, row.len()))?.with_support(Support::Listed);
        Ok((row.iter().map(share).collect(), ball))
    });
    let balls: Vec<(Vec<f64>, TotalVariation)> = balls.collect::<Result<_>>()?;

    let (mut values, mut rules, mut scratch) =
        (vec![0.0; model.state_count()], Vec::new(), Scratch::default());
    for _ in 0..known.horizon {
        let backup = |state| {
            let worst = |pair: usize| {
                let (centre, ball) = &balls[pair];
                let outcomes: Vec<_> = model.row(pair).map(|(next, _, cost)| cost + values[next]).collect();
                let row = Row::new(model.targets(pair), centre, &outcomes);
                (model.action(pair), ball.support(&row, &mut scratch, None).value)
            };
            let mut costs: Vec<_> = model.pairs(state).map(worst).collect();
            let least = costs.iter().map(|&(_, cost)| cost).fold(f64::INFINITY, f64::min);
            costs.retain(|&(_, cost)| cost <= least + 1e-9);
            (least, costs.iter().map(|&(action, _)| (action, 1.0 / costs.len() as f64)).collect())
        };
        let rows: Vec<_>;
        (values, rows) = (0..model.state_count()).map(backup).unzip();
        rules.push(DecisionRule::randomized(rows)?);
    }
    rules.reverse();
    Ok((Policy::TimeDependent(rules), values))
}

#[cfg(test)]
mod tests {
    use rmdp::envs::Gridworld;
    use rmdp::planning::{Problem, Solver};

    use super::*;

    #[test]
    fn the_l1_policy_attains_the_planners_optimum() {
        let truth = Gridworld { size: 4, ..Gridworld::default() }.featured().unwrap();
        let ball = TotalVariation::new(0.2).unwrap().with_support(Support::Listed);
        let criterion = Criterion::FiniteHorizon { horizon: truth.horizon, discount: 1.0 };
        let problem = Problem::new(&truth.model, &ball, criterion).unwrap();
        let planned = Solver::new().solve(&problem).unwrap().values[0];
        let (policy, costs) = rectangular(&truth, &truth.model.parts().probabilities, |_, _| 0.2).unwrap();
        let attained = Solver::new().solve(&problem.with_policy(&policy).unwrap()).unwrap().values[0];
        assert!((costs[0] + planned).abs() < 1e-9 && (attained - planned).abs() < 1e-7);
    }
}
