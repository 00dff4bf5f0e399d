//! Tables of possible successors: `state,next_state`, and optionally `action`.

use super::{ACTION, NEXT_STATE, STATE};
use crate::error::Error;
use crate::source::Source;
use crate::table::Table;

/// One row of a table of possible successors, spelt as in the file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Successor<'a> {
    /// Where a step may begin.
    pub state: &'a str,
    /// What is done, or `None` for every action.
    pub action: Option<&'a str>,
    /// Where it may lead.
    pub next_state: &'a str,
}

/// Shows `visit` each row of a table of possible successors. A model file is such a table.
///
/// # Errors
/// If the file cannot be read, or lacks a column. A message from `visit` stops the reading, and
/// gains the file and the line.
pub fn read_successors<'a>(
    source: impl Into<Source<'a>>,
    mut visit: impl FnMut(Successor<'_>) -> Result<(), String>,
) -> Result<(), Error> {
    source.into().read_table(|content| {
        let (mut table, [state, next_state]) = Table::open(content, [STATE, NEXT_STATE])?;
        let action = table.header().find(ACTION)?;
        while table.advance()? {
            let successor = Successor {
                state: table.text(state)?,
                action: action.map(|column| table.cell(column)).filter(|action| !action.is_empty()),
                next_state: table.text(next_state)?,
            };
            visit(successor).map_err(|cause| table.fault(cause))?;
        }
        Ok(())
    })
}
