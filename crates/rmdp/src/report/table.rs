//! Aligned tables for a terminal.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::report::text::printable;

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For names.
    Left,
    /// For numbers.
    Right,
}

/// Rows of text under a header. Cells are made printable, and aligned by their width on screen.
///
/// ```
/// use rmdp::report::table::{Align, Table};
///
/// let mut table = Table::new([("state", Align::Left), ("value", Align::Right)]);
/// table.row(["usé", "1.5"]);
/// assert_eq!(table.to_string(), "state  value\nusé      1.5\n");
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    alignments: Vec<Align>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these headings.
    pub fn new(columns: impl IntoIterator<Item = (impl AsRef<str>, Align)>) -> Self {
        let (header, alignments) =
            columns.into_iter().map(|(heading, align)| (printable(heading.as_ref()), align)).unzip();
        Self { alignments, rows: vec![header] }
    }

    /// Adds a row.
    ///
    /// # Panics
    /// Unless it has one cell for each column.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let row: Vec<_> = cells.into_iter().map(|cell| printable(cell.as_ref())).collect();
        assert_eq!(row.len(), self.alignments.len(), "a row needs one cell for each column");
        self.rows.push(row);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |column: usize| self.rows.iter().map(|row| row[column].width()).fold(0, usize::max);
        let widths: Vec<_> = (0..self.alignments.len()).map(widest).collect();
        for row in &self.rows {
            let cells = row.iter().zip(&widths).zip(&self.alignments).map(|((cell, width), align)| {
                let padding = " ".repeat(width - cell.width());
                match align {
                    Align::Left => format!("{cell}{padding}"),
                    Align::Right => format!("{padding}{cell}"),
                }
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
