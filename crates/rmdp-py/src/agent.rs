//! A network that has learned on a live environment.

use std::sync::Mutex;

use pyo3::prelude::*;
use rmdp::learning::DeepQ;
use serde::{Deserialize, Serialize};

use crate::environment::{Calls, Observation, Vectors};
use crate::error::raise;
use crate::learning::{request, run_live};
use crate::options::Options;
use crate::pickle;

#[pyclass(frozen, module = "rmdp._native")]
#[derive(Serialize, Deserialize)]
pub struct Agent {
    learner: DeepQ,
    actions: usize,
}

#[pymethods]
impl Agent {
    #[new]
    fn restore(bytes: &[u8]) -> PyResult<Self> {
        pickle::restore(bytes)
    }

    /// Learns on the calling thread, since an environment may own a window or thread-local state. Gives the samples too.
    #[staticmethod]
    fn learn(environment: Bound<'_, PyAny>, options: Options<'_>) -> PyResult<(Self, u64)> {
        let (request, samples) = request("deep-q", &options)?;
        options.finish()?;
        let (inputs, actions) = environment.getattr("shape")?.extract()?;
        let failure = Mutex::new(None);
        let mut live =
            Vectors { inputs, actions, calls: Calls { object: environment.unbind(), failure: &failure } };
        let mut training = request.deep_q(&live).map_err(raise)?;
        run_live(samples, &failure, |total| training.run_to(&mut live, total).map(drop))?;
        Ok((Self { learner: training.learner().clone(), actions }, samples))
    }

    /// The best action with its worst-case value, unless none is allowed.
    fn best(&self, observation: Observation) -> PyResult<Option<(usize, f64)>> {
        let shape = Vectors { inputs: observation.0.len(), actions: self.actions, calls: () };
        self.learner.best(&shape, &observation).map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<pickle::Reduced<'py>> {
        pickle::reduce(py.get_type::<Self>(), self)
    }
}
