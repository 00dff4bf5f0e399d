//! Reading one share of a table of transitions.

use std::ops::Range;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::model_reader::{Transitions, open, read_transitions};
use crate::assembly::Names;
use crate::error::Fault;
use crate::{Error, ModelFile, ReadOptions, Share, Source, spelt_alike};

/// Counts each state's rows, then reads the file again and keeps the share's.
///
/// `None` for scenarios, steps and endings, and for names spelt alike, which only the whole model can
/// tell from a typo.
pub(crate) fn read_share(
    path: &Path,
    options: &ReadOptions,
    share: Share,
) -> Result<Option<(ModelFile, Range<usize>)>, Error> {
    let mut by_code: HashMap<u32, usize> = HashMap::default();
    let count = |code| {
        *by_code.entry(code).or_default() += 1;
        false
    };
    let Some(Transitions { names: Names { states: names, actions, .. }, state_index, .. }) =
        pass(path, options, count)?
    else {
        return Ok(None);
    };
    if !(spelt_alike(&names).is_empty() && spelt_alike(&actions).is_empty()) {
        return Ok(None);
    }
    let mut transitions = vec![0; names.len()];
    by_code.iter().for_each(|(&code, count)| transitions[state_index(code) as usize] += count);
    let (states, held) = share.states_and_held(&transitions);
    let held: HashSet<u32> =
        by_code.into_keys().filter(|&code| held.contains(&(state_index(code) as usize))).collect();
    drop((transitions, state_index));

    let own = pass(path, options, |code| held.contains(&code))?.filter(|own| own.names.states == names);
    let own = own.ok_or_else(|| Fault::whole("the file changed while it was being read"));
    let file = own.and_then(Transitions::finish).map_err(|fault| fault.reading(path))?;
    Ok(Some((file, states)))
}

fn pass(
    path: &Path,
    options: &ReadOptions,
    keep: impl FnMut(u32) -> bool,
) -> Result<Option<Transitions>, Error> {
    Source::from(path).read_table(|content| {
        let (table, columns) = open(content, options)?;
        columns.is_local().then(|| read_transitions(table, columns, keep)).transpose()
    })
}
