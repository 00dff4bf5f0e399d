//! The CSV files: models, policies and coordinates.

mod coordinates;
mod model_reader;
mod model_writer;
mod policy;

pub(crate) use coordinates::read_coordinates;
pub(crate) use model_reader::read_model;
pub(crate) use model_writer::write_model;
pub(crate) use policy::{read_policy, write_policy};

use crate::error::{Fault, quoted};
use crate::table::{Column, Table};

const STATE: Column = &["state", "idstatefrom", "idstate"];
const ACTION: Column = &["action", "idaction"];
const NEXT_STATE: Column = &["next_state", "idstateto"];
const PROBABILITY: Column = &["probability", "prob"];

/// The model's state that the row names in `column`.
fn known_state(
    table: &Table<'_>,
    column: usize,
    states: impl Fn(&str) -> Option<usize>,
) -> Result<usize, Fault> {
    let label = table.text(column)?;
    states(label).ok_or_else(|| table.fault(format!("the model has no state {}", quoted(label))))
}
