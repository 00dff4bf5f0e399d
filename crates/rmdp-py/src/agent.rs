//! The networks that a deep learner has learned.

use pyo3::prelude::*;
use rmdp::learning::Decision;

use crate::error::raise;
use crate::pickle;

#[pyclass(frozen, module = "rmdp._native")]
pub struct Agent(pub rmdp::learning::Agent);

/// The likeliest action, the value, and each action's probability and value.
type Decided = (usize, f64, Vec<f64>, Vec<f64>);

#[pymethods]
impl Agent {
    #[new]
    fn restore(bytes: &[u8]) -> PyResult<Self> {
        pickle::restore(bytes).map(Self)
    }

    /// The numbers in an observation, and the actions.
    #[getter]
    fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    fn decide(&self, observation: Vec<f64>, allowed: Vec<bool>) -> PyResult<Option<Decided>> {
        let decision = self.0.decide(&observation, &allowed).map_err(raise)?;
        Ok(decision.map(|Decision { action, value, probabilities, action_values }| {
            (action, value, probabilities, action_values)
        }))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<pickle::Reduced<'py>> {
        pickle::reduce(py.get_type::<Self>(), &self.0)
    }
}
