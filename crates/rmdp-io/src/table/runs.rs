//! Plain rows in runs, which differ only in one id and the number after it: in a model, the rows of one pair.
//!
//! The rest of such a row is compared, not parsed, and threads share a block of rows.

use memchr::memchr;
use rayon::prelude::*;

use super::layout::Layout;
use super::number::Numbers;
use super::plain::{PlainRow, id};
use crate::labels::Token;

/// The bytes that a thread takes at a time.
const PIECE: usize = 1 << 16;
/// After a row that is nearly the last but for its end, this many rows start runs without being compared.
const PAUSE: usize = 32;

/// The first row of a run. The `ids` and `numbers` are those of the rows that follow it.
pub(crate) struct Run<'r, 't, const L: usize, const N: usize> {
    pub labels: &'r [Token<'t>; L],
    /// NaN where the table has no such column.
    pub first_numbers: &'r [f64; N],
    pub ids: &'r [u32],
    /// None of them is negative.
    pub numbers: &'r [f64],
}

/// The runs in a piece of text.
pub(super) struct Runs<'t, const L: usize, const N: usize> {
    /// Each first row's labels and numbers, and where its followers end.
    firsts: Vec<([Token<'t>; L], [f64; N], usize)>,
    ids: Vec<u32>,
    numbers: Vec<f64>,
    /// Where the rows end in the text, and whether that is the end of the piece.
    pub end: usize,
    pub is_whole: bool,
}

impl<'t, const L: usize, const N: usize> Runs<'t, L, N> {
    /// The plain rows at the start of each piece of `text`, which is one piece unless it `is_shared`.
    pub fn of_pieces(text: &'t str, layout: &Layout<L, N>, marks: &Numbers, is_shared: bool) -> Vec<Self> {
        let line_after = |at: usize| {
            let rest = text.as_bytes().get(at..).unwrap_or_default();
            memchr(b'\n', rest).map_or(text.len(), |end| at + end + 1)
        };
        if !is_shared {
            return vec![Self::read(text, 0..text.len(), layout, marks)];
        }
        let cuts: Vec<usize> =
            std::iter::successors(Some(0), |&at| (at < text.len()).then(|| line_after(at + PIECE))).collect();
        cuts.par_windows(2).map(|cut| Self::read(text, cut[0]..cut[1], layout, marks)).collect()
    }

    fn read(text: &'t str, piece: std::ops::Range<usize>, layout: &Layout<L, N>, marks: &Numbers) -> Self {
        let (bytes, mut row, mut pause) = (text.as_bytes(), PlainRow::new(), 0);
        let (mut at, mut firsts, mut ids, mut numbers) = (piece.start, Vec::new(), Vec::new(), Vec::new());
        while at < piece.end
            && let Some(next) = row.read(text, at, layout, marks)
        {
            let start = std::mem::replace(&mut at, next);
            if let Some(varying) = row.varying.clone().filter(|_| pause == 0) {
                let (before, after, first) =
                    (&bytes[start..varying.start], &bytes[varying.end..next], ids.len());
                // A CR may be the start of a longer ending.
                while at < piece.end
                    && after.ends_with(b"\n")
                    && let Some(rest) = bytes[at..].strip_prefix(before)
                {
                    let Some((id, number, rest)) = follower(rest, after, layout.separator, marks) else {
                        pause = PAUSE * usize::from(ids.len() == first);
                        break;
                    };
                    ids.push(id);
                    numbers.push(number);
                    at = bytes.len() - rest.len();
                }
            }
            pause = pause.saturating_sub(1);
            firsts.push((row.labels, row.numbers, ids.len()));
        }
        Self { firsts, ids, numbers, end: at, is_whole: at >= piece.end }
    }

    pub fn iter(&self) -> impl Iterator<Item = Run<'_, 't, L, N>> {
        let mut start = 0;
        self.firsts.iter().map(move |(labels, first_numbers, end)| {
            let own = std::mem::replace(&mut start, *end)..*end;
            Run { labels, first_numbers, ids: &self.ids[own.clone()], numbers: &self.numbers[own] }
        })
    }
}

/// The id and the number that `rest` starts with, and what is left once the text `after` them has followed.
#[inline(always)]
fn follower<'b>(
    rest: &'b [u8],
    after: &[u8],
    separator: u8,
    marks: &Numbers,
) -> Option<(u32, f64, &'b [u8])> {
    let (id, length) = id(rest).filter(|&(_, length)| rest[length] == separator)?;
    let rest = &rest[length + 1..];
    let (number, length) = marks.parse_plain(rest).filter(|&(number, _)| number >= 0.0)?;
    Some((id, number, rest[length..].strip_prefix(after)?))
}
