//! Keyword arguments as the options of a request.

use std::collections::BTreeMap;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rmdp_cli::request::learn::parse_samples;
use rmdp_cli::request::{
    ColumnOptions, CriterionOptions, Error, LoadedModel, Request, SetOptions, SolverOptions, TerminalValues,
    parse_method, parse_support,
};
use rmdp_core::Objective;
use rmdp_core::model::{Geometry, Metric, Parts};
use rmdp_core::sets::{CarriedSet, Family, Interval};
use rmdp_io::ModelFile;

use crate::error::{bad_input, raise, usage};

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
        let count = self.take::<f64>("samples")?.map(|count| parse_samples(&count.to_string()));
        count.transpose().map_err(|error| usage(format!("samples: {error}")))
    }

    /// Refuses whatever has not been read.
    pub fn finish(self) -> PyResult<()> {
        match self.0.iter().next() {
            Some((name, _)) => Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
            None => Ok(()),
        }
    }

    pub fn columns(&self) -> PyResult<ColumnOptions> {
        let roles: BTreeMap<_, _> = self.take("columns")?.unwrap_or_default();
        Ok(ColumnOptions {
            columns: roles.into_iter().collect(),
            ignore: self.take("ignore")?.unwrap_or_default(),
        })
    }

    pub fn request(&self) -> PyResult<Request> {
        let solver = SolverOptions {
            method: self.parsed("method", parse_method)?,
            tolerance: self.take("tolerance")?,
            max_iterations: self.take("max_iterations")?,
        };
        Ok(Request { criterion: self.criterion()?, set: self.set()?, solver })
    }

    pub fn criterion(&self) -> PyResult<CriterionOptions> {
        let terminal_file = self.take("terminal_file")?.map(TerminalValues::File);
        let criterion = CriterionOptions {
            discount: self.take("discount")?,
            horizon: self.take("horizon")?,
            terminal_values: self.vector("terminal_values")?.map(TerminalValues::Given).or(terminal_file),
            average: self.flag("average")?,
            offset: self.take("offset")?,
            reach: self.take("reach")?,
            avoid: self.take("avoid")?,
            reach_objective: self.objective()?,
            until: self.take("until")?,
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
        Ok(SetOptions {
            choice: self.parsed("set", str::parse)?,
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
            file.model = placed.map_err(|error| Error::Usage(format!("coordinates: {error}")))?;
        }
        Ok(file.into())
    }
}
