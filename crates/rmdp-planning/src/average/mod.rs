//! Long-run average cost.
//!
//! For any `V`, with `d = TV − V`, every state's optimal gain lies in `[min d, max d]`, and so does
//! the gain of the policy greedy for `V`. Relative value iteration closes that bracket when all
//! states share one gain. When it does not close, or closes slowly, multichain policy iteration
//! takes over from the same values.

mod limit;
mod multichain;
pub(crate) mod semi_markov;

use rmdp_core::{Stop, parameter};
use serde::{Deserialize, Serialize};

use crate::run::Run;
use crate::{Method, PlanError, Problem, Solution, Solver};

/// The function `f` that relative value iteration subtracts: `V ← TV − f(V)`.
///
/// It shifts every state alike, so it fixes the bias's constant and changes nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Offset {
    /// The value of this reference state, whose bias is then 0.
    State(usize),
    /// The mean value, so that the bias has mean 0.
    Mean,
}

pub(crate) fn solve(
    problem: &Problem<'_>,
    offset: Offset,
    solver: &mut Solver<'_>,
) -> Result<Solution, PlanError> {
    if let Some(durations) = problem.model.durations() {
        return semi_markov::solve(problem, durations, offset, solver);
    }
    if let Offset::State(state) = offset {
        let exists = state < problem.model.state_count();
        parameter::require(exists, "reference state", "a state of the model", state as f64)?;
    }
    let mut run = Run::new(problem, 1.0);
    let stop = match solver.method {
        Some(Method::Limit) => limit::iterate(&mut run, solver)?,
        Some(Method::PolicyIteration) => multichain::iterate(&mut run, solver)?,
        _ => relative_value_iteration(&mut run, solver)?,
    };
    let base = match offset {
        Offset::State(state) => run.values[state],
        Offset::Mean => run.values.iter().map(|value| value / run.values.len() as f64).sum(),
    };
    let bias = run.values.iter().map(|value| problem.model.objective().signed(value - base)).collect();
    Ok(Solution { bias: Some(bias), ..run.into_solution(stop) })
}

fn relative_value_iteration(run: &mut Run<'_>, solver: &mut Solver<'_>) -> Result<Stop, PlanError> {
    match run.close_bracket(solver)? {
        Stop::Precision => multichain::iterate(run, solver),
        stop => Ok(stop),
    }
}
