//! Splitting a row into cells.
//!
//! Quoting follows RFC 4180, and spaces around a cell or its quotes are dropped.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

#[derive(Default)]
pub(super) struct Record {
    text: String,
    cells: Vec<Range<usize>>,
    /// Where in `text` a quoted cell starts that the line has left open.
    open: Option<usize>,
}

impl Record {
    #[inline]
    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.open = None;
    }

    /// Adds a cell as it is.
    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.cells.push(self.text.len()..self.text.len() + cell.len());
        self.text.push_str(cell);
    }

    /// Reads a row's first line. False if it ends inside quotes.
    #[inline]
    pub fn start(&mut self, line: &str, separator: u8) -> bool {
        self.clear();
        if memchr(b'"', line.as_bytes()).is_some() {
            return self.resume(line, separator);
        }
        let line = line.trim_ascii_end();
        self.text.push_str(line);
        let mut start = 0;
        for end in memchr_iter(separator, line.as_bytes()) {
            self.cells.push(trimmed(line, start..end));
            start = end + 1;
        }
        self.cells.push(trimmed(line, start..line.len()));
        true
    }

    /// Reads a further line of the row. False if it too ends inside quotes.
    pub fn resume(&mut self, mut line: &str, separator: u8) -> bool {
        let separator = char::from(separator);
        loop {
            if self.open.is_none() {
                line = line.trim_start_matches(|c: char| c != separator && c.is_whitespace());
                if let Some(inside) = line.strip_prefix('"') {
                    (self.open, line) = (Some(self.text.len()), inside);
                }
            }
            let start = self.open.unwrap_or(self.text.len());
            while self.open.is_some() {
                let Some((inside, after)) = line.split_once('"') else {
                    self.text.push_str(line);
                    return false;
                };
                self.text.push_str(inside);
                match after.strip_prefix('"') {
                    Some(after) => {
                        self.text.push('"');
                        line = after;
                    }
                    None => (self.open, line) = (None, after),
                }
            }
            let split = line.split_once(separator);
            self.text.push_str(split.map_or(line, |(cell, _)| cell).trim_end());
            self.cells.push(start..self.text.len());
            let Some((_, rest)) = split else { return true };
            line = rest;
        }
    }

    /// The number of cells up to the last one that is not empty.
    #[inline]
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether the row starts with `#`.
    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with('#')
    }

    /// The cell in `column`, which is empty past the row's end.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &self.text[cell.clone()])
    }
}

#[inline]
fn trimmed(line: &str, cell: Range<usize>) -> Range<usize> {
    let bytes = &line.as_bytes()[cell.clone()];
    if bytes.first().is_some_and(u8::is_ascii_graphic) && bytes.last().is_some_and(u8::is_ascii_graphic) {
        return cell;
    }
    let text = line[cell.clone()].trim_start();
    let start = cell.end - text.len();
    start..start + text.trim_end().len()
}
