//! Robust policy evaluation with linear features.

mod adversary;
mod policy;

use rand::Rng;
use rmdp_core::memory::ensure_fits;
use rmdp_core::simulator::{Environment, Features, Tabular};
use rmdp_core::{DecisionRule, parameter};
use serde::{Deserialize, Serialize};

use adversary::Adversary;
pub use policy::{Act, UniformPolicy};

use crate::cost_range::CostRange;
use crate::{Decay, Estimate, LearnError, Learner, Robustness, Schedule, TabularLearner};

type Sparse = Vec<(usize, f64)>;

/// The fewest steps between two of nature's responses.
const SHORTEST_PERIOD: usize = 16;
/// Three weights, and a candidate state.
const BYTES_PER_FEATURE: f64 = 128.0;

/// Robust TD with gradient correction (TDC): the worst-case value `V = θ·φ` of a policy under
/// contamination, from a trajectory of that policy.
///
/// With `β`, `R` and `M` as in [`Robustness`], and `φ̄` the gradient of `M(V)` in `θ`:
///
/// ```text
/// δ  = c + β V(s′) + γR M(V) − V(s)
/// θ += α [δ φ(s) − (β φ(s′) + γR φ̄) (φ(s)·ω)]
/// ω += η (δ − φ(s)·ω) φ(s)
/// ```
///
/// This descends `J = bᵀC⁻¹b`, with `b = E[δφ]` and `C = E[φφᵀ]`, where plain robust TD can
/// diverge. `J` need not be convex or have a zero, so only a stationary point is promised. With
/// one-hot features that point is the planner's value.
///
/// # Defaults and limits
/// With `d` features of norm at most 1 and `T = 10 d / (1 − γ)²`, step `t` has
/// `α = 0.1 (1 + t/T)^−0.7` and `η = 0.05 (1 + t/T)^−0.6`. A larger `η` feeds its noise back into `θ`.
/// Values come from a running mean of `θ`.
/// None of this depends on the scale of the costs. TDC is slow near discount 1: it needs a few
/// hundred times `T` samples, so on a table prefer [`QLearning`](crate::QLearning).
///
/// Nature is confined to visited states: the first to show each feature, 256 recent ones, and a
/// terminal one once an episode has ended. It weighs them every `d` steps or so, and each step
/// draws one of them for `φ̄`, so no step scans the states.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tdc<State, F, P> {
    features: F,
    policy: P,
    robustness: Robustness,
    /// `α` and `η`.
    schedules: [Schedule; 2],
    /// `θ`.
    weights: Vec<f64>,
    /// `ω`.
    correction: Vec<f64>,
    mean_weights: Vec<f64>,
    adversary: Adversary,
    /// The largest absolute cost seen.
    unit: f64,
    #[serde(default)]
    costs: CostRange,
    steps: u64,
    /// Where the trajectory is, or `None` between episodes.
    state: Option<State>,
}

impl<State, F: Features<State>, P: Act<State>> Tdc<State, F, P> {
    /// A learner that follows and evaluates `policy`.
    ///
    /// # Errors
    /// If there are no features, or their weights do not fit in memory.
    pub fn new(features: F, policy: P, robustness: Robustness) -> Result<Self, LearnError> {
        let dimension = features.dimension();
        parameter::require(dimension > 0, "number of features", "at least 1", 0.0)?;
        ensure_fits("the weights", BYTES_PER_FEATURE * dimension as f64)?;
        let rate = (1.0 - robustness.discount).powi(2) / (10.0 * dimension as f64);
        Ok(Self {
            features,
            policy,
            robustness,
            schedules: [
                Schedule::new(0.1, Decay { rate, power: 0.7 })?,
                Schedule::new(0.05, Decay { rate, power: 0.6 })?,
            ],
            weights: vec![0.0; dimension],
            correction: vec![0.0; dimension],
            mean_weights: vec![0.0; dimension],
            adversary: Adversary::new(dimension),
            unit: f64::MIN_POSITIVE,
            costs: CostRange::EMPTY,
            steps: 0,
            state: None,
        })
    }

    /// Sets `α`, by steps taken.
    #[must_use]
    pub fn with_schedule(mut self, schedule: Schedule) -> Self {
        self.schedules[0] = schedule;
        self
    }

    /// Sets `η`, by steps taken. It should fall more slowly than `α`.
    #[must_use]
    pub fn with_correction_schedule(mut self, schedule: Schedule) -> Self {
        self.schedules[1] = schedule;
        self
    }

    /// The running mean of `θ`. Its product with `φ(s)` is the worst-case cost of a live state.
    pub fn mean_weights(&self) -> &[f64] {
        &self.mean_weights
    }

    /// The worst-case cost of a live `state`.
    ///
    /// # Errors
    /// If its features are invalid, or the run has diverged.
    pub fn cost(&self, state: &State) -> Result<f64, LearnError> {
        let mut features = Vec::new();
        self.encode(state, &mut features)?;
        self.allowed(dot(&features, &self.mean_weights))
    }

    /// The nearest value that the costs allow. Smoothing adds to every step's cost.
    fn allowed(&self, value: f64) -> Result<f64, LearnError> {
        let mut costs = self.costs;
        if let Some(sharpness) = self.robustness.sharpness {
            costs.include(self.unit * (1.0 + (self.adversary.most_candidates() as f64).ln() / sharpness));
        }
        costs.nearest(value, self.robustness.discount)
    }

    fn check(&self) -> Result<(), LearnError> {
        let dimension = self.features.dimension();
        let vectors = [&self.weights, &self.correction, &self.mean_weights];
        if !(vectors.iter().all(|vector| vector.len() == dimension) && self.adversary.fits(dimension)) {
            return Err(LearnError::Unsupported("the saved weights do not fit the features"));
        }
        ensure_finite(vectors.into_iter().flatten().sum())
    }

    fn encode(&self, state: &State, out: &mut Sparse) -> Result<(), LearnError> {
        self.features.write(state, out);
        let valid = out.iter().all(|&(index, x)| index < self.weights.len() && x.is_finite());
        if valid {
            Ok(())
        } else {
            Err(LearnError::Simulator("reached a state with an invalid feature".into()))
        }
    }

    /// Does the work that is linear in the dimension, seldom enough to be constant for each step.
    fn refresh(&mut self, here: &Sparse) {
        let period = self.weights.len().max(SHORTEST_PERIOD) as u64;
        if self.steps.is_multiple_of(period) {
            self.adversary.respond(here, &self.weights, self.robustness, self.unit);
            // Iterate k counts as k³, so that the start is soon forgotten.
            let share = 4.0 / (self.steps / period + 4) as f64;
            self.mean_weights
                .iter_mut()
                .zip(&self.weights)
                .for_each(|(mean, x)| *mean += share * (x - *mean));
        }
    }

    fn update(
        &mut self,
        here: &Sparse,
        cost: f64,
        next: &Sparse,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let (nominal, nature) = (self.robustness.nominal_weight(), self.robustness.nature_weight());
        let (worst, weights) = (self.adversary.draw(rng), &mut self.weights);
        let maximum = dot(worst, weights) + self.adversary.excess;
        let error = cost + nominal * dot(next, weights) + nature * maximum - dot(here, weights);
        let expected_error = dot(here, &self.correction);
        ensure_finite(error - expected_error)?;
        let [step, correction_step] = self.schedules.map(|schedule| schedule.at(self.steps));
        add(weights, step * error, here);
        add(weights, -step * nominal * expected_error, next);
        add(weights, -step * nature * expected_error, worst);
        add(&mut self.correction, correction_step * (error - expected_error), here);
        Ok(())
    }
}

impl<S: Environment, F: Features<S::State>, P: Act<S::State>> Learner<S> for Tdc<S::State, F, P> {
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError> {
        self.check()?;
        let (mut here, mut next) = (Vec::new(), Vec::new());
        for _ in 0..samples {
            let state = self.state.take().unwrap_or_else(|| simulator.reset(rng));
            let offered = |action: &usize| simulator.actions(&state).any(|other| other == *action);
            let Some(action) = self.policy.act(simulator, &state, rng).filter(offered) else {
                return Err(LearnError::Simulator("is in a state that lacks the policy's action".into()));
            };
            let step = simulator.step(action, rng);
            if !step.cost.is_finite() {
                return Err(LearnError::Simulator(format!("gave a cost of {}", step.cost)));
            }
            let terminated = step.terminated || simulator.actions(&step.next).len() == 0;
            self.encode(&state, &mut here)?;
            next.clear();
            if !terminated {
                self.encode(&step.next, &mut next)?;
            }
            self.unit = self.unit.max(step.cost.abs());
            self.costs.include(step.cost);
            self.allowed(dot(&here, &self.weights))?;
            self.adversary.visit(&here, terminated);
            self.refresh(&here);
            self.update(&here, step.cost, &next, rng)?;
            self.steps += 1;
            self.state = (!terminated && !step.truncated).then_some(step.next);
        }
        self.check()
    }

    fn end_episode(&mut self) {
        self.state = None;
    }
}

impl<S: Environment + Tabular, F: Features<usize>> TabularLearner<S> for Tdc<usize, F, DecisionRule> {
    fn estimate(&self, simulator: &S) -> Result<Estimate, LearnError> {
        self.check()?;
        let value = |state| match simulator.actions(&state).len() {
            0 => Ok(0.0),
            _ => self.cost(&state).map(|cost| simulator.objective().signed(cost)),
        };
        let values = (0..simulator.state_count()).map(value).collect::<Result<_, _>>()?;
        Ok(Estimate::new(self.policy.clone(), values))
    }
}

fn ensure_finite(amount: f64) -> Result<(), LearnError> {
    if amount.is_finite() { Ok(()) } else { Err(LearnError::Diverged { what: "a weight" }) }
}

fn dot(features: &[(usize, f64)], weights: &[f64]) -> f64 {
    features.iter().map(|&(index, x)| x * weights[index]).sum()
}

fn add(weights: &mut [f64], factor: f64, features: &[(usize, f64)]) {
    features.iter().for_each(|&(index, x)| weights[index] += factor * x);
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;
    use rmdp_core::simulator::OneHot;

    use super::*;

    /// On a two-cycle with indicator features, `J` is the mean of `δ²`, and `C⁻¹b` is `δ`.
    #[test]
    fn the_mean_direction_is_minus_half_the_gradient_by_central_differences() {
        let (costs, theta) = ([1.0, -0.5], [0.3, 0.7]);
        let errors = |v: [f64; 2]| [0, 1].map(|s| costs[s] + 0.72 * v[1 - s] + 0.18 * v[0].max(v[1]) - v[s]);
        let mut direction = [0.0; 2];
        for (state, &cost) in costs.iter().enumerate() {
            let tdc = Tdc::new(
                OneHot::new(2),
                UniformPolicy,
                Robustness::new(0.9).unwrap().with_contamination(0.2).unwrap(),
            )
            .unwrap();
            let mut tdc = tdc.with_schedule(Schedule::constant(1.0).unwrap());
            (tdc.weights, tdc.correction) = (theta.into(), errors(theta).into());
            let (here, next) = (vec![(state, 1.0)], vec![(1 - state, 1.0)]);
            tdc.adversary.visit(&next, false);
            tdc.adversary.respond(&here, &theta, tdc.robustness, 1.0);
            tdc.update(&here, cost, &next, &mut ChaCha8Rng::seed_from_u64(0)).unwrap();
            (0..2).for_each(|i| direction[i] += (tdc.weights[i] - theta[i]) / 2.0);
        }
        for (i, direction) in direction.into_iter().enumerate() {
            let objective = |h: f64| {
                let mut moved = theta;
                moved[i] += h;
                errors(moved).iter().map(|error| error * error / 2.0).sum::<f64>()
            };
            let gradient = (objective(1e-5) - objective(-1e-5)) / 2e-5;
            assert!((2.0 * direction / gradient + 1.0).abs() < 1e-6);
        }
    }
}
