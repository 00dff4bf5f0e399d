//! The CSV files: models, policies, logs and coordinates.

mod coordinates;
mod features;
mod log;
mod model_reader;
mod model_writer;
mod policy;
mod scenarios;
mod set_columns;
mod share;
mod spelling;

pub use coordinates::read_coordinates;
pub use features::{FeatureFile, read_features};
pub use log::{LogRecord, Successor, read_log, read_successors, write_log};
pub(crate) use model_reader::read_model;
pub(crate) use model_writer::write_model;
pub use policy::{read_open_policy, read_policy, write_policy};
pub(crate) use share::read_share;

use rmdp_core::Objective;

use crate::error::{Fault, quoted};
use crate::table::{Column, Header, Table};

const STATE: Column = &["state", "from_state", "current_state", "idstatefrom", "idstate"];
const ACTION: Column = &["action", "idaction"];
const NEXT_STATE: Column = &["next_state", "to_state", "idstateto"];
const OUTCOME: Column = &["idoutcome"];
const PROBABILITY: Column = &["probability", "prob"];

/// Where the costs or rewards are, and which of the two they are.
fn payoff_column(header: &Header) -> Result<(usize, Objective), Fault> {
    let column = header.find(&["cost", "reward"])?.ok_or_else(|| header.missing("'cost' or 'reward'"))?;
    Ok((column, if header.key(column) == "cost" { Objective::Minimize } else { Objective::Maximize }))
}

fn payoff_title(objective: Objective) -> &'static str {
    if objective == Objective::Minimize { "cost" } else { "reward" }
}

/// The model's state that the row names in `column`.
fn known_state(
    table: &Table<'_>,
    column: usize,
    states: impl Fn(&str) -> Option<usize>,
) -> Result<usize, Fault> {
    let label = table.text(column)?;
    states(label).ok_or_else(|| table.fault(format!("the model has no state {}", quoted(label))))
}
