//! Writing tables that read back unchanged.

use std::io::{self, Write};
use std::path::Path;

use rmdp_core::Names;

use crate::file::content_extension;
use crate::labels::guarded;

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
        let label = guarded(names.get(index));
        if label.contains([',', ';', '\t', '"', '\n', '\r']) || label.trim() != label {
            self.cell(format_args!("\"{}\"", label.replace('"', "\"\"")))
        } else {
            self.cell(format_args!("{label}"))
        }
    }

    /// The fewest digits that read back as the same number.
    pub fn number(&mut self, number: f64) -> io::Result<()> {
        if number == 0.0 || (1e-5..1e16).contains(&number.abs()) {
            self.cell(format_args!("{number}"))
        } else {
            self.cell(format_args!("{number:e}"))
        }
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
        self.cell(format_args!("{word}"))
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.row.pop();
        self.row.push(b'\n');
        self.out.write_all(&self.row)?;
        self.row.clear();
        Ok(())
    }

    fn cell(&mut self, text: std::fmt::Arguments<'_>) -> io::Result<()> {
        self.row.write_fmt(text)?;
        self.row.push(self.separator);
        Ok(())
    }
}
