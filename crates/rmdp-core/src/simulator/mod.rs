//! What a learner sees in place of a model.
//!
//! An [`Environment`] runs one episode at a time. A [`GenerativeModel`] samples any pair, and
//! [`Episodes`] makes an environment of it. [`Sampler`] makes a generative model of any
//! [`Model`](crate::Model). All randomness comes from the caller.

mod alternating;
mod episodes;
mod features;
mod sampler;

use rand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use alternating::Alternating;
pub use episodes::Episodes;
pub use features::{Features, OneHot};
pub use sampler::Sampler;

use crate::Objective;

/// The result of one action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<State> {
    /// Where it led.
    pub next: State,
    /// What it cost: a negated reward under [`Objective::Maximize`].
    pub cost: f64,
    /// `next` is terminal, and has value 0.
    pub terminated: bool,
    /// A time limit ended the episode. `next` keeps its value, so learners bootstrap from it.
    pub truncated: bool,
}

/// The states and actions of a simulator.
pub trait Simulator {
    /// What the agent observes.
    type State: Clone;

    /// Actions are the numbers below this.
    fn action_count(&self) -> usize;

    /// The actions of `state`, ascending, and none if it is terminal. By default, all of them.
    fn actions(&self, _state: &Self::State) -> impl ExactSizeIterator<Item = usize> + Clone {
        0..self.action_count()
    }

    /// The sign in which results are reported.
    fn objective(&self) -> Objective {
        Objective::Minimize
    }

    /// The number of dynamics that it [alternates](Alternating) between.
    fn scenario_count(&self) -> usize {
        1
    }
}

/// A simulator whose states are the numbers below a count.
pub trait Tabular: Simulator<State = usize> {
    /// The number of states.
    fn state_count(&self) -> usize;
}

/// A simulator whose states show as a few numbers, such as a network takes.
pub trait Observed: Simulator {
    /// The numbers in an observation.
    fn observation_size(&self) -> usize;

    /// Overwrites `out`, which has that length, with the observation of `state`.
    fn observe(&self, state: &Self::State, out: &mut [f64]);
}

/// A simulator that follows one trajectory.
pub trait Environment: Simulator {
    /// Starts an episode. A reset is not a transition.
    fn reset(&mut self, rng: &mut impl Rng) -> Self::State;

    /// Takes one of the current state's actions. Once an episode has terminated or been truncated,
    /// the next call must be [`reset`](Self::reset).
    fn step(&mut self, action: usize, rng: &mut impl Rng) -> Step<Self::State>;

    /// Which of its [scenarios](Simulator::scenario_count) the last step followed.
    fn scenario(&self) -> usize {
        0
    }
}

/// A simulator that can be put in any state.
pub trait GenerativeModel: Simulator {
    /// Draws a state in which an episode starts.
    fn start(&self, rng: &mut impl Rng) -> Self::State;

    /// Draws the result of one of the actions of `state`. It is never truncated.
    fn sample(&self, state: &Self::State, action: usize, rng: &mut impl Rng) -> Step<Self::State>;
}

/// A simulator that a saved run can pick up in mid-episode.
pub trait Resumable {
    /// All that the simulator remembers between steps.
    type Position: Serialize + DeserializeOwned;

    /// Where the simulator is now.
    fn position(&self) -> Self::Position;

    /// Goes back to `position`.
    fn resume(&mut self, position: Self::Position);
}
