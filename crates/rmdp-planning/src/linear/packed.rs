//! A chain in single precision, with its rows side by side in the lanes of vectors.
//!
//! It serves only to solve for a correction, whose own error the next sweep finds.

use rmdp_core::Model;
use rmdp_core::kernel::{gather_gaps, vectorized};

use super::chain::Rows;
use super::column::{Column, LANES};
use super::diagonals::Diagonals;

/// Longer rows fill vectors by themselves.
const WIDEST: usize = 128;

/// Rows that are padded to one width.
#[derive(Default)]
pub(crate) struct Packed {
    width: usize,
    columns: Vec<Column>,
    /// The rows that are wider, which are 0 in the columns.
    pub rest: Rows,
    /// Once they are [compact](Self::compact): each one's end among the entries, which are a target and a weight.
    ends: Vec<usize>,
    entries: Vec<(u32, f32)>,
    diagonals: Diagonals,
    has_diagonals: bool,
}

impl Packed {
    /// A part of a chain starts at a multiple of this.
    pub const LANES: usize = LANES;

    /// A width that takes most of the rows of `model`, and wastes little on the others.
    pub fn width_for(model: &Model) -> usize {
        let width = model.longest_row().min((3 * model.transition_count()).div_ceil(2 * model.pair_count()));
        if width > WIDEST { 0 } else { width }
    }

    pub fn reset(&mut self, rows: usize, width: usize) {
        (self.width, self.has_diagonals) = (width, false);
        self.columns.resize(rows.div_ceil(LANES) * width, Column::default());
        self.rest.reset(0, 0);
        self.ends.clear();
    }

    /// Keeps the [rest](Self::rest) in single precision with nothing to spare, in about half the memory.
    pub fn compact(&mut self) {
        let rest = std::mem::take(&mut self.rest);
        let rows = (0..rest.len()).map(|slot| rest.row(slot));
        self.entries.clear();
        self.entries.reserve_exact(rows.clone().map(|(targets, _)| targets.len()).sum());
        for (targets, weights) in rows {
            self.entries
                .extend(targets.iter().zip(weights).map(|(&target, &weight)| (target, weight as f32)));
            self.ends.push(self.entries.len());
        }
    }

    /// Whether a row of this `length` need not go to the [rest](Self::rest).
    #[inline(always)]
    pub fn fits(&self, length: usize) -> bool {
        length <= self.width
    }

    /// The lane of the row at `slot`, and columns in which to write its `length` entries.
    #[inline(always)]
    pub fn row(&mut self, slot: usize, length: usize) -> (usize, &mut [Column]) {
        if slot < self.rest.len() {
            self.rest.set(slot, 0, 0.0);
        }
        (slot % LANES, self.clear_columns(slot, length))
    }

    /// Clears the entries of the row at `slot` after the first `length`, and returns the columns of those.
    #[inline(always)]
    pub fn clear_columns(&mut self, slot: usize, length: usize) -> &mut [Column] {
        let (own, padding) = self.columns[slot / LANES * self.width..][..self.width].split_at_mut(length);
        padding.iter_mut().for_each(|column| column.weights[slot % LANES] = 0.0);
        own
    }

    /// Holds the columns by their diagonals too, until the next [`reset`](Self::reset). `first` is the state of the
    /// first row, and `hub` the state that nature jumps to.
    pub(super) fn use_diagonals(&mut self, first: usize, offsets: &[isize], hub: Option<u32>) {
        self.has_diagonals = self.width > 0 && !offsets.is_empty();
        if self.has_diagonals {
            self.diagonals.load((&self.columns, self.width), first, offsets, hub);
        }
    }

    /// Writes `Σ w (x(target) − x(state))` for the rows from the state `first` on. The lengths of `x` and `out`
    /// are multiples of [`LANES`].
    pub(super) fn rises(&self, x: &[f32], first: usize, out: &mut [f32]) {
        if self.has_diagonals {
            self.diagonals.rises(x, first, out);
        } else {
            vectorized(
                #[inline(always)]
                || gather_rises(&self.columns, self.width, x, &x[first..], out),
            );
        }
        for (slot, out) in out[..self.rest.len()].iter_mut().enumerate() {
            let (targets, weights) = self.rest.row(slot);
            *out += gather_gaps(targets, weights, x, x[first + slot].into()).0 as f32;
        }
        let mut start = 0;
        for ((out, own), &end) in out.iter_mut().zip(&x[first..]).zip(&self.ends) {
            let row = &self.entries[std::mem::replace(&mut start, end)..end];
            *out += row.iter().map(|&(target, weight)| weight * (x[target as usize] - own)).sum::<f32>();
        }
    }
}

#[inline(always)]
fn gather_rises(columns: &[Column], width: usize, x: &[f32], own: &[f32], out: &mut [f32]) {
    for (index, (out, own)) in
        out.as_chunks_mut::<LANES>().0.iter_mut().zip(own.as_chunks::<LANES>().0).enumerate()
    {
        let mut sums = [0.0; LANES];
        for column in &columns[index * width..][..width] {
            let mut gathered = [0.0; LANES];
            for (value, target) in gathered.iter_mut().zip(column.targets) {
                *value = x[target as usize];
            }
            for lane in 0..LANES {
                sums[lane] += column.weights[lane] * (gathered[lane] - own[lane]);
            }
        }
        *out = sums;
    }
}
