//! Several environments, which take turns.

use rand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Environment, Observed, Resumable, Simulator, Step};
use crate::Objective;
use crate::parameter::{self, OutOfRange};

const TURN: u32 = 200;

/// Environments with the same states and actions, such as one machine with different masses. Each is a scenario. A learner
/// that ignores the scenarios trains on randomised physics.
///
/// Several take turns of 200 steps. The last step of a turn is truncated, and its episode goes on in the next turn.
#[derive(Clone, Debug)]
pub struct Alternating<E: Simulator> {
    environments: Vec<E>,
    /// For each, the state in which its episode waits.
    paused: Vec<Option<E::State>>,
    current: usize,
    steps: u32,
}

impl<E: Observed> Alternating<E> {
    /// The first environment has the first turn.
    ///
    /// # Errors
    /// If there are none, or they differ in the number of actions or the size of an observation.
    pub fn new(environments: Vec<E>) -> Result<Self, OutOfRange> {
        parameter::require(!environments.is_empty(), "number of scenarios", "at least 1", 0.0)?;
        for (name, size) in [
            ("number of a scenario's actions", E::action_count as fn(&E) -> usize),
            ("size of a scenario's observation", E::observation_size),
        ] {
            for other in environments.iter().map(size) {
                parameter::require(other == size(&environments[0]), name, "that of the first", other as f64)?;
            }
        }
        Ok(Self { paused: vec![None; environments.len()], environments, current: 0, steps: 0 })
    }

    /// The scenarios.
    pub fn environments(&self) -> &[E] {
        &self.environments
    }
}

impl<E: Environment> Environment for Alternating<E> {
    fn reset(&mut self, rng: &mut impl Rng) -> E::State {
        if self.steps >= TURN {
            (self.current, self.steps) = ((self.current + 1) % self.environments.len(), 0);
        }
        self.paused[self.current].take().unwrap_or_else(|| self.environments[self.current].reset(rng))
    }

    fn step(&mut self, action: usize, rng: &mut impl Rng) -> Step<E::State> {
        let mut step = self.environments[self.current].step(action, rng);
        self.steps += u32::from(self.environments.len() > 1);
        let goes_on = !step.terminated && !step.truncated && self.actions(&step.next).len() > 0;
        if self.steps >= TURN && goes_on {
            (self.paused[self.current], step.truncated) = (Some(step.next.clone()), true);
        }
        step
    }

    fn scenario(&self) -> usize {
        self.current
    }
}

impl<E: Simulator> Simulator for Alternating<E> {
    type State = E::State;

    fn action_count(&self) -> usize {
        self.environments[self.current].action_count()
    }

    fn actions(&self, state: &E::State) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.environments[self.current].actions(state)
    }

    fn objective(&self) -> Objective {
        self.environments[self.current].objective()
    }

    fn scenario_count(&self) -> usize {
        self.environments.len()
    }
}

impl<E: Observed> Observed for Alternating<E> {
    fn observation_size(&self) -> usize {
        self.environments[self.current].observation_size()
    }

    fn observe(&self, state: &E::State, out: &mut [f64]) {
        self.environments[self.current].observe(state, out);
    }
}

impl<E: Resumable + Simulator<State: Serialize + DeserializeOwned>> Resumable for Alternating<E> {
    type Position = (usize, u32, Vec<(E::Position, Option<E::State>)>);

    fn position(&self) -> Self::Position {
        (
            self.current,
            self.steps,
            self.environments.iter().map(E::position).zip(self.paused.clone()).collect(),
        )
    }

    fn resume(&mut self, (current, steps, places): Self::Position) {
        (self.current, self.steps) = (current % self.environments.len(), steps.min(TURN));
        for ((environment, paused), (position, state)) in
            self.environments.iter_mut().zip(&mut self.paused).zip(places)
        {
            environment.resume(position);
            *paused = state;
        }
    }
}
