//! The possible transitions of a problem, with their payoffs and features.

use rmdp_core::{Model, ModelBuilder};

use super::{ACTION, NEXT_STATE, STATE, payoff_column, unused};
use crate::error::{Error, Fault};
use crate::labels::Labels;
use crate::source::Source;
use crate::table::{Content, Header, Table};

/// The possible transitions of a policy-conditioned problem.
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureFile {
    /// The support and the payoffs. Each row's probabilities are uniform, and stand for nothing.
    pub model: Model,
    /// The name of each feature.
    pub feature_names: Vec<String>,
    /// All the features of the model's first transition, then those of the next.
    pub features: Vec<f64>,
    /// The columns of the table that play no part.
    pub ignored_columns: Vec<String>,
}

/// Reads `state,action,next_state`, `cost` or `reward`, and every column that starts with `feature`.
///
/// # Errors
/// If the file cannot be read, has no feature, gives one transition two sets of numbers, or has a
/// column whose name suggests a meaning that would be dropped.
pub fn read_features<'a>(source: impl Into<Source<'a>>) -> Result<FeatureFile, Error> {
    source.into().read_table(parse)
}

struct Row {
    line: u64,
    /// The state, action and next state.
    key: [usize; 3],
    /// The payoff, and then the features.
    numbers: Vec<f64>,
}

fn parse(content: Content<'_>) -> Result<FeatureFile, Fault> {
    let (mut table, [state, action, target]) = Table::open(content, [STATE, ACTION, NEXT_STATE])?;
    let header = table.header();
    let (payoff, objective) = payoff_column(header)?;
    let features = feature_columns(header)?;
    let ignored_columns = unused::titles(header, unused::Kind::Features)?;
    let names = features.iter().map(|&column| header.title(column).to_owned()).collect();

    let (mut states, mut actions, mut rows) = (Labels::new(), Labels::new(), Vec::new());
    while table.advance()? {
        let label = |column, labels: &mut Labels| match labels.number(table.text(column)?) {
            Some(number) => Ok(number as usize),
            None => Err(table.fault(format!("there are more than {} states or actions", u32::MAX))),
        };
        let key = [label(state, &mut states)?, label(action, &mut actions)?, label(target, &mut states)?];
        let numbers = [payoff].iter().chain(&features).map(|&c| table.number(c)).collect::<Result<_, _>>()?;
        rows.push(Row { line: table.line(), key, numbers });
    }
    let ((states, state_index), (actions, action_index)) = (states.finish(), actions.finish());
    for Row { key, .. } in &mut rows {
        *key = [state_index[key[0]], action_index[key[1]], state_index[key[2]]].map(|index| index as usize);
    }
    // This is the model's order of transitions.
    rows.sort_by_key(|row| row.key);

    let mut builder = ModelBuilder::new(states, actions, objective).map_err(Fault::whole)?;
    builder.normalize();
    let mut values = Vec::with_capacity(rows.len() * features.len());
    for repeats in rows.chunk_by(|a, b| a.key == b.key) {
        let Row { line, key: [state, action, next], ref numbers } = repeats[0];
        if let Some(other) = repeats.iter().find(|other| other.numbers != *numbers) {
            let cause =
                format!("line {line} lists the same transition with another payoff or other features");
            return Err(Fault::at(other.line, cause));
        }
        builder.transition(state, action, next, 1.0, numbers[0]).map_err(|error| Fault::at(line, error))?;
        values.extend(&numbers[1..]);
    }
    Ok(FeatureFile {
        model: builder.build().map_err(Fault::whole)?,
        feature_names: names,
        features: values,
        ignored_columns,
    })
}

fn feature_columns(header: &Header) -> Result<Vec<usize>, Fault> {
    let columns: Vec<_> = (0..header.width()).filter(|&c| header.key(c).starts_with("feature")).collect();
    for &column in &columns {
        header.find(&[header.key(column)])?;
    }
    if columns.is_empty() { Err(header.missing("'feature' or 'feature_NAME'")) } else { Ok(columns) }
}
