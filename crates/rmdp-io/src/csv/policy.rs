//! Policies: `state,action`, with `probability` if randomised and `step` if time-dependent.

use std::io;
use std::path::Path;

use rmdp_core::{DecisionRule, Model, Names, Policy, PolicyError};

use super::{ACTION, PROBABILITY, STATE, STEP, known_state, whole_step};
use crate::error::{Error, Fault, quoted};
use crate::file::write_atomically;
use crate::labels::lookup;
use crate::source::Source;
use crate::table::{Content, Table, Writer};

pub(super) struct Choice {
    pub line: u64,
    pub step: u32,
    pub state: usize,
    pub action: usize,
    /// Whether `action` only stands in for the placeholder.
    pub open: bool,
    pub probability: Option<f64>,
}

/// Reads a policy for `model`: `state,action`, and optionally `probability` and `step`.
///
/// # Errors
/// If the file cannot be read, or does not give each state a distribution over its own actions.
pub fn read_policy<'a>(source: impl Into<Source<'a>>, model: &Model) -> Result<Policy, Error> {
    source.into().read_table(|content| parse(content, model, None)).map(|(policy, _)| policy)
}

/// Reads a policy that may leave a state's action open, by giving a `placeholder` that the state
/// does not offer. Returns the policy, with the first action in such states, and for each of its
/// rules a list of them.
///
/// # Errors
/// As [`read_policy`].
pub fn read_open_policy<'a>(
    source: impl Into<Source<'a>>,
    model: &Model,
    placeholder: &str,
) -> Result<(Policy, Vec<Vec<usize>>), Error> {
    source.into().read_table(|content| parse(content, model, Some(placeholder)))
}

/// Writes a policy in the form that [`read_policy`] reads.
///
/// # Errors
/// If the policy does not fit `model`, or the file cannot be written.
pub fn write_policy(path: &Path, model: &Model, policy: &Policy) -> Result<(), Error> {
    policy.check(model, usize::MAX).map_err(|cause| Fault::whole(cause).writing(path))?;
    write_atomically(path, |out| write_rows(Writer::new(out, path), model, policy))
}

/// The policy, and for each of its rules the states in which the file gives the `placeholder`.
fn parse(
    content: Content<'_>,
    model: &Model,
    placeholder: Option<&str>,
) -> Result<(Policy, Vec<Vec<usize>>), Fault> {
    let (mut table, [state_column, action_column], columns) = Optional::open(content)?;
    let (states, actions) = (lookup(model.states()), lookup(model.actions()));
    let mut choices = Vec::new();
    while table.advance()? {
        let state = known_state(&table, state_column, &states)?;
        if model.is_terminal(state) && table.is_blank(action_column) {
            continue;
        }
        let (step, probability) = columns.read(&mut table)?;
        let label = table.text(action_column)?;
        let offered = actions(label).filter(|&action| model.pair(state, action).is_some());
        let open = offered.is_none() && Some(label) == placeholder;
        let first = model.pairs_at(state, step as usize).next().or(model.pairs(state).next());
        let action = match (offered, first) {
            (Some(action), _) => action,
            (None, Some(pair)) if open => model.action(pair),
            (None, None) if open => continue,
            _ => {
                let state = quoted(&model.states().get(state));
                return Err(table.fault(format!("state {state} has no action {}", quoted(label))));
            }
        };
        choices.push(Choice { line: table.line(), step, state, action, open, probability });
    }
    let policy = assemble(&mut choices, columns.step.is_some(), model.states(), &|rule, step| {
        rule.check_at(model, step)
    })?;
    let open = |choices: &[Choice]| {
        choices.iter().filter(|c| c.open && c.probability != Some(0.0)).map(|c| c.state).collect()
    };
    Ok((policy, choices.chunk_by(|a, b| a.step == b.step).map(open).collect()))
}

/// The columns that a policy may lack.
pub(super) struct Optional {
    probability: Option<usize>,
    pub step: Option<usize>,
}

impl Optional {
    /// The table, with its columns of states and actions.
    pub fn open(content: Content<'_>) -> Result<(Table<'_>, [usize; 2], Self), Fault> {
        let (table, required) = Table::open(content, [STATE, ACTION])?;
        let own = Self { probability: table.header().find(PROBABILITY)?, step: table.header().find(STEP)? };
        super::unused::titles(table.header(), super::unused::Kind::ByState)?;
        Ok((table, required, own))
    }

    /// The step and the probability of the current row.
    pub fn read(&self, table: &mut Table<'_>) -> Result<(u32, Option<f64>), Fault> {
        let step = self.step.map_or(Ok(0.0), |column| table.number(column))?;
        let step = whole_step(step).map_err(|cause| table.fault(cause))?;
        match self.probability.map(|column| table.number(column)).transpose()? {
            Some(probability) if probability < 0.0 => {
                Err(table.fault(format!("the probability {probability} is negative")))
            }
            probability => Ok((step, probability)),
        }
    }
}

/// Takes a rule and its step.
type Check<'c> = &'c dyn Fn(&DecisionRule, usize) -> Result<(), PolicyError>;

/// The policy of the `choices`, which are sorted by step on the way.
pub(super) fn assemble(
    choices: &mut [Choice],
    is_timed: bool,
    states: &Names,
    check: Check<'_>,
) -> Result<Policy, Fault> {
    choices.sort_by_key(|choice| (choice.step, choice.state));
    if !is_timed {
        return Ok(Policy::Stationary(rule(choices, states, None, check)?));
    }
    let rules = choices.chunk_by(|a, b| a.step == b.step).zip(0..).map(|(choices, step)| match &choices[0] {
        first if first.step == step => rule(choices, states, Some(step), check),
        first => {
            Err(Fault::at(first.line, format!("step {step} has no rows; steps count from 0 without gaps")))
        }
    });
    Ok(Policy::TimeDependent(rules.collect::<Result<_, _>>()?))
}

/// The rule of the `choices` for one `step`, or for all, which are sorted by state.
fn rule(
    choices: &[Choice],
    states: &Names,
    step: Option<u32>,
    check: Check<'_>,
) -> Result<DecisionRule, Fault> {
    let when = step.map_or(String::new(), |step| format!(" at step {step}"));
    let name = |state| quoted(&states.get(state));
    let mut by_state: Vec<&[Choice]> = vec![&[]; states.len()];
    for group in choices.chunk_by(|a, b| a.state == b.state) {
        let first = &group[0];
        if let Some(other) =
            group.iter().find(|other| other.probability.is_none() && other.action != first.action)
        {
            let cause = format!(
                "state {} has another action{when} on line {}; a randomised policy needs a 'probability' column",
                name(first.state),
                first.line
            );
            return Err(Fault::at(other.line, cause));
        }
        by_state[first.state] = if first.probability.is_some() { group } else { &group[..1] };
    }
    let rows =
        by_state.iter().map(|group| group.iter().map(|c| (c.action, c.probability.unwrap_or(1.0))).collect());
    let rule = DecisionRule::randomized(rows).map_err(|error| match error {
        PolicyError::Distribution { state, sum } => {
            let sum = (sum * 1e12).round() / 1e12;
            let cause = format!("state {}{when}: the probabilities sum to {sum}, not 1", name(state));
            Fault::at(by_state[state][0].line, cause)
        }
        error => Fault::whole(error),
    })?;
    check(&rule, step.unwrap_or(0) as usize).map_err(|error| Fault::whole(format!("{error}{when}")))?;
    if rule.is_deterministic() {
        return Ok(DecisionRule::deterministic((0..states.len()).map(|state| rule.action(state))));
    }
    Ok(rule)
}

fn write_rows(mut out: Writer<'_>, model: &Model, policy: &Policy) -> io::Result<()> {
    let randomized = !policy.rules().iter().all(DecisionRule::is_deterministic);
    let timed = matches!(policy, Policy::TimeDependent(_));
    let titles = [Some(STATE), Some(ACTION), randomized.then_some(PROBABILITY), timed.then_some(STEP)];
    out.header(titles.into_iter().flatten().map(|column| column[0]))?;
    for (step, rule) in policy.rules().iter().enumerate() {
        for state in 0..model.state_count() {
            for (action, probability) in rule.actions(state) {
                out.name(model.states(), state)?;
                out.name(model.actions(), action)?;
                if randomized {
                    out.number(probability)?;
                }
                if timed {
                    out.number(step as f64)?;
                }
                out.end_row()?;
            }
        }
    }
    Ok(())
}
