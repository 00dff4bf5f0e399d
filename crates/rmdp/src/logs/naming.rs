//! One numbering for the states and actions of a log and of the tables beside it.

use rmdp_core::{Names, Policy};
use rmdp_io::{Labels, LogRecord, NamedPolicy};
use rmdp_learning::{Arrival, LearnError, LoggedStep};

use crate::{Error, Input};

/// Numbers are provisional until it is finished.
#[derive(Default)]
pub(super) struct Naming {
    states: Labels,
    actions: Labels,
}

/// The names, and the index among them of each provisional number.
pub(super) struct Named {
    pub states: Names,
    pub actions: Names,
    pub state_of: Vec<u32>,
    pub action_of: Vec<u32>,
}

impl Naming {
    pub fn state(&mut self, label: &str) -> Result<u32, String> {
        number(&mut self.states, label)
    }

    pub fn action(&mut self, label: &str) -> Result<u32, String> {
        number(&mut self.actions, label)
    }

    pub fn policy<'a>(&mut self, table: Option<&'a Input>) -> Result<Option<NamedPolicy<'a>>, Error> {
        Ok(table.map(|table| NamedPolicy::read(table, &mut self.states, &mut self.actions)).transpose()?)
    }

    /// The step of `row`, with no word on its episode. Its payoff must lie in any `range`.
    #[inline]
    pub fn step(&mut self, row: &LogRecord<'_>, range: Option<[f64; 2]>) -> Result<LoggedStep, String> {
        if let Some([low, high]) = range.filter(|&[low, high]| !(low..=high).contains(&row.payoff)) {
            return Err(format!("{} lies outside the given range of payoffs, {low} to {high}", row.payoff));
        }
        let state = self.state(row.state)?;
        let arrival = match row.next_state.map(|next| self.state(next)).transpose()? {
            Some(next) if !row.terminated => Arrival::In(next),
            next => Arrival::Terminated(next),
        };
        let step = LoggedStep::new(state, self.action(row.action)?, arrival, row.payoff);
        Ok(LoggedStep { count: row.count, truncated: row.truncated, ..step })
    }

    pub fn finish(self) -> Result<Named, Error> {
        let ((states, state_of), (actions, action_of)) = (self.states.finish(), self.actions.finish());
        for names in [&states, &actions] {
            if let Some(group) = rmdp_io::spelt_alike(names).first() {
                let [first, second] = [group[0], group[1]].map(|index| names.get(index));
                return Err(LearnError::Log(format!(
                    "or a table beside it has both '{first}' and '{second}', which differ only in letter case or spaces: spell them alike, or rename one"
                )).into());
            }
        }
        Ok(Named { states, actions, state_of, action_of })
    }
}

impl Named {
    pub fn policy(&self, rows: Option<NamedPolicy<'_>>) -> Result<Option<Policy>, Error> {
        Ok(rows.map(|rows| rows.finish(&self.states, &self.state_of, &self.action_of)).transpose()?)
    }

    pub fn renumber(&self, step: &mut LoggedStep) {
        let state = |number: u32| self.state_of[number as usize];
        (step.state, step.action) = (state(step.state), self.action_of[step.action as usize]);
        step.arrival = match step.arrival {
            Arrival::In(next) => Arrival::In(state(next)),
            Arrival::Terminated(next) => Arrival::Terminated(next.map(state)),
        };
    }
}

pub(super) fn number(labels: &mut Labels, label: &str) -> Result<u32, String> {
    labels
        .number(label)
        .ok_or_else(|| format!("there are more than {} states, actions or episodes", u32::MAX))
}
