//! A better policy from a log.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rmdp::learning::{Departure, Figure, Withheld};
use rmdp::{FitRequest, ImproveRequest, LoadedLog, LogOptions};

use crate::frames::Table;
use crate::model::Model;
use crate::options::Options;
use crate::policy::Policy;
use crate::worker;

/// A log that has been read, so that options can name its states.
#[pyclass(frozen, module = "rmdp._native")]
pub struct Log(LoadedLog);

#[pymethods]
impl Log {
    #[staticmethod]
    fn load(py: Python<'_>, log: Table<'_>, options: Options<'_>) -> PyResult<Self> {
        let table = |name| Ok::<_, PyErr>(options.take::<Table<'_>>(name)?.map(Into::into));
        let source = LogOptions {
            log: log.into(),
            columns: options.columns()?,
            baseline: table("baseline")?,
            policy: table("policy")?,
            cost_range: options.take("cost_range")?,
        };
        options.finish()?;
        Ok(Self(worker::run(py, None, |_| source.load())?))
    }

    fn outline(&self) -> Model {
        Model(self.0.outline.file.clone())
    }

    /// `outline` is this log's, with any start.
    fn improve<'py>(
        &self,
        py: Python<'py>,
        outline: &Model,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let request = ImproveRequest {
            criterion: options.criterion()?,
            confidence: options.take("confidence")?.unwrap_or(FitRequest::CONFIDENCE),
            known_payoffs: options.flag("known_payoffs")?,
            seed: options.take("seed")?.unwrap_or(0),
        };
        let mut log = self.0.clone();
        log.outline = outline.0.clone().into();
        let improved = worker::run(py, options.finish_with_threads()?, |interrupt| {
            request.run(&log, |_| interrupt.poll())
        })?;
        let found = &improved.found;
        let figures = [found.estimate, found.baseline_estimate, found.difference];
        let parts = |own: Result<Figure, Withheld>| {
            own.ok().map(|own| (own.value, <(f64, f64)>::from(own.interval))).unzip()
        };
        let [(estimate, interval), (baseline_estimate, baseline_interval), (difference, difference_interval)] =
            figures.map(parts);
        let column = |figure: fn(&Departure) -> f64| found.departures.iter().map(figure).collect::<Vec<_>>();
        let counts =
            |count: fn(&Departure) -> Option<u64>| found.departures.iter().map(count).collect::<Vec<_>>();
        Ok(fields!(py, {
            better: found.better,
            estimate: estimate,
            interval: interval,
            baseline_estimate: baseline_estimate,
            baseline_interval: baseline_interval,
            difference: difference,
            difference_interval: difference_interval,
            withheld: figures.into_iter().find_map(Result::err).map(|cause| cause.to_string()),
            guarantee: found.guarantee,
            ignored_columns: PyTuple::new(py, &improved.log.ignored_columns)?,
            summary: improved.to_string(),
            _titles: (improved.headline(), improved.verdict(), improved.payoff()),
            _policy: Policy::new(found.policy.clone(), &improved.outline),
            _departures: fields!(py, {
                state: counts(|own| Some(own.state as u64)),
                action: counts(|own| Some(own.action as u64)),
                step: counts(|own| own.step.map(|step| step as u64)),
                probability: column(|own| own.probability),
                baseline_probability: column(|own| own.baseline_probability),
                logged: counts(|own| Some(own.steps)),
                gain: column(|own| own.gain),
                standard_error: column(|own| own.standard_error),
                visits: column(|own| own.visits),
            }),
        }))
    }
}
