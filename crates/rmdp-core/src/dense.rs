//! Dense linear systems: LU with partial pivoting, on OpenBLAS under the `openblas` feature and
//! in pure Rust without it.

use ndarray::Array2;
#[cfg(feature = "openblas")]
use openblas_src as _;

use crate::memory::{OutOfMemory, ensure_fits};

/// Why a dense system has no solution here.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DenseError {
    /// The matrix is singular to working precision.
    #[error("the linear system is singular")]
    Singular,
    /// The matrix is not square, or the right-hand side has another length.
    #[error("a {0} by {1} matrix and {2} right-hand entries do not make a square system")]
    Shape(usize, usize, usize),
    /// The matrix does not fit in memory.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

/// The `n` by `n` identity.
///
/// # Errors
/// If it and its factors would not fit in memory.
pub fn identity(n: usize) -> Result<Array2<f64>, DenseError> {
    ensure_fits("a dense solve", 24.0 * n as f64 * n as f64)?;
    Ok(Array2::eye(n))
}

/// The `x` with `matrix · x = rhs`.
///
/// # Errors
/// If the system is not square, or is singular.
pub fn solve(matrix: &Array2<f64>, rhs: &[f64]) -> Result<Vec<f64>, DenseError> {
    let (rows, columns) = matrix.dim();
    if rows != columns || rows != rhs.len() {
        return Err(DenseError::Shape(rows, columns, rhs.len()));
    }
    if rows == 0 {
        return Ok(Vec::new());
    }
    lu_solve(matrix, rhs).filter(|x| x.iter().all(|x| x.is_finite())).ok_or(DenseError::Singular)
}

#[cfg(feature = "openblas")]
fn lu_solve(matrix: &Array2<f64>, rhs: &[f64]) -> Option<Vec<f64>> {
    use ndarray_linalg::Solve;
    Some(matrix.solve(&ndarray::aview1(rhs)).ok()?.to_vec())
}

/// Plain Gaussian elimination. A pure-Rust linear algebra crate would be faster on thousands of
/// states, but faer more than doubles every user's build time, and `openblas` is there for speed.
#[cfg(not(feature = "openblas"))]
fn lu_solve(matrix: &Array2<f64>, rhs: &[f64]) -> Option<Vec<f64>> {
    let n = rhs.len();
    let augment =
        |(row, &last): (ndarray::ArrayView1<'_, f64>, _)| row.iter().copied().chain([last]).collect();
    let mut rows: Vec<Vec<f64>> = matrix.rows().into_iter().zip(rhs).map(augment).collect();
    for k in 0..n {
        let largest = (k..n).max_by(|&a, &b| rows[a][k].abs().total_cmp(&rows[b][k].abs()))?;
        rows.swap(k, largest);
        let (pivot, below) = rows[k..].split_first_mut()?;
        for row in below.iter_mut().filter(|row| row[k] != 0.0) {
            let factor = row[k] / pivot[k];
            row[k..].iter_mut().zip(&pivot[k..]).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
    }
    let mut x = vec![0.0; n];
    for (k, row) in rows.iter().enumerate().rev() {
        x[k] = (row[n] - crate::kernel::dot(&row[k + 1..n], &x[k + 1..])) / row[k];
    }
    Some(x)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_system_that_needs_pivoting_is_solved() {
        assert_eq!(solve(&array![[0.0, 2.0], [4.0, 1.0]], &[6.0, 7.0]).unwrap(), [1.0, 3.0]);
    }

    #[test]
    fn a_singular_system_is_an_error() {
        assert_eq!(solve(&array![[1.0, 2.0], [2.0, 4.0]], &[1.0, 1.0]), Err(DenseError::Singular));
    }

    #[test]
    fn a_matrix_larger_than_memory_is_refused() {
        assert!(matches!(identity(1 << 30), Err(DenseError::Memory(_))));
    }
}
