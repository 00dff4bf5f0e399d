//! Solving, evaluating, explaining, comparing, and the Blackwell check.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rmdp::core::{Progress, Stop};
use rmdp::io::message::Setting;
use rmdp::planning::{Explanation, Solution};
use rmdp::report::summary::Facts;
use rmdp::{Answer, CompareRequest, EnsembleRequest, Error, Member, Task, Trace};

use crate::error::{raise, usage};
use crate::model::Model;
use crate::options::Options;
use crate::policy::Policy;
use crate::worker;

/// Evaluates `policy`, or without one finds the best.
#[pyfunction]
pub fn solve<'py>(
    py: Python<'py>,
    model: &Model,
    policy: Option<&Policy>,
    explains: bool,
    options: Options<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let (request, arrays) = (options.request()?, options.set_arrays(&model.0)?);
    let wants_worst_case = options.flag("worst_case")?;
    let mut trace = options.flag("trace")?.then(Trace::default);
    let threads = options.finish_with_threads()?;
    if wants_worst_case {
        request.check_worst_case().map_err(raise)?;
    }
    let given = policy.map(|policy| policy.for_model(model)).transpose()?;
    let (answer, worst_case, explained) = worker::run(py, threads, |interrupt| {
        let watch = |progress: &Progress<'_>| {
            trace.iter_mut().for_each(|trace| trace.record(progress));
            interrupt.poll()
        };
        let answer = request.run(arrays.around(&model.0)?, given.as_ref(), watch)?;
        let worst_case = wants_worst_case.then(|| answer.worst_case_model()).transpose()?;
        let explained =
            (explains && interrupt.poll().is_continue()).then(|| explained(&answer)).transpose()?;
        Ok((answer, worst_case, explained))
    })?;
    let fields = solution_fields(py, &answer.task, answer.solution)?;
    fields.set_item("worst_case", worst_case.map(Model::from))?;
    let rows = trace.map(|Trace(rows)| {
        let row = |(iteration, (least, largest), bound): (u64, _, Option<f64>)| {
            [iteration as f64, least, largest, bound.unwrap_or(f64::NAN)]
        };
        Array2::from(rows.into_iter().map(row).collect::<Vec<_>>()).into_pyarray(py)
    });
    fields.set_item("trace", rows)?;
    if let Some((summary, explanation)) = explained {
        fields.update(explanation_fields(py, summary, explanation)?.as_mapping())?;
    }
    Ok(fields)
}

fn explained(answer: &Answer) -> Result<(String, Explanation), Error> {
    let explained = answer.explain()?;
    Ok((format!("{}{explained}", Facts(answer)), explained.explanation))
}

fn explanation_fields(py: Python<'_>, summary: String, found: Explanation) -> PyResult<Bound<'_, PyDict>> {
    let (played, rival, margin): (Vec<_>, Vec<_>, Vec<_>) = found
        .closest()
        .iter()
        .map(|choice| (choice.played as i64, choice.rival as i64, choice.margin))
        .collect();
    Ok(fields!(py, {
        summary: summary,
        initial_value: found.value,
        nominal_value: found.nominal_value,
        action_value_bound: found.error_bound,
        _figures: fields!(py, {
            value: found.action_values.into_pyarray(py),
            visits: found.visits.into_pyarray(py),
            price: found.prices.into_pyarray(py),
        }),
        _choices: (played.into_pyarray(py), rival.into_pyarray(py), margin.into_pyarray(py)),
    }))
}

#[pyfunction]
pub fn bellman_step<'py>(
    py: Python<'py>,
    model: &Model,
    policy: Option<&Policy>,
    options: Options<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let (request, arrays) = (options.request()?, options.set_arrays(&model.0)?);
    let values = options.state_values("values")?.ok_or_else(|| usage("give a value for each state"))?;
    let threads = options.finish_with_threads()?;
    let policy = policy.map(|policy| policy.complete_for(model)).transpose()?;
    let step = worker::run(py, threads, |_| {
        let task = request.prepare(arrays.around(&model.0)?)?;
        let values = values.of(Setting::new("values"), &task.model)?;
        Ok(rmdp::planning::bellman_step(&task.problem(policy.as_ref())?, &values)?)
    })?;
    Ok(fields!(py, {
        value: step.values.into_pyarray(py),
        error_bound: step.error_bound,
        _policy: Policy::new(step.rule.into(), &model.0.model),
    }))
}

#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    model: &Model,
    radii: Vec<f64>,
    options: Options<'py>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let study =
        CompareRequest { request: options.request()?, kind: options.parsed("kind", str::parse)?, radii };
    let arrays = options.set_arrays(&model.0)?;
    let threads = options.finish_with_threads()?;
    let (task, rows) =
        worker::run(py, threads, |interrupt| study.run(arrays.around(&model.0)?, |_| interrupt.poll()))?;
    let rows = rows.into_iter().map(|row| {
        let overall = fields!(py, {
            robust_worst_case: task.overall(&row.robust_policy.worst_case.values),
            robust_nominal: task.overall(&row.robust_policy.nominal.values),
            nominal_worst_case: task.overall(&row.nominal_policy.worst_case.values),
            nominal_nominal: task.overall(&row.nominal_policy.nominal.values),
        });
        Ok(fields!(py, {
            overall: overall,
            robust_worst_case: solution_fields(py, &task, row.robust_policy.worst_case)?,
            robust_nominal: solution_fields(py, &task, row.robust_policy.nominal)?,
            nominal_worst_case: solution_fields(py, &task, row.nominal_policy.worst_case)?,
            nominal_nominal: solution_fields(py, &task, row.nominal_policy.nominal)?,
            differing: row.differing,
            converged: row.stop == Stop::Converged,
        }))
    });
    rows.collect()
}

/// The value of `policy` on `model`, or on each of its scenarios.
#[pyfunction]
pub fn ensemble<'py>(
    py: Python<'py>,
    name: String,
    model: &Model,
    policy: &Policy,
    options: Options<'py>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let study = EnsembleRequest { request: options.request()?, quantiles: Vec::new() };
    let (file, arrays, policy) = (&model.0, options.set_arrays(&model.0)?, policy.for_model(model)?);
    let found = worker::run(py, options.finish_with_threads()?, |interrupt| {
        let models = std::iter::once(arrays.around(file).map(|loaded| (name, loaded)));
        study.run(models, |_| Ok(policy.clone()), |_| interrupt.poll())
    })?;
    let member = |Member { name, value, error_bound, converged }| {
        Ok(fields!(py, { name: name, value: value, error_bound: error_bound, converged: converged }))
    };
    found.members.into_iter().map(member).collect()
}

#[pyfunction]
pub fn blackwell<'py>(
    py: Python<'py>,
    model: &Model,
    policy: Option<&Policy>,
    options: Options<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let (request, arrays) = (options.request()?, options.set_arrays(&model.0)?);
    let threads = options.finish_with_threads()?;
    let policy = policy.map(|policy| policy.complete_for(model)).transpose()?;
    let (task, check) = worker::run(py, threads, |interrupt| {
        let task = request.prepare(arrays.around(&model.0)?)?;
        let check = task.blackwell(policy.as_ref(), |_| interrupt.poll())?;
        Ok((task, check))
    })?;
    let policies = check.policies.into_iter().map(|met| {
        Ok(fields!(py, {
            _policy: Policy::new(met.policy, &task.model),
            discounts: (met.discounts[0], met.discounts[1]),
            gain_gap: met.gap.size,
            average_optimal: met.gap.average_optimal,
        }))
    });
    Ok(fields!(py, {
        threshold: check.threshold,
        optimum: solution_fields(py, &task, check.optimum)?,
        policies: policies.collect::<PyResult<Vec<_>>>()?,
        gain_gap: check.given.map(|given| given.gap.size),
        average_optimal: check.given.map(|given| given.gap.average_optimal),
        optimal_from: check.given.and_then(|given| given.optimal_from),
        converged: check.stop == Stop::Converged,
    }))
}

fn solution_fields<'py>(py: Python<'py>, task: &Task, solution: Solution) -> PyResult<Bound<'py, PyDict>> {
    let (lower, upper) = task.value_bounds(&solution);
    let plane =
        task.model.parts().geometry.as_ref().filter(|geometry| geometry.dimension() == 2).map(|geometry| {
            PyArray1::from_iter(
                py,
                (0..task.model.state_count()).flat_map(|state| geometry.point(state)).copied(),
            )
        });
    Ok(fields!(py, {
        _plane: plane,
        initial_value: task.initial_value(&solution.values),
        initial_range: task.initial_range(&solution.values).filter(|_| task.model.initial_state().is_none()),
        ignored_columns: PyTuple::new(py, &task.ignored_columns)?,
        converged: solution.converged(),
        stop: solution.stop.to_string(),
        iterations: solution.iterations,
        error_bound: solution.error_bound,
        value: solution.values.into_pyarray(py),
        lower: lower.into_pyarray(py),
        upper: upper.into_pyarray(py),
        bias: solution.bias.map(|bias| bias.into_pyarray(py)),
        _policy: Policy::new(solution.policy, &task.model),
    }))
}
