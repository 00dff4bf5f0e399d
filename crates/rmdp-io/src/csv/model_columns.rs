//! Which column of a model table holds what, and the transition that a row's cells make.

use rmdp_core::Objective;

use super::radius_column::RadiusColumn;
use super::state_columns::StateColumns;
use super::{COUNT, DURATION, OUTCOME, PROBABILITY, STEP, TERMINATED, find_payoffs, unused, whole_step};
use crate::ReadOptions;
use crate::assembly::{Contents, Details, Transition, Weights};
use crate::error::Fault;
use crate::labels::{Codes, Label, Token};
use crate::message::{Mention, Message};
use crate::table::{self, Header, Layout, Table};

/// The state, action, next state, scenario, count and `terminated` flag of a row.
pub(super) type Labels<'t> = [Token<'t>; 6];
/// Its probability, two bounds, payoff, radius, duration and step. A blank is NaN.
pub(super) type Numbers = [f64; 7];
/// How many of those numbers may not be blank.
const REQUIRED_NUMBERS: usize = 4;

/// The codes of a table's names.
#[derive(Default)]
pub(super) struct Vocabulary {
    pub states: Codes,
    pub actions: Codes,
    pub scenarios: Codes,
}

pub(super) struct ModelColumns {
    header: Header,
    labels: [Option<usize>; 6],
    numbers: [Option<usize>; 7],
    radius: Option<RadiusColumn>,
    pub contents: Contents,
    pub of_states: StateColumns,
    pub ignored: Vec<String>,
    /// Whether the table or the options give a direction.
    pub directed: bool,
}

impl ModelColumns {
    pub fn of(
        header: &Header,
        [state, action, target]: [usize; 3],
        options: &ReadOptions,
    ) -> Result<Self, Fault> {
        let (radius, scenario) = (RadiusColumn::of(header)?, header.find(OUTCOME)?);
        let (lower, upper) = match header.has(&["lower"]) || header.has(&["upper"]) {
            true => (Some(header.require(&["lower"])?), Some(header.require(&["upper"])?)),
            false => (None, None),
        };
        if let [first, second, ..] = [scenario, lower, radius.map(|radius| radius.column)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()[..]
        {
            return Err(header.conflict(first, second));
        }
        let (probability, count) = match header.find_either([PROBABILITY, COUNT]) {
            Ok(Some((1, count))) => (None, Some(count)),
            Ok(found) => (found.map(|(_, column)| column), None),
            Err(conflict) => {
                return Err(conflict.with_hint(message!("or give {}", either_role(["probability", "count"]))));
            }
        };
        let (step, duration) = (header.find(STEP)?, header.find(DURATION)?);
        if let (Some(step), Some(duration)) = (step, duration) {
            return Err(header
                .conflict(step, duration)
                .with_hint("steps need a horizon, which takes no durations"));
        }
        let (payoffs, terminated) = (find_payoffs(header)?, header.find(TERMINATED)?);
        let of_states = StateColumns::of(header)?;
        let ignored = unused::titles(header, unused::Kind::Model);
        if probability.or(count).or(lower).is_none() {
            let missing = header
                .missing("'probability'")
                .with_hint(message!("{} names it", either_role(["probability", "count"])));
            return Err(ignored
                .err()
                .unwrap_or(missing)
                .with_hint("if this is a log, `fit` makes a model of it"));
        }
        if payoffs.is_none() && !options.payoffs_optional {
            return Err(header
                .missing("'cost' or 'reward'")
                .with_hint(message!("{} names it", either_role(["cost", "reward"]))));
        }
        let (payoff, stated) = payoffs.unzip();
        if let Some(stated) =
            stated.filter(|&stated| options.objective.is_some_and(|wanted| wanted != stated))
        {
            return Err(header.fault(match stated {
                Objective::Minimize => "a 'cost' column is minimised, and cannot be maximised",
                Objective::Maximize => "a 'reward' column is maximised, and cannot be minimised",
            }));
        }
        let contents = Contents {
            objective: stated.or(options.objective).unwrap_or_default(),
            weights: if count.is_some() { Weights::Counts } else { Weights::of(options.normalize) },
            family: radius.map(|radius| radius.family),
            scenarios: scenario.is_some(),
            durations: duration.is_some(),
            steps: step.is_some(),
        };
        Ok(Self {
            header: header.clone(),
            labels: [Some(state), Some(action), Some(target), scenario, count, terminated],
            numbers: [probability, lower, upper, payoff, radius.map(|radius| radius.column), duration, step],
            radius,
            contents,
            of_states,
            ignored: ignored?,
            directed: stated.or(options.objective).is_some(),
        })
    }

    /// Whether each row can be understood without those of other states.
    pub fn is_local(&self) -> bool {
        let [.., terminated] = self.labels;
        terminated.is_none() && !self.contents.steps && !self.contents.scenarios
    }

    /// In a run, the next state and the probability vary.
    pub fn layout(&self) -> Layout<6, 7> {
        Layout::new(&self.header, self.labels, self.numbers, &self.of_states.columns(), [2, 0])
    }

    /// The cells of the row that `table` is on, as [`layout`](Self::layout) gives those of a plain row.
    pub fn cells<'t>(&self, table: &'t mut Table<'_>) -> Result<(Labels<'t>, Numbers), Fault> {
        self.labels.iter().flatten().take(3).try_for_each(|&column| table.text(column).map(drop))?;
        let (mut labels, mut numbers) = ([Token::ZERO; _], [f64::NAN; _]);
        for (slot, column) in self.numbers.into_iter().enumerate() {
            if let Some(column) = column.filter(|&column| slot < REQUIRED_NUMBERS || !table.is_blank(column))
            {
                numbers[slot] = table.number(column)?;
            }
        }
        let [.., terminated] = self.labels;
        for (label, column) in labels.iter_mut().zip(self.labels) {
            // A blank flag is one that is not set.
            if let Some(column) =
                column.filter(|&column| Some(column) != terminated || !table.is_blank(column))
            {
                *label = Token::Spelt(Label::of(table.text(column)?));
            }
        }
        Ok((labels, numbers))
    }

    #[inline(always)]
    pub fn transition(
        &self,
        labels: &Labels<'_>,
        numbers: &Numbers,
        line: u64,
        names: &mut Vocabulary,
    ) -> Result<Transition, Fault> {
        let &[probability, lower, upper, payoff, ..] = numbers;
        let [.., count_column, terminated_column] = self.labels;
        Ok(Transition {
            line,
            state: code(labels[0], &mut names.states, line)?,
            action: code(labels[1], &mut names.actions, line)?,
            target: code(labels[2], &mut names.states, line)?,
            probability: match count_column {
                Some(column) => {
                    Some(self.parsed(labels[4], column, line, |text| self.header.count(column, text))?)
                }
                None => filled(probability),
            },
            bounds: filled(lower).map(|lower| [lower, upper]),
            payoff: filled(payoff).unwrap_or(0.0),
            terminated: terminated_column
                .map_or(Ok(false), |column| self.parsed(labels[5], column, line, table::truth))?,
            details: match self.contents.has_details() {
                true => self.details(labels[3], numbers, line, names)?,
                false => Details::default(),
            },
        })
    }

    fn details(
        &self,
        scenario: Token<'_>,
        numbers: &Numbers,
        line: u64,
        names: &mut Vocabulary,
    ) -> Result<Details, Fault> {
        let &[.., radius, duration, step] = numbers;
        if duration <= 0.0 {
            return Err(Fault::at(line, format!("the duration {duration} is not positive")));
        }
        let radius = self.radius.zip(filled(radius));
        Ok(Details {
            step: filled(step).map(whole_step).transpose().map_err(|cause| Fault::at(line, cause))?,
            scenario: if self.contents.scenarios { code(scenario, &mut names.scenarios, line)? } else { 0 },
            radius: radius.map(|(column, given)| column.checked(given, line)).transpose()?,
            duration: filled(duration),
        })
    }

    fn parsed<T>(
        &self,
        cell: Token<'_>,
        column: usize,
        line: u64,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Fault> {
        let parsed = match cell.label() {
            Label::Id(id) => parse(itoa::Buffer::new().format(id)),
            Label::Text(text) => parse(text),
        };
        parsed.map_err(|complaint| self.header.cell_fault(line, column, &complaint))
    }
}

fn either_role([one, other]: [&str; 2]) -> Message {
    message!("{} or {}", Mention::role(one, "NAME"), Mention::role(other, "NAME"))
}

#[inline(always)]
fn filled(number: f64) -> Option<f64> {
    (!number.is_nan()).then_some(number)
}

#[inline(always)]
fn code(label: Token<'_>, codes: &mut Codes, line: u64) -> Result<u32, Fault> {
    codes
        .code(label)
        .ok_or_else(|| Fault::at(line, "there are more states or actions than 32 bits can number"))
}
