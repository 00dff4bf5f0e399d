//! A generative model, run one episode at a time.

use rand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Environment, GenerativeModel, Observed, Resumable, Simulator, Step, Tabular};
use crate::Objective;

/// The [`Environment`] that follows a generative model from its start states. It is still a
/// generative model too.
#[derive(Clone, Debug)]
pub struct Episodes<G: GenerativeModel> {
    model: G,
    time_limit: Option<u64>,
    /// The current state, and the steps taken to reach it.
    position: Option<(G::State, u64)>,
}

impl<G: GenerativeModel> Episodes<G> {
    /// Episodes that end only in a terminal state.
    pub fn new(model: G) -> Self {
        Self { model, time_limit: None, position: None }
    }

    /// Truncates each episode after this many steps.
    #[must_use]
    pub fn with_time_limit(self, steps: u64) -> Self {
        Self { time_limit: Some(steps), ..self }
    }

    /// The generative model.
    pub fn model(&self) -> &G {
        &self.model
    }
}

impl<G: GenerativeModel> Environment for Episodes<G> {
    fn reset(&mut self, rng: &mut impl Rng) -> G::State {
        self.position.insert((self.model.start(rng), 0)).0.clone()
    }

    #[inline]
    fn step(&mut self, action: usize, rng: &mut impl Rng) -> Step<G::State> {
        let (state, steps) = self.position.get_or_insert_with(|| (self.model.start(rng), 0));
        let step = self.model.sample(state, action, rng);
        (*state, *steps) = (step.next.clone(), *steps + 1);
        Step { truncated: !step.terminated && self.time_limit.is_some_and(|limit| *steps >= limit), ..step }
    }
}

impl<G: GenerativeModel> Simulator for Episodes<G> {
    type State = G::State;

    fn action_count(&self) -> usize {
        self.model.action_count()
    }

    #[inline]
    fn actions(&self, state: &G::State) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.model.actions(state)
    }

    fn objective(&self) -> Objective {
        self.model.objective()
    }
}

impl<G: GenerativeModel + Tabular> Tabular for Episodes<G> {
    fn state_count(&self) -> usize {
        self.model.state_count()
    }
}

impl<G: GenerativeModel + Observed> Observed for Episodes<G> {
    fn observation_size(&self) -> usize {
        self.model.observation_size()
    }

    fn observe(&self, state: &G::State, out: &mut [f64]) {
        self.model.observe(state, out);
    }
}

impl<G: GenerativeModel> GenerativeModel for Episodes<G> {
    fn start(&self, rng: &mut impl Rng) -> G::State {
        self.model.start(rng)
    }

    #[inline]
    fn sample(&self, state: &G::State, action: usize, rng: &mut impl Rng) -> Step<G::State> {
        self.model.sample(state, action, rng)
    }
}

impl<G: GenerativeModel<State: Serialize + DeserializeOwned>> Resumable for Episodes<G> {
    type Position = Option<(G::State, u64)>;

    fn position(&self) -> Self::Position {
        self.position.clone()
    }

    fn resume(&mut self, position: Self::Position) {
        self.position = position;
    }
}
