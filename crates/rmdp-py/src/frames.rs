//! A data frame's columns as a CSV file, so that a frame is read by the same rules as a file.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use compact_str::CompactString;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// The bytes that are written at a time.
const BLOCK: usize = 1 << 18;

#[derive(FromPyObject)]
pub enum Column<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    /// NaN is a blank.
    Numbers(PyReadonlyArray1<'py, f64>),
    /// Each row's index among some texts, or −1 for a blank.
    Texts(PyReadonlyArray1<'py, i64>, Vec<String>),
}

enum Cells<'c> {
    Integers(&'c [i64]),
    /// With the bits of the last number, which the next often repeats, and its text.
    Numbers(&'c [f64], u64, Vec<u8>),
    Texts(&'c [i64], Vec<CompactString>),
}

impl Cells<'_> {
    #[inline]
    fn write(&mut self, row: usize, out: &mut Vec<u8>) {
        match self {
            Self::Integers(cells) => out.extend_from_slice(itoa::Buffer::new().format(cells[row]).as_bytes()),
            Self::Numbers(cells, _, _) if cells[row].is_nan() => {}
            Self::Numbers(cells, last, text) => {
                if std::mem::replace(last, cells[row].to_bits()) != *last {
                    text.clear();
                    text.extend_from_slice(zmij::Buffer::new().format(cells[row]).as_bytes());
                }
                out.extend_from_slice(text);
            }
            Self::Texts(codes, texts) => {
                out.extend_from_slice(texts.get(codes[row] as usize).map_or(b"", CompactString::as_bytes));
            }
        }
    }
}

fn quoted(text: &str) -> String {
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.to_owned()
    }
}

/// Writes these `columns`, each of which is contiguous and has this many `rows`.
#[pyfunction]
pub fn write_frame(
    py: Python<'_>,
    path: PathBuf,
    titles: Vec<String>,
    columns: Vec<Column<'_>>,
    rows: usize,
) -> PyResult<()> {
    let mut cells = Vec::new();
    for column in &columns {
        cells.push(match column {
            Column::Integers(cells) => Cells::Integers(cells.as_slice()?),
            Column::Numbers(cells) => Cells::Numbers(cells.as_slice()?, f64::NAN.to_bits(), Vec::new()),
            Column::Texts(codes, texts) => {
                Cells::Texts(codes.as_slice()?, texts.iter().map(|text| quoted(text).into()).collect())
            }
        });
    }
    let write = || -> io::Result<()> {
        let (mut file, titles): (_, Vec<_>) =
            (File::create(path)?, titles.iter().map(|title| quoted(title)).collect());
        let mut text = titles.join(",").into_bytes();
        for row in 0..rows {
            for (place, column) in cells.iter_mut().enumerate() {
                text.push(if place == 0 { b'\n' } else { b',' });
                column.write(row, &mut text);
            }
            if text.len() >= BLOCK {
                file.write_all(&text)?;
                text.clear();
            }
        }
        text.push(b'\n');
        file.write_all(&text)
    };
    Ok(py.detach(write)?)
}
