//! What runs have learned, set against the exact planner.

use rmdp_core::{DecisionRule, Model, Policy};
use rmdp_learning::{Agent, Estimate, LearnError};
use rmdp_planning::Solver;
use serde::{Deserialize, Serialize};

use super::{Mean, Outcome, Study};
use crate::Error;

/// The runs' headline figures after some samples. On a model they are [overall](crate::Task::overall)
/// values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The next states that each run had drawn.
    pub samples: u64,
    /// The learner's own estimate of its value, or on a built-in simulator the mean return.
    pub estimate: Mean,
    /// The learned policy's worst-case value by the planner, unless that fails to converge.
    pub policy_value: Option<Mean>,
}

/// What the runs have learned.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The headline figures.
    pub overall: CurvePoint,
    /// Each run's own [`estimate`](CurvePoint::estimate).
    pub by_run: Vec<f64>,
    /// Where there is a model, the result state by state.
    pub table: Option<LearnedTable>,
    /// Of a deep learner on a built-in simulator, each run's networks.
    pub agents: Vec<Agent>,
}

/// The result on a model, state by state.
#[derive(Clone, Debug)]
pub struct LearnedTable {
    /// The first run's policy.
    pub policy: Policy,
    /// The learner's estimates of the values, or under average cost of the gain.
    pub values: Vec<Mean>,
    /// Under average cost, the first run's bias.
    pub bias: Option<Vec<f64>>,
    /// The most states that any run has no estimate for, and reports as 0.
    pub unvisited: usize,
}

/// One run's share of a [`Learned`].
pub(super) struct Measured {
    overall: f64,
    policy_value: Option<f64>,
    estimate: Option<Estimate>,
    agent: Option<Box<Agent>>,
}

impl Learned {
    pub(super) fn of(samples: u64, mut runs: Vec<Measured>) -> Self {
        let mean = Mean::over(runs.len());
        let by_run: Vec<_> = runs.iter().map(|run| run.overall).collect();
        let policy_values: Option<Vec<_>> = runs.iter().map(|run| run.policy_value).collect();
        let agents = runs.iter_mut().filter_map(|run| Some(*run.agent.take()?)).collect();
        let estimates: Vec<_> = runs.into_iter().filter_map(|run| run.estimate).collect();
        let unvisited = estimates.iter().map(|run| run.unvisited.len()).fold(0, usize::max);
        let in_state =
            |state: usize| mean(&estimates.iter().map(|run| run.values[state]).collect::<Vec<_>>());
        let table = estimates.first().map(|first| LearnedTable {
            policy: first.rule.clone().into(),
            values: (0..first.values.len()).map(in_state).collect(),
            bias: first.bias.clone(),
            unvisited,
        });
        let policy_value = policy_values.as_deref().map(&mean);
        Self { overall: CurvePoint { samples, estimate: mean(&by_run), policy_value }, by_run, table, agents }
    }
}

impl Study {
    /// The planner's overall value: the optimum, or the worst case of the policy under evaluation.
    /// `None` without a model, or if the planner does not converge.
    ///
    /// # Errors
    /// If the planner refuses the problem.
    pub fn exact(&self) -> Result<Option<f64>, Error> {
        self.plan(self.policy.as_ref())
    }

    pub(super) fn measure(&self, outcome: Result<Outcome, LearnError>) -> Result<Measured, Error> {
        let task = || self.task().expect("only a model gives a table");
        let estimate = match outcome {
            Ok(Outcome::MeanReturn(overall, agent)) => {
                return Ok(Measured { overall, policy_value: None, estimate: None, agent });
            }
            Ok(Outcome::Agent(_)) => unreachable!("a study has no live environment"),
            Ok(Outcome::Table(estimate)) => estimate,
            // Spending the budget is success, however small it is.
            Err(LearnError::TooFewSamples) => self.blank(&task().model),
            Err(error) => return Err(error.into()),
        };
        let policy_value = match self.policy {
            Some(_) => None,
            None => self.plan(Some(&estimate.rule.clone().into()))?,
        };
        let overall = task().overall(&estimate.values);
        Ok(Measured { overall, policy_value, estimate: Some(estimate), agent: None })
    }

    /// The estimate of a learner that knows nothing yet.
    fn blank(&self, model: &Model) -> Estimate {
        let rule = self.rule().cloned().unwrap_or_else(|| DecisionRule::uniform(model));
        let values = vec![0.0; model.state_count()];
        let bias = self.request().criterion.average.then(|| values.clone());
        let live = (0..model.state_count()).filter(|&state| !model.is_terminal(state));
        Estimate { rule, values, bias, unvisited: live.collect() }
    }

    fn plan(&self, policy: Option<&Policy>) -> Result<Option<f64>, Error> {
        let Some(task) = self.task() else { return Ok(None) };
        let solution = Solver::new().solve(&task.problem(policy)?)?;
        Ok(solution.converged().then(|| task.overall(&solution.values)))
    }
}
