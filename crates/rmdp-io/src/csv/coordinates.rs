//! A point for each state: `state,x[,y,…]`.

use rmdp_core::Model;
use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Geometry, Metric};

use super::{STATE, known_state};
use crate::error::{Error, Fault, quoted};
use crate::labels::lookup;
use crate::model_file::twins;
use crate::source::Source;
use crate::table::{Content, Table};

/// Reads a point for each state of `model`: `state`, and one column for each Euclidean axis.
///
/// # Errors
/// If the file cannot be read, or does not give each state exactly one point.
pub fn read_coordinates<'a>(source: impl Into<Source<'a>>, model: &Model) -> Result<Geometry, Error> {
    source.into().read_table(|content| parse(content, model))
}

fn parse(content: Content<'_>, model: &Model) -> Result<Geometry, Fault> {
    let (mut table, [state_column]) = Table::open(content, [STATE])?;
    let header = table.header();
    let axes: Vec<_> = (0..header.width()).filter(|&c| c != state_column && !header.is_index(c)).collect();
    if axes.is_empty() {
        return Err(header.missing("'x'"));
    }
    let bytes = 8.0 * axes.len() as f64 * model.state_count() as f64;
    ensure_fits("a point for each state", bytes).map_err(Fault::whole)?;

    let name = |state| quoted(&model.states().get(state));
    let states = lookup(model.states());
    let mut coordinates = vec![0.0; axes.len() * model.state_count()];
    let mut lines = vec![None; model.state_count()];
    while table.advance()? {
        let state = known_state(&table, state_column, &states)?;
        if let Some(line) = lines[state].replace(table.line()) {
            return Err(table.fault(format!("state {} already has a point, on line {line}", name(state))));
        }
        for (coordinate, &axis) in coordinates[state * axes.len()..].iter_mut().zip(&axes) {
            *coordinate = table.number(axis)?;
        }
    }
    for (twin, state) in twins(model.states()) {
        if lines[twin].is_none() {
            coordinates.copy_within(state * axes.len()..(state + 1) * axes.len(), twin * axes.len());
            lines[twin] = lines[state];
        }
    }
    if let Some(state) = lines.iter().position(Option::is_none) {
        return Err(Fault::whole(format!("state {} has no point", name(state))));
    }
    Geometry::new(axes.len(), coordinates, Metric::Euclidean).map_err(Fault::whole)
}
