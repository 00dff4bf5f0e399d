//! Robust Q-learning with a network, along a trajectory.

mod adam;
mod exploration;
mod perceptron;
mod replay;
mod scaling;
mod update;

use ndarray::ArrayView1;
use rand::Rng;
use rmdp_core::memory::ensure_fits;
use rmdp_core::sets::{Ball, Family};
use rmdp_core::simulator::{Environment, Observed};
use rmdp_core::{UncertaintySet, parameter};
use rmdp_planning::Criterion;
use serde::{Deserialize, Serialize};

use crate::cost_range::CostRange;
use crate::{Decay, LearnError, Learner, Schedule};
use adam::Adam;
use exploration::Exploration;
use perceptron::{Activations, Perceptron};
use replay::{Replay, View};
use scaling::Scaling;

const HIDDEN: [usize; 2] = [64, 64];
const QUANTILES: usize = 16;
const REPLAY_STEPS: usize = 1 << 18;
const STEPS_BEFORE_UPDATES: u64 = 1000;
const STEPS_PER_UPDATE: u64 = 4;

/// Robust deep Q-learning, for discounted cost on any [`Observed`] environment.
///
/// A network fits `Q(s, a)` to `σ(z)`, where `z = c + γ V(s′)`, on minibatches of earlier steps. `V` is the value that
/// a slowly following copy gives to the trained network's best action. That copy is also what is queried.
///
/// One step shows one outcome, and a set needs them all. So under a set the network also fits 16 quantiles of `z` for
/// each action, and a step's target is its own `z` plus what the set adds to the quantiles' mean. Contamination and total
/// variation may also move to the worst state seen, at the step's own cost.
///
/// # Defaults and limits
/// There are two hidden layers of 64 rectified units. Every 4 steps, Adam takes a minibatch of 64 from the latest 2¹⁸,
/// with `α = 10⁻³ / (1 + n / 50,000)` after `n` updates. Observations are scaled by the range seen, and costs by the
/// largest, so their units do not matter. Random actions are held for a heavy-tailed number of steps.
///
/// The quantiles do not show how bad an outcome rarer than 1 in 32 is, so it counts only at its mean. They also take the
/// network's own error for risk, which can hide a distant goal. So where each step has one outcome, give no set in place
/// of KL, chi-square or CVaR, which is the same problem. The bits of a run depend on the processor's vector instructions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeepQ {
    discount: f64,
    set: Option<(Family, f64)>,
    schedule: Schedule,
    inputs: usize,
    actions: usize,
    /// Its outputs are each action's value, and then each one's quantiles less that value, in units of the largest cost.
    trained: Perceptron,
    slow: Perceptron,
    adam: Adam,
    replay: Replay,
    scaling: Scaling,
    exploration: Exploration,
    costs: CostRange,
    largest_cost: f32,
    worst: Option<View>,
    /// Where the trajectory is, or `None` between episodes.
    here: Option<View>,
}

impl DeepQ {
    /// A learner of the worst case over the `set` of a family and a radius, or with none an ordinary learner. `rng`
    /// draws the first weights.
    ///
    /// # Errors
    /// If the discount lies outside `[0, 1)`, the radius is out of range, the family is Wasserstein or L-infinity, or
    /// the simulator has no action, an empty observation, or too large a one to keep.
    pub fn new(
        simulator: &impl Observed,
        discount: f64,
        set: Option<(Family, f64)>,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        Criterion::Discounted { discount }.check()?;
        let (inputs, actions) = (simulator.observation_size(), simulator.action_count());
        parameter::require(inputs > 0, "size of an observation", "at least 1", 0.0)?;
        parameter::require(actions > 0, "number of actions", "at least 1", 0.0)?;
        ensure_fits("the replay", REPLAY_STEPS as f64 * (8.0 * inputs as f64 + actions as f64))?;
        build(set)?;
        let trained = Perceptron::new(widths(inputs, actions, set.is_some()), rng);
        Ok(Self {
            discount,
            set,
            schedule: Schedule::new(1e-3, Decay { rate: 2e-5, power: 1.0 })?,
            inputs,
            actions,
            adam: Adam::new(trained.parameters.len()),
            slow: trained.clone(),
            trained,
            replay: Replay::new(REPLAY_STEPS, inputs, actions),
            scaling: Scaling::new(inputs),
            exploration: Exploration::default(),
            costs: CostRange::EMPTY,
            largest_cost: 0.0,
            worst: None,
            here: None,
        })
    }

    /// Sets Adam's step size, as a function of the earlier updates.
    #[must_use]
    pub fn with_schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// The best action in `state` with its worst-case value, in the simulator's own sign, or `None` if it is terminal.
    /// The simulator may have other physics than the one trained on.
    ///
    /// # Errors
    /// If the simulator has other observations or actions, the observation is not finite, or the run has diverged.
    pub fn best<S: Observed>(
        &self,
        simulator: &S,
        state: &S::State,
    ) -> Result<Option<(usize, f64)>, LearnError> {
        self.check(simulator)?;
        let best = self.greedy(&view(simulator, state)?, &mut self.slow.activations(1));
        best.map(|(action, output)| Ok((action, simulator.objective().signed(self.cost_of(output)?))))
            .transpose()
    }

    fn check(&self, simulator: &impl Observed) -> Result<(), LearnError> {
        let (inputs, actions) = (simulator.observation_size(), simulator.action_count());
        let widths = widths(inputs, actions, self.set.is_some());
        let fits = [self.inputs, self.actions] == [inputs, actions]
            && [&self.trained, &self.slow].iter().all(|network| network.has_widths(&widths))
            && self.replay.fits(inputs, actions)
            && self.here.iter().chain(&self.worst).all(|view| view.allowed.len() == actions);
        match fits {
            true => Ok(()),
            false => Err(LearnError::Simulator("has other observations or actions than the learner".into())),
        }
    }

    fn unit(&self) -> f32 {
        if self.largest_cost > 0.0 { self.largest_cost } else { 1.0 }
    }

    /// The nearest value to an output that the costs allow.
    fn cost_of(&self, output: f32) -> Result<f64, LearnError> {
        self.costs.nearest(f64::from(output) * f64::from(self.largest_cost), self.discount)
    }

    fn greedy(&self, view: &View, row: &mut Activations) -> Option<(usize, f32)> {
        self.scaling.write(&view.observation, row.inputs());
        self.slow.forward(row);
        least(row.outputs().row(0), &view.allowed).map(|action| (action, row.outputs()[[0, action]]))
    }

    /// Takes a step of the trajectory, and keeps it.
    fn step(
        &mut self,
        simulator: &mut (impl Environment + Observed),
        row: &mut Activations,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let here = match self.here.take() {
            Some(here) => here,
            None => {
                let start = simulator.reset(rng);
                view(simulator, &start)?
            }
        };
        self.scaling.include(&here.observation);
        let random = self.exploration.action(self.replay.added, &here.allowed, rng);
        let action = random.or_else(|| self.greedy(&here, row).map(|(action, _)| action));
        let action =
            action.ok_or_else(|| LearnError::Simulator("starts in a state with no actions".into()))?;
        let step = simulator.step(action, rng);
        let (cost, mut next) = (step.cost as f32, view(simulator, &step.next)?);
        if !cost.is_finite() {
            return Err(LearnError::Simulator(format!("gave the cost {} for action {action}", step.cost)));
        }
        if step.terminated {
            next.allowed.fill(false);
        }
        self.costs.include(step.cost);
        self.largest_cost = self.largest_cost.max(cost.abs());
        self.replay.add(&here, action, cost, &next);
        self.here = (!step.truncated && next.allowed.contains(&true)).then_some(next);
        Ok(())
    }
}

impl<S: Environment + Observed> Learner<S> for DeepQ {
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError> {
        self.check(simulator)?;
        let (set, mut scratch, mut row) = (build(self.set)?, self.scratch(), self.slow.activations(1));
        for _ in 0..samples {
            self.step(simulator, &mut row, rng)?;
            if self.replay.added >= STEPS_BEFORE_UPDATES && self.replay.added.is_multiple_of(STEPS_PER_UPDATE)
            {
                self.update(set.as_deref(), &mut scratch, rng)?;
            }
        }
        Ok(())
    }
}

fn widths(inputs: usize, actions: usize, has_quantiles: bool) -> Vec<usize> {
    [&[inputs], &HIDDEN[..], &[actions * if has_quantiles { 1 + QUANTILES } else { 1 }]].concat()
}

fn build(set: Option<(Family, f64)>) -> Result<Option<Box<dyn UncertaintySet>>, LearnError> {
    match set {
        Some((Family::Wasserstein | Family::LInfinity, _)) => Err(LearnError::Unsupported(
            "a network takes contamination, total variation, KL, chi-square or CVaR",
        )),
        _ => Ok(set.map(|(family, radius)| Ball::new(family, radius).build()).transpose()?),
    }
}

fn view<S: Observed>(simulator: &S, state: &S::State) -> Result<View, LearnError> {
    let (mut numbers, mut allowed) =
        (vec![0.0; simulator.observation_size()], vec![false; simulator.action_count()]);
    simulator.observe(state, &mut numbers);
    let observation: Vec<f32> = numbers.iter().map(|&number| number as f32).collect();
    if let Some(place) = observation.iter().position(|number| !number.is_finite()) {
        return Err(LearnError::Simulator(format!(
            "gave {} at place {place} of an observation",
            numbers[place]
        )));
    }
    for action in simulator.actions(state) {
        let beyond = || LearnError::Simulator(format!("offers action {action}, which is beyond its count"));
        *allowed.get_mut(action).ok_or_else(beyond)? = true;
    }
    Ok(View { observation, allowed })
}

/// The allowed action whose output is least.
fn least(outputs: ArrayView1<'_, f32>, allowed: &[bool]) -> Option<usize> {
    (0..allowed.len()).filter(|&action| allowed[action]).min_by(|&a, &b| outputs[a].total_cmp(&outputs[b]))
}
