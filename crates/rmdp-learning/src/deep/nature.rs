//! From sampled outcomes `z = c + γ V(s′)` to targets whose mean is the worst case.

use rand::Rng;
use rmdp_core::sets::{Ball, Family, RowBatch};
use rmdp_core::{UncertaintySet, parameter};
use serde::{Deserialize, Serialize};

use super::agent::Valuation;
use super::forecast::{Expected, Forecast, Layout};
use super::ranges::{self, Range};
use super::replay::{BATCH, Steps};
use super::states::States;
use super::{Agent, Differentiable};
use crate::{LearnError, Schedule};

const QUANTILES: usize = 16;
/// A row for a ball has the quantiles, and then the worst state.
const ROW: usize = QUANTILES + 1;

/// What nature may do to a [`DeepLearner`](crate::DeepLearner).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DeepSet {
    /// Nothing.
    Nominal,
    /// Any family but L-infinity, with its radius `R`.
    ///
    /// - Contamination moves to the worst state seen, at the step's own cost. Total variation may do so too.
    /// - Under total variation, KL, chi-square and CVaR, further networks fit 16 quantiles of each pair's `z`. A step's
    ///   target is its own `z`, plus what the set adds to the quantiles' mean. They do not show how bad an outcome
    ///   rarer than 1 in 32 is, so it counts only at its mean.
    /// - Wasserstein moves each next observation a Euclidean distance `R` along `∇V`, within the range seen. To first order
    ///   that adds `R ‖∇V‖`, which where a step has one outcome is the worst case for every order of the distance.
    Ball(Family, f64),
    /// At each step, the worst of the simulator's [scenarios](rmdp_core::simulator::Alternating).
    ///
    /// Further networks fit each one's mean `z`. A step's target is its own `z`, plus the gap from its scenario's mean
    /// to the worst one's.
    Scenarios,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Nature {
    set: DeepSet,
    forecast: Option<Forecast>,
    /// The worst state that a minibatch has shown, by its present value.
    worst: Option<States>,
    seen: Vec<Range>,
}

/// What nature works with during one call of `learn`.
#[derive(Default)]
pub(super) struct Room {
    ball: Option<Box<dyn UncertaintySet>>,
    expected: Expected,
    others: States,
    of_others: Valuation,
}

/// A minibatch, and the means to value other states as its next ones were.
pub(super) struct Sampled<'a, Critic, Actor> {
    pub steps: &'a Steps,
    pub next: &'a mut Valuation,
    pub agent: &'a Agent<Critic, Actor>,
    pub chooser: &'a Critic,
}

impl<Critic: Differentiable, Actor: Differentiable> Sampled<'_, Critic, Actor> {
    /// `c + γ V` for the step in `row`.
    fn outcome(&self, row: usize, value: f32) -> f32 {
        self.steps.moves[row].cost / self.agent.unit() + self.agent.discount as f32 * value
    }

    fn outcomes(&self) -> [f32; BATCH] {
        std::array::from_fn(|row| self.outcome(row, self.next.values[row]))
    }
}

impl DeepSet {
    /// What a forecast must give, if one is needed.
    fn layout(self, (inputs, actions): (usize, usize), scenarios: usize) -> Option<Layout> {
        match self {
            Self::Nominal | Self::Ball(Family::Contamination | Family::Wasserstein, _) => None,
            Self::Ball(..) => Some(Layout { inputs, actions, scenarios: 1, statistics: QUANTILES }),
            Self::Scenarios => Some(Layout { inputs, actions, scenarios, statistics: 1 }),
        }
    }
}

impl Nature {
    pub fn new(
        set: DeepSet,
        shape: (usize, usize),
        scenarios: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        let forecast = set.layout(shape, scenarios).map(|layout| Forecast::new(layout, rng));
        let nature =
            Self { set, forecast: forecast.transpose()?, worst: None, seen: vec![Range::EMPTY; shape.0] };
        nature.room().map(|_| nature)
    }

    pub fn fits(&self, shape: (usize, usize), scenarios: usize) -> bool {
        self.forecast.as_ref().map(Forecast::layout) == self.set.layout(shape, scenarios).map(Some)
            && self.seen.len() == shape.0
            && self.worst.iter().all(|worst| worst.holds(1, shape))
    }

    pub fn room(&self) -> Result<Room, LearnError> {
        let ball = match self.set {
            DeepSet::Nominal | DeepSet::Scenarios => None,
            DeepSet::Ball(Family::LInfinity, _) => {
                return Err(LearnError::Unsupported(
                    "samples do not show the successors that L-infinity needs",
                ));
            }
            DeepSet::Ball(Family::Wasserstein, radius) => {
                parameter::require(
                    (0.0..=f32::MAX.into()).contains(&radius),
                    "radius",
                    "finite and at least 0",
                    radius,
                )?;
                None
            }
            DeepSet::Ball(family, radius) => Some(Ball::new(family, radius).build()?),
        };
        Ok(Room { ball, ..Room::default() })
    }

    pub fn observe(&mut self, from: &[f32], cost: f32, to: &[f32]) {
        ranges::include(&mut self.seen, from);
        self.forecast.iter_mut().for_each(|forecast| forecast.observe(from, cost, to));
    }

    pub fn targets<Critic: Differentiable, Actor: Differentiable>(
        &mut self,
        sampled: Sampled<'_, Critic, Actor>,
        room: &mut Room,
        schedule: &Schedule,
    ) -> Result<[f32; BATCH], LearnError> {
        let targets = match self.set {
            DeepSet::Nominal => return Ok(sampled.outcomes()),
            DeepSet::Ball(Family::Wasserstein, radius) => {
                return self.displaced(sampled, radius as f32, room);
            }
            DeepSet::Ball(Family::Contamination, radius) => {
                let (highest, values) = (self.highest(&sampled, room)?, &sampled.next.values);
                let mixed = |row: usize| values[row] + radius as f32 * (highest - values[row]);
                return Ok(std::array::from_fn(|row| sampled.outcome(row, mixed(row))));
            }
            DeepSet::Ball(..) => self.reweighted(&sampled, room)?,
            DeepSet::Scenarios => self.worst_scenario(&sampled, room)?,
        };
        let forecast = self.forecast.as_mut().expect("these sets have one");
        forecast.train(sampled.steps, &mut room.expected, schedule);
        Ok(targets)
    }

    /// The value of the worst state, which one of the next states may become.
    fn highest<Critic: Differentiable, Actor: Differentiable>(
        &mut self,
        Sampled { steps, next, agent, chooser }: &Sampled<'_, Critic, Actor>,
        room: &mut Room,
    ) -> Result<f32, LearnError> {
        let row = (0..BATCH).max_by(|&a, &b| next.values[a].total_cmp(&next.values[b])).unwrap_or(0);
        if let Some(worst) = &self.worst {
            agent.value(chooser, worst, &mut room.of_others)?;
            if room.of_others.values[0] >= next.values[row] {
                return Ok(room.of_others.values[0]);
            }
        }
        self.worst.insert(States::default()).push(&steps.to, row, agent.shape());
        Ok(next.values[row])
    }

    fn displaced<Critic: Differentiable, Actor: Differentiable>(
        &self,
        sampled: Sampled<'_, Critic, Actor>,
        radius: f32,
        Room { others, of_others, .. }: &mut Room,
    ) -> Result<[f32; BATCH], LearnError> {
        let (next, Valuation { policy, critic, .. }) = (&sampled.steps.to, &mut *sampled.next);
        others.clone_from(next);
        critic.slopes.clone_from(&policy.outputs);
        critic.backward(&sampled.agent.critic, &next.observations, Some(&mut others.observations));
        let inputs = self.seen.len();
        for (row, from) in
            others.observations.chunks_exact_mut(inputs).zip(next.observations.chunks_exact(inputs))
        {
            let length = row.iter().map(|slope| slope * slope).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
            for ((slope, x), range) in row.iter_mut().zip(from).zip(&self.seen) {
                *slope = range.nearest(x + radius * (*slope / length));
            }
        }
        sampled.agent.value(sampled.chooser, others, of_others)?;
        Ok(std::array::from_fn(|row| {
            sampled.outcome(row, of_others.values[row].max(sampled.next.values[row]))
        }))
    }

    /// The forecast's `b`, for each step in each scenario.
    fn baselines<Critic: Differentiable, Actor: Differentiable>(
        &self,
        Sampled { steps, agent, chooser, .. }: &Sampled<'_, Critic, Actor>,
        Room { expected, of_others, .. }: &mut Room,
    ) -> Result<(Layout, Vec<f32>), LearnError> {
        let layout = self.forecast.as_ref().expect("these sets have one").expect(steps, expected);
        agent.value(chooser, &expected.states, of_others)?;
        let outcomes = expected.costs.iter().zip(&of_others.values);
        Ok((
            layout,
            outcomes.map(|(cost, value)| cost / agent.unit() + agent.discount as f32 * value).collect(),
        ))
    }

    fn reweighted<Critic: Differentiable, Actor: Differentiable>(
        &mut self,
        sampled: &Sampled<'_, Critic, Actor>,
        room: &mut Room,
    ) -> Result<[f32; BATCH], LearnError> {
        let (highest, samples) = (self.highest(sampled, room)?, sampled.outcomes());
        let (layout, baselines) = self.baselines(sampled, room)?;
        let (mut rows, surprise) = ([[0.0; ROW]; BATCH], &mut room.expected.surprise);
        for (row, outcomes) in rows.iter_mut().enumerate() {
            for (k, place) in layout.statistics(sampled.steps, row, 0).enumerate() {
                let (quantile, level) =
                    (baselines[row] + surprise.outputs[place], (k as f32 + 0.5) / QUANTILES as f32);
                surprise.slopes[place] = f32::from(samples[row] < quantile) - level;
                outcomes[k] = quantile.into();
            }
            outcomes[QUANTILES] = sampled.outcome(row, highest).into();
        }
        with_premiums(room.ball.as_deref().expect("these sets have one"), &rows, samples)
    }

    fn worst_scenario<Critic: Differentiable, Actor: Differentiable>(
        &self,
        sampled: &Sampled<'_, Critic, Actor>,
        room: &mut Room,
    ) -> Result<[f32; BATCH], LearnError> {
        let (mut targets, (layout, baselines)) = (sampled.outcomes(), self.baselines(sampled, room)?);
        let surprise = &mut room.expected.surprise;
        for (row, (target, baselines)) in
            targets.iter_mut().zip(baselines.chunks_exact(layout.scenarios)).enumerate()
        {
            let place = |scenario| layout.statistics(sampled.steps, row, scenario).start;
            let mean = |scenario: usize| baselines[scenario] + surprise.outputs[place(scenario)];
            let own = layout.scenario(sampled.steps, row);
            let (noise, worst) =
                (*target - mean(own), (0..layout.scenarios).map(mean).fold(f32::MIN, f32::max));
            surprise.slopes[place(own)] = -noise;
            *target = worst + noise;
        }
        Ok(targets)
    }
}

/// The sample stands in for the quantiles' mean as far as nature leaves them their weight, so that what they miss of the
/// mean is made good.
fn with_premiums(
    set: &dyn UncertaintySet,
    outcomes: &[[f64; ROW]; BATCH],
    samples: [f32; BATCH],
) -> Result<[f32; BATCH], LearnError> {
    let nominal = [std::array::from_fn::<_, ROW, _>(|k| f64::from(k < QUANTILES) / QUANTILES as f64); BATCH];
    let (mut values, mut weights) = ([0.0; BATCH], [[0.0; ROW]; BATCH]);
    RowBatch { length: ROW, first: 0, nominal: nominal.as_flattened(), outcomes: outcomes.as_flattened() }
        .worst_cases(set, &mut values, weights.as_flattened_mut())
        .map_err(|_| LearnError::Diverged { what: "a quantile" })?;
    Ok(std::array::from_fn(|row| {
        let mean = outcomes[row][..QUANTILES].iter().sum::<f64>() / QUANTILES as f64;
        (values[row] + (1.0 - weights[row][QUANTILES]) * (f64::from(samples[row]) - mean)) as f32
    }))
}
