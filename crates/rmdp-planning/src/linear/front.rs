//! Dense elimination within one front.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, Axis, s};
use rmdp_core::kernel::vectorized;

use super::NEGLIGIBLE;

/// Pivots are taken this many at a time, and at least this few where a matrix product applies them.
const BLOCK: usize = 32;
const LEAST_BLOCK: usize = 12;

/// Eliminates the first `pivots` states of a front, whose rows are `width` long. A pivot's row becomes its shares
/// of the outflow, which goes on the diagonal.
pub(super) fn eliminate(matrix: &mut [f64], width: usize, pivots: usize) {
    for first in (0..pivots).step_by(BLOCK) {
        let end = pivots.min(first + BLOCK);
        let (block, rest) = matrix[first * width..].split_at_mut((end - first) * width);
        let has_product = end - first >= LEAST_BLOCK && width - end > LEAST_BLOCK;
        vectorized(
            #[inline(always)]
            || {
                for index in 0..end - first {
                    let (above, row) = block.split_at_mut(index * width);
                    let row = &mut row[first..width];
                    take_in(row, index, |pivot| &above[pivot * width + first..]);
                    row[index] = row[index + 1..].iter().sum();
                    let outflow = row[index];
                    row[index + 1..].iter_mut().for_each(|entry| *entry = flush(*entry / outflow));
                }
                for row in rest.chunks_exact_mut(width) {
                    let row = &mut row[first..if has_product { end } else { width }];
                    take_in(row, end - first, |pivot| &block[pivot * width + first..]);
                }
            },
        );
        if has_product {
            let upper = ArrayView2::from_shape((end - first, width), block).expect("the rows are whole");
            let rest = ArrayViewMut2::from_shape((width - 1 - end, width), rest).expect("the rows are whole");
            let (lower, mut remainder) = rest.split_at(Axis(1), end);
            general_mat_mul(
                1.0,
                &lower.slice(s![.., first..]),
                &upper.slice(s![.., end..]),
                1.0,
                &mut remainder,
            );
        }
    }
}

/// Passes the first `count` entries of `row` on along the rows of their pivots, four at a time so that the row is
/// read and written a quarter as often.
#[inline(always)]
fn take_in<'a>(row: &mut [f64], count: usize, pivot: impl Fn(usize) -> &'a [f64]) {
    for first in (0..count / 4).map(|group| 4 * group) {
        let [a, b, c, d] = [0, 1, 2, 3].map(|offset| &pivot(first + offset)[first..]);
        let (shares, tail) = row[first..].split_at_mut(4);
        let p = flush(shares[0]);
        let q = flush(shares[1] + p * a[1]);
        let r = flush(shares[2] + p * a[2] + q * b[2]);
        let s = flush(shares[3] + p * a[3] + q * b[3] + r * c[3]);
        shares.copy_from_slice(&[p, q, r, s]);
        for ((((entry, a), b), c), d) in tail.iter_mut().zip(&a[4..]).zip(&b[4..]).zip(&c[4..]).zip(&d[4..]) {
            *entry += (p * a + q * b) + (r * c + s * d);
        }
    }
    for last in count / 4 * 4..count {
        row[last] = flush(row[last]);
        let share = row[last];
        row[last + 1..]
            .iter_mut()
            .zip(&pivot(last)[last + 1..])
            .for_each(|(entry, weight)| *entry += share * weight);
    }
}

#[inline(always)]
fn flush(weight: f64) -> f64 {
    if weight > NEGLIGIBLE { weight } else { 0.0 }
}
