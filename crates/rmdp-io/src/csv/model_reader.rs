//! Reading a model from a table of transitions.

use super::model_columns::{ModelColumns, Vocabulary};
use super::state_columns::StateFacts;
use super::unused::Groups;
use super::{ACTION, NEXT_STATE, STATE, spelling};
use crate::assembly::{Assembly, Names};
use crate::error::Fault;
use crate::table::{Content, Table};
use crate::{ModelFile, ReadOptions};

pub(crate) fn read_model(content: Content<'_>, options: &ReadOptions) -> Result<ModelFile, Fault> {
    let (table, columns) = open(content, options)?;
    let transitions = read_transitions(table, columns, |_| true)?;
    spelling::check(transitions.assembly.runs(), &transitions.names.states, &transitions.names.actions)?;
    transitions.finish()
}

pub(super) fn open<'a>(
    content: Content<'a>,
    options: &ReadOptions,
) -> Result<(Table<'a>, ModelColumns), Fault> {
    let (table, labels) = Table::open_with(content, [STATE, ACTION, NEXT_STATE], &options.columns)?;
    let columns = ModelColumns::of(table.header(), labels, options)?;
    Ok((table, columns))
}

/// Some of a table's rows, and the names in all of them.
pub(super) struct Transitions {
    pub names: Names,
    /// From a state's code, which is the same in every pass over a table, to its index.
    pub state_index: Box<dyn Fn(u32) -> u32>,
    assembly: Assembly,
    facts: StateFacts,
    columns: ModelColumns,
}

impl Transitions {
    pub fn finish(self) -> Result<ModelFile, Fault> {
        let Self { names, assembly, state_index, facts, columns } = self;
        let facts = facts.by_index(&state_index, &names.states)?;
        drop(state_index);
        let file = assembly.finish(names, &columns.ignored)?;
        Ok(ModelFile {
            directed: columns.directed,
            ignored_columns: columns.ignored,
            ..facts.added_to(file)?
        })
    }
}

/// Reads every row, and holds those for whose state's code `keep` is true.
pub(super) fn read_transitions(
    mut table: Table<'_>,
    columns: ModelColumns,
    mut keep: impl FnMut(u32) -> bool,
) -> Result<Transitions, Fault> {
    let (mut assembly, mut names) = (Assembly::new(columns.contents), Vocabulary::default());
    let (layout, mut facts) = (columns.layout(), StateFacts::default());
    let mut groups =
        if columns.contents.is_rescaled_on_request() { Groups::new(table.header())? } else { None };
    while table.advance()? {
        let line = table.line();
        let (labels, numbers) = columns.cells(&mut table)?;
        let transition = columns.transition(&labels, &numbers, line, &mut names)?;
        columns.of_states.read(&mut table, [transition.state, transition.target], &mut facts)?;
        if let (Some(groups), Some(weight)) = (&mut groups, transition.probability) {
            let codes = [transition.state, transition.action, transition.details.scenario];
            groups.add(&table, (codes, transition.details.step), weight);
        }
        if keep(transition.state) {
            assembly.push(transition)?;
        }
        // Plain rows pass over the unused columns, which the groups are made of.
        if groups.is_none() {
            table.visit_plain(&layout, |run, line| {
                let transition = columns.transition(run.labels, run.first_numbers, line, &mut names)?;
                names.states.add_ids(run.ids);
                if keep(transition.state) {
                    assembly.push(transition)?;
                    assembly.push_alike(run.ids, run.numbers)?;
                }
                Ok(())
            })?;
        }
    }
    groups.map_or(Ok(()), |groups| groups.check(table.header()))?;

    let [(states, state_index), (actions, action_index), (scenarios, scenario_index)] =
        [names.states.finish(), names.actions.finish(), names.scenarios.finish()];
    assembly.renumber(&state_index, action_index, scenario_index);
    let names = Names { states, actions, scenarios };
    Ok(Transitions { names, state_index: Box::new(state_index), assembly, facts, columns })
}
