//! The learning loop.

use rand::{Rng, RngExt};
use rmdp_core::simulator::{Features, GenerativeModel, Simulator};
use serde::{Deserialize, Serialize};

use super::view::View;
use super::{ActorCritic, Variant};
use crate::{Approximator, LearnError, Learner};

/// One sample in this many is on the actor's walk.
const ACTOR_PERIOD: u64 = 4;
/// How often the critic's walk acts uniformly.
const EXPLORATION: f64 = 0.2;
/// How often the critic's walk restarts.
const RESTART: f64 = 0.05;
/// Nature is refreshed after this many samples for each candidate, so a sample costs constant time.
const REFRESH_PERIOD: u64 = 8;
/// The weight of the latest state in the running mean of the spread of action values.
const SPREAD_STEP: f64 = 1e-3;
/// A change this large, in logits or in largest costs, is on its way to overflow.
const RUNAWAY: f64 = 1e50;

/// A value of this many times the most that the costs allow has diverged.
const LARGEST_VALUE: f64 = 10.0;

/// Where a walk is, and what the agent sees there if ARPL deceives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Position<State> {
    state: State,
    decoy: Option<State>,
}

impl<S, F, A> Learner<S> for ActorCritic<S::State, F, A>
where
    S: GenerativeModel,
    F: Features<S::State>,
    A: Approximator,
{
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError> {
        let (mut here, mut there) = (View::default(), View::default());
        for _ in 0..samples {
            if self.samples >= self.next_refresh {
                self.refresh_nature(simulator, &mut here)?;
            }
            self.step(simulator, &mut here, &mut there, rng)?;
            self.samples += 1;
        }
        Ok(())
    }
}

impl<State: Clone, F: Features<State>, A: Approximator> ActorCritic<State, F, A> {
    /// Draws one transition on one of the walks, and learns from it.
    fn step(
        &mut self,
        simulator: &impl GenerativeModel<State = State>,
        here: &mut View,
        there: &mut View,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let on_policy = self.samples.is_multiple_of(ACTOR_PERIOD);
        let walk = usize::from(on_policy);
        let from = match self.walks[walk].take() {
            Some(position) => position,
            None => self.observe(self.candidates.start(simulator, rng), rng),
        };
        self.look(simulator, &from.state, from.decoy.as_ref().unwrap_or(&from.state), here)?;
        let Some(mut action) = here.draw(rng) else {
            return Err(LearnError::Simulator("gave a state with no actions as a live one".into()));
        };
        if !on_policy && rng.random_bool(EXPLORATION) {
            action = here.actions[rng.random_range(0..here.actions.len())];
        }
        let step = simulator.sample(&from.state, action, rng);
        let mut next = (!step.terminated).then_some(step.next);
        if let Some(slot) = self.candidates.offer(next.as_ref(), rng) {
            self.nature.forget(slot);
        }
        if self.variant == Variant::Rarl && rng.random_bool(self.robustness.radius) {
            next = self.nature.draw(&self.candidates, rng);
        }
        let to = next.map(|state| self.observe(state, rng));

        here.action_values[action] *= self.widen_unit(step.cost)?;
        let mut next_value = 0.0;
        if let Some(to) = &to {
            self.look(simulator, &to.state, to.decoy.as_ref().unwrap_or(&to.state), there)?;
            next_value = there.value;
        }
        if next_value.abs() * (1.0 - self.robustness.discount) > LARGEST_VALUE {
            return Err(LearnError::Diverged { what: "the critic" });
        }
        self.update_critic(here, action, step.cost / self.unit, next_value)?;
        self.walks[walk] = if on_policy {
            self.update_actor(here)?;
            self.follow_worst_kernel(to, rng)
        } else {
            to.filter(|_| !rng.random_bool(RESTART))
        };
        Ok(())
    }

    fn observe(&self, state: State, rng: &mut impl Rng) -> Position<State> {
        let deceived = self.variant == Variant::Arpl && rng.random_bool(self.robustness.radius);
        Position { state, decoy: if deceived { self.candidates.uniform(rng) } else { None } }
    }

    /// The weights of the sampled next state and of nature's in the critic's target.
    fn weights(&self) -> (f64, f64) {
        match self.variant {
            Variant::Robust => (self.robustness.nominal_weight(), self.robustness.nature_weight()),
            Variant::Arpl | Variant::Rarl => (self.robustness.discount, 0.0),
        }
    }

    /// Keeps the unit at the largest cost seen, and returns the factor by which values shrank.
    fn widen_unit(&mut self, cost: f64) -> Result<f64, LearnError> {
        if !cost.is_finite() {
            return Err(LearnError::Simulator(format!("gave the cost {cost}")));
        }
        if cost.abs() <= self.unit {
            return Ok(1.0);
        }
        let factor = self.unit / cost.abs();
        self.unit = cost.abs();
        self.critic.rescale(factor);
        self.nature.maximum *= factor;
        self.spread *= factor;
        Ok(factor)
    }

    fn update_critic(
        &mut self,
        view: &mut View,
        action: usize,
        cost: f64,
        next: f64,
    ) -> Result<(), LearnError> {
        let (nominal, nature) = self.weights();
        let error = cost + nominal * next + nature * self.nature.maximum - view.action_values[action];
        view.outputs.fill(0.0);
        view.outputs[action] = bounded(self.critic_step.at(self.samples) * error, "the critic")?;
        self.critic.adjust(&view.features, &view.outputs);
        Ok(())
    }

    fn update_actor(&mut self, view: &mut View) -> Result<(), LearnError> {
        let advantage = |action: usize| view.action_values[action] - view.value;
        let spread = view.actions.iter().map(|&action| advantage(action).abs()).fold(0.0, f64::max);
        self.spread += SPREAD_STEP * (spread - self.spread);
        // Dividing by this state's own spread, where that is the larger, caps the change at α.
        let scale = self.spread.max(spread).max(f64::MIN_POSITIVE);
        let step = self.actor_step.at(self.samples);
        view.outputs.fill(0.0);
        for (&action, p) in view.actions.iter().zip(&view.policy) {
            view.outputs[action] = bounded(-step * p * (advantage(action) / scale), "the actor")?;
        }
        self.actor.adjust(&view.features, &view.outputs);
        Ok(())
    }

    /// Goes on to `to` with probability `β`, to nature's state with `γR`, and otherwise restarts.
    /// So the walk visits states in proportion to the gradient's `x`, terminal states or not.
    fn follow_worst_kernel(
        &self,
        to: Option<Position<State>>,
        rng: &mut impl Rng,
    ) -> Option<Position<State>> {
        let (nominal, nature) = self.weights();
        match rng.random::<f64>() {
            draw if draw < nominal => to,
            draw if draw < nominal + nature => {
                self.nature.draw(&self.candidates, rng).map(|state| Position { state, decoy: None })
            }
            _ => None,
        }
    }

    fn refresh_nature(
        &mut self,
        simulator: &impl Simulator<State = State>,
        view: &mut View,
    ) -> Result<(), LearnError> {
        let live = self.candidates.live.len();
        let period = REFRESH_PERIOD * live as u64;
        self.next_refresh = self.samples + period;
        if live == 0 || self.robustness.radius == 0.0 || self.variant == Variant::Arpl {
            return Ok(());
        }
        let mut values = vec![0.0; live + self.candidates.terminal];
        for (value, state) in values.iter_mut().zip(&self.candidates.live) {
            self.look(simulator, state, state, view)?;
            *value = view.value;
        }
        if self.variant == Variant::Rarl {
            self.nature.climb(self.robustness, &values, live, period);
        } else {
            self.nature.maximize(self.robustness, values, live);
        }
        bounded(self.nature.maximum, "the worst value").map(drop)
    }
}

fn bounded(change: f64, what: &'static str) -> Result<f64, LearnError> {
    if change.abs() < RUNAWAY { Ok(change) } else { Err(LearnError::Diverged { what }) }
}
