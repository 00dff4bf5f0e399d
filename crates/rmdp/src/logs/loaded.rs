//! A log in memory, with the policies that go with it.

use std::path::PathBuf;

use rmdp_core::memory::ensure_fits;
use rmdp_core::{DecisionRule, Model, ModelBuilder, Names, Objective, Policy};
use rmdp_io::{Columns, Labels, Log, Source};
use rmdp_learning::{Arrival, LearnError, LoggedStep, UNKNOWN_ACTION};

use super::naming::{Naming, number};
use crate::setting::{BASELINE, POLICY};
use crate::{Error, Input, LoadedModel, message};

/// About what improving on a log takes for each of its rows.
const BYTES_PER_ROW: f64 = 300.0;

/// Where a log comes from, and how to read it.
#[derive(Clone, Debug, Default)]
pub struct LogOptions {
    /// A table of state, action, next_state, cost or reward, and optionally terminated, episode and count.
    pub log: Input,
    /// What its columns mean.
    pub columns: Columns,
    /// The policy that made it. The default is the log's own frequencies.
    pub baseline: Option<Input>,
    /// A policy to judge, in place of choosing one.
    pub policy: Option<Input>,
    /// The least and the largest possible cost, or reward. The default is the log's.
    pub cost_range: Option<[f64; 2]>,
}

/// A log that has been read.
#[derive(Clone)]
pub struct LoadedLog {
    /// A model with the states and actions of the log and its policies, whose rows mean nothing. Any start of its is that
    /// of play.
    pub outline: LoadedModel,
    pub(super) options: LogOptions,
    pub(super) steps: Vec<LoggedStep>,
    lines: Vec<u64>,
    pub(super) baseline: Option<Policy>,
    pub(super) policy: Option<Policy>,
    pub(super) log: Log,
}

impl LogOptions {
    /// The log at `path`, with no further options.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { log: Input::File(path.into()), ..Self::default() }
    }

    /// Reads the log and the policies.
    ///
    /// # Errors
    /// If a file is malformed, a payoff is out of range, or the policy to judge lacks a state that the log leaves.
    pub fn load(&self) -> Result<LoadedLog, Error> {
        let (mut naming, mut episodes) = (Naming::default(), Labels::new());
        let (baseline, policy) =
            (naming.policy(self.baseline.as_ref())?, naming.policy(self.policy.as_ref())?);
        let (mut steps, mut lines) = (Vec::new(), Vec::new());
        let log = rmdp_io::read_log(&self.log, &self.columns, |row| {
            if steps.len() == steps.capacity() {
                ensure_fits("a log this long", BYTES_PER_ROW * steps.len() as f64)
                    .map_err(|error| error.to_string())?;
            }
            let episode = row.episode.map_or(Ok(0), |label| number(&mut episodes, label))?;
            steps.push(LoggedStep { episode, ..naming.step(&row, self.cost_range)? });
            lines.push(row.line);
            Ok(())
        })?;
        let named = naming.finish()?;
        steps.iter_mut().for_each(|step| named.renumber(step));
        let loops = (0..named.states.len() as u32).map(|state| (state, 0));
        let outline = outline(&named.states, named.actions.clone(), log.objective, loops)?.into();
        let (baseline, policy) = (named.policy(baseline)?, named.policy(policy)?);
        let loaded = LoadedLog { outline, options: self.clone(), steps, lines, baseline, policy, log };
        let lacks = |rule: &DecisionRule| {
            loaded.steps.iter().position(|step| rule.action(step.state as usize).is_none())
        };
        match loaded.policy.as_ref().and_then(|policy| policy.rules().iter().find_map(lacks)) {
            Some(row) => {
                Err(loaded
                    .fault(row, |state, _| message!("{} gives no action for state '{}'", POLICY, state)))
            }
            None => Ok(loaded),
        }
    }
}

impl LoadedLog {
    /// `error`, with the line and the names of any row that it is about.
    pub(super) fn placed(&self, error: LearnError) -> Error {
        let LearnError::Contradiction { row } = error else { return error.into() };
        let state = self.steps[row].state as usize;
        let is_covered = self.baseline.as_ref().is_some_and(|baseline| baseline.action(state).is_some());
        self.fault(row, |state, action| {
            let cause = match is_covered {
                true => format!("never takes action '{action}' in state '{state}'"),
                false => format!("gives no action for state '{state}'"),
            };
            message!(
                "{} {}, so it did not make this log; without it the log's own frequencies serve",
                BASELINE,
                cause
            )
        })
    }

    /// `cause` takes the names of the state and the action of `row`.
    fn fault(&self, row: usize, cause: impl Fn(&str, &str) -> rmdp_io::message::Message) -> Error {
        let (model, step) = (&self.outline.file.model, self.steps[row]);
        let cause =
            cause(&model.states().get(step.state as usize), &model.actions().get(step.action as usize));
        Source::from(&self.options.log).fault(self.lines[row], cause).into()
    }

    /// `policy` with the placeholder in each state that the log enters and that has no action, and a model that it fits.
    pub(super) fn completed(&self, policy: &Policy) -> Result<(Policy, Model), Error> {
        let model = &self.outline.file.model;
        let mut is_entered = vec![false; model.state_count()];
        for step in &self.steps {
            if let Arrival::In(next) = step.arrival {
                is_entered[next as usize] = true;
            }
        }
        super::pairs_of(policy).for_each(|(state, _)| is_entered[state as usize] = true);
        let (mut actions, mut is_used) = (model.actions().clone(), false);
        let placeholder = actions.lookup()(UNKNOWN_ACTION).unwrap_or(actions.len());
        let mut complete = |rule: &DecisionRule| {
            let rows = (0..rule.state_count()).map(|state| {
                let is_open = is_entered[state] && rule.action(state).is_none();
                is_used |= is_open;
                rule.actions(state).chain(is_open.then_some((placeholder, 1.0))).collect()
            });
            DecisionRule::randomized(rows).map_err(LearnError::from)
        };
        let policy = match policy {
            Policy::Stationary(rule) => complete(rule)?.into(),
            Policy::TimeDependent(rules) => {
                Policy::TimeDependent(rules.iter().map(complete).collect::<Result<_, _>>()?)
            }
        };
        if is_used && placeholder == actions.len() {
            actions =
                actions.iter().map(String::from).chain([UNKNOWN_ACTION.into()]).collect::<Vec<_>>().into();
        }
        let model = outline(model.states(), actions, model.objective(), super::pairs_of(&policy))?;
        Ok((policy, model))
    }
}

/// The model in which each of `pairs` stays where it is.
fn outline(
    states: &Names,
    actions: Names,
    objective: Objective,
    pairs: impl Iterator<Item = (u32, u32)>,
) -> Result<Model, LearnError> {
    let mut builder = ModelBuilder::new(states.clone(), actions, objective)?;
    for (state, action) in pairs.collect::<std::collections::BTreeSet<_>>() {
        builder.transition(state as usize, action as usize, state as usize, 1.0, 0.0)?;
    }
    Ok(builder.build()?)
}
