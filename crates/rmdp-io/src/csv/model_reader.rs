//! Reading a model from a table of transitions.

use std::io::Read;

use rmdp_core::{Names, Objective};

use super::scenarios::read_scenarios;
use super::set_columns::{RadiusColumn, refuse_misspelt_set};
use super::{ACTION, NEXT_STATE, OUTCOME, PROBABILITY, STATE, payoff_column, spelling};
use crate::assembly::{Assembly, Transition};
use crate::error::Fault;
use crate::labels::{Codes, Label};
use crate::table::{Header, Layout, Table};
use crate::{ModelFile, ReadOptions};

pub(crate) fn read_model(source: &mut dyn Read, options: &ReadOptions) -> Result<ModelFile, Fault> {
    let (table, [state, action, target]) = Table::open(source, [STATE, ACTION, NEXT_STATE])?;
    if let Some(outcome) = table.header().find(OUTCOME)? {
        let columns = Columns::of(table.header(), options)?;
        if let Some(set) = columns.bounds.map(|[lower, _]| lower).or(columns.radius.map(|r| r.column)) {
            return Err(table.header().conflict(outcome, set));
        }
        let (payoff, _) = payoff_column(table.header())?;
        let order = [state, action, outcome, target, table.header().require(PROBABILITY)?, payoff];
        return read_scenarios(table, order, columns.objective, options.normalize);
    }
    let transitions = read_transitions(table, [state, action, target], options, |_| true)?;
    spelling::check(transitions.assembly.runs(), &transitions.states, &transitions.actions)?;
    transitions.finish(options)
}

/// Some of a table's rows, and the names in all of them.
pub(super) struct Transitions {
    pub states: Names,
    /// From a state's code, which is the same in every pass over a table, to its index.
    pub state_index: Box<dyn Fn(u32) -> u32>,
    pub actions: Names,
    assembly: Assembly,
    directed: bool,
}

impl Transitions {
    pub fn finish(self, options: &ReadOptions) -> Result<ModelFile, Fault> {
        let Self { states, actions, assembly, directed, state_index } = self;
        drop(state_index);
        Ok(ModelFile { directed, ..assembly.finish(states, actions, options.normalize)? })
    }
}

/// Reads every row, and holds those for whose state's code `keep` is true.
pub(super) fn read_transitions(
    mut table: Table<'_>,
    [state, action, target]: [usize; 3],
    options: &ReadOptions,
    mut keep: impl FnMut(u32) -> bool,
) -> Result<Transitions, Fault> {
    let columns = Columns::of(table.header(), options)?;
    let mut assembly = Assembly::new(columns.objective, columns.radius.map(|radius| radius.family));
    let (mut states, mut actions) = (Codes::new(), Codes::new());
    let layout = Layout::new(table.header(), [state, action, target], columns.numbers());
    while table.advance()? {
        let line = table.line();
        let transition = Transition {
            line,
            state: code(Label::of(table.text(state)?), &mut states, line)?,
            action: code(Label::of(table.text(action)?), &mut actions, line)?,
            target: code(Label::of(table.text(target)?), &mut states, line)?,
            probability: columns.probability.map(|column| table.number(column)).transpose()?,
            bounds: match columns.bounds {
                Some([lower, upper]) => Some([table.number(lower)?, table.number(upper)?]),
                None => None,
            },
            radius: match columns.radius {
                Some(radius) if !table.is_blank(radius.column) => {
                    Some(radius.checked(table.number(radius.column)?, line)?)
                }
                _ => None,
            },
            payoff: columns.payoff.map_or(Ok(0.0), |column| table.number(column))?,
        };
        if keep(transition.state) {
            assembly.push(transition)?;
        }
        table.visit_plain(&layout, |row, line| {
            let ([state, action, target], [probability, lower, upper, given, payoff]) =
                (row.labels, row.numbers);
            let transition = Transition {
                line,
                state: code(state, &mut states, line)?,
                action: code(action, &mut actions, line)?,
                target: code(target, &mut states, line)?,
                probability: columns.probability.map(|_| probability),
                bounds: columns.bounds.map(|_| [lower, upper]),
                radius: columns.radius.map(|radius| radius.checked(given, line)).transpose()?,
                payoff: columns.payoff.map_or(0.0, |_| payoff),
            };
            if keep(transition.state) { assembly.push(transition) } else { Ok(()) }
        })?;
    }
    let ((states, state_index), (actions, action_index)) = (states.finish(), actions.finish());
    assembly.renumber(&state_index, action_index);
    let directed = columns.payoff.is_some() || options.objective.is_some();
    Ok(Transitions { states, state_index: Box::new(state_index), actions, assembly, directed })
}

#[inline(always)]
fn code(label: Label<'_>, codes: &mut Codes, line: u64) -> Result<u32, Fault> {
    let code = codes.code(label);
    code.ok_or_else(|| Fault::at(line, "there are more states or actions than 32 bits can number"))
}

/// Where a model's numbers are.
struct Columns {
    probability: Option<usize>,
    bounds: Option<[usize; 2]>,
    radius: Option<RadiusColumn>,
    payoff: Option<usize>,
    objective: Objective,
}

impl Columns {
    fn of(header: &Header, options: &ReadOptions) -> Result<Self, Fault> {
        let radius = RadiusColumn::of(header)?;
        refuse_misspelt_set(header, radius.map(|radius| radius.column))?;
        let bounds = match (header.find(&["lower"])?, header.find(&["upper"])?) {
            (None, None) => None,
            _ => Some([header.require(&["lower"])?, header.require(&["upper"])?]),
        };
        if let (Some([lower, _]), Some(radius)) = (bounds, radius) {
            return Err(header.conflict(lower, radius.column));
        }
        let probability = match bounds {
            Some(_) => header.find(PROBABILITY)?,
            None => Some(header.find(PROBABILITY)?.ok_or_else(|| {
                header.missing("'probability'").with_hint("if this is a log, `rmdp fit` makes a model of it")
            })?),
        };
        if options.payoffs_optional && header.find(&["cost", "reward"])?.is_none() {
            let objective = options.objective.unwrap_or_default();
            return Ok(Self { probability, bounds, radius, payoff: None, objective });
        }
        let (payoff, objective) = payoff_column(header)?;
        let meaning = match objective {
            Objective::Minimize => "a 'cost' column is minimised, and cannot be maximised",
            Objective::Maximize => "a 'reward' column is maximised, and cannot be minimised",
        };
        if options.objective.is_some_and(|wanted| wanted != objective) {
            return Err(header.fault(meaning.into()));
        }
        Ok(Self { probability, bounds, radius, payoff: Some(payoff), objective })
    }

    /// The columns of the probability, the two bounds, the radius and the payoff.
    fn numbers(&self) -> [Option<usize>; 5] {
        let (lower, upper) = self.bounds.map(<(_, _)>::from).unzip();
        [self.probability, lower, upper, self.radius.map(|radius| radius.column), self.payoff]
    }
}
