//! A Python environment as a simulator.

use std::sync::Mutex;

use pyo3::prelude::*;
use rand::Rng;
use rmdp::core::Objective;
use rmdp::core::simulator::{Environment, Simulator, Step, Tabular};

/// An object whose `reset()` gives a state, and whose `step(action)` gives the next state, the
/// reward, and whether the episode was terminated or truncated.
///
/// A simulator cannot fail. So the first exception goes to `failure`, and from then on the object
/// is left alone and every step ends an episode, until the caller looks.
pub struct Live<'a> {
    pub object: Py<PyAny>,
    pub states: usize,
    pub actions: usize,
    pub failure: &'a Mutex<Option<PyErr>>,
}

impl Live<'_> {
    fn call<T>(&self, method: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Option<T> {
        let mut failure = self.failure.lock().ok().filter(|failure| failure.is_none())?;
        Python::attach(|py| method(self.object.bind(py))).map_err(|error| *failure = Some(error)).ok()
    }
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
        self.call(|object| object.call_method0("reset")?.extract()).unwrap_or(0)
    }

    fn step(&mut self, action: usize, _: &mut impl Rng) -> Step<usize> {
        let step = self.call(|object| object.call_method1("step", (action,))?.extract());
        let (next, reward, terminated, truncated) = step.unwrap_or((0, 0.0, true, false));
        Step { next, cost: Objective::Maximize.signed(reward), terminated, truncated }
    }
}
