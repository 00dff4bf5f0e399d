//! Policy-conditioned problems, and their policies that track a belief.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp::core::Stop;
use rmdp::planning::policy_conditioned as planning;
use rmdp::policy_conditioned::{Answer, ProblemOptions, SearchOptions, parse_search_method, parse_slack};

use crate::error::raise;
use crate::frames::Table;
use crate::model::{Model, names};
use crate::options::Options;
use crate::{pickle, worker};

#[pyclass(frozen, module = "rmdp._native")]
pub struct BeliefPolicy(planning::BeliefPolicy);

#[pymethods]
impl BeliefPolicy {
    #[staticmethod]
    fn read(path: PathBuf) -> PyResult<Self> {
        rmdp::io::read_json(&path).map(Self).map_err(raise)
    }

    fn write(&self, path: PathBuf) -> PyResult<()> {
        rmdp::io::write_json(&path, &self.0).map_err(raise)
    }

    /// The action in the last of an episode's `states`, having played this policy in the others.
    fn act(&self, states: Vec<usize>, seed: u64) -> Option<usize> {
        let (mut tracker, mut rng) = (self.0.start(), ChaCha8Rng::seed_from_u64(seed));
        states.into_iter().try_fold(None, |_, state| tracker.act(state, &mut rng).map(Some))?
    }

    #[getter]
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        names(py, self.0.states())
    }

    #[getter]
    fn actions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        names(py, self.0.actions())
    }

    #[getter]
    fn horizon(&self) -> usize {
        self.0.horizon()
    }

    #[new]
    fn restore(bytes: &[u8]) -> PyResult<Self> {
        pickle::restore(bytes).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<pickle::Reduced<'py>> {
        pickle::reduce(py.get_type::<Self>(), &self.0)
    }
}

/// Finds the worst case of the `given` policy, or without one the best policy.
#[pyfunction]
pub fn solve_conditioned<'py>(
    py: Python<'py>,
    source: Table<'py>,
    given: Option<&BeliefPolicy>,
    run_on: Option<&Model>,
    options: Options<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let source = ProblemOptions {
        source: source.into(),
        log: options.take::<Table<'_>>("log")?.map(Into::into),
        kappa_hat: options.vector("kappa_hat")?,
        reference: options.take::<Table<'_>>("reference")?.map(Into::into),
        start: options.take("start")?,
        horizon: options.take("horizon")?,
        lambda: options.take("lambda_")?,
        slack: options.parsed("slack", parse_slack)?,
        columns: options.columns()?,
    };
    let search = SearchOptions {
        grid_nodes: options.take("grid_nodes")?,
        exact_beliefs: options.flag("exact_beliefs")?,
        method: parse_search_method(options.take::<String>("method")?.as_deref(), options.take("step")?)
            .map_err(raise)?,
        starts: options.take("starts")?,
        seed: options.take("seed")?,
        tolerance: options.take("tolerance")?,
        max_iterations: options.take("max_iterations")?,
    };
    let threads = options.finish_with_threads()?;
    search.check(given.is_some()).map_err(raise)?;
    let (given, run_on) =
        (given.map(|policy| policy.0.clone()), run_on.map(Model::with_payoffs).transpose()?);
    let (answer, loaded) = worker::run(py, threads, |interrupt| {
        let loaded = source.load()?;
        Ok((search.run(&loaded, given, run_on, |_| interrupt.poll())?, loaded))
    })?;
    let converged = answer.stop() == Stop::Converged;
    let Answer { policy, worst_case, solution: found, model_return } = answer;
    let (found, kappa_hat) = (found.as_ref(), loaded.statistics.mean);
    let kappa = found.map(|found| found.residual.iter().zip(&kappa_hat).map(|(gap, mean)| mean + gap));
    Ok(fields!(py, {
        policy: BeliefPolicy(policy),
        worst_case_return: worst_case.bound,
        support_only_return: worst_case.support_only,
        model_return: model_return,
        value: found.map(|found| found.value),
        omega: found.map(|found| found.multipliers.clone().into_pyarray(py)),
        kappa: kappa.map(|kappa| kappa.collect::<Vec<_>>().into_pyarray(py)),
        capped: found.map(|found| found.capped),
        kappa_hat: kappa_hat.into_pyarray(py),
        features: loaded.transitions.feature_names,
        converged: converged,
        ignored_columns: PyTuple::new(py, loaded.ignored_columns)?,
    }))
}
