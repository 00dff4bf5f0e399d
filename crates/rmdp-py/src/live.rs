//! Learning in live environments. It stays on the calling thread, since one may own a window or thread-local state.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rmdp::core::DecisionRule;
use rmdp::learn::{Mean, Outcome};

use crate::agent::Agent;
use crate::environment::{Calls, Failure, Numbers, Vectors};
use crate::error::raise;
use crate::learning::request;
use crate::options::Options;
use crate::policy::{Policy, Rule};

/// The steps between looks at whether an environment has failed.
const SLICE: u64 = 1000;

#[pyclass(unsendable, module = "rmdp._native")]
pub struct LiveRuns {
    runs: rmdp::learn::LiveRuns<'static>,
    failure: Failure,
    #[pyo3(get)]
    total: u64,
    actions: usize,
}

#[pymethods]
impl LiveRuns {
    /// `scenarios(run)` gives the environments of that run.
    #[new]
    fn new(
        scenarios: Bound<'_, PyAny>,
        algorithm: &str,
        as_vectors: bool,
        rule: Option<Rule<'_>>,
        options: Options<'_>,
    ) -> PyResult<Self> {
        let ((request, total), failure) = (request(algorithm, &options)?, Failure::default());
        options.finish()?;
        let rule = rule.as_ref().map(Rule::read).transpose()?;
        request.check(rule.is_some()).map_err(raise)?;
        let of_run = |run| {
            let objects = scenarios.call1((run,))?.try_iter()?;
            objects.map(|object| Calls::new(object?, &failure)).collect::<PyResult<Vec<_>>>()
        };
        let calls = (0..request.runs).map(of_run).collect::<PyResult<Vec<_>>>()?;
        let actions = calls.iter().flatten().next().map_or(0, |calls| calls.actions);
        let runs = match as_vectors {
            true => request
                .live_networks(calls.into_iter().map(|run| run.into_iter().map(Vectors).collect()).collect()),
            false => request.live_tables(calls.into_iter().flatten().map(Numbers).collect(), rule.as_ref()),
        };
        Ok(Self { runs: runs.map_err(raise)?, failure, total, actions })
    }

    #[getter]
    fn samples(&self) -> Vec<u64> {
        self.runs.samples()
    }

    /// Takes that run to the curve's next point or to the total, and gives its samples. It stops at the first exception,
    /// after which the run is spoilt.
    fn advance(&mut self, run: usize) -> PyResult<u64> {
        let drawn = self.runs.samples()[run];
        let target = rmdp::learn::next_mark(drawn).min(self.total);
        for slices in 1..=target.saturating_sub(drawn).div_ceil(SLICE) {
            let result = self.runs.run_to(run, target.min(drawn + slices * SLICE));
            let failure = self.failure.lock().ok().and_then(|mut failure| failure.take());
            failure.map_or(result.map_err(raise), Err)?;
        }
        Ok(target)
    }

    /// The fields of a result. `played(state, action)` is the action that stands in for a table's.
    fn fields<'py>(
        &self,
        run: usize,
        played: Option<Bound<'py, PyAny>>,
        py: Python<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let estimate = match self.runs.outcome(run).map_err(raise)? {
            Outcome::Table(estimate) => estimate,
            Outcome::Agent(agent) => return Ok(fields!(py, { _agent: Agent(*agent) })),
            Outcome::MeanReturn(..) => unreachable!("a live environment is not tested"),
        };
        let (mut rule, states) = (estimate.rule, estimate.values.len());
        if let Some(played) = played {
            let of_state =
                |state| rule.action(state).map(|action| played.call1((state, action))?.extract()).transpose();
            rule = DecisionRule::deterministic((0..states).map(of_state).collect::<PyResult<Vec<_>>>()?);
        }
        Ok(fields!(py, {
            _policy: Policy::named(rule.into(), states.into(), self.actions.into()),
            value: estimate.values.into_pyarray(py),
            bias: estimate.bias.map(|bias| bias.into_pyarray(py)),
            unvisited: estimate.unvisited.len(),
        }))
    }

    fn save(&self, path: PathBuf, notes: String) -> PyResult<()> {
        self.runs.save(&path, notes).map_err(raise)
    }

    fn resume(&mut self, path: PathBuf) -> PyResult<String> {
        self.runs.resume(&path).map_err(raise)
    }
}

/// Half the width of the 95% interval around each row's mean.
#[pyfunction]
pub fn half_widths(rows: Vec<Vec<f64>>) -> Vec<Option<f64>> {
    let mean = Mean::over(rows.first().map_or(0, Vec::len));
    rows.iter().map(|row| mean(row).half_width).collect()
}
