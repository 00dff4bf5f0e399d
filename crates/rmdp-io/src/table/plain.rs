//! Rows as programs write them, parsed in one pass where they lie.
//!
//! A plain row is one line with a cell for each column and no quotes, whose labels and numbers have
//! no spaces around them, and whose numbers are finite and have no mark but a decimal point. Nothing
//! here reports a fault: any other line is left for [`Table::advance`](super::Table::advance).

use std::ops::Range;

use super::layout::{LEADING_CELLS, Layout, Role};
use super::number::Numbers;
use crate::labels::{Label, Token};

/// Enough bytes for a number of 17 digits and whatever ends it.
type Window = [u8; 32];

/// Text that an earlier row held, and that need not be parsed again if this row repeats it.
#[derive(Clone, Copy)]
struct Precedent<'t> {
    window: &'t Window,
    /// Without the byte that ends the text, which must agree as well.
    length: usize,
}

impl Precedent<'_> {
    const NONE: Self = Self { window: &[0; _], length: usize::MAX };

    #[inline]
    fn is_repeated_in(self, window: &Window) -> bool {
        let words = self.window.as_chunks().0.iter().zip(window.as_chunks().0);
        let differences = words.map(|(a, b)| u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b));
        let first = differences.enumerate().find(|&(_, bits)| bits != 0);
        let agreeing =
            first.map_or(window.len(), |(word, bits)| 8 * word + bits.trailing_zeros() as usize / 8);
        agreeing > self.length
    }
}

/// The cells that a [`Layout`] names, in its order.
pub(super) struct PlainRow<'t, const L: usize, const N: usize> {
    pub labels: [Token<'t>; L],
    /// NaN where the table has no such column.
    pub numbers: [f64; N],
    /// Where the two cells lie that vary within a run.
    pub varying: Option<Range<usize>>,
    lead: Precedent<'t>,
    spellings: [Precedent<'t>; N],
}

impl<'t, const L: usize, const N: usize> PlainRow<'t, L, N> {
    pub(super) fn new() -> Self {
        Self {
            labels: [Token::ZERO; L],
            numbers: [f64::NAN; N],
            varying: None,
            lead: Precedent::NONE,
            spellings: [Precedent::NONE; N],
        }
    }

    /// Reads the line that starts at `start` in `text`, if it is plain, and says where the next starts.
    #[inline]
    pub(super) fn read(
        &mut self,
        text: &'t str,
        start: usize,
        layout: &Layout<L, N>,
        numbers: &Numbers,
    ) -> Option<usize> {
        let (bytes, separator) = (text.as_bytes(), layout.separator);
        let window = bytes[start..].first_chunk()?;
        let (mut column, mut at) = match self.lead.is_repeated_in(window) {
            true => (LEADING_CELLS, start + self.lead.length + 1),
            false => (0, start),
        };
        let mut varying_start = start;
        loop {
            let rest = &bytes[at..];
            varying_start = if layout.varying == Some(column) { at } else { varying_start };
            at += match *layout.roles.get(column)? {
                Role::Label(slot) => {
                    let (label, length) = match id(rest) {
                        Some((id, length)) if ends_cell(rest[length], separator) => (Label::Id(id), length),
                        _ => name(&text[at..], separator)?,
                    };
                    self.labels[slot] = Token::Spelt(label);
                    length
                }
                Role::Number(slot) => self.number(slot, rest, numbers)?,
                Role::Blank => 0,
                Role::Ignored => cell_length(rest, separator)?,
            };
            if layout.varying.is_some_and(|varying| varying + 1 == column) {
                self.varying = Some(varying_start..at);
            }
            let end = *bytes.get(at)?;
            (column, at) = (column + 1, at + 1);
            let complete = column == layout.roles.len();
            match end {
                _ if end == separator && column == LEADING_CELLS => {
                    self.lead = Precedent { window, length: at - 1 - start };
                }
                _ if end == separator => {}
                b'\n' if complete => return Some(at),
                b'\r' if complete => return Some(at + usize::from(bytes.get(at) == Some(&b'\n'))),
                _ => return None,
            }
        }
    }

    /// Reads the number that `rest` starts with, and gives its length.
    #[inline]
    fn number(&mut self, slot: usize, rest: &'t [u8], numbers: &Numbers) -> Option<usize> {
        let (window, above) = (rest.first_chunk()?, self.spellings[slot]);
        if above.is_repeated_in(window) {
            return Some(above.length);
        }
        let (number, length) = numbers.parse_plain(rest)?;
        (self.numbers[slot], self.spellings[slot]) = (number, Precedent { window, length });
        Some(length)
    }
}

/// The integer of up to seven digits, without leading zeros, that `rest` starts with, and its length.
///
/// Eight bytes are converted at once, since a loop over digits mispredicts where it ends.
#[inline]
pub(super) fn id(rest: &[u8]) -> Option<(u32, usize)> {
    const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*rest.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'));
    // Adding 118 sets the top bit of a byte above 9. Carries reach only bytes after the first such.
    let others = (digits.wrapping_add(EACH_BYTE * 118) | digits) & (EACH_BYTE * 128);
    let length = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) || (rest[0] == b'0' && length > 1) {
        return None;
    }
    let digits = digits << (64 - 8 * length);
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours * 10_000 + (fours >> 32)) as u32, length))
}

/// The label that `rest` starts with, and its length, if it is neither empty nor padded.
#[inline]
fn name(rest: &str, separator: u8) -> Option<(Label<'_>, usize)> {
    let name = &rest[..cell_length(rest.as_bytes(), separator)?];
    (!name.is_empty() && name.trim().len() == name.len()).then(|| (Label::of(name), name.len()))
}

/// The bytes before the end of the cell, or before a quote.
#[inline]
fn cell_length(rest: &[u8], separator: u8) -> Option<usize> {
    rest.iter().position(|&byte| ends_cell(byte, separator) || byte == b'"')
}

#[inline]
fn ends_cell(byte: u8, separator: u8) -> bool {
    byte == separator || byte == b'\n' || byte == b'\r'
}
