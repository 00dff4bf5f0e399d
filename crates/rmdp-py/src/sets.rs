//! Sets on their own, with no model.

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use rayon::prelude::*;
use rmdp::SetKind;
use rmdp::core::sets::{Ball, Radius, RowBatch};

use crate::error::{raise, usage};
use crate::options::Options;

/// The outcomes in one thread's piece of a batch.
const PIECE: usize = 1 << 16;

/// Refuses a set whose options are out of range or do not fit together.
#[pyfunction]
pub fn check_set(options: Options<'_>) -> PyResult<()> {
    options.set()?.check().map_err(raise)
}

/// Writes the values and weights of some `rows` of probabilities and outcomes, which lie end to end. There is one
/// radius in all, or one for each row.
#[pyfunction]
pub fn worst_cases(
    kind: &str,
    radii: PyReadonlyArray1<'_, f64>,
    rows: (PyReadonlyArray1<'_, f64>, PyReadonlyArray1<'_, f64>),
    mut results: (PyReadwriteArray1<'_, f64>, PyReadwriteArray1<'_, f64>),
) -> PyResult<()> {
    let SetKind::Family(family) = kind.parse().map_err(raise)? else {
        return Err(usage("give a family of sets"));
    };
    let radius: Radius = match radii.as_slice()? {
        &[radius] => radius.into(),
        radii => radii.to_vec().into(),
    };
    let (py, set) = (radii.py(), Ball::new(family, radius).build().map_err(usage)?);
    let (nominal, outcomes) = (rows.0.as_slice()?, rows.1.as_slice()?);
    let (values, weights) = (results.0.as_slice_mut()?, results.1.as_slice_mut()?);
    let length = nominal.len() / values.len();
    let rows = PIECE.div_ceil(length);
    let piece = |(index, (values, weights)): (usize, (&mut [f64], &mut [f64]))| {
        let first = index * rows;
        let [nominal, outcomes] = [nominal, outcomes].map(|all| &all[first * length..][..weights.len()]);
        RowBatch { length, first, nominal, outcomes }.worst_cases(&*set, values, weights).err()
    };
    let refusal = py.detach(|| {
        // A minibatch is done sooner than threads are started.
        if values.len() <= rows {
            return Ok(piece((0, (values, weights))));
        }
        let pieces = values.par_chunks_mut(rows).zip(weights.par_chunks_mut(rows * length));
        rmdp::Threads::default().run(|| Ok(pieces.enumerate().find_map_first(piece)))
    });
    refusal.map_err(raise)?.map_or(Ok(()), |error| Err(raise(error)))
}
