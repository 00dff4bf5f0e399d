//! The backward pass: the value of the game at fixed multipliers.
//!
//! `U` is the value of histories that have left the policy, and `W = wU + V` that of the rest.
//! With `w′ = w μ(a|s)` and `smin_θ(x) = −θ ln Σ exp(−x(s′)/θ)` over the support,
//!
//! ```text
//! y(s′)   = ω·φ(s,a,s′) + Uₜ₊₁(s′)
//! x(s′)   = R(s,a,s′) + w′ y(s′) + Vₜ₊₁(s′,w′)
//! Uₜ(s)   = Σ_a μ(a|s) smin_{1/λ}(y)
//! Vₜ(s,w) = max_a smin_{(1+w′)/λ}(x) − w′ smin_{1/λ}(y)
//! ```
//!
//! Storing `V` in place of `W` leaves the term `wU` exact when `w′` is rounded to a node.

use rayon::prelude::*;

use super::weights::{Split, Weights};
use super::{Setting, dot};
use crate::span::Span;

/// The action of a terminal state.
pub(super) const NO_ACTION: u32 = u32::MAX;
/// The transitions that make a task worth handing to another thread.
const TASK_SIZE: usize = 8192;

/// For each step, the action at each state and node, with the node varying fastest.
pub(super) type Actions = Vec<Vec<u32>>;

/// The game between the agent and nature at fixed multipliers.
pub(super) struct Game<'a> {
    pub setting: &'a Setting<'a>,
    pub weights: &'a Weights,
    /// `1/λ`. At 0, nature takes the plain minimum.
    pub temperature: f64,
    /// `ω·φ` for each transition.
    prices: Vec<f64>,
}

/// `U` and `V` at one step. `V` is laid out as [`Actions`] are.
pub(super) struct Values {
    pub off: Vec<f64>,
    pub on: Vec<f64>,
}

impl<'a> Game<'a> {
    pub fn new(setting: &'a Setting<'a>, weights: &'a Weights, temperature: f64, omega: &[f64]) -> Self {
        let prices = (0..setting.rewards.len()).map(|i| dot(omega, setting.features(i))).collect();
        Self { setting, weights, temperature, prices }
    }

    /// The values at every step up to the horizon, and the actions that attain them. The actions of
    /// a `frozen` policy replace the maximum.
    pub fn backward(&self, frozen: Option<&Actions>) -> (Vec<Values>, Actions) {
        let Setting { model, horizon, .. } = *self.setting;
        let states = model.state_count();
        let zeros = |nodes: &Vec<f64>| Values { off: vec![0.0; states], on: vec![0.0; states * nodes.len()] };
        let mut values: Vec<Values> = self.weights.nodes.iter().map(zeros).collect();
        let undecided = || values[..horizon].iter().map(|step| vec![NO_ACTION; step.on.len()]).collect();
        let mut actions = frozen.map_or_else(undecided, Actions::clone);
        for step in (0..horizon).rev() {
            let (past, future) = values.split_at_mut(step + 1);
            let (Values { off, on }, nodes) = (&mut past[step], self.weights.nodes[step].len());
            let work = (model.transition_count() * (nodes + 1)).div_ceil(states);
            (off, on.par_chunks_mut(nodes), actions[step].par_chunks_mut(nodes))
                .into_par_iter()
                .enumerate()
                .with_min_len(TASK_SIZE.div_ceil(work))
                .for_each_init(<[Vec<f64>; 2]>::default, |scratch, (state, (off, on, actions))| {
                    let choice = Choice { values: on, actions, frozen: frozen.is_some() };
                    *off = self.back_up(step, state, &future[0], choice, scratch);
                });
        }
        (values, actions)
    }

    /// Fills in one state's `V`, and returns its `U`.
    fn back_up(
        &self,
        step: usize,
        state: usize,
        next: &Values,
        choice: Choice<'_>,
        [y, x]: &mut [Vec<f64>; 2],
    ) -> f64 {
        let Setting { model, chances, .. } = self.setting;
        let mut off = 0.0;
        for pair in model.pairs(state) {
            let action = model.action(pair) as u32;
            self.off_outcomes(pair, next, y);
            let departed = soft_minimum(y, self.temperature);
            off += chances[pair] * departed;
            for (node, weight) in self.weights.nodes[step].iter().enumerate() {
                if choice.frozen && choice.actions[node] != action {
                    continue;
                }
                let weight = weight * chances[pair];
                self.on_outcomes(step, pair, weight, next, y, x);
                let value = soft_minimum(x, (1.0 + weight) * self.temperature) - weight * departed;
                if choice.frozen || choice.actions[node] == NO_ACTION || value > choice.values[node] {
                    (choice.values[node], choice.actions[node]) = (value, action);
                }
            }
        }
        off
    }

    /// Writes `y` for each successor of `pair`.
    #[inline]
    pub fn off_outcomes(&self, pair: usize, next: &Values, y: &mut Vec<f64>) {
        let model = self.setting.model;
        let row = self.prices[model.transitions(pair)].iter().zip(model.targets(pair));
        y.clear();
        y.extend(row.map(|(price, &target)| price + next.off[target as usize]));
    }

    /// Writes `x` for each successor of `pair`, and returns where `weight`, which is `w′`, lies.
    #[inline]
    pub fn on_outcomes(
        &self,
        step: usize,
        pair: usize,
        weight: f64,
        next: &Values,
        y: &[f64],
        x: &mut Vec<f64>,
    ) -> Split {
        let Setting { model, rewards, .. } = self.setting;
        let (split, nodes) = (self.weights.locate(step + 1, weight), self.weights.nodes[step + 1].len());
        let row = rewards[model.transitions(pair)].iter().zip(y).zip(model.targets(pair));
        x.clear();
        x.extend(row.map(|((reward, y), &target)| {
            reward + weight * y + split.read(&next.on[target as usize * nodes..])
        }));
        split
    }
}

/// One state's `V` and action at each node.
struct Choice<'a> {
    values: &'a mut [f64],
    actions: &'a mut [u32],
    frozen: bool,
}

#[inline]
fn soft_minimum(outcomes: &[f64], temperature: f64) -> f64 {
    let least = Span::of(outcomes.iter().copied()).low;
    if temperature == 0.0 {
        return least;
    }
    least - temperature * outcomes.iter().map(|&z| boltzmann(z - least, temperature)).sum::<f64>().ln()
}

/// Replaces outcomes by the distribution that attains their soft minimum.
#[inline]
pub(super) fn respond(outcomes: &mut [f64], temperature: f64) {
    let least = Span::of(outcomes.iter().copied()).low;
    outcomes.iter_mut().for_each(|z| *z = boltzmann(*z - least, temperature));
    let total: f64 = outcomes.iter().sum();
    outcomes.iter_mut().for_each(|p| *p /= total);
}

/// `exp(−excess/temperature)`, and its limit at temperature 0.
#[inline]
fn boltzmann(excess: f64, temperature: f64) -> f64 {
    if excess == 0.0 { 1.0 } else { (-excess / temperature).exp() }
}
