//! Learning from the samples of a model, or of a built-in simulator.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rmdp::core::Stop;
use rmdp::learn::{BehaviourPolicy, LearnRequest, parse_parameterization};
use rmdp::learning::{Decay, Schedule};
use rmdp::{Mistake, ModelOptions};

use crate::agent::Agent;
use crate::error::usage;
use crate::model::Model;
use crate::options::Options;
use crate::policy::{Policy, Rule};
use crate::worker;

/// The request, and its budget of samples.
pub fn request(algorithm: &str, options: &Options<'_>) -> PyResult<(LearnRequest, u64)> {
    let request = LearnRequest {
        algorithm: algorithm.parse().map_err(usage)?,
        criterion: options.criterion()?,
        set: options.set()?,
        seed: options.take("seed")?.unwrap_or(0),
        runs: options.take("runs")?.unwrap_or(1),
        step_size: options.vector("step_size")?.as_deref().map(schedule).transpose()?,
        representation: options.parsed("representation", str::parse)?,
        parameterization: options.parsed("parameterization", parse_parameterization)?,
        episode_length: options.take("episode_length")?,
        smoothing: options.take("smoothing")?,
        level_probability: options.take("level_probability")?,
        exploration: options.take("exploration")?,
        behaviour: options
            .take::<Rule<'_>>("behaviour")?
            .map(|rule| rule.read().map(BehaviourPolicy::Given))
            .transpose()?,
        scenarios: (options.take::<Vec<String>>("scenarios")?.into_iter().flatten())
            .map(|name| name.parse().map_err(usage))
            .collect::<PyResult<_>>()?,
    };
    Ok((request, options.samples()?.ok_or_else(|| usage("give a number of samples"))?))
}

fn schedule(numbers: &[f64]) -> PyResult<Schedule> {
    match *numbers {
        [step] => Schedule::constant(step).map_err(usage),
        [initial, rate, power] => Schedule::new(initial, Decay { rate, power }).map_err(usage),
        _ => Err(usage("step_size is one number, or (a, rate, power) for a / (1 + rate n)^power")),
    }
}

/// Learns on `model`, or without one on the built-in simulator that the option `source` names.
#[pyfunction]
pub fn learn<'py>(
    py: Python<'py>,
    model: Option<&Model>,
    algorithm: &str,
    policy: Option<&Policy>,
    options: Options<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let (request, samples) = request(algorithm, &options)?;
    let source = ModelOptions::new(options.take::<PathBuf>("source")?.unwrap_or_default());
    let arrays = model.map(|model| options.set_arrays(&model.0)).transpose()?;
    let policy = policy.zip(model).map(|(policy, model)| policy.complete_for(model)).transpose()?;
    let (save, resume) = (options.take::<PathBuf>("save")?, options.take::<PathBuf>("resume")?);
    let (threads, wants_curve) = (options.take("threads")?, options.flag("curve")?);
    options.finish()?;
    let (learned, curve, exact, policy) = worker::run(py, threads, |interrupt| {
        let study = match arrays.zip(model) {
            Some((arrays, model)) => request.prepare(arrays.around(&model.0)?, policy)?,
            None => request.load(&source, None)?,
        };
        let mut runs = study.runs()?;
        if let Some(path) = &resume {
            runs = runs.resume(path)?;
        }
        let stop = runs.learn(samples, wants_curve, |_| interrupt.poll())?;
        save.map_or(Ok(()), |path| runs.save(&path))?;
        if stop == Stop::Interrupted {
            // The signal's exception takes this one's place, and need not wait for the planner.
            return Err(Mistake::Inapplicable.error(stop.to_string()));
        }
        let learned = runs.learned()?;
        let table = learned.table.as_ref().zip(study.task());
        let policy = table.map(|(table, task)| Policy::new(table.policy.clone(), &task.model));
        Ok((learned, runs.curve().to_vec(), study.exact()?, policy))
    })?;
    let table = learned.table.as_ref();
    let means = table.map_or(&[][..], |table| &table.values);
    let half_widths: Option<Vec<_>> = means.iter().map(|mean| mean.half_width).collect();
    let curve = curve.iter().map(|point| {
        (point.samples, point.estimate.value, point.policy_value.map_or(f64::NAN, |mean| mean.value))
    });
    Ok(fields!(py, {
        _policy: policy,
        value: means.iter().map(|mean| mean.value).collect::<Vec<_>>().into_pyarray(py),
        half_width: half_widths.map(|widths| widths.into_pyarray(py)),
        bias: table.and_then(|table| table.bias.clone()).map(|bias| bias.into_pyarray(py)),
        unvisited: table.map_or(0, |table| table.unvisited),
        samples: learned.overall.samples,
        estimates: learned.by_run.into_pyarray(py),
        policy_value: learned.overall.policy_value.map(|mean| mean.value),
        agents: learned.agents.into_iter().map(Agent).collect::<Vec<_>>(),
        exact: exact,
        curve: wants_curve.then(|| curve.collect::<Vec<_>>()),
    }))
}
