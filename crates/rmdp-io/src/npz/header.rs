//! The header of one `.npy` array: its element type, order and shape.

use std::io::{self, Read, Write};

use serde::Deserialize;

const MAGIC: &[u8; 6] = b"\x93NUMPY";

/// NumPy's own limit on a header's length.
const LONGEST: u32 = 10_000;

#[derive(Deserialize)]
pub(super) struct Header {
    /// Byte order, kind and size, such as `<f8`.
    pub descr: String,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
}

impl Header {
    /// The header, and its length in bytes.
    pub fn read(source: &mut impl Read) -> io::Result<(Self, u64)> {
        let malformed = || io::Error::other("it is not a NumPy array of plain numbers or text");
        let (mut start, mut length) = ([0; 8], [0; 4]);
        source.read_exact(&mut start)?;
        let width = match start.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => return Err(malformed()),
        };
        source.read_exact(&mut length[..width])?;
        let length = u32::from_le_bytes(length);
        if length > LONGEST {
            return Err(malformed());
        }
        let mut text = String::new();
        source.take(length.into()).read_to_string(&mut text)?;
        // For a plain array, the Python literal is JSON but for its spelling.
        let spellings = [
            (" ", ""),
            ("'", "\""),
            ("(", "["),
            (",)", ")"),
            (")", "]"),
            (",}", "}"),
            ("True", "true"),
            ("False", "false"),
        ];
        let json = spellings.iter().fold(text, |text, (python, json)| text.replace(python, json));
        let header = serde_json::from_str(&json).map_err(|_| malformed())?;
        Ok((header, (start.len() + width) as u64 + u64::from(length)))
    }

    /// Writes a header for C order, padded as NumPy pads it.
    pub fn write(out: &mut impl Write, descr: &str, shape: &[usize]) -> io::Result<()> {
        let shape: String = shape.iter().map(|length| format!("{length},")).collect();
        let text = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({shape})}}");
        let width = (text.len() + 11).next_multiple_of(64) - 11;
        out.write_all(MAGIC)?;
        out.write_all(&[1, 0])?;
        out.write_all(&(width as u16 + 1).to_le_bytes())?;
        writeln!(out, "{text:width$}")
    }
}
