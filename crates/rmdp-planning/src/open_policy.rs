//! Evaluating a policy that leaves the action open in some states, where the worst one is taken.

use std::ops::ControlFlow;

use rmdp_core::memory::ensure_fits;
use rmdp_core::model::Costs;
use rmdp_core::{DecisionRule, Model, Policy};

use crate::bellman::{Evaluator, Workspace, prepare};
use crate::graph::mask;
use crate::renumbered::Renumbered;
use crate::{Criterion, Nature, PlanError, Problem, Solution, Solver, stages};

impl Solver<'_> {
    /// Evaluates the problem's policy with its `i`-th rule replaced, in the states `open[i]`, by
    /// whichever actions are worst. The solution's policy has those actions filled in.
    ///
    /// # Errors
    /// As [`solve`](Self::solve); if `open` does not match the policy; or if the policy is
    /// randomised and there is no horizon, or depends on the step under reachability.
    pub fn solve_open(&mut self, problem: &Problem<'_>, open: &[Vec<usize>]) -> Result<Solution, PlanError> {
        if open.iter().all(Vec::is_empty) {
            return self.solve(problem);
        }
        let in_range = open.iter().flatten().all(|&state| state < problem.model.state_count());
        let Some(policy) = problem.policy.filter(|policy| in_range && policy.rules().len() == open.len())
        else {
            return Err(PlanError::Unsupported("the open states belong to another policy"));
        };
        if let Criterion::FiniteHorizon { horizon, discount } = problem.criterion {
            let completed = complete(problem, policy, open, horizon, discount)?;
            return self.solve(&Problem { policy: Some(&completed), ..problem.clone() });
        }
        if policy.rules().len() != 1 || problem.model.last_step().is_some() {
            return Err(PlanError::Unsupported("reachability cannot leave actions open step by step"));
        }
        // Only the open states still choose, and they choose against the agent. That is a control
        // problem over the same payoffs in the other direction, with its own certificate.
        let (model, pairs) = reversed(problem.model, &policy.rules()[0], &open[0])?;
        let set = Renumbered { set: problem.set, pairs };
        let nature = if problem.nature == Nature::Adverse { Nature::Helpful } else { Nature::Adverse };
        let mut criterion = problem.criterion.clone();
        if let Criterion::Reach { objective, .. } = &mut criterion {
            *objective = objective.opposite();
        }
        self.solve(&Problem { model: &model, set: &set, criterion, nature, policy: None, ..problem.clone() })
    }
}

/// `policy` with the worst action in each open state at each step, by backward induction.
fn complete(
    problem: &Problem<'_>,
    policy: &Policy,
    open: &[Vec<usize>],
    horizon: usize,
    discount: f64,
) -> Result<Policy, PlanError> {
    let bytes = horizon as f64 * 64.0 * problem.model.state_count() as f64;
    ensure_fits("a policy for every step of this horizon", bytes)?;
    let (mut values, mut rules) = (problem.terminal_costs(), Vec::new());
    stages::backwards(problem, horizon, |stage, steps| {
        for index in steps.rev().map(|step| step.min(open.len() - 1)) {
            rules.push(complete_rule(stage, &policy.rules()[index], &open[index], discount, &mut values)?);
        }
        Ok(ControlFlow::<()>::Continue(()))
    })?;
    rules.reverse();
    Ok(Policy::TimeDependent(rules))
}

/// `rule` with the worst action in each `open` state. Backs `values` up by that one step.
fn complete_rule(
    problem: &Problem<'_>,
    rule: &DecisionRule,
    open: &[usize],
    discount: f64,
    values: &mut [f64],
) -> Result<DecisionRule, PlanError> {
    let (model, mut work) = (problem.model, Workspace::default());
    let continuation: Vec<_> = values.iter().map(|value| problem.nature.sign() * discount * value).collect();
    let sweep = prepare(problem, &continuation);
    let evaluator = Evaluator::new(problem, &sweep, &continuation, 0.0, 0.0);
    let mut cost = |pair| {
        work.scratch.warm_start = f64::NAN;
        evaluator.robust(pair, &mut work, None).value
    };
    let mut choices = Vec::with_capacity(values.len());
    for (state, open) in mask(model, open).into_iter().enumerate() {
        let rivals = model.pairs(state).filter(|_| open).map(|pair| (pair, cost(pair)));
        let (actions, value) = match rivals.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((pair, value)) => (vec![(model.action(pair), 1.0)], value),
            None if model.is_terminal(state) => (Vec::new(), discount * values[state]),
            None => (
                rule.actions(state).collect(),
                rule.pairs(model, state).map(|(pair, p)| p * cost(pair)).sum(),
            ),
        };
        if !value.is_finite() {
            return Err(PlanError::Overflow);
        }
        choices.push(actions);
        values[state] = value;
    }
    Ok(DecisionRule::randomized(choices)?)
}

/// `model` with costs and rewards swapped, and only the rule's action outside the `open` states.
/// Also gives the original index of each pair.
fn reversed(model: &Model, rule: &DecisionRule, open: &[usize]) -> Result<(Model, Vec<usize>), PlanError> {
    if !rule.is_deterministic() {
        return Err(PlanError::Unsupported("a randomised policy can leave actions open only with a horizon"));
    }
    let kept = mask(model, open).into_iter().enumerate().flat_map(|(state, open)| {
        model.pairs(state).filter(move |&pair| open || rule.action(state) == Some(model.action(pair)))
    });
    let pairs: Vec<_> = kept.collect();
    let mut parts = model.select(&pairs);
    let (Costs::PerPair(costs) | Costs::PerTransition(costs)) = &mut parts.costs;
    costs.iter_mut().for_each(|cost| *cost = -*cost);
    parts.objective = parts.objective.opposite();
    Ok((parts.try_into()?, pairs))
}
