//! A number for some of a model's states: `state,probability` or `state,value`.

use std::path::Path;

use rmdp_core::{Model, Start};

use super::{PROBABILITY, STATE, known_state, unused};
use crate::error::{Error, Fault, quoted};
use crate::file::write_atomically;
use crate::labels::lookup;
use crate::source::Source;
use crate::table::{Column, Content, Table, Writer};

const VALUE: Column = &["value", "values", "terminal_value"];
const VALUE_OR_BIAS: Column = &["value", "values", "bias"];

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

/// Reads values to start a solve from, as [`write_values`] writes them. A state that is not named has 0.
///
/// # Errors
/// As [`read_terminal_values`].
pub fn read_values<'a>(source: impl Into<Source<'a>>, model: &Model) -> Result<Vec<f64>, Error> {
    source.into().read_table(|content| parse(content, model, VALUE_OR_BIAS))
}

/// Writes `state,value`, or with a `bias` `state,gain,bias`. NaN is a blank.
///
/// # Errors
/// If the file cannot be written.
///
/// # Panics
/// If there are fewer numbers than states.
pub fn write_values(path: &Path, model: &Model, values: &[f64], bias: Option<&[f64]>) -> Result<(), Error> {
    write_atomically(path, |out| {
        let mut out = Writer::new(out, path);
        out.header([STATE[0], bias.map_or(VALUE[0], |_| "gain")].into_iter().chain(bias.map(|_| "bias")))?;
        (0..model.state_count()).try_for_each(|state| {
            out.name(model.states(), state)?;
            for numbers in [values].into_iter().chain(bias) {
                out.optional(Some(numbers[state]).filter(|number| !number.is_nan()))?;
            }
            out.end_row()
        })
    })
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
