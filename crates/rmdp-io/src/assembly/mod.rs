//! From a file's transitions to a validated model, whatever the format.

mod endings;
mod model;
mod sets;
mod steps;

use std::ops::Range;

use rmdp_core::Objective;
use rmdp_core::memory::{OutOfMemory, reserve};
use rmdp_core::model::{Costs, Place};
use rmdp_core::sets::Family;

use crate::error::Fault;

const WHAT: &str = "the model";

/// One transition as a file gives it. Either all of a file's transitions have a probability or
/// none has, and likewise for bounds. Each has at least one of the two.
pub(crate) struct Transition {
    pub line: u64,
    pub state: u32,
    pub action: u32,
    pub target: u32,
    pub probability: Option<f64>,
    pub bounds: Option<[f64; 2]>,
    pub payoff: f64,
    /// Whether nothing is paid after it.
    pub terminated: bool,
    pub details: Details,
}

/// What some tables say of the distribution that a transition belongs to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Details {
    /// `None` for every step.
    pub step: Option<u32>,
    pub scenario: u32,
    pub radius: Option<f64>,
    pub duration: Option<f64>,
}

/// What a file's probabilities are.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Weights {
    #[default]
    Probabilities,
    /// Numbers that the user asked to have rescaled.
    Normalized,
    Counts,
}

impl Weights {
    pub fn of(normalize: bool) -> Self {
        if normalize { Self::Normalized } else { Self::Probabilities }
    }
}

/// What a file's transitions hold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub objective: Objective,
    pub weights: Weights,
    /// The set that the radii belong to, if there are any.
    pub family: Option<Family>,
    pub scenarios: bool,
    pub durations: bool,
    pub steps: bool,
}

impl Contents {
    #[inline(always)]
    pub fn has_details(&self) -> bool {
        self.family.is_some() | self.scenarios | self.durations | self.steps
    }

    pub fn is_rescaled_on_request(&self) -> bool {
        self.weights == Weights::Normalized
    }
}

/// The names that the transitions' indices stand for.
pub(crate) struct Names {
    pub states: rmdp_core::Names,
    pub actions: rmdp_core::Names,
    pub scenarios: rmdp_core::Names,
}

/// Consecutive transitions with the same state, action and details.
#[derive(Clone)]
struct Run {
    line: u64,
    pair: (u32, u32),
    rows: Range<usize>,
}

/// Collects transitions by column, so that those of a sorted file become the model with no copy.
pub(crate) struct Assembly {
    contents: Contents,
    runs: Vec<Run>,
    /// One for each run, if the contents have any.
    details: Vec<Details>,
    targets: Vec<u32>,
    probabilities: Vec<f64>,
    /// One for each run, until a cost differs within a run.
    costs: Costs,
    bounds: Vec<[f64; 2]>,
    /// The rows that are terminated, ascending.
    terminated: Vec<usize>,
}

impl Assembly {
    pub fn new(contents: Contents) -> Self {
        let (runs, details, targets, probabilities, bounds, terminated) = Default::default();
        Self {
            contents,
            runs,
            details,
            targets,
            probabilities,
            costs: Costs::PerPair(Vec::new()),
            bounds,
            terminated,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, transition: Transition) -> Result<(), Fault> {
        let Transition { line, state, action, target, probability, bounds, payoff, terminated, details } =
            transition;
        if let Some(probability) = probability {
            if probability < 0.0 {
                return Err(Fault::at(line, format!("the probability {probability} is negative")));
            }
            push(&mut self.probabilities, probability)?;
        }
        if let Some([lower, upper]) = bounds {
            if !(0.0 <= lower && lower <= upper && upper <= 1.0) {
                let cause = format!("the interval [{lower}, {upper}] must have 0 ≤ lower ≤ upper ≤ 1");
                return Err(Fault::at(line, cause));
            }
            push(&mut self.bounds, [lower, upper])?;
        }
        let (row, cost) = (self.targets.len(), self.contents.objective.signed(payoff));
        let same_details = self.details.last().is_none_or(|&last| last == details);
        match self.runs.last_mut() {
            Some(run) if run.pair == (state, action) && same_details => run.rows.end += 1,
            _ => self.start_run(Run { line, pair: (state, action), rows: row..row + 1 }, details, cost)?,
        }
        push(&mut self.targets, target)?;
        if terminated {
            push(&mut self.terminated, row)?;
        }
        if let Costs::PerPair(costs) = &self.costs {
            if costs.last().is_some_and(|last| last.to_bits() == cost.to_bits()) {
                return Ok(());
            }
            self.spread_costs(row)?;
        }
        let (Costs::PerPair(costs) | Costs::PerTransition(costs)) = &mut self.costs;
        Ok(push(costs, cost)?)
    }

    /// Adds transitions that are like the last but for their `targets` and `probabilities`.
    #[inline]
    pub fn push_alike(&mut self, targets: &[u32], probabilities: &[f64]) -> Result<(), OutOfMemory> {
        let rows = self.targets.len()..self.targets.len() + targets.len();
        let Some(run) = self.runs.last_mut().filter(|_| !rows.is_empty()) else { return Ok(()) };
        run.rows.end = rows.end;
        extend(&mut self.targets, targets.iter().copied())?;
        extend(&mut self.probabilities, probabilities.iter().copied())?;
        if let Some(&bounds) = self.bounds.last() {
            extend(&mut self.bounds, rows.clone().map(|_| bounds))?;
        }
        if let Costs::PerTransition(costs) = &mut self.costs {
            let cost = costs[rows.start - 1];
            extend(costs, rows.clone().map(|_| cost))?;
        }
        if self.terminated.last() == Some(&(rows.start - 1)) {
            extend(&mut self.terminated, rows)
        } else {
            Ok(())
        }
    }

    #[inline]
    fn start_run(&mut self, run: Run, details: Details, cost: f64) -> Result<(), OutOfMemory> {
        push(&mut self.runs, run)?;
        if self.contents.has_details() {
            push(&mut self.details, details)?;
        }
        if let Costs::PerPair(costs) = &mut self.costs { push(costs, cost) } else { Ok(()) }
    }

    /// Gives each of the first `rows` transitions a cost of its own.
    #[cold]
    fn spread_costs(&mut self, rows: usize) -> Result<(), OutOfMemory> {
        if let Costs::PerPair(by_run) = &self.costs {
            rmdp_core::memory::ensure_fits(WHAT, 8.0 * rows as f64)?;
            let costs =
                self.runs.iter().zip(by_run).flat_map(|(run, &cost)| run.rows.clone().map(move |_| cost));
            self.costs = Costs::PerTransition(costs.take(rows).collect());
        }
        Ok(())
    }

    /// Replaces the runs by those of these indices, each with its new details.
    fn rearrange(&mut self, runs: impl Iterator<Item = (usize, Details)>) -> Result<(), OutOfMemory> {
        self.spread_costs(self.targets.len())?;
        (self.runs, self.details) = runs.map(|(run, details)| (self.runs[run].clone(), details)).unzip();
        Ok(())
    }

    fn cost(&self, run: usize, row: usize) -> f64 {
        match &self.costs {
            Costs::PerPair(costs) => costs[run],
            Costs::PerTransition(costs) => costs[row],
        }
    }

    fn details(&self, run: usize) -> Details {
        self.details.get(run).copied().unwrap_or_default()
    }

    /// The state, action and step of the model's pair that `run` is part of.
    fn key(&self, run: usize) -> (u32, u32, Option<u32>) {
        (self.runs[run].pair.0, self.runs[run].pair.1, self.details(run).step)
    }

    /// The first line, the state, the action and the targets of each run of transitions.
    pub fn runs(&self) -> impl Iterator<Item = (u64, usize, usize, &[u32])> {
        self.runs
            .iter()
            .map(|run| (run.line, run.pair.0 as usize, run.pair.1 as usize, &self.targets[run.rows.clone()]))
    }

    /// Replaces each state `s` by `state(s)`, and likewise each action and scenario.
    pub fn renumber(
        &mut self,
        state: impl Fn(u32) -> u32,
        action: impl Fn(u32) -> u32,
        scenario: impl Fn(u32) -> u32,
    ) {
        for Run { pair, .. } in &mut self.runs {
            *pair = (state(pair.0), action(pair.1));
        }
        self.targets.iter_mut().for_each(|target| *target = state(*target));
        if self.contents.scenarios {
            self.details.iter_mut().for_each(|details| details.scenario = scenario(details.scenario));
        }
    }

    /// A fault on the first line of a pair.
    fn fault(&self, place: &Place, cause: String) -> Fault {
        let key = (place.state as u32, place.action as u32, place.step.map(|step| step as u32));
        match (0..self.runs.len()).find(|&run| self.key(run) == key) {
            Some(run) => Fault::at(self.runs[run].line, cause),
            None => Fault::whole(cause),
        }
    }
}

#[inline(always)]
fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    reserve(WHAT, items, 1).map(|()| items.push(item))
}

#[inline(always)]
fn extend<T>(items: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) -> Result<(), OutOfMemory> {
    reserve(WHAT, items, more.len()).map(|()| items.extend(more))
}
