//! A solution as a few lines and a table.

use std::fmt;
use std::iter::once;

use rmdp_core::sets::Extent;
use rmdp_core::{Model, Objective, Policy, Stop};
use rmdp_planning::{Criterion, Nature, Solution};

use super::table::{Align, Table};
use super::text::{self, counted, extremes, printable};
use crate::answer::Answer;
use crate::task::Task;

/// The most states in a table.
pub const TABLE_ROWS: usize = 25;
/// The most states that a line names.
pub const NAMED_STATES: usize = 12;
const TARGET_CHARACTERS: usize = 40;
/// The significant digits of a value.
pub const DIGITS: usize = 7;

/// What the values are, such as `Worst-case cost, discount 0.9, kl:0.1`.
pub fn headline(task: &Task) -> String {
    let case = match task.nature {
        _ if task.set.extent() == Extent::Nominal => "Expected",
        Nature::Adverse => "Worst-case",
        Nature::Helpful => "Best-case",
    };
    format!("{case} {}, {}, {}", payoff(task), criterion(task), task.set_description)
}

/// `cost`, `reward` or `probability`.
pub fn payoff(task: &Task) -> &'static str {
    match task.model.objective() {
        _ if matches!(task.criterion, Criterion::Reach { .. }) => "probability",
        Objective::Minimize => "cost",
        Objective::Maximize => "reward",
    }
}

/// The criterion in a few words.
pub fn criterion(task: &Task) -> String {
    match task.criterion {
        Criterion::Average { .. } if task.model.durations().is_some() => {
            "long-run average per unit of time".into()
        }
        _ => criterion_of(&task.criterion, &task.target_description, task.terminal_values.is_some()),
    }
}

pub(crate) fn criterion_of(criterion: &Criterion, target: &str, has_terminal_values: bool) -> String {
    let target = text::shortened(target, TARGET_CHARACTERS);
    let ending = if has_terminal_values { " with terminal values" } else { "" };
    match criterion.clone() {
        Criterion::Discounted { discount } => format!("discount {discount}"),
        Criterion::FiniteHorizon { horizon, discount: 1.0 } => format!("horizon {horizon}{ending}"),
        Criterion::FiniteHorizon { horizon, discount } => {
            format!("horizon {horizon}{ending}, discount {discount}")
        }
        Criterion::Average { .. } => "long-run average".into(),
        Criterion::Reach { horizon: None, .. } => format!("reach {target}"),
        Criterion::Reach { horizon: Some(steps), .. } => {
            format!("reach {target} in {}", counted(steps, "step"))
        }
        Criterion::Until { .. } => format!("until {target}"),
        Criterion::Total => "total".into(),
        other => format!("{other:?}"),
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", Facts(self), table(&self.task.model, &self.solution))?;
        match self.task.model.state_count().saturating_sub(TABLE_ROWS) {
            0 => Ok(()),
            more => writeln!(f, "… and {more} more"),
        }
    }
}

/// Displays an answer's summary without its table.
pub struct Facts<'a>(pub &'a Answer);

impl fmt::Display for Facts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_facts(f, self.0)
    }
}

fn write_facts(out: &mut fmt::Formatter<'_>, answer: &Answer) -> fmt::Result {
    let &Answer { ref task, transitions, ref solution, seconds, .. } = answer;
    let model = &task.model;
    let mut line = |label: &str, content: String| writeln!(out, "{label:9} {}", printable(&content));
    line("model", sizes_with(model, transitions))?;
    if let Some(names) = terminal_names(model) {
        // In a file, a state is terminal for lack of rows, which may be a slip.
        let why = if task.builtin.is_none() { " (no rows, so nothing more is paid)" } else { "" };
        line("terminal", names + why)?;
    }
    if let Some(last) = model.last_step() {
        let later = task.criterion.horizon().filter(|&horizon| horizon > last + 1);
        let later = later.map_or("", |_| "; later steps have only the rows whose step is blank");
        line("steps", format!("rows for steps up to {last}{later}"))?;
    }
    if let Some(names) = state_names(model, task.unpaid.iter().copied(), NAMED_STATES) {
        line("unpaid", format!("the terminal value of {names}, since nothing is paid once terminated"))?;
    }
    text::columns(&task.ignored_columns).map_or(Ok(()), |columns| line("ignored", columns))?;
    if !task.rewards.is_empty() {
        line("rewards", task.rewards.join(" + "))?;
    }
    line("value", headline(task))?;
    if let Criterion::Reach { objective, .. } = task.criterion {
        line("direction", if objective == Objective::Minimize { "minimize" } else { "maximize" }.into())?;
    }
    let iterations = counted(solution.iterations as usize, "iteration");
    let stop = match solution.stop {
        Stop::Converged => solution.stop.to_string(),
        stop => format!("NOT CONVERGED: {stop}"),
    };
    line("status", format!("{stop} after {iterations}, {seconds:.3} s"))?;
    let bound = solution.error_bound.map(|bound| format!("at most {}", text::bound(bound)));
    line("error", bound.unwrap_or_else(|| "unknown, as no finite bound was found".into()))?;
    if task.criterion.is_stopping() && solution.stop == Stop::Precision {
        let cancel =
            if task.criterion == Criterion::Total { ", or its costs cancel on an endless cycle" } else { "" };
        line("note", format!("this happens when a play lasts too many steps for double precision{cancel}"))?;
    }
    if solution.bias.is_some() {
        let (least, largest) = extremes(&solution.values);
        let [low, high] =
            [least, largest].map(|gain| text::number(gain, text::scale([least, largest]), DIGITS));
        let unit = if model.durations().is_some() { "unit of time" } else { "step" };
        let gains = match low == high {
            true => format!("{low} per {unit} in every state"),
            false => format!("from {low} to {high} per {unit}, depending on the state"),
        };
        line("gain", gains)?;
    }
    initial(task, &solution.values).map_or(Ok(()), |value| line("initial", value))
}

/// The value where play starts, if the model has a start.
fn initial(task: &Task, values: &[f64]) -> Option<String> {
    let (start, (low, high)) = (task.model.start()?, task.initial_range(values)?);
    let [mean, low, high] = [start.mean(values), low, high].map(|value| text::number(value, value, DIGITS));
    Some(match start.state() {
        Some(state) => format!("{mean} in state {}", task.model.states().get(state)),
        None => format!("{mean} on average, and from {low} to {high}, over {} states", start.entries().len()),
    })
}

/// The numbers of states, actions and transitions.
pub fn sizes(model: &Model) -> String {
    sizes_with(model, model.transition_count())
}

fn sizes_with(model: &Model, transitions: usize) -> String {
    let sizes =
        [(model.state_count(), "state"), (model.actions().len(), "action"), (transitions, "transition")];
    sizes.map(|(count, noun)| counted(count, noun)).join(", ")
}

/// The states without actions, so that a misspelt next state shows.
pub fn terminal_names(model: &Model) -> Option<String> {
    state_names(model, (0..model.state_count()).filter(|&state| model.is_terminal(state)), NAMED_STATES)
}

/// The first `limit` of `states` by name, and a count of the rest. `None` if there are none.
pub fn state_names(model: &Model, states: impl Iterator<Item = usize>, limit: usize) -> Option<String> {
    text::listing(states.map(|state| model.states().get(state)), limit)
}

fn table(model: &Model, solution: &Solution) -> Table {
    let heading = if matches!(solution.policy, Policy::TimeDependent(_)) { "first action" } else { "action" };
    let shown = model.state_count().min(TABLE_ROWS);
    let columns = match &solution.bias {
        Some(bias) => vec![("gain", &solution.values[..shown]), ("bias", &bias[..shown])],
        None => vec![("value", &solution.values[..shown])],
    };
    let numeric = columns.iter().map(|&(name, _)| (name, Align::Right));
    let mut table = Table::new(once(("state", Align::Left)).chain(numeric).chain([(heading, Align::Left)]));
    for state in 0..shown {
        let name = model.states().get(state).into_owned();
        let numbers = columns
            .iter()
            .map(|(_, column)| text::number(column[state], text::scale(column.iter().copied()), DIGITS));
        table.row(once(name).chain(numbers).chain([choice(model, &solution.policy, state)]));
    }
    table
}

/// What `policy` does in `state` at the first step.
pub fn choice(model: &Model, policy: &Policy, state: usize) -> String {
    let actions: Vec<_> = policy.rule(0).into_iter().flat_map(|rule| rule.actions(state)).collect();
    let name = |action| model.actions().get(action);
    match actions[..] {
        [] => "-".into(),
        [(action, _)] => name(action).into_owned(),
        _ => actions
            .iter()
            .map(|&(action, p)| format!("{} ({p:.3})", name(action)))
            .collect::<Vec<_>>()
            .join(", "),
    }
}
