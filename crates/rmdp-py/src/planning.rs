//! Solving, evaluating, comparing, and the Blackwell check.

use numpy::IntoPyArray;
use numpy::ndarray::Array2;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rmdp_cli::request::{CompareRequest, Task, Trace};
use rmdp_core::{Progress, Stop};
use rmdp_planning::{Solution, worst_case_model};

use crate::error::raise;
use crate::model::Model;
use crate::options::Options;
use crate::policy::Policy;
use crate::worker;

/// Refuses a set whose options are out of range or do not fit together.
#[pyfunction]
pub fn check_set(options: Options<'_>) -> PyResult<()> {
    options.set()?.check().map_err(raise)
}

/// Evaluates `policy`, or without one finds the best.
#[pyfunction]
pub fn solve<'py>(
    py: Python<'py>,
    model: &Model,
    policy: Option<&Policy>,
    options: Options<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let (request, arrays) = (options.request()?, options.set_arrays(&model.0)?);
    let wants_worst_case = options.flag("worst_case")?;
    let mut trace = options.flag("trace")?.then(Trace::default);
    let threads = options.take("threads")?;
    options.finish()?;
    if wants_worst_case {
        request.check_worst_case().map_err(raise)?;
    }
    let (policy, open) = policy.map(|policy| policy.for_model(model)).transpose()?.unzip();
    let (task, solution, worst_case) = worker::run(py, threads, |interrupt| {
        let task = request.prepare(arrays.around(&model.0)?)?;
        let problem = task.problem(policy.as_ref())?;
        let watch = |progress: &Progress<'_>| {
            trace.iter_mut().for_each(|trace| trace.record(progress));
            interrupt.poll()
        };
        let solution = request.solver.solver(watch).solve_open(&problem, &open.unwrap_or_default())?;
        let worst_case = wants_worst_case.then(|| worst_case_model(&problem, &solution)).transpose()?;
        Ok((task, solution, worst_case))
    })?;
    let fields = solution_fields(py, &task, solution)?;
    fields.set_item("worst_case", worst_case.map(Model::from))?;
    let rows = trace.map(|Trace(rows)| {
        let row = |(iteration, (least, largest), bound): (u64, _, Option<f64>)| {
            [iteration as f64, least, largest, bound.unwrap_or(f64::NAN)]
        };
        Array2::from(rows.into_iter().map(row).collect::<Vec<_>>()).into_pyarray(py)
    });
    fields.set_item("trace", rows)?;
    Ok(fields)
}

#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    model: &Model,
    radii: Vec<f64>,
    options: Options<'py>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let study = CompareRequest { request: options.request()?, radii };
    let arrays = options.set_arrays(&model.0)?;
    let threads = options.take("threads")?;
    options.finish()?;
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

#[pyfunction]
pub fn blackwell<'py>(
    py: Python<'py>,
    model: &Model,
    policy: Option<&Policy>,
    options: Options<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let (request, arrays) = (options.request()?, options.set_arrays(&model.0)?);
    let threads = options.take("threads")?;
    options.finish()?;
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
    Ok(fields!(py, {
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
