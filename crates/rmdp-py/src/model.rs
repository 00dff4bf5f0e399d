//! A model with its labels and its set: from files and arrays, and back.

use std::path::PathBuf;

use numpy::{
    IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3, PyReadonlyArrayDyn,
};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyRange, PyTuple};
use rmdp::core::sets::CarriedSet;
use rmdp::core::{ModelBuilder, ModelError, Names, Objective, Start};
use rmdp::io::arrays::{self, ArrayError, ArrayOptions};
use rmdp::io::{Format, ModelFile, ReadOptions};
use rmdp::{Input, LoadedModel, ModelOptions};

use crate::error::{bad_input, raise, usage};
use crate::frames::Table;
use crate::options::{Options, States};
use crate::stored_model::StoredModel;
use crate::{pickle, worker};

/// In an array of steps, the entry of a row that holds at every step.
const EVERY_STEP: i64 = -1;

#[pyclass(frozen, module = "rmdp._native")]
pub struct Model(pub ModelFile);

type Indices<'py> = PyReadonlyArray1<'py, i64>;
type Numbers<'py> = PyReadonlyArray1<'py, f64>;

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, source: PathBuf, options: Options<'_>) -> PyResult<Self> {
        let objective = options.objective()?;
        let mut source = ModelOptions {
            format: options.parsed("format", str::parse)?,
            objective,
            normalize: options.flag("normalize")?,
            rewards: options.take("rewards")?.unwrap_or_default(),
            payoffs_optional: options.flag("payoffs_optional")?,
            seed: options.take("seed")?,
            columns: options.columns()?,
            initial: None,
            generated: false,
            source,
        };
        options.finish()?;
        // The question comes later, and may be one of reaching, for which the file needs no rewards.
        source.payoffs_optional |= source.format().is_some_and(Format::is_checker);
        worker::run(py, None, |_| Ok(Self(source.load()?.file)))
    }

    #[staticmethod]
    fn from_table(py: Python<'_>, table: Table<'_>, options: Options<'_>) -> PyResult<Self> {
        let how = ReadOptions {
            normalize: options.flag("normalize")?,
            payoffs_optional: options.flag("payoffs_optional")?,
            columns: options.columns()?,
            ..ReadOptions::default()
        };
        options.finish()?;
        let input = Input::from(table);
        worker::run(py, None, |_| Ok(Self(rmdp::io::read_model(&input, &how)?)))
    }

    #[staticmethod]
    fn from_mdptoolbox(
        p: PyReadonlyArray3<'_, f64>,
        r: PyReadonlyArrayDyn<'_, f64>,
        options: Options<'_>,
    ) -> PyResult<Self> {
        let (py, p, r) = (p.py(), p.as_array(), r.as_array());
        Self::dense(py, options, |options| arrays::from_mdptoolbox(p, r, options))
    }

    #[staticmethod]
    fn from_quantecon(
        q: PyReadonlyArray3<'_, f64>,
        r: PyReadonlyArray2<'_, f64>,
        options: Options<'_>,
    ) -> PyResult<Self> {
        let (py, q, r) = (q.py(), q.as_array(), r.as_array());
        Self::dense(py, options, |options| arrays::from_quantecon(q, r, options))
    }

    /// The columns are equally long, and the indices are not negative.
    #[staticmethod]
    fn from_transitions(
        py: Python<'_>,
        shape: (usize, usize),
        indices: (Indices<'_>, Indices<'_>, Indices<'_>),
        probability: Numbers<'_>,
        payoff: Numbers<'_>,
        options: Options<'_>,
    ) -> PyResult<Self> {
        let objective = options.objective()?.unwrap_or_default();
        let (normalize, endings) = (options.flag("normalize")?, options.take("endings")?);
        let named = |kind, count| {
            Ok::<_, PyErr>(options.take::<Vec<String>>(kind)?.map_or(Names::Numbered(count), Names::Listed))
        };
        let (states, actions) = (named("states", shape.0)?, named("actions", shape.1)?);
        let (step, duration) =
            (options.take::<Indices<'_>>("step")?, options.take::<Numbers<'_>>("duration")?);
        options.finish()?;
        let step = step.as_ref().map(|column| column.as_array());
        let duration = duration.as_ref().map(|column| column.as_array());
        let [state, action, next] = [&indices.0, &indices.1, &indices.2].map(|column| column.as_array());
        let (probability, payoff) = (probability.as_array(), payoff.as_array());
        let build = || -> Result<_, ModelError> {
            let mut builder = ModelBuilder::new(states, actions, objective)?;
            if normalize {
                builder.normalize();
            }
            for row in 0..state.len() {
                let [state, action, next] = [state[row], action[row], next[row]].map(|index| index as usize);
                if let Some(step) = step {
                    builder.at_step((step[row] != EVERY_STEP).then_some(step[row] as usize))?;
                }
                builder.transition(state, action, next, probability[row], payoff[row])?;
                if let Some(duration) = duration {
                    builder.duration(state, action, duration[row]);
                }
            }
            builder.build()
        };
        let model = py.detach(build).map_err(bad_input)?;
        Ok(Self(ModelFile::new(model).with_endings(endings.unwrap_or_default())))
    }

    /// The same model, starting in the listed states and labels, or as the file of that name says.
    fn starting_in(&self, py: Python<'_>, initial: PathBuf) -> PyResult<Self> {
        worker::run(py, None, |_| Ok(Self(LoadedModel::from(self.0.clone()).starting_in(&initial)?.file)))
    }

    /// The same model, starting evenly in these states.
    fn starting_among(&self, py: Python<'_>, states: Vec<States>) -> PyResult<Self> {
        let states: Vec<_> = states.into_iter().map(Into::into).collect();
        worker::run(py, None, |_| Ok(Self(LoadedModel::from(self.0.clone()).starting_among(&states)?.file)))
    }

    /// The same model, with this probability of starting in each state.
    fn starting_with(&self, probabilities: Numbers<'_>) -> PyResult<Self> {
        let start = Start::new(probabilities.as_array().iter().copied().enumerate());
        start.and_then(|start| self.0.clone().with_start(start)).map(Self).map_err(usage)
    }

    /// The probability of starting in each state.
    fn start<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        let model = &self.0.model;
        Some(model.start()?.probabilities(model.state_count()).into_pyarray(py))
    }

    fn terminals(&self) -> Vec<usize> {
        (0..self.0.model.state_count()).filter(|&state| self.0.model.is_terminal(state)).collect()
    }

    fn write(&self, py: Python<'_>, path: PathBuf, options: Options<'_>) -> PyResult<()> {
        let format = options.parsed("format", str::parse)?;
        options.finish()?;
        worker::run(py, None, |_| Ok(rmdp::io::write_model(&path, &self.0, format)?))
    }

    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let ModelFile { model, set, labels, directed, ignored_columns, .. } = &self.0;
        Ok(fields!(py, {
            states: names(py, model.states())?,
            actions: names(py, model.actions())?,
            transition_count: model.transition_count(),
            initial_state: model.initial_state(),
            maximize: directed.then_some(model.objective() == Objective::Maximize),
            labels: labels,
            carried_set: set.as_ref().map(CarriedSet::name),
            ignored_columns: PyTuple::new(py, ignored_columns)?,
        }))
    }

    /// The state and the action of each pair, and any step or duration.
    fn pairs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let model = &self.0.model;
        let (state, action): (Vec<_>, Vec<_>) = (0..model.state_count())
            .flat_map(|state| model.pairs(state).map(move |pair| (state as i64, model.action(pair) as i64)))
            .unzip();
        let columns = fields!(py, { state: state.into_pyarray(py), action: action.into_pyarray(py) });
        if model.last_step().is_some() {
            let steps =
                (0..model.pair_count()).map(|pair| model.step(pair).map_or(EVERY_STEP, |step| step as i64));
            columns.set_item("step", PyArray1::from_iter(py, steps))?;
        }
        if let Some(durations) = model.durations() {
            columns.set_item("duration", PyArray1::from_slice(py, durations))?;
        }
        Ok(columns)
    }

    /// The pair, the next state, the probability and the payoff of each transition.
    fn transitions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let model = self.with_payoffs()?;
        let row = |pair| {
            model.row(pair).map(move |(next, probability, cost)| {
                (pair as i64, next as i64, probability, model.objective().signed(cost))
            })
        };
        let (pair, next, probability, payoff): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
            (0..model.pair_count()).flat_map(row).collect();
        Ok(fields!(py, {
            pair: pair.into_pyarray(py),
            next_state: next.into_pyarray(py),
            probability: probability.into_pyarray(py),
            payoff: payoff.into_pyarray(py),
        }))
    }

    #[new]
    fn restore(bytes: &[u8]) -> PyResult<Self> {
        pickle::restore::<StoredModel<'_>>(bytes)?.try_into().map(Self).map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<pickle::Reduced<'py>> {
        pickle::reduce(py.get_type::<Self>(), &StoredModel::from(&self.0))
    }
}

impl Model {
    /// The model, for a use that needs its payoffs.
    pub fn with_payoffs(&self) -> PyResult<&rmdp::core::Model> {
        self.0.payoff_doubt().map_or(Ok(&self.0.model), |cause| Err(usage(cause)))
    }

    fn dense(
        py: Python<'_>,
        options: Options<'_>,
        build: impl FnOnce(&ArrayOptions<'_>) -> Result<rmdp::core::Model, ArrayError> + Send,
    ) -> PyResult<Self> {
        let terminal: Vec<usize> = options.take("terminal")?.unwrap_or_default();
        let (objective, normalize) = (options.objective()?.unwrap_or_default(), options.flag("normalize")?);
        options.finish()?;
        py.detach(|| build(&ArrayOptions { objective, normalize, terminal: &terminal }))
            .map(Self::from)
            .map_err(bad_input)
    }
}

impl From<rmdp::core::Model> for Model {
    fn from(model: rmdp::core::Model) -> Self {
        Self(ModelFile::new(model))
    }
}

/// A range of numbers, or a tuple of names.
pub fn names<'py>(py: Python<'py>, names: &Names) -> PyResult<Bound<'py, PyAny>> {
    Ok(match names {
        Names::Numbered(count) => PyRange::new(py, 0, *count as isize)?.into_any(),
        Names::Listed(names) => PyTuple::new(py, names)?.into_any(),
    })
}
