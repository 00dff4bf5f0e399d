//! A table that is already in memory, column by column, as a data frame is.

use super::columns::Columns;
use super::header::Header;
use super::layout::{Layout, Role};
use super::record::Record;
use crate::error::Fault;
use crate::labels::{Label, Token};

/// The cells of one column of a [`Frame`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// Whole numbers.
    Integers(Vec<i64>),
    /// NaN is a blank.
    Numbers(Vec<f64>),
    /// Texts, each of which is stored once.
    Texts {
        /// Each row's index among the `texts`. Any other number is a blank.
        codes: Vec<u32>,
        /// The distinct texts.
        texts: Vec<String>,
    },
}

impl Cells {
    fn len(&self) -> usize {
        match self {
            Self::Integers(cells) => cells.len(),
            Self::Numbers(cells) => cells.len(),
            Self::Texts { codes, .. } => codes.len(),
        }
    }

    #[inline]
    fn text(&self, row: usize) -> Option<&str> {
        let Self::Texts { codes, texts } = self else { return None };
        texts.get(*codes.get(row)? as usize).map(String::as_str)
    }

    #[inline]
    fn number(&self, row: usize) -> Option<f64> {
        match self {
            Self::Integers(cells) => cells.get(row).map(|&number| number as f64),
            Self::Numbers(cells) => cells.get(row).copied().filter(|number| !number.is_nan()),
            Self::Texts { .. } => None,
        }
    }

    /// The small id in `row`, if the cells are integers.
    #[inline]
    fn id(&self, row: usize) -> Option<Label<'static>> {
        let Self::Integers(cells) = self else { return None };
        Label::of_integer(*cells.get(row)?)
    }

    /// The label in `row`, where the texts of other columns have the indices before `first`.
    #[inline]
    fn token(&self, row: usize, first: u32) -> Option<Token<'_>> {
        let Self::Texts { codes, texts } = self else { return self.id(row).map(Token::Spelt) };
        let code = *codes.get(row)?;
        Some(Token::Interned(first.checked_add(code)?, texts.get(code as usize)?))
    }

    /// Drops the spaces around each text, as a file's reader does, and makes a blank of one that has nothing else.
    fn trim(&mut self) {
        let Self::Texts { codes, texts } = self else { return };
        texts
            .iter_mut()
            .filter(|text| text.trim().len() < text.len())
            .for_each(|text| *text = text.trim().into());
        if texts.iter().any(String::is_empty) {
            let is_empty = |code: u32| texts.get(code as usize).is_some_and(String::is_empty);
            codes.iter_mut().filter(|code| is_empty(**code)).for_each(|code| *code = u32::MAX);
        }
    }

    /// Whether the cell in `row` is known to be the one above it.
    #[inline]
    fn repeats(&self, row: usize) -> bool {
        match self {
            Self::Integers(cells) => cells.get(row) == cells.get(row - 1),
            Self::Numbers(cells) => cells.get(row) == cells.get(row - 1),
            Self::Texts { codes, .. } => codes.get(row) == codes.get(row - 1),
        }
    }
}

/// A table in memory. It is read as its CSV file would be, whose first line has the titles, except that a number
/// which is not text leaves no doubt about its decimal mark.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    titles: Vec<String>,
    columns: Vec<Cells>,
    /// For each column, the number of texts in those before it.
    firsts: Vec<u32>,
    rows: usize,
}

impl Frame {
    /// The table of these columns, each with its title. One that is shorter than another ends in blanks.
    pub fn new(columns: impl IntoIterator<Item = (String, Cells)>) -> Self {
        let (mut frame, mut first) = (Self::default(), 0_u32);
        for (title, mut cells) in columns {
            cells.trim();
            frame.firsts.push(first);
            if let Cells::Texts { texts, .. } = &cells {
                first = first.saturating_add(texts.len().try_into().unwrap_or(u32::MAX));
            }
            frame.rows = frame.rows.max(cells.len());
            frame.titles.push(title.trim().into());
            frame.columns.push(cells);
        }
        frame
    }

    pub(super) fn header(&self, given: &Columns) -> Result<Header, Fault> {
        let numeric = (0..self.columns.len()).filter(|&column| self.is_numeric(column));
        Header::of(self.titles.clone(), numeric.collect(), given)
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn is_numeric(&self, column: usize) -> bool {
        !matches!(self.columns[column], Cells::Texts { .. })
    }

    /// The number in a cell that is neither text nor blank.
    pub(super) fn number(&self, row: usize, column: usize) -> Option<f64> {
        self.columns[column].number(row)
    }

    /// Writes `row` as text.
    pub(super) fn spell(&self, row: usize, record: &mut Record) {
        record.clear();
        for cells in &self.columns {
            match (cells, cells.number(row)) {
                (Cells::Integers(cells), Some(_)) => record.push(itoa::Buffer::new().format(cells[row])),
                (_, Some(number)) => record.push(zmij::Buffer::new().format(number)),
                (_, None) => record.push(cells.text(row).unwrap_or_default()),
            }
        }
    }

    /// Reads the cells of `row` that `layout` names, and says whether the row is [plain](super::plain).
    #[inline]
    pub(super) fn read_plain<'t, const L: usize, const N: usize>(
        &'t self,
        row: usize,
        layout: &Layout<L, N>,
        (labels, numbers): (&mut [Token<'t>; L], &mut [f64; N]),
    ) -> bool {
        self.columns.iter().zip(&self.firsts).zip(&layout.roles).all(|((cells, &first), role)| match *role {
            Role::Label(slot) => cells.token(row, first).map(|label| labels[slot] = label).is_some(),
            Role::Number(slot) => cells
                .number(row)
                .filter(|number| number.is_finite())
                .map(|number| numbers[slot] = number)
                .is_some(),
            Role::Blank => cells.number(row).is_none() && cells.text(row).is_none(),
            Role::Ignored => true,
        })
    }

    /// Adds the id and the number of each row that continues the [run](super::runs) of `first`, and gives its end.
    #[inline]
    pub(super) fn followers<const L: usize, const N: usize>(
        &self,
        first: usize,
        layout: &Layout<L, N>,
        (ids, numbers): (&mut Vec<u32>, &mut Vec<f64>),
    ) -> usize {
        let Some([label, number]) = layout.varying_columns else { return first + 1 };
        let mut row = first + 1;
        while row < self.rows
            && let Some(Label::Id(id)) = self.columns[label].id(row)
            && let Some(weight @ 0.0..f64::INFINITY) = self.columns[number].number(row)
            && layout.steady_columns.iter().all(|&column| self.columns[column].repeats(row))
        {
            ids.push(id);
            numbers.push(weight);
            row += 1;
        }
        row
    }
}
