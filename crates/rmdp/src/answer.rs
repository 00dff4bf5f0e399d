//! A request's solution, with all that is needed to print and explain it.

use std::ops::ControlFlow;
use std::time::Instant;

use rmdp_core::{Model, Policy, Progress};
use rmdp_io::Source;
use rmdp_learning::UNKNOWN_ACTION;
use rmdp_planning::{Explanation, Problem, Solution, explain, worst_case_model};

use crate::error::Error;
use crate::loaded::LoadedModel;
use crate::request::Request;
use crate::task::Task;

/// A policy to evaluate.
#[derive(Clone, Debug, PartialEq)]
pub struct GivenPolicy {
    /// The policy.
    pub policy: Policy,
    /// For each of its rules, the states in which the worst action takes the place of its own. It may be empty.
    pub open: Vec<Vec<usize>>,
}

impl From<Policy> for GivenPolicy {
    fn from(policy: Policy) -> Self {
        Self { policy, open: Vec::new() }
    }
}

impl GivenPolicy {
    /// Reads a policy for `model`. Where it plays a fitted model's placeholder, the action is open.
    ///
    /// # Errors
    /// As [`rmdp_io::read_policy`].
    pub fn read<'a>(source: impl Into<Source<'a>>, model: &Model) -> Result<Self, Error> {
        let (policy, open) = rmdp_io::read_open_policy(source, model, UNKNOWN_ACTION)?;
        Ok(Self { policy, open })
    }
}

/// A solved request. It displays as a summary, and a table of the first states.
pub struct Answer {
    /// What was solved.
    pub task: Task,
    /// The policy and its values.
    pub solution: Solution,
    /// Whether the policy was given.
    pub is_evaluation: bool,
    /// The model's number of transitions. A cluster's `task` has only an outline of the model.
    pub transitions: usize,
    /// How long the solve took.
    pub seconds: f64,
}

impl Request {
    /// Finds the policy that is best in the worst case.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn solve(&self, model: impl Into<LoadedModel>) -> Result<Answer, Error> {
        self.run(model, None, |_| ControlFlow::Continue(()))
    }

    /// Finds the worst case of the `given` policy, or without one the best policy. `observer` sees every sweep, and
    /// may end the solve with its best result so far.
    ///
    /// # Errors
    /// As [`prepare`](Self::prepare), if the policy does not fit the model, or if the values overflow.
    pub fn run(
        &self,
        model: impl Into<LoadedModel>,
        given: Option<&GivenPolicy>,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Answer, Error> {
        let (started, task) = (Instant::now(), self.prepare(model)?);
        let (policy, open) = given.map(|given| (&given.policy, &given.open[..])).unzip();
        let solution =
            self.solver.solver(observer).solve_open(&task.problem(policy)?, open.unwrap_or_default())?;
        let (transitions, seconds) = (task.model.transition_count(), started.elapsed().as_secs_f64());
        Ok(Answer { task, solution, is_evaluation: given.is_some(), transitions, seconds })
    }
}

impl Answer {
    /// The action values, the visits, and each pair's share of the price of robustness.
    ///
    /// # Errors
    /// As [`explain`].
    pub fn explain(&self) -> Result<Explained<'_>, Error> {
        Ok(Explained { answer: self, explanation: explain(&self.problem()?, &self.solution)? })
    }

    /// The model that nature picks.
    ///
    /// # Errors
    /// As [`worst_case_model`].
    pub fn worst_case_model(&self) -> Result<Model, Error> {
        Ok(worst_case_model(&self.problem()?, &self.solution)?)
    }

    fn problem(&self) -> Result<Problem<'_>, Error> {
        self.task.problem(self.is_evaluation.then_some(&self.solution.policy))
    }
}

/// An answer with its explanation. It displays as the pairs that cost most, and the closest choices.
pub struct Explained<'a> {
    /// What is explained.
    pub answer: &'a Answer,
    /// The figures for each pair.
    pub explanation: Explanation,
}
