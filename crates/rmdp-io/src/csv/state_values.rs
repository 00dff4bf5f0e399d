//! A number for some of a model's states: `state,probability` or `state,value`.

use rmdp_core::{Model, Start};

use super::{PROBABILITY, STATE, known_state, unused};
use crate::error::{Error, Fault, quoted};
use crate::labels::lookup;
use crate::source::Source;
use crate::table::{Column, Content, Table};

const VALUE: Column = &["value", "values", "terminal_value"];

/// Reads where play starts in `model`: `state,probability`.
///
/// # Errors
/// If the file cannot be read, names a state twice or one that the model lacks, or is no distribution.
pub fn read_start<'a>(source: impl Into<Source<'a>>, model: &Model) -> Result<Start, Error> {
    source.into().read_table(|content| {
        Start::new(parse(content, model, PROBABILITY)?.into_iter().enumerate()).map_err(Fault::whole)
    })
}

/// Reads what each state of `model` pays at the end of a horizon: `state,value`, in the sign of the
/// model's payoffs. A state that is not named pays 0.
///
/// # Errors
/// If the file cannot be read, is empty, or names a state twice or one that the model lacks.
pub fn read_terminal_values<'a>(source: impl Into<Source<'a>>, model: &Model) -> Result<Vec<f64>, Error> {
    source.into().read_table(|content| parse(content, model, VALUE))
}

fn parse(content: Content<'_>, model: &Model, number: Column) -> Result<Vec<f64>, Fault> {
    let (mut table, [state_column, number_column]) = Table::open(content, [STATE, number])?;
    unused::titles(table.header(), unused::Kind::ByState)?;
    let states = lookup(model.states());
    let (mut numbers, mut lines) = (vec![0.0; model.state_count()], vec![None; model.state_count()]);
    while table.advance()? {
        let state = known_state(&table, state_column, &states)?;
        if let Some(line) = lines[state].replace(table.line()) {
            return Err(
                table.fault(format!("state {} is on line {line} too", quoted(&model.states().get(state))))
            );
        }
        numbers[state] = table.number(number_column)?;
        if number == PROBABILITY && numbers[state] < 0.0 {
            return Err(table.fault(format!("the probability {} is negative", numbers[state])));
        }
    }
    if lines.iter().all(Option::is_none) { Err(Fault::whole("the table has no rows")) } else { Ok(numbers) }
}
