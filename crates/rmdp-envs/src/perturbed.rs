//! Simulators in which a state is sometimes replaced by a random one.

use rand::Rng;
use rand::distr::{Bernoulli, Distribution};
use rmdp_core::Objective;
use rmdp_core::simulator::{Environment, GenerativeModel, Resumable, Simulator, Step, Tabular};

use crate::EnvError;

#[derive(Clone, Debug)]
struct Noise<D> {
    strikes: Bernoulli,
    states: D,
}

impl<D> Noise<D> {
    fn new(probability: f64, states: D) -> Result<Self, EnvError> {
        let refuse = |_| EnvError::parameter("the perturbation", "a probability from 0 to 1", probability);
        Ok(Self { strikes: Bernoulli::new(probability).map_err(refuse)?, states })
    }

    fn draw<State>(&self, rng: &mut impl Rng) -> Option<State>
    where
        D: Distribution<State>,
    {
        self.strikes.sample(rng).then(|| self.states.sample(rng))
    }
}

/// A generative model whose next state sometimes jumps: one member of the contamination set.
///
/// The step keeps its cost, and terminates if the state it lands in has no actions.
#[derive(Clone, Debug)]
pub struct PerturbedTransitions<G, D> {
    simulator: G,
    noise: Noise<D>,
}

impl<G, D> PerturbedTransitions<G, D> {
    /// With this `probability`, the next state is drawn from `states`, such as a
    /// [`Region`](crate::Region) or a [`Uniform`](rand::distr::Uniform) over a model's states.
    ///
    /// # Errors
    /// If `probability` lies outside `[0, 1]`.
    pub fn new(simulator: G, probability: f64, states: D) -> Result<Self, EnvError> {
        Ok(Self { simulator, noise: Noise::new(probability, states)? })
    }
}

impl<G: GenerativeModel, D: Distribution<G::State>> GenerativeModel for PerturbedTransitions<G, D> {
    fn start(&self, rng: &mut impl Rng) -> G::State {
        self.simulator.start(rng)
    }

    fn sample(&self, state: &G::State, action: usize, rng: &mut impl Rng) -> Step<G::State> {
        let step = self.simulator.sample(state, action, rng);
        let Some(next) = self.noise.draw(rng) else { return step };
        let terminated = self.actions(&next).len() == 0;
        Step { next, terminated, ..step }
    }
}

/// An environment whose observation is sometimes wrong. Dynamics and costs follow the true state.
///
/// A drawn state is shown only if it offers the same actions as the true one, so that the agent's
/// choice is always legal, and an episode ends when it seems to.
#[derive(Clone, Debug)]
pub struct PerturbedObservations<E, D> {
    simulator: E,
    noise: Noise<D>,
}

impl<E: Simulator, D: Distribution<E::State>> PerturbedObservations<E, D> {
    /// With this `probability`, the observation is drawn from `states`.
    ///
    /// # Errors
    /// If `probability` lies outside `[0, 1]`.
    pub fn new(simulator: E, probability: f64, states: D) -> Result<Self, EnvError> {
        Ok(Self { simulator, noise: Noise::new(probability, states)? })
    }

    fn observe(&self, state: E::State, rng: &mut impl Rng) -> E::State {
        self.noise.draw(rng).filter(|shown| self.actions(shown).eq(self.actions(&state))).unwrap_or(state)
    }
}

impl<E: Environment, D: Distribution<E::State>> Environment for PerturbedObservations<E, D> {
    fn reset(&mut self, rng: &mut impl Rng) -> E::State {
        let state = self.simulator.reset(rng);
        self.observe(state, rng)
    }

    fn step(&mut self, action: usize, rng: &mut impl Rng) -> Step<E::State> {
        let step = self.simulator.step(action, rng);
        Step { next: self.observe(step.next, rng), ..step }
    }
}

impl<E: Resumable, D> Resumable for PerturbedObservations<E, D> {
    type Position = E::Position;

    fn position(&self) -> E::Position {
        self.simulator.position()
    }

    fn resume(&mut self, position: E::Position) {
        self.simulator.resume(position);
    }
}

/// A wrapper has the states and actions of the simulator inside it.
macro_rules! same_states_and_actions {
    ($wrapper:ident) => {
        impl<S: Simulator, D> Simulator for $wrapper<S, D> {
            type State = S::State;

            fn action_count(&self) -> usize {
                self.simulator.action_count()
            }

            fn actions(&self, state: &S::State) -> impl ExactSizeIterator<Item = usize> + Clone {
                self.simulator.actions(state)
            }

            fn objective(&self) -> Objective {
                self.simulator.objective()
            }
        }

        impl<S: Tabular, D> Tabular for $wrapper<S, D> {
            fn state_count(&self) -> usize {
                self.simulator.state_count()
            }
        }
    };
}

same_states_and_actions!(PerturbedTransitions);
same_states_and_actions!(PerturbedObservations);
