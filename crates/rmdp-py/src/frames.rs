//! A path, or a data frame's columns, as the input of a reader.

use std::path::PathBuf;

use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;
use rmdp::Input;
use rmdp::io::{Cells, Frame};

#[derive(FromPyObject)]
pub enum Table<'py> {
    Path(PathBuf),
    Columns(Vec<(String, Column<'py>)>),
}

#[derive(FromPyObject)]
pub enum Column<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    /// NaN is a blank.
    Doubles(PyReadonlyArray1<'py, f64>),
    Singles(PyReadonlyArray1<'py, f32>),
    /// Each row's index among some texts, or −1 for a blank.
    Texts(PyReadonlyArray1<'py, i64>, Vec<String>),
}

impl From<Table<'_>> for Input {
    fn from(table: Table<'_>) -> Self {
        match table {
            Table::Path(path) => Self::File(path),
            Table::Columns(columns) => {
                Self::Frame(Frame::new(columns.into_iter().map(|(title, own)| (title, own.into()))).into())
            }
        }
    }
}

impl From<Column<'_>> for Cells {
    fn from(column: Column<'_>) -> Self {
        match column {
            Column::Integers(cells) => Self::Integers(cells.as_array().to_vec()),
            Column::Doubles(cells) => Self::Numbers(cells.as_array().to_vec()),
            Column::Singles(cells) => Self::Numbers(converted(&cells, as_printed)),
            Column::Texts(codes, texts) => {
                Self::Texts { codes: converted(&codes, |code| code as u32), texts }
            }
        }
    }
}

fn converted<T: Element + Copy, U>(cells: &PyReadonlyArray1<'_, T>, convert: impl Fn(T) -> U) -> Vec<U> {
    cells.as_array().iter().map(|&cell| convert(cell)).collect()
}

/// The double that `single` is printed as, so that 0.1 and 0.9 still sum to 1.
fn as_printed(single: f32) -> f64 {
    zmij::Buffer::new().format(single).parse().expect("a float is printed as one")
}
