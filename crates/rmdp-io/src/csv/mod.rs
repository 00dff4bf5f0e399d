//! The CSV files: models, policies, logs and coordinates.

mod coordinates;
mod features;
mod log;
mod model_columns;
mod model_reader;
mod model_writer;
mod named_policy;
mod pairs;
mod policy;
mod radius_column;
mod sequence;
mod share;
mod spelling;
mod state_columns;
mod state_values;
mod successors;
mod unused;

pub use coordinates::read_coordinates;
pub use features::{FeatureFile, read_features};
pub use log::{Log, LogRecord, read_log, write_log};
pub(crate) use model_reader::read_model;
pub(crate) use model_writer::write_model;
pub use named_policy::NamedPolicy;
pub use pairs::{PairColumn, write_pairs};
pub use policy::{read_open_policy, read_policy, write_policy};
pub(crate) use share::read_share;
pub use state_values::{read_start, read_terminal_values, read_values, write_values};
pub use successors::{Successor, read_successors};

use rmdp_core::Objective;

use crate::error::{Fault, quoted};
use crate::table::{Column, Header, Table};

const STATE: Column = &[
    "state",
    "states",
    "from_state",
    "current_state",
    "idstatefrom",
    "idstate",
    "observation",
    "observations",
    "obs",
];
const ACTION: Column = &["action", "actions", "idaction"];
const NEXT_STATE: Column = &[
    "next_state",
    "next_states",
    "to_state",
    "idstateto",
    "next_observation",
    "next_observations",
    "next_obs",
];
const OUTCOME: Column = &["idoutcome"];
const PROBABILITY: Column = &["probability", "probabilities", "prob"];
const COUNT: Column = &["count", "counts"];
const STEP: Column = &["step"];
const DURATION: Column = &["duration", "durations"];
const TERMINATED: Column = &["terminated", "is_terminated"];

/// Where the costs or rewards are, and which of the two they are, if the table has either.
fn find_payoffs(header: &Header) -> Result<Option<(usize, Objective)>, Fault> {
    let found = header.find_either([&["cost", "costs"], &["reward", "rewards"]])?;
    Ok(found.map(|(which, column)| (column, [Objective::Minimize, Objective::Maximize][which])))
}

/// As [`find_payoffs`], where the table must have one.
fn payoff_column(header: &Header) -> Result<(usize, Objective), Fault> {
    find_payoffs(header)?.ok_or_else(|| header.missing("'cost' or 'reward'"))
}

/// The step that `number` is, or else why it is none.
fn whole_step(number: f64) -> Result<u32, String> {
    let is_step = number.fract() == 0.0 && (0.0..f64::from(u32::MAX)).contains(&number);
    is_step.then_some(number as u32).ok_or_else(|| format!("the step {number} is not one of 0, 1, 2, …"))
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
