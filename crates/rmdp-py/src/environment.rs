//! A Python environment as a simulator.

use std::sync::Mutex;

use pyo3::prelude::*;
use rand::Rng;
use rmdp::core::Objective;
use rmdp::core::simulator::{Environment, Observed, Simulator, Step, Tabular};

/// An object whose `reset()` gives a state, and whose `step(action)` gives the next state, the
/// reward, and whether the episode was terminated or truncated.
///
/// A simulator cannot fail. So the first exception goes to `failure`, and from then on the object
/// is left alone and every step ends an episode, until the caller looks.
pub struct Calls<'a> {
    pub object: Py<PyAny>,
    pub failure: &'a Mutex<Option<PyErr>>,
}

impl Calls<'_> {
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
pub struct Live<'a> {
    pub states: usize,
    pub actions: usize,
    pub calls: Calls<'a>,
}

impl Simulator for Live<'_> {
    type State = usize;

    fn action_count(&self) -> usize {
        self.actions
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Tabular for Live<'_> {
    fn state_count(&self) -> usize {
        self.states
    }
}

impl Environment for Live<'_> {
    fn reset(&mut self, _: &mut impl Rng) -> usize {
        self.calls.reset().unwrap_or(0)
    }

    fn step(&mut self, action: usize, _: &mut impl Rng) -> Step<usize> {
        self.calls.step(action, || 0)
    }
}

/// The numbers that a network takes, and the actions allowed.
pub type Observation = (Vec<f64>, Vec<usize>);

/// An environment whose states are observations, or without `calls` only its shape.
pub struct Vectors<C> {
    pub inputs: usize,
    pub actions: usize,
    pub calls: C,
}

impl<C> Vectors<C> {
    fn any(&self) -> Observation {
        (vec![0.0; self.inputs], vec![0])
    }
}

impl<C> Simulator for Vectors<C> {
    type State = Observation;

    fn action_count(&self) -> usize {
        self.actions
    }

    fn actions(&self, (_, allowed): &Observation) -> impl ExactSizeIterator<Item = usize> + Clone {
        allowed.iter().copied()
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl<C> Observed for Vectors<C> {
    fn observation_size(&self) -> usize {
        self.inputs
    }

    fn observe(&self, (numbers, _): &Observation, out: &mut [f64]) {
        out.copy_from_slice(numbers);
    }
}

impl Environment for Vectors<Calls<'_>> {
    fn reset(&mut self, _: &mut impl Rng) -> Observation {
        self.calls.reset().unwrap_or_else(|| self.any())
    }

    fn step(&mut self, action: usize, _: &mut impl Rng) -> Step<Observation> {
        self.calls.step(action, || self.any())
    }
}
