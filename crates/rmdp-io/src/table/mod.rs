//! Tables as people save them, read one row at a time.
//!
//! This module knows about separators, titles, quotes and numbers, and nothing about models.

mod columns;
mod frame;
mod header;
mod layout;
mod lines;
mod number;
mod plain;
mod record;
mod runs;
mod writer;

use std::fmt::Display;
use std::io::Read;

pub use columns::Columns;
pub use frame::{Cells, Frame};
pub(crate) use header::{Column, Header, key};
pub(crate) use layout::Layout;
pub(crate) use lines::Lines;
use runs::{Run, Runs};
pub(crate) use writer::Writer;

use crate::error::{Fault, quoted};
use crate::labels::Token;
use number::Numbers;
pub(crate) use number::truth;
use record::Record;

const SHARED_LENGTH: usize = 1 << 17;

/// A table before it is read.
pub(crate) enum Content<'a> {
    Text(&'a mut dyn Read),
    Frame(&'a Frame),
}

/// The rows that are yet to be read.
enum Rest<'a> {
    /// With whether the last plain rows were so many that the next are worth sharing among threads.
    Text(Lines<'a>, bool),
    /// With the first of them.
    Frame(&'a Frame, usize),
}

/// A cursor over the rows below a table's header.
pub(crate) struct Table<'a> {
    rest: Rest<'a>,
    header: Header,
    record: Record,
    line: u64,
    numbers: Numbers,
}

impl<'a> Table<'a> {
    /// Finds the first line that has all the `required` columns, and the separator that it uses.
    pub fn open<const N: usize>(
        content: Content<'a>,
        required: [Column; N],
    ) -> Result<(Self, [usize; N]), Fault> {
        Self::open_with(content, required, &Columns::default())
    }

    /// As [`open`](Self::open), with what the user says of the columns.
    pub fn open_with<const N: usize>(
        content: Content<'a>,
        required: [Column; N],
        given: &Columns,
    ) -> Result<(Self, [usize; N]), Fault> {
        let (header, rest) = match content {
            Content::Text(text) => {
                let mut lines = Lines::new(text);
                (Header::search(&mut lines, &required, given)?, Rest::Text(lines, false))
            }
            Content::Frame(frame) => (frame.header(given)?, Rest::Frame(frame, 0)),
        };
        let mut columns = [0; N];
        for (index, column) in columns.iter_mut().zip(required) {
            *index = header.require(column)?;
        }
        let (line, numbers) = (header.line(), Numbers::new(header.separator()));
        Ok((Self { rest, header, record: Record::default(), line, numbers }, columns))
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Moves to the next row that is neither blank nor a comment. False at the end of the table.
    pub fn advance(&mut self) -> Result<bool, Fault> {
        loop {
            if !self.next_record()? {
                return self.numbers.check_marks().map(|()| false);
            }
            match self.record.width() {
                0 => {}
                1 if self.record.is_comment() => {}
                width if width <= self.header.width() => return Ok(true),
                width => {
                    return Err(self.fault(format!(
                        "the row has {width} cells and the header {}; a cell that contains {:?} needs quotes",
                        self.header.width(),
                        char::from(self.header.separator()),
                    )));
                }
            }
        }
    }

    #[inline]
    fn next_record(&mut self) -> Result<bool, Fault> {
        match &mut self.rest {
            Rest::Text(lines, _) => {
                self.line = lines.number() + 1;
                let Some(line) = lines.next()? else { return Ok(false) };
                let mut closed = self.record.start(line, self.header.separator());
                while !closed {
                    let line =
                        lines.next()?.ok_or_else(|| Fault::at(self.line, "a quote is never closed"))?;
                    closed = self.record.resume(line, self.header.separator());
                }
            }
            Rest::Frame(frame, row) if *row == frame.rows() => return Ok(false),
            Rest::Frame(frame, row) => {
                frame.spell(*row, &mut self.record);
                (self.line, *row) = (line_of(*row), *row + 1);
            }
        }
        Ok(true)
    }

    /// Shows `visit` the runs of plain rows that come next, each with its first line, much faster than
    /// [`advance`](Self::advance) would. It may stop at any row, so call the two in turn.
    #[inline]
    pub fn visit_plain<const L: usize, const N: usize>(
        &mut self,
        layout: &Layout<L, N>,
        mut visit: impl FnMut(&Run<'_, '_, L, N>, u64) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        match &mut self.rest {
            Rest::Text(lines, is_shared) => {
                let (text, mut count, mut at) = (lines.buffered(), 0, 0);
                for piece in
                    Runs::of_pieces(text, layout, &self.numbers, *is_shared && text.len() > SHARED_LENGTH)
                {
                    for run in piece.iter() {
                        visit(&run, lines.number() + count + 1)?;
                        count += 1 + run.ids.len() as u64;
                    }
                    at = piece.end;
                    if !piece.is_whole {
                        break;
                    }
                }
                // The last rows of a block are too near its end to be read as plain ones.
                if text.len() > SHARED_LENGTH {
                    *is_shared = at > SHARED_LENGTH;
                }
                lines.skip(count, at);
            }
            Rest::Frame(frame, row) => {
                let (labels, first_numbers) = (&mut [Token::ZERO; L], &mut [f64::NAN; N]);
                let (ids, numbers) = (&mut Vec::new(), &mut Vec::new());
                while *row < frame.rows() && frame.read_plain(*row, layout, (labels, first_numbers)) {
                    let end = frame.followers(*row, layout, (ids, numbers));
                    visit(
                        &Run { labels, first_numbers, ids, numbers },
                        line_of(std::mem::replace(row, end)),
                    )?;
                    ids.clear();
                    numbers.clear();
                }
            }
        }
        Ok(())
    }

    /// The line on which the row starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// A fault in this row.
    pub fn fault(&self, cause: impl Display) -> Fault {
        Fault::at(self.line, cause)
    }

    /// The text in `column`, which may be blank.
    pub fn cell(&self, column: usize) -> &str {
        self.record.cell(column)
    }

    pub fn is_blank(&self, column: usize) -> bool {
        self.record.cell(column).is_empty()
    }

    /// The text in `column`, which must not be blank.
    #[inline]
    pub fn text(&self, column: usize) -> Result<&str, Fault> {
        match self.record.cell(column) {
            "" => Err(self
                .cell_fault(column, "is empty")
                .with_hint("fill it in on every row, and delete any row of totals")),
            text => Ok(text),
        }
    }

    /// The finite number in `column`.
    #[inline]
    pub fn number(&mut self, column: usize) -> Result<f64, Fault> {
        let text = self.record.cell(column);
        let number = match self.rest {
            Rest::Frame(frame, next) if frame.is_numeric(column) => {
                frame.number(next - 1, column).filter(|number| number.is_finite())
            }
            _ => self.numbers.parse(text, self.line),
        };
        number.ok_or_else(|| match text {
            "" => self.cell_fault(column, "is empty").with_hint("write 0 for none"),
            _ => self
                .cell_fault(column, &format!("holds {}, which is not a finite number", quoted(text)))
                .with_hint("write digits alone, with no currency or unit"),
        })
    }

    /// The truth value in `column`, in any letter case.
    #[inline]
    pub fn flag(&self, column: usize) -> Result<bool, Fault> {
        truth(self.text(column)?).map_err(|complaint| self.cell_fault(column, &complaint))
    }

    /// The count in `column`.
    pub fn count(&self, column: usize) -> Result<f64, Fault> {
        self.header.count(column, self.text(column)?).map_err(|complaint| self.cell_fault(column, &complaint))
    }

    #[cold]
    fn cell_fault(&self, column: usize, complaint: &str) -> Fault {
        self.header.cell_fault(self.line, column, complaint)
    }
}

/// The line of a frame's `row` in its CSV file.
fn line_of(row: usize) -> u64 {
    row as u64 + 2
}
