//! The criterion and the start, and the planner's answer to them on rows that are written here.

use rmdp_core::model::{Costs, Parts, Start, Timing};
use rmdp_core::sets::Nominal;
use rmdp_core::{Model, Names, Objective};
use rmdp_planning::{Criterion, Problem, Solution, Solver, explain};

use super::outcomes::{Outcome, Outcomes};
use crate::LearnError;

/// All values are costs, for each of the states of some [`Outcomes`].
pub(super) struct Question {
    pub criterion: Criterion,
    pub discount: f64,
    pub start: Start,
    /// What is paid at the end of a horizon.
    pub final_costs: Vec<f64>,
}

impl Question {
    /// `c + γV`.
    pub fn worth<'a>(&self, values: &'a [f64]) -> impl Fn(Outcome) -> f64 + Copy + use<'a> {
        let discount = self.discount;
        move |outcome| outcome.cost + discount * values[outcome.next]
    }

    pub fn is_average(&self) -> bool {
        matches!(self.criterion, Criterion::Average { .. })
    }

    /// The best policy on `rows`, whose actions are the rows' places within their states.
    pub fn solve(&self, rows: Rows) -> Result<Solution, LearnError> {
        Ok(Solver::new().solve(&self.problem(&rows.into_model(&self.start)?)?)?)
    }

    /// The same for a chain, with the visits to each state.
    pub fn solve_chain(&self, rows: Rows) -> Result<(Solution, Vec<f64>), LearnError> {
        let model = &rows.into_model(&self.start)?;
        let problem = self.problem(model)?;
        let solution = Solver::new().solve(&problem)?;
        let visits = explain(&problem, &solution)?.visits;
        Ok((
            solution,
            (0..model.state_count()).map(|state| visits[model.pairs(state)].iter().sum()).collect(),
        ))
    }

    fn problem<'a>(&'a self, model: &'a Model) -> Result<Problem<'a>, LearnError> {
        let criterion = match self.criterion {
            // Unlike a total, this takes costs of both signs.
            Criterion::Total => Criterion::Until {
                target: (0..model.state_count()).filter(|&s| model.is_terminal(s)).collect(),
            },
            ref other => other.clone(),
        };
        let problem = Problem::new(model, &Nominal, criterion)?;
        Ok(if self.criterion.horizon().is_some() {
            problem.with_terminal_values(&self.final_costs)?
        } else {
            problem
        })
    }
}

/// The rows of a model, written state by state. A state without any is terminal.
pub(super) struct Rows {
    parts: Parts,
    costs: Vec<f64>,
    /// The open row: the probability of each state, those that have some, and the mean cost.
    open: Vec<f64>,
    listed: Vec<u32>,
    cost: f64,
}

impl Rows {
    pub fn new(log: &Outcomes) -> Self {
        let parts = Parts {
            states: Names::Numbered(log.state_count()),
            actions: Names::Numbered(1),
            pair_starts: Vec::new(),
            pair_actions: Vec::new(),
            row_starts: vec![0],
            targets: Vec::new(),
            probabilities: Vec::new(),
            costs: Costs::PerPair(Vec::new()),
            objective: Objective::Minimize,
            timing: Timing::Stationary,
            start: None,
            geometry: None,
        };
        Self { parts, costs: Vec::new(), open: vec![0.0; log.state_count()], listed: Vec::new(), cost: 0.0 }
    }

    /// Adds to the open row.
    #[inline]
    pub fn push(&mut self, Outcome { next, cost }: Outcome, probability: f64) {
        if probability > 0.0 {
            self.listed.extend((self.open[next] == 0.0).then_some(next as u32));
            self.open[next] += probability;
            self.cost += probability * cost;
        }
    }

    /// Makes the open row the next of `state`, at a cost that is higher by `surcharge`.
    pub fn close(&mut self, state: usize, surcharge: f64) {
        let Self { parts, costs, open, listed, cost } = self;
        parts.pair_starts.resize(state + 1, costs.len());
        parts.pair_actions.push((costs.len() - parts.pair_starts[state]) as u32);
        listed.sort_unstable();
        parts.probabilities.extend(listed.iter().map(|&next| std::mem::take(&mut open[next as usize])));
        parts.targets.append(listed);
        parts.row_starts.push(parts.targets.len());
        costs.push(std::mem::take(cost) + surcharge);
    }

    fn into_model(self, start: &Start) -> Result<Model, LearnError> {
        let Self { mut parts, costs, open, .. } = self;
        parts.pair_starts.resize(open.len() + 1, costs.len());
        let actions = Names::Numbered(parts.pair_actions.iter().max().map_or(1, |&last| last as usize + 1));
        Ok(Parts { actions, costs: Costs::PerPair(costs), start: Some(start.clone()), ..parts }.try_into()?)
    }
}
