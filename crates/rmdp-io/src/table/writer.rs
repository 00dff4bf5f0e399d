//! Writing tables that read back unchanged.

use std::io::{self, Write};
use std::path::Path;

use rmdp_core::Names;

use crate::labels::guarded;
use crate::paths::content_extension;

/// Writes a table one cell at a time.
pub(crate) struct Writer<'a> {
    out: &'a mut dyn Write,
    separator: u8,
    row: Vec<u8>,
}

impl<'a> Writer<'a> {
    /// Separates cells by commas, or by tabs if `path` ends in `.tsv`.
    pub fn new(out: &'a mut dyn Write, path: &Path) -> Self {
        Self { out, separator: if content_extension(path) == "tsv" { b'\t' } else { b',' }, row: Vec::new() }
    }

    pub fn header<'t>(&mut self, titles: impl IntoIterator<Item = &'t str>) -> io::Result<()> {
        titles.into_iter().try_for_each(|title| self.word(title))?;
        self.end_row()
    }

    /// A name, in a form that a spreadsheet keeps as text whichever separator it expects.
    pub fn name(&mut self, names: &Names, index: usize) -> io::Result<()> {
        if matches!(names, Names::Numbered(_)) {
            return self.word(itoa::Buffer::new().format(index));
        }
        let label = guarded(names.get(index));
        if label.contains([',', ';', '\t', '"', '\n', '\r']) || label.trim() != label {
            self.word(&format!("\"{}\"", label.replace('"', "\"\"")))
        } else {
            self.word(&label)
        }
    }

    /// The fewest digits that read back as the same number.
    pub fn number(&mut self, number: f64) -> io::Result<()> {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(number);
        self.word(digits.strip_suffix(".0").unwrap_or(digits))
    }

    /// A number, or a blank cell.
    pub fn optional(&mut self, number: Option<f64>) -> io::Result<()> {
        match number {
            Some(number) => self.number(number),
            None => self.word(""),
        }
    }

    /// Text of our own, which needs no quotes.
    pub fn word(&mut self, word: &str) -> io::Result<()> {
        self.row.write_all(word.as_bytes())?;
        self.row.write_all(&[self.separator])
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.row.pop();
        self.row.push(b'\n');
        self.out.write_all(&self.row)?;
        self.row.clear();
        Ok(())
    }
}
