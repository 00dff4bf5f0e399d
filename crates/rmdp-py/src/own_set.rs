//! A set that is written in Python.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rmdp::core::UncertaintySet;
use rmdp::core::sets::{Distribution, Row, Scratch, Support, Worst};

use crate::worker;

/// A function from a row's probabilities and outcomes to a checked reply: its value, error and weights.
pub struct OwnSet(pub Py<PyAny>);

impl UncertaintySet for OwnSet {
    fn support(&self, row: &Row<'_>, _: &mut Scratch, distribution: Option<&mut Distribution>) -> Worst {
        let reply = |py: Python<'_>| {
            let arguments = (PyArray1::from_slice(py, row.nominal), PyArray1::from_slice(py, row.outcomes));
            let (value, error, weights): (f64, f64, PyReadonlyArray1<'_, f64>) =
                self.0.bind(py).call1(arguments)?.extract()?;
            if let Some(distribution) = distribution {
                distribution.assign(weights.as_array().iter().copied());
            }
            Ok(Worst { value, error })
        };
        Python::attach(reply).unwrap_or_else(|error| worker::abandon(error))
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }
}
