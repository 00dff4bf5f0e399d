//! The state of a solve, which the loop of each criterion moves on.

use rmdp_core::{Policy, Progress, Stop};

use crate::bellman::{Bellman, report};
use crate::{Criterion, Problem, Solution, Solver};

/// A solve in progress, with its best result so far.
pub(crate) struct Run<'a> {
    pub problem: &'a Problem<'a>,
    pub bellman: Bellman<'a>,
    /// The `V` of the next sweep.
    pub values: Vec<f64>,
    pub iteration: u64,
    /// The result, in the model's own sign.
    pub estimate: Vec<f64>,
    pub policy: Option<Policy>,
    pub bound: Option<f64>,
}

impl<'a> Run<'a> {
    pub fn new(problem: &'a Problem<'a>, discount: f64) -> Self {
        let (bellman, values) = (Bellman::new(problem, discount), vec![0.0; problem.model.state_count()]);
        Self { problem, bellman, values, iteration: 0, estimate: Vec::new(), policy: None, bound: None }
    }

    /// Takes `costs + offset` as the result, with the policy of the last sweep.
    pub fn record(&mut self, costs: &[f64], offset: f64, bound: Option<f64>) {
        report(self.problem, costs, offset, &mut self.estimate);
        self.policy = Some(self.problem.policy.cloned().unwrap_or_else(|| self.bellman.rule().into()));
        self.bound = bound;
    }

    /// Shows the observer the estimate and its bound, and gives the reason to stop early if there is one.
    pub fn poll(&self, solver: &mut Solver<'_>, fraction: f64) -> Option<Stop> {
        let limit = match self.problem.criterion {
            Criterion::Discounted { .. } => 10_000_000,
            _ => 1_000_000,
        };
        let Self { iteration, bound: error_bound, .. } = *self;
        solver.poll(&Progress { iteration, fraction, values: &self.estimate, error_bound }, limit)
    }

    pub fn into_solution(self, stop: Stop) -> Solution {
        let policy = self.policy.expect("every loop records a result before it stops");
        Solution {
            policy,
            values: self.estimate,
            bias: None,
            error_bound: self.bound,
            stop,
            iterations: self.iteration,
        }
    }
}
