//! A table with some numbers for each state-action pair.

use std::path::Path;

use rmdp_core::Model;

use super::{ACTION, STATE, STEP};
use crate::error::Error;
use crate::file::write_atomically;
use crate::table::Writer;

/// A title, and a number for each pair. NaN is a blank.
pub type PairColumn<'a> = (&'a str, &'a [f64]);

/// Writes `state,action`, any `step`, and these `columns`.
///
/// # Errors
/// If the file cannot be written.
///
/// # Panics
/// If a column is shorter than the pairs of `model`.
pub fn write_pairs(path: &Path, model: &Model, columns: &[PairColumn<'_>]) -> Result<(), Error> {
    write_atomically(path, |out| {
        let (mut out, step) = (Writer::new(out, path), model.last_step().map(|_| STEP[0]));
        out.header(
            [STATE[0], ACTION[0]].into_iter().chain(step).chain(columns.iter().map(|&(title, _)| title)),
        )?;
        for state in 0..model.state_count() {
            for pair in model.pairs(state) {
                out.name(model.states(), state)?;
                out.name(model.actions(), model.action(pair))?;
                step.map_or(Ok(()), |_| out.optional(model.step(pair).map(|step| step as f64)))?;
                columns.iter().try_for_each(|(_, own)| {
                    out.optional(Some(own[pair]).filter(|number| !number.is_nan()))
                })?;
                out.end_row()?;
            }
        }
        Ok(())
    })
}
