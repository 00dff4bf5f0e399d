//! A model as its files give it, on the way to a validated one.

use std::collections::BTreeMap;
use std::ops::Range;

use rmdp_core::Start;
use rmdp_core::memory::{ensure_fits, reserve};

use super::actions::{Interned, name_choices};
use super::rewards::{self, Structure};
use super::text::Declared;
use super::{DEADLOCK, INIT};
use crate::assembly::{Assembly, Contents, Details, Names, Transition, Weights};
use crate::error::Fault;
use crate::{ModelFile, ReadOptions};

/// How many states a file may have beyond those that its transitions could mention. This ties
/// memory to the length of the file, whatever its header claims.
const SPARE_STATES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub line: u64,
    pub state: u32,
    pub choice: u32,
    pub target: u32,
    /// The choice's name, among [`Draft::names`].
    pub name: Option<u32>,
    pub bounds: [f64; 2],
}

impl Row {
    pub fn key(&self) -> (u32, u32, u32) {
        (self.state, self.choice, self.target)
    }

    pub fn same_choice(&self, other: &Self) -> bool {
        (self.state, self.choice) == (other.state, other.choice)
    }
}

#[derive(Default)]
pub(super) struct Draft {
    pub states: u32,
    pub interval: bool,
    pub rows: Vec<Row>,
    pub names: Interned,
    pub labels: BTreeMap<String, Vec<usize>>,
    pub structures: Vec<Structure>,
    /// Whether the structures come in the order of the model's source, so that the first is the default.
    pub ordered: bool,
    /// Whether rows with one choice and one target stay apart, since they may differ in reward.
    pub keeps_repeats: bool,
}

impl Draft {
    #[inline]
    pub fn push(&mut self, row: Row) -> Result<(), Fault> {
        reserve("the model", &mut self.rows, 1)?;
        self.rows.push(row);
        Ok(())
    }
    /// Ends the transitions: fixes the number of states, sorts the rows and adds up duplicates.
    pub fn close(&mut self, states: Declared) -> Result<(), Fault> {
        let (count, rows) = (states.count, self.rows.len());
        if count as usize > 2 * rows + SPARE_STATES {
            return Err(Fault::at(
                states.line,
                format!("{count} states are too many for {rows} transitions"),
            ));
        }
        self.states = count;
        for &Row { line, bounds: [lower, upper], .. } in &self.rows {
            if self.interval && !(0.0 <= lower && lower <= upper && upper <= 1.0) {
                let cause = format!("the interval [{lower}, {upper}] must have 0 ≤ lower ≤ upper ≤ 1");
                return Err(Fault::at(line, cause));
            } else if lower < 0.0 {
                return Err(Fault::at(line, format!("the probability {lower} is negative")));
            }
        }
        if !self.rows.is_sorted_by_key(|row| (row.state, row.choice)) {
            self.rows.sort_by_key(|row| (row.state, row.choice));
        }
        for choice in self.rows.chunk_by_mut(Row::same_choice) {
            if let Some(row) = choice.iter().find(|row| row.name != choice[0].name) {
                let cause = format!("this choice has another action name on line {}", choice[0].line);
                return Err(Fault::at(row.line, cause));
            }
            choice.sort_by_key(|row| row.target);
        }
        self.rows.dedup_by(|row, kept| {
            let repeated = !self.keeps_repeats && row.key() == kept.key();
            if repeated {
                let lower = kept.bounds[0] + row.bounds[0];
                kept.bounds = [lower, (kept.bounds[1] + row.bounds[1]).min(lower.max(1.0))];
            }
            repeated
        });
        Ok(())
    }

    /// The rows of a choice, once the draft is closed.
    pub fn choice(&self, state: u32, choice: u32) -> Range<usize> {
        let start = self.rows.partition_point(|row| (row.state, row.choice) < (state, choice));
        start..self.rows.partition_point(|row| (row.state, row.choice) <= (state, choice))
    }

    pub fn label(&mut self, name: &str, state: u32) {
        match self.labels.get_mut(name) {
            Some(states) => states.push(state as usize),
            None => _ = self.labels.insert(name.to_owned(), vec![state as usize]),
        }
    }

    /// Labels the states that have no rows.
    pub fn label_deadlocks(&mut self) {
        let mut stuck = vec![true; self.states as usize];
        self.rows.iter().for_each(|row| stuck[row.state as usize] = false);
        (0..self.states).filter(|&state| stuck[state as usize]).for_each(|state| self.label(DEADLOCK, state));
    }

    pub fn finish(mut self, options: &ReadOptions) -> Result<ModelFile, Fault> {
        self.labels.retain(|name, states| {
            states.sort_unstable();
            states.dedup();
            !states.is_empty() || ![INIT, DEADLOCK].contains(&name.as_str())
        });
        let choice = rewards::choose(&self.structures, &options.rewards, self.ordered)?;
        if let Some(doubt) = choice.doubt.as_ref().filter(|_| !options.payoffs_optional) {
            return Err(Fault::new(None, crate::model_file::payoff_doubt(doubt, self.structures.len())));
        }
        // The rewards of the states, and each row's reward and place among those that are kept.
        ensure_fits("the model", 8.0 * f64::from(self.states) + 32.0 * self.rows.len() as f64)?;
        let (state_rewards, row_rewards) =
            rewards::sum(&self.structures, &choice, self.states as usize, self.rows.len());

        // A deadlock loops for ever. That is a terminal state if the loop is free, and not otherwise.
        let (mut terminal_rows, mut paid_loops) = (vec![false; self.rows.len()], Vec::new());
        for &state in self.labels.get(DEADLOCK).into_iter().flatten() {
            let start = self.rows.partition_point(|row| (row.state as usize) < state);
            let end = self.rows.partition_point(|row| row.state as usize <= state);
            let (free, state) = (state_rewards[state] == 0.0, state as u32);
            match self.rows[start..end] {
                [] if !free => {
                    paid_loops.push(Row {
                        line: 1,
                        state,
                        choice: 0,
                        target: state,
                        name: None,
                        bounds: [1.0; 2],
                    });
                }
                [row] if row.target == state && row.bounds[1] == 1.0 => {
                    terminal_rows[start] = free && row_rewards[start] == 0.0;
                }
                _ => {}
            }
        }
        // A model needs a transition, so one that is all deadlocks keeps its loops.
        if terminal_rows.iter().all(|&terminal| terminal) {
            terminal_rows.fill(false);
        }
        let kept = self.rows.iter().zip(row_rewards).zip(terminal_rows).filter(|&(_, terminal)| !terminal);
        let rows: Vec<_> = kept.map(|(row, _)| row).chain(paid_loops.iter().map(|row| (row, 0.0))).collect();

        let choices = || rows.chunk_by(|a, b| a.0.same_choice(b.0));
        let (action_names, actions) = name_choices(choices().map(|choice| {
            let row = choice[0].0;
            (row.state, row.choice, row.name.map(|name| self.names.name(name)))
        }));
        let mut assembly = Assembly::new(Contents {
            objective: options.objective.unwrap_or_default(),
            weights: Weights::of(options.normalize),
            ..Contents::default()
        });
        for (choice, action) in choices().zip(actions) {
            for &(&Row { line, state, target, bounds, .. }, reward) in choice {
                let (probability, bounds) =
                    if self.interval { (None, Some(bounds)) } else { (Some(bounds[0]), None) };
                let payoff = state_rewards[state as usize] + reward;
                assembly.push(Transition {
                    line,
                    state,
                    action,
                    target,
                    probability,
                    bounds,
                    payoff,
                    terminated: false,
                    details: Details::default(),
                })?;
            }
        }
        drop(rows);
        drop(self.rows);
        let names =
            Names { states: (self.states as usize).into(), actions: action_names, scenarios: 0.into() };
        let mut file = assembly.finish(names, &[])?;
        if let Some(start) = self.labels.get(INIT).and_then(|states| Start::uniform(states)) {
            file = file.with_start(start).map_err(Fault::whole)?;
        }
        Ok(ModelFile {
            labels: self.labels,
            reward_structures: rewards::names(&self.structures),
            rewards: choice.names,
            unusable_payoffs: choice.doubt,
            arbitrary_ids: true,
            directed: options.objective.is_some(),
            ..file
        })
    }
}
