//! A model from a log, and a log from a model.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rmdp::io::ModelFile;
use rmdp::{FitRequest, FittedLog, SimulateRequest, parse_shape};

use crate::frames::Table;
use crate::model::Model;
use crate::options::Options;
use crate::policy::Policy;
use crate::worker;

#[pyfunction]
pub fn fit<'py>(py: Python<'py>, log: Table<'py>, options: Options<'py>) -> PyResult<Bound<'py, PyDict>> {
    let request = FitRequest {
        log: log.into(),
        confidence: options.take("confidence")?.unwrap_or(FitRequest::CONFIDENCE),
        shape: options.parsed("set", parse_shape)?.unwrap_or_default(),
        successors: options.take::<Table<'_>>("successors")?.map(Into::into),
        cost_range: options.take("cost_range")?,
        known_payoffs: options.flag("known_payoffs")?,
        baseline: options.take::<Table<'_>>("baseline")?.map(Into::into),
        columns: options.columns()?,
    };
    options.finish()?;
    let FittedLog { fitted, log } = worker::run(py, None, |_| request.run())?;
    let sign = |cost| fitted.model.objective().signed(cost);
    let (visits, radius, mean): (Vec<_>, Vec<_>, Vec<_>) =
        fitted.evidence.iter().map(|pair| (pair.visits as i64, pair.radius, sign(pair.mean_cost))).collect();
    Ok(fields!(py, {
        never_left: fitted.never_left().collect::<Vec<_>>(),
        ignored_columns: PyTuple::new(py, log.ignored_columns)?,
        plain: Model::from(fitted.plain_model()),
        visits: visits.into_pyarray(py),
        radius: radius.into_pyarray(py),
        mean: mean.into_pyarray(py),
        cost_range: (fitted.payoff_range[0], fitted.payoff_range[1]),
        model: Model(ModelFile { set: Some(fitted.set), ..ModelFile::new(fitted.model) }),
    }))
}

#[pyfunction]
pub fn simulate(
    py: Python<'_>,
    model: &Model,
    policy: Option<&Policy>,
    out: PathBuf,
    options: Options<'_>,
) -> PyResult<()> {
    let request = SimulateRequest {
        samples: options.samples()?,
        episodes: options.take("episodes")?,
        horizon: options.take("horizon")?,
        seed: options.take("seed")?.unwrap_or(0),
    };
    options.finish()?;
    let policy = policy.map(|policy| policy.complete_for(model)).transpose()?;
    let model = model.with_payoffs()?;
    let loaded = model.clone().into();
    worker::run(py, None, |interrupt| request.write(&loaded, policy, &out, || interrupt.poll()).map(drop))
}
