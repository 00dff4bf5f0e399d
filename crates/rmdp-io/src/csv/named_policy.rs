//! A policy that is read before its states and actions are all known, as beside a log.

use rmdp_core::{Names, Policy};

use super::policy::{Choice, Optional, assemble};
use crate::error::{Error, Fault};
use crate::labels::Labels;
use crate::source::Source;

/// The rows of a policy, under the provisional numbers of some [`Labels`].
pub struct NamedPolicy<'a> {
    choices: Vec<Choice>,
    is_timed: bool,
    blame: Box<dyn Fn(Fault) -> Error + 'a>,
}

impl<'a> NamedPolicy<'a> {
    /// Reads the table that [`read_policy`](crate::read_policy) does, and numbers its `states` and `actions`. A state may
    /// have no action.
    ///
    /// # Errors
    /// If the file cannot be read, or gives no action at all.
    pub fn read(
        source: impl Into<Source<'a>>,
        states: &mut Labels,
        actions: &mut Labels,
    ) -> Result<Self, Error> {
        let source = source.into();
        let blame = Box::new(source.blame());
        source.read_table(|content| {
            let (mut table, [state, action], columns) = Optional::open(content)?;
            let mut choices = Vec::new();
            while table.advance()? {
                let number = |labels: &mut Labels, column| {
                    let number = labels.number(table.text(column)?);
                    number
                        .map(|number| number as usize)
                        .ok_or_else(|| table.fault("there are too many names"))
                };
                let state = number(states, state)?;
                if !table.is_blank(action) {
                    let (action, (step, probability)) = (number(actions, action)?, columns.read(&mut table)?);
                    choices.push(Choice {
                        line: table.line(),
                        step,
                        state,
                        action,
                        open: false,
                        probability,
                    });
                }
            }
            match choices.is_empty() {
                true => Err(Fault::whole("the policy gives no action")),
                false => Ok(Self { choices, is_timed: columns.step.is_some(), blame }),
            }
        })
    }

    /// The policy, given what [`Labels::finish`] returned for the states, and the index of each provisional action.
    ///
    /// # Errors
    /// If a state's rows are not a distribution, or a step has none.
    pub fn finish(mut self, states: &Names, state_of: &[u32], action_of: &[u32]) -> Result<Policy, Error> {
        for choice in &mut self.choices {
            (choice.state, choice.action) =
                (state_of[choice.state] as usize, action_of[choice.action] as usize);
        }
        assemble(&mut self.choices, self.is_timed, states, &|_, _| Ok(())).map_err(self.blame)
    }
}
