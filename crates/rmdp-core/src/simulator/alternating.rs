//! Several environments, an episode of each in turn.

use rand::Rng;

use super::{Environment, Observed, Resumable, Simulator, Step};
use crate::Objective;
use crate::parameter::{self, OutOfRange};

/// Environments with the same states and actions, such as one machine with different masses. Each is a scenario, and each
/// reset goes on to the next. A learner that ignores the scenarios trains on randomised physics.
#[derive(Clone, Debug)]
pub struct Alternating<E> {
    environments: Vec<E>,
    current: usize,
}

impl<E: Observed> Alternating<E> {
    /// The first episode is the first environment's.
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
        Ok(Self { current: environments.len() - 1, environments })
    }
}

impl<E: Environment> Environment for Alternating<E> {
    fn reset(&mut self, rng: &mut impl Rng) -> E::State {
        self.current = (self.current + 1) % self.environments.len();
        self.environments[self.current].reset(rng)
    }

    fn step(&mut self, action: usize, rng: &mut impl Rng) -> Step<E::State> {
        self.environments[self.current].step(action, rng)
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

impl<E: Resumable> Resumable for Alternating<E> {
    type Position = (usize, E::Position);

    fn position(&self) -> Self::Position {
        (self.current, self.environments[self.current].position())
    }

    fn resume(&mut self, (current, position): Self::Position) {
        self.current = current % self.environments.len();
        self.environments[self.current].resume(position);
    }
}
