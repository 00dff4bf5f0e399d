//! The bytes that stand for an object in a pickle. MessagePack keeps every bit of a number.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::bad_input;

/// Version 2 adds fields to a model, each of which has a default.
const VERSION: u8 = 2;

/// A class, and the argument from which it rebuilds the object.
pub type Reduced<'py> = (Bound<'py, PyType>, (Bound<'py, PyBytes>,));

pub fn reduce<'py>(class: Bound<'py, PyType>, state: &impl Serialize) -> PyResult<Reduced<'py>> {
    let mut bytes = vec![VERSION];
    rmp_serde::encode::write_named(&mut bytes, state).map_err(bad_input)?;
    let bytes = PyBytes::new(class.py(), &bytes);
    Ok((class, (bytes,)))
}

pub fn restore<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    let [1..=VERSION, state @ ..] = bytes else {
        return Err(bad_input("the pickle comes from a later version of rmdp"));
    };
    rmp_serde::from_slice(state).map_err(bad_input)
}
