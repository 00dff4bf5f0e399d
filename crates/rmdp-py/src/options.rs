//! Keyword arguments as the options of a request.

use std::collections::BTreeMap;
use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rmdp::core::Objective;
use rmdp::core::model::{Geometry, Metric, Parts};
use rmdp::core::sets::{CarriedSet, Family, Interval};
use rmdp::io::{Columns, ModelFile};
use rmdp::learn::sample_count;
use rmdp::{
    BiasOrigin, CriterionOptions, Error, LoadedModel, Mistake, Request, Selector, SetChoice, SetKind,
    SetOptions, SolverOptions, StateValues, parse_method, parse_support,
};

use crate::error::{bad_input, raise, usage};
use crate::frames::Table;
use crate::own_set::OwnSet;

/// A state by its index, or states and labels by name.
#[derive(FromPyObject)]
pub enum States {
    Index(usize),
    Names(String),
}

impl From<States> for Selector {
    fn from(states: States) -> Self {
        match states {
            States::Index(index) => Self::Index(index),
            States::Names(names) => Self::Names(names),
        }
    }
}

#[derive(FromPyObject)]
enum PerState<'py> {
    Given(PyReadonlyArray1<'py, f64>),
    Table(Table<'py>),
}

/// A set as users name it in a string, as a kind with its radius, or as a name with a `worst_case` method.
#[derive(FromPyObject)]
enum Set {
    Named(String),
    Ball(String, f64),
    Own(String, Py<PyAny>),
}

/// Options that are removed as they are read, so that none is ignored. `None` is one not given.
#[derive(FromPyObject)]
pub struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    pub fn take<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)? else { return Ok(None) };
        self.0.del_item(name)?;
        let wrong = |error: PyErr| usage(format!("{name}: {}", error.value(value.py())));
        value.extract::<Option<T>>().map_err(|error| wrong(error.into()))
    }

    pub fn flag(&self, name: &str) -> PyResult<bool> {
        Ok(self.take(name)?.unwrap_or(false))
    }

    pub fn parsed<T, E: ToString>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        self.take::<String>(name)?.map(|text| parse(&text).map_err(usage)).transpose()
    }

    pub fn vector(&self, name: &str) -> PyResult<Option<Vec<f64>>> {
        Ok(self.take::<PyReadonlyArray1<'py, f64>>(name)?.map(|array| array.as_array().to_vec()))
    }

    pub fn objective(&self) -> PyResult<Option<Objective>> {
        match (self.take::<bool>("maximize")?, self.take::<bool>("minimize")?) {
            (Some(maximize), Some(minimize)) if maximize == minimize => {
                Err(usage("give one of maximize and minimize"))
            }
            (maximize, minimize) => Ok(maximize
                .or(minimize.map(|minimize| !minimize))
                .map(|maximize| if maximize { Objective::Maximize } else { Objective::Minimize })),
        }
    }

    /// A count that may be given as a float, such as `1e6`.
    pub fn samples(&self) -> PyResult<Option<u64>> {
        self.take("samples")?.map(sample_count).transpose().map_err(raise)
    }

    /// Refuses whatever has not been read.
    pub fn finish(self) -> PyResult<()> {
        match self.0.iter().next() {
            Some((name, _)) => Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
            None => Ok(()),
        }
    }

    pub fn columns(&self) -> PyResult<Columns> {
        let roles: BTreeMap<_, _> = self.take("columns")?.unwrap_or_default();
        Ok(Columns { roles: roles.into_iter().collect(), ignored: self.take("ignore")?.unwrap_or_default() })
    }

    pub fn state_values(&self, name: &str) -> PyResult<Option<StateValues>> {
        Ok(self.take(name)?.map(|values| match values {
            PerState::Given(values) => StateValues::Given(values.as_array().to_vec()),
            PerState::Table(table) => StateValues::Table(table.into()),
        }))
    }

    fn states(&self, name: &str) -> PyResult<Option<Vec<Selector>>> {
        Ok(self.take::<Vec<States>>(name)?.map(|states| states.into_iter().map(Into::into).collect()))
    }

    /// Takes the number of threads, as the last option.
    pub fn finish_with_threads(self) -> PyResult<Option<usize>> {
        let threads = self.take("threads")?;
        self.finish().map(|()| threads)
    }

    pub fn request(&self) -> PyResult<Request> {
        let solver = SolverOptions {
            method: self.parsed("method", parse_method)?,
            tolerance: self.take("tolerance")?,
            max_iterations: self.take("max_iterations")?,
            warm_start: self.state_values("warm_start")?,
        };
        Ok(Request { criterion: self.criterion()?, set: self.set()?, solver })
    }

    pub fn criterion(&self) -> PyResult<CriterionOptions> {
        let offset = self.take("offset")?.map(|origin| match origin {
            States::Names(name) if name == "mean" => BiasOrigin::Mean,
            state => BiasOrigin::State(state.into()),
        });
        let criterion = CriterionOptions {
            discount: self.take("discount")?,
            horizon: self.take("horizon")?,
            terminal_values: self.state_values("terminal_values")?,
            average: self.flag("average")?,
            offset,
            reach: self.states("reach")?,
            avoid: self.states("avoid")?,
            reach_objective: self.objective()?,
            until: self.states("until")?,
            total: self.flag("total")?,
        };
        if criterion.reach_objective.is_some() && criterion.reach.is_none() {
            return Err(usage(
                "minimize and maximize apply only with reach: the model gives its payoffs' direction",
            ));
        }
        Ok(criterion)
    }

    pub fn set(&self) -> PyResult<SetOptions> {
        let choice = self.take("set")?.map(|set| match set {
            Set::Named(name) => name.parse(),
            Set::Ball(kind, radius) => kind.parse().map(|kind: SetKind| kind.at(radius)),
            Set::Own(name, method) => Ok(SetChoice::Own(name, Arc::new(OwnSet(method)))),
        });
        Ok(SetOptions {
            choice: choice.transpose().map_err(raise)?,
            support: self.parsed("support", parse_support)?,
            rectangular: self.parsed("rectangular", str::parse)?,
            order: self.take("order")?,
            coordinates: self.take("coordinates")?,
            expected_costs: self.flag("expected_costs")?,
            optimistic: self.flag("optimistic")?,
        })
    }

    /// The parts of a set that are arrays, which the command would find in files.
    pub fn set_arrays(&self, file: &ModelFile) -> PyResult<SetArrays> {
        let family = self.take::<String>("radii_of")?;
        let family = Family::ALL.into_iter().find(|known| Some(known.name()) == family.as_deref());
        let radii = family.zip(self.vector("pair_radii")?);
        let bounds = self.vector("lower")?.zip(self.vector("upper")?);
        let interval = bounds.map(|(lower, upper)| Interval::new(&file.model, lower, upper));
        let interval = interval.transpose().map_err(raise)?.map(CarriedSet::Interval);
        let geometry = self.take::<PyReadonlyArray2<'py, f64>>("points")?.map(|points| {
            let points = points.as_array();
            Geometry::new(points.ncols(), points.iter().copied().collect(), Metric::Euclidean)
        });
        Ok(SetArrays {
            carried: radii.map(|(family, radii)| CarriedSet::Radii { family, radii }).or(interval),
            geometry: geometry.transpose().map_err(bad_input)?,
        })
    }
}

/// What replaces a model's own set and geometry.
pub struct SetArrays {
    carried: Option<CarriedSet>,
    geometry: Option<Geometry>,
}

impl SetArrays {
    /// A copy of `file` for a request to consume.
    pub fn around(self, file: &ModelFile) -> Result<LoadedModel, Error> {
        let mut file = file.clone();
        file.set = self.carried.or(file.set);
        if let geometry @ Some(_) = self.geometry {
            let placed = Parts { geometry, ..file.model.into_parts() }.try_into();
            file.model =
                placed.map_err(|error| Mistake::OutOfRange.error(format!("coordinates: {error}")))?;
        }
        Ok(file.into())
    }
}
