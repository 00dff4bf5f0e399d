//! A Python environment as a simulator.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use rand::Rng;
use rmdp::core::Objective;
use rmdp::core::simulator::{Environment, Observed, Simulator, Step, Tabular};

pub type Failure = Arc<Mutex<Option<PyErr>>>;

/// An object whose `reset()` gives a state, and whose `step(action)` gives the next state, the
/// reward, and whether the episode was terminated or truncated.
///
/// A simulator cannot fail. So the first exception goes to `failure`, and from then on the object
/// is left alone and every step ends an episode, until the caller looks.
pub struct Calls {
    object: Py<PyAny>,
    failure: Failure,
    /// The states, or the numbers in an observation.
    size: usize,
    pub actions: usize,
}

impl Calls {
    pub fn new(object: Bound<'_, PyAny>, failure: &Failure) -> PyResult<Self> {
        let (size, actions) = object.getattr("shape")?.extract()?;
        Ok(Self { object: object.unbind(), failure: failure.clone(), size, actions })
    }

    fn call<T>(&self, method: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Option<T> {
        let mut failure = self.failure.lock().ok().filter(|failure| failure.is_none())?;
        Python::attach(|py| method(self.object.bind(py))).map_err(|error| *failure = Some(error)).ok()
    }

    fn reset<State: for<'py> FromPyObjectOwned<'py>>(&self) -> Option<State> {
        self.call(|object| object.call_method0("reset")?.extract().map_err(Into::into))
    }

    fn step<State: for<'py> FromPyObjectOwned<'py>>(
        &self,
        action: usize,
        any: impl FnOnce() -> State,
    ) -> Step<State> {
        let step = self.call(|object| object.call_method1("step", (action,))?.extract());
        let (next, reward, terminated, truncated) = step.unwrap_or_else(|| (any(), 0.0, true, false));
        Step { next, cost: Objective::Maximize.signed(reward), terminated, truncated }
    }
}

/// An environment whose states are numbers.
pub struct Numbers(pub Calls);

impl Simulator for Numbers {
    type State = usize;

    fn action_count(&self) -> usize {
        self.0.actions
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Tabular for Numbers {
    fn state_count(&self) -> usize {
        self.0.size
    }
}

impl Environment for Numbers {
    fn reset(&mut self, _: &mut impl Rng) -> usize {
        self.0.reset().unwrap_or(0)
    }

    fn step(&mut self, action: usize, _: &mut impl Rng) -> Step<usize> {
        self.0.step(action, || 0)
    }
}

/// The numbers that a network takes, and whether each action is allowed.
type Observation = (Vec<f64>, Vec<bool>);

/// An environment whose states are observations.
pub struct Vectors(pub Calls);

impl Vectors {
    fn any(&self) -> Observation {
        (vec![0.0; self.0.size], vec![true; self.0.actions])
    }
}

impl Simulator for Vectors {
    type State = Observation;

    fn action_count(&self) -> usize {
        self.0.actions
    }

    fn actions(&self, (_, allowed): &Observation) -> impl ExactSizeIterator<Item = usize> + Clone {
        (0..allowed.len()).filter(|&action| allowed[action]).collect::<Vec<_>>().into_iter()
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Observed for Vectors {
    fn observation_size(&self) -> usize {
        self.0.size
    }

    fn observe(&self, (numbers, _): &Observation, out: &mut [f64]) {
        out.copy_from_slice(numbers);
    }
}

impl Environment for Vectors {
    fn reset(&mut self, _: &mut impl Rng) -> Observation {
        self.0.reset().unwrap_or_else(|| self.any())
    }

    fn step(&mut self, action: usize, _: &mut impl Rng) -> Step<Observation> {
        self.0.step(action, || self.any())
    }
}
