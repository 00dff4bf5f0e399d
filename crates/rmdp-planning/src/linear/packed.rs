//! A chain in single precision, with its rows side by side in the lanes of vectors.
//!
//! It serves only to solve for a correction, whose own error the next sweep finds.

use rmdp_core::Model;
use rmdp_core::kernel::{gather_dot, vectorized};

use super::chain::Rows;

const LANES: usize = 8;

/// One entry of each of some rows.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Column {
    pub targets: [u32; LANES],
    pub weights: [f32; LANES],
}

/// Rows that are padded to one width.
#[derive(Default)]
pub(crate) struct Packed {
    width: usize,
    columns: Vec<Column>,
    /// The rows that are wider, which are 0 in the columns.
    pub rest: Rows,
}

impl Packed {
    /// The rows that lie side by side.
    pub const LANES: usize = LANES;
    /// A width that takes most of the rows of `model`, and wastes little on the others.
    pub fn width_for(model: &Model) -> usize {
        model.longest_row().min((3 * model.transition_count()).div_ceil(2 * model.pair_count()))
    }

    pub fn reset(&mut self, rows: usize, width: usize) {
        self.width = width;
        self.columns.resize(rows.div_ceil(LANES) * width, Column::default());
        self.rest.reset(0, 0);
    }

    /// The lane of the row at `slot`, and columns in which to write its `length` entries. `None` if they do not
    /// fit, and the row must go to the [rest](Self::rest).
    #[inline(always)]
    pub fn row(&mut self, slot: usize, length: usize) -> Option<(usize, &mut [Column])> {
        let (lane, fits) = (slot % LANES, length <= self.width);
        let columns = &mut self.columns[slot / LANES * self.width..][..self.width];
        let (own, padding) = columns.split_at_mut(if fits { length } else { 0 });
        padding.iter_mut().for_each(|column| column.weights[lane] = 0.0);
        if fits && slot < self.rest.len() {
            self.rest.close(slot, 0.0);
        }
        fits.then_some((lane, own))
    }

    /// Writes the product of the rows and `x` to `out`, whose length is a multiple of [`LANES`].
    pub(super) fn multiply(&self, x: &[f32], out: &mut [f32]) {
        vectorized(
            #[inline(always)]
            || {
                for (index, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let mut sums = [0.0; LANES];
                    for column in &self.columns[index * self.width..][..self.width] {
                        let mut gathered = [0.0; LANES];
                        for (value, target) in gathered.iter_mut().zip(column.targets) {
                            *value = x[target as usize];
                        }
                        for lane in 0..LANES {
                            sums[lane] += column.weights[lane] * gathered[lane];
                        }
                    }
                    *out = sums;
                }
            },
        );
        for (slot, out) in out[..self.rest.len()].iter_mut().enumerate() {
            let (targets, weights) = self.rest.row(slot);
            *out += gather_dot(targets, weights, x) as f32;
        }
    }
}
