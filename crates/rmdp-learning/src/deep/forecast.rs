//! What a state and an action lead to, as far as a set needs to know.

use std::ops;

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::adam::Adam;
use super::function::Pass;
use super::ranges::Range;
use super::replay::Steps;
use super::states::States;
use super::{Differentiable, Perceptron};
use crate::{LearnError, Schedule};

const SURPRISE_LAYERS: &[usize] = &[32, 32];

/// Two networks. For each scenario and action, one gives the mean cost and the mean change of the observation. The other
/// gives some statistics of the surprise `z − b`, where `z = c + γ V(s′)`, and `b` is the same for that cost and change.
///
/// Statistics of `z` itself would count as risk all the detail of `V` that their network cannot fit. `b` has that
/// detail, since it goes through `V`. It depends only on the state and the action, so it moves no worst case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Forecast {
    means: Perceptron,
    surprise: Perceptron,
    adams: [Adam; 2],
    costs: Range,
    changes: Vec<Range>,
    layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    pub inputs: usize,
    pub actions: usize,
    /// The scenarios that are told apart.
    pub scenarios: usize,
    pub statistics: usize,
}

impl Layout {
    fn shapes(self) -> [(usize, usize); 2] {
        [1 + self.inputs, self.statistics].map(|width| (self.inputs, self.scenarios * self.actions * width))
    }

    /// Where the outputs for a `scenario` of the step in `row` lie, if each has this `width`.
    fn place(self, steps: &Steps, row: usize, scenario: usize, width: usize) -> ops::Range<usize> {
        let pair = (row * self.scenarios + scenario) * self.actions + steps.moves[row].action as usize;
        pair * width..(pair + 1) * width
    }

    pub fn statistics(self, steps: &Steps, row: usize, scenario: usize) -> ops::Range<usize> {
        self.place(steps, row, scenario, self.statistics)
    }

    /// The scenario that the step in `row` counts for.
    pub fn scenario(self, steps: &Steps, row: usize) -> usize {
        steps.moves[row].scenario as usize % self.scenarios
    }
}

/// A forecast for each step of a minibatch, in each scenario.
#[derive(Default)]
pub(super) struct Expected {
    pub costs: Vec<f32>,
    pub states: States,
    pub surprise: Pass,
    means: Pass,
}

impl Forecast {
    pub fn new(layout: Layout, rng: &mut impl Rng) -> Result<Self, LearnError> {
        let [means, surprise] = layout.shapes();
        Ok(Self {
            means: Perceptron::new(means, Perceptron::HIDDEN, rng)?,
            surprise: Perceptron::new(surprise, SURPRISE_LAYERS, rng)?,
            adams: Default::default(),
            costs: Range::EMPTY,
            changes: vec![Range::EMPTY; layout.inputs],
            layout,
        })
    }

    /// Its layout, if its parts agree with that.
    pub fn layout(&self) -> Option<Layout> {
        let shapes = [self.means.shape(), self.surprise.shape()];
        (self.changes.len() == self.layout.inputs && shapes == self.layout.shapes()).then_some(self.layout)
    }

    pub fn observe(&mut self, from: &[f32], cost: f32, to: &[f32]) {
        self.costs.include(cost);
        self.means.observe(from);
        self.surprise.observe(from);
        self.changes
            .iter_mut()
            .zip(from.iter().zip(to))
            .for_each(|(range, (from, to))| range.include(to - from));
    }

    pub fn expect(
        &self,
        steps: &Steps,
        Expected { costs, states, surprise, means }: &mut Expected,
    ) -> Layout {
        let Layout { inputs, actions, scenarios, .. } = self.layout;
        means.forward(&self.means, &steps.from.observations);
        surprise.forward(&self.surprise, &steps.from.observations);
        costs.clear();
        states.clear();
        for (row, from) in steps.from.observations.chunks_exact(inputs).enumerate() {
            for scenario in 0..scenarios {
                let own = &means.outputs[self.layout.place(steps, row, scenario, 1 + inputs)];
                let changes =
                    self.changes.iter().zip(&own[1..]).map(|(range, &y)| range.nearest(range.unscaled(y)));
                costs.push(self.costs.unscaled(own[0]));
                states.observations.extend(from.iter().zip(changes).map(|(x, change)| x + change));
            }
        }
        states.allowed.resize(costs.len() * actions, true);
        self.layout
    }

    /// Fits the costs and changes by least squares, and the surprise by the slopes that the caller has set.
    pub fn train(&mut self, steps: &Steps, expected: &mut Expected, schedule: &Schedule) {
        let (layout, Expected { means, surprise, .. }) = (self.layout, expected);
        let [from, to] =
            [&steps.from, &steps.to].map(|states| states.observations.chunks_exact(layout.inputs));
        for (row, (from, to)) in from.zip(to).enumerate() {
            let changes =
                self.changes.iter().zip(from.iter().zip(to)).map(|(range, (x, y))| range.scaled(y - x));
            let places = layout.place(steps, row, layout.scenario(steps, row), 1 + layout.inputs);
            for (place, seen) in
                places.zip([self.costs.scaled(steps.moves[row].cost)].into_iter().chain(changes))
            {
                means.slopes[place] = means.outputs[place] - seen;
            }
        }
        self.adams[0].step(&mut self.means, &steps.from.observations, means, schedule);
        self.adams[1].step(&mut self.surprise, &steps.from.observations, surprise, schedule);
    }
}
