//! A Markov policy, with the names that its indices refer to.

use std::path::PathBuf;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rmdp::core::memory::ensure_fits;
use rmdp::core::model::{Geometry, Metric};
use rmdp::core::{DecisionRule, Names, PolicyError};
use rmdp::learning::UNKNOWN_ACTION;
use rmdp::{GivenPolicy, Grid, Input};
use serde::{Deserialize, Serialize};

use crate::error::{bad_input, raise};
use crate::frames::Table;
use crate::model::{Model, names};
use crate::pickle;

/// In an array of actions, the entry of a terminal state.
const NO_ACTION: i64 = -1;

#[pyclass(frozen, module = "rmdp._native")]
#[derive(Serialize, Deserialize)]
pub struct Policy {
    policy: rmdp::core::Policy,
    /// For each rule, the states in which a file leaves the action open.
    open: Vec<Vec<usize>>,
    states: Names,
    actions: Names,
}

/// A decision rule: an action for each state, or a probability for each state and action.
#[derive(FromPyObject)]
pub enum Rule<'py> {
    Actions(PyReadonlyArray1<'py, i64>),
    Probabilities(PyReadonlyArray2<'py, f64>),
}

impl Rule<'_> {
    pub fn read(&self) -> PyResult<DecisionRule> {
        match self {
            Self::Actions(actions) => Ok(DecisionRule::deterministic(
                actions.as_array().iter().map(|&action| action.try_into().ok()),
            )),
            Self::Probabilities(table) => {
                let table = table.as_array();
                let rows = table
                    .outer_iter()
                    .map(|row| row.iter().copied().enumerate().filter(|&(_, p)| p != 0.0).collect());
                DecisionRule::randomized(rows).map_err(bad_input)
            }
        }
    }
}

#[pymethods]
impl Policy {
    #[staticmethod]
    fn from_rules(model: &Model, rules: Vec<Rule<'_>>, stationary: bool) -> PyResult<Self> {
        let model = &model.0.model;
        let rules = rules.iter().map(Rule::read).collect::<PyResult<Vec<_>>>()?;
        // A model of an environment may add terminal states after the environment's own.
        let live = (0..model.state_count()).rfind(|&state| !model.is_terminal(state)).unwrap_or(0);
        let lengths = live + 1..=model.state_count();
        if let Some(rule) = rules.iter().find(|rule| !lengths.contains(&rule.state_count())) {
            return Err(bad_input(PolicyError::StateCount {
                policy: rule.state_count(),
                model: model.state_count(),
            }));
        }
        let policy = match &rules[..] {
            [rule] if stationary => rule.clone().into(),
            _ => rmdp::core::Policy::TimeDependent(rules),
        };
        Ok(Self::new(policy, model))
    }

    #[staticmethod]
    fn read(model: &Model, table: Table<'_>, has_lines: bool) -> PyResult<Self> {
        let GivenPolicy { policy, open } =
            GivenPolicy::read(&Input::from(table), &model.0.model).map_err(|error| match error {
                rmdp::Error::File(error) if !has_lines => bad_input(format!("the policy: {}", error.cause())),
                error => raise(error),
            })?;
        Ok(Self { open, ..Self::new(policy, &model.0.model) })
    }

    fn write(&self, model: &Model, path: PathBuf) -> PyResult<()> {
        rmdp::io::write_policy(&path, &model.0.model, &self.complete_for(model)?).map_err(raise)
    }

    /// Its one rule, in the numbers of `model`.
    fn rule_for<'py>(&self, py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyAny>> {
        match self.complete_for(model)? {
            rmdp::core::Policy::TimeDependent(_) => Err(bad_input("the policy cannot depend on the step")),
            policy => Self::new(policy, &model.0.model).rule(py, 0),
        }
    }

    /// The rule at `step`: its actions if it is deterministic, and else its probabilities.
    fn rule<'py>(&self, py: Python<'py>, step: usize) -> PyResult<Bound<'py, PyAny>> {
        let rule = self.policy.rule(step);
        let rule = rule.ok_or_else(|| PyIndexError::new_err(format!("the policy has no step {step}")))?;
        let states = 0..rule.state_count();
        if rule.is_deterministic() {
            let actions = states.map(|state| rule.action(state).map_or(NO_ACTION, |action| action as i64));
            return Ok(actions.collect::<Vec<_>>().into_pyarray(py).into_any());
        }
        let shape = (states.len(), self.actions.len());
        ensure_fits("the table of probabilities", 8.0 * shape.0 as f64 * shape.1 as f64)
            .map_err(bad_input)?;
        let mut table = Array2::<f64>::zeros(shape);
        for state in states {
            rule.actions(state).for_each(|(action, probability)| table[[state, action]] = probability);
        }
        Ok(table.into_pyarray(py).into_any())
    }

    /// The number of rules, if the policy has one for each step.
    #[getter]
    fn steps(&self) -> Option<usize> {
        matches!(self.policy, rmdp::core::Policy::TimeDependent(_)).then(|| self.policy.rules().len())
    }

    /// The labels of the rows and columns of a heat map, and the state in each cell or −1. `plane` has two
    /// coordinates for each state.
    fn grid<'py>(
        &self,
        py: Python<'py>,
        plane: Option<PyReadonlyArray1<'_, f64>>,
    ) -> PyResult<Option<Bound<'py, PyDict>>> {
        let geometry = plane.map(|plane| Geometry::new(2, plane.as_array().to_vec(), Metric::Euclidean));
        let geometry = geometry.transpose().map_err(bad_input)?;
        let is_terminal = |state| self.policy.action(state).is_none();
        let Some(Grid { labels: [rows, columns], cells, left_out }) =
            Grid::new(&self.states, geometry.as_ref(), is_terminal)
        else {
            return Ok(None);
        };
        let mut states = Array2::from_elem((rows.len(), columns.len()), -1);
        (0_i64..).zip(cells).for_each(|(state, cell)| cell.into_iter().for_each(|cell| states[cell] = state));
        Ok(Some(
            fields!(py, { left_out: left_out, rows: rows, columns: columns, states: states.into_pyarray(py) }),
        ))
    }

    #[getter]
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        names(py, &self.states)
    }

    #[getter]
    fn actions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        names(py, &self.actions)
    }

    #[new]
    fn restore(bytes: &[u8]) -> PyResult<Self> {
        pickle::restore(bytes)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<pickle::Reduced<'py>> {
        pickle::reduce(py.get_type::<Self>(), self)
    }
}

impl Policy {
    pub fn new(policy: rmdp::core::Policy, model: &rmdp::core::Model) -> Self {
        Self::named(policy, model.states().clone(), model.actions().clone())
    }

    pub fn named(policy: rmdp::core::Policy, states: Names, actions: Names) -> Self {
        Self { policy, open: Vec::new(), states, actions }
    }

    /// The policy in the indices of `model`, matched by name.
    pub fn for_model(&self, model: &Model) -> PyResult<GivenPolicy> {
        let model = &model.0.model;
        let same_names = self.states == *model.states() && self.actions == *model.actions();
        if same_names && self.policy.check(model, self.policy.rules().len()).is_ok() {
            return Ok(GivenPolicy { policy: self.policy.clone(), open: self.open.clone() });
        }
        let rules = (0..self.policy.rules().len()).map(|step| self.renamed_rule(step, model));
        let (mut rules, open): (Vec<_>, Vec<_>) = rules.collect::<PyResult<_>>()?;
        let policy = match self.policy {
            rmdp::core::Policy::Stationary(_) => rules.remove(0).into(),
            rmdp::core::Policy::TimeDependent(_) => rmdp::core::Policy::TimeDependent(rules),
        };
        Ok(GivenPolicy { policy, open })
    }

    /// As [`for_model`](Self::for_model), where no action may be left open.
    pub fn complete_for(&self, model: &Model) -> PyResult<rmdp::core::Policy> {
        let GivenPolicy { policy, open } = self.for_model(model)?;
        match open.iter().flatten().next().map(|&state| model.0.model.states().get(state)) {
            Some(state) => Err(bad_input(format!("state '{state}' has no known action"))),
            None => Ok(policy),
        }
    }

    /// Terminal states lose their actions. A fitted model's placeholder action is left open, with the
    /// first action standing in for it.
    fn renamed_rule(&self, step: usize, model: &rmdp::core::Model) -> PyResult<(DecisionRule, Vec<usize>)> {
        let (own_state, their_action) = (self.states.lookup(), model.actions().lookup());
        let (mut rows, mut open) = (vec![Vec::new(); model.state_count()], Vec::new());
        for (state, name) in model.states().iter().enumerate() {
            let (Some(own), Some(first)) = (own_state(&name), model.pairs(state).next()) else { continue };
            for (action, probability) in self.policy.rules()[step].actions(own) {
                let known = action < self.actions.len();
                let action = if known { self.actions.get(action) } else { action.to_string().into() };
                let offered = their_action(&action).filter(|&action| model.pair(state, action).is_some());
                if offered.is_none() {
                    if action != UNKNOWN_ACTION {
                        return Err(bad_input(format!("state '{name}' has no action '{action}'")));
                    }
                    open.push(state);
                }
                rows[state].push((offered.unwrap_or(model.action(first)), probability));
            }
        }
        Ok((DecisionRule::randomized(rows).map_err(bad_input)?, open))
    }
}
