//! Rust's errors as Python's exceptions.

use std::io::{self, ErrorKind};

use pyo3::exceptions::PyValueError;
use pyo3::{PyErr, create_exception};

create_exception!(rmdp, Error, PyValueError, "A model, a policy or a file is at fault.");
create_exception!(rmdp, UsageError, Error, "An option is missing, out of range, or does not apply.");

/// What a decoder reports of a damaged file, which is no `OSError`.
const MALFORMED: [ErrorKind; 3] = [ErrorKind::InvalidData, ErrorKind::InvalidInput, ErrorKind::UnexpectedEof];

pub fn raise(error: impl Into<rmdp::Error>) -> PyErr {
    match error.into() {
        rmdp::Error::File(error)
            if let Some(kind) = error.io_kind()
                && !MALFORMED.contains(&kind) =>
        {
            io::Error::new(kind, error.to_string()).into()
        }
        error if error.is_usage() => usage(error),
        error => bad_input(error),
    }
}

pub fn bad_input(message: impl ToString) -> PyErr {
    Error::new_err(message.to_string())
}

pub fn usage(message: impl ToString) -> PyErr {
    UsageError::new_err(message.to_string())
}
