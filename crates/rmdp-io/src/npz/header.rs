//! The header of one `.npy` array: its element type, order and shape.

use std::io::{self, BufRead, Read, Write};

use ndarray_npy::npy::header::{self as npy, Layout};
use py_literal::Value;

/// NumPy's own limit on a header's length.
const LONGEST: u64 = 10_000;

pub(super) struct Header {
    /// Byte order, kind and size, such as `<f8`.
    pub descr: String,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
}

impl Header {
    /// The header, and its length in bytes.
    pub fn read(source: &mut impl BufRead) -> io::Result<(Self, u64)> {
        let malformed = || io::Error::other("it is not a NumPy array of plain numbers or text");
        // The magic string, the version and the length, which may hold a newline.
        let mut bytes = vec![0; 12];
        source.read_exact(&mut bytes)?;
        source.take(LONGEST).read_until(b'\n', &mut bytes)?;
        // The library allocates the stated length, and takes exponential time over nested brackets.
        let is_long = bytes[6] > 1 && bytes[10..12] != [0, 0];
        if is_long || bytes[10..].iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
            return Err(malformed());
        }
        let Ok(npy::Header { type_descriptor: Value::String(descr), layout, shape }) =
            npy::Header::from_reader(&mut &bytes[..])
        else {
            return Err(malformed());
        };
        Ok((Self { descr, fortran_order: layout.is_fortran(), shape }, bytes.len() as u64))
    }

    /// Writes a header for C order.
    pub fn write(out: &mut impl Write, descr: &str, shape: &[usize]) -> io::Result<()> {
        let (type_descriptor, shape) = (Value::String(descr.into()), shape.to_vec());
        npy::Header { type_descriptor, layout: Layout::Standard, shape }.write(out).map_err(io::Error::other)
    }
}
