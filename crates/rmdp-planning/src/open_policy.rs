//! Evaluating a policy that leaves the action open in some states, where the worst one is taken.

use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Costs, Parts};
use rmdp_core::sets::{Distribution, Extent, Prepared, Row, Scratch, Support, Worst};
use rmdp_core::{DecisionRule, Model, Policy, UncertaintySet};

use crate::bellman::{Evaluator, Workspace, prepare};
use crate::graph::mask;
use crate::{Criterion, Nature, PlanError, Problem, Solution, Solver};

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
        if policy.rules().len() != 1 {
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
    let (model, states) = (problem.model, problem.model.state_count());
    ensure_fits("a policy for every step of this horizon", horizon as f64 * 64.0 * states as f64)?;
    let (mut continuation, mut work, mut rules) = (vec![0.0; states], Workspace::default(), Vec::new());
    for step in (0..horizon).rev() {
        let index = step.min(open.len() - 1);
        let (rule, open) = (&policy.rules()[index], mask(model, &open[index]));
        let sweep = prepare(problem, &continuation);
        let evaluator = Evaluator::new(problem, &sweep, &continuation, 0.0, 0.0);
        let mut cost = |pair| {
            work.scratch.warm_start = f64::NAN;
            evaluator.robust(pair, &mut work, None).value
        };
        let (mut choices, mut next) = (Vec::with_capacity(states), Vec::with_capacity(states));
        for (state, open) in open.into_iter().enumerate() {
            let rivals = model.pairs(state).filter(|_| open).map(|pair| (pair, cost(pair)));
            let (actions, value) = match rivals.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((pair, value)) => (vec![(model.action(pair), 1.0)], value),
                None => (
                    rule.actions(state).collect(),
                    rule.pairs(model, state).map(|(pair, p)| p * cost(pair)).sum(),
                ),
            };
            if !value.is_finite() {
                return Err(PlanError::Overflow);
            }
            choices.push(actions);
            next.push(problem.nature.sign() * discount * value);
        }
        rules.push(DecisionRule::randomized(choices)?);
        continuation = next;
    }
    rules.reverse();
    Ok(Policy::TimeDependent(rules))
}

/// `model` with costs and rewards swapped, and only the rule's action outside the `open` states.
/// Also gives the original index of each pair.
fn reversed(model: &Model, rule: &DecisionRule, open: &[usize]) -> Result<(Model, Vec<usize>), PlanError> {
    if !rule.is_deterministic() {
        return Err(PlanError::Unsupported("a randomised policy can leave actions open only with a horizon"));
    }
    let (mut pairs, mut pair_starts, mut row_starts) = (Vec::new(), vec![0], vec![0]);
    for (state, open) in mask(model, open).into_iter().enumerate() {
        pairs.extend(
            model.pairs(state).filter(|&pair| open || rule.action(state) == Some(model.action(pair))),
        );
        pair_starts.push(pairs.len());
    }
    let (mut targets, mut probabilities, mut costs) = (Vec::new(), Vec::new(), Vec::new());
    for &pair in &pairs {
        targets.extend(model.targets(pair));
        probabilities.extend(model.probabilities(pair));
        costs.extend(model.row(pair).map(|(_, _, cost)| -cost));
        row_starts.push(targets.len());
    }
    let parts = Parts {
        pair_starts,
        pair_actions: pairs.iter().map(|&pair| model.action(pair) as u32).collect(),
        row_starts,
        targets,
        probabilities,
        costs: Costs::PerTransition(costs),
        objective: model.objective().opposite(),
        ..model.parts().clone()
    };
    Ok((parts.try_into()?, pairs))
}

/// A set, for a model that keeps only some `pairs` of the one that it was made for.
struct Renumbered<'a> {
    set: &'a dyn UncertaintySet,
    pairs: Vec<usize>,
}

impl UncertaintySet for Renumbered<'_> {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let mut row = *row;
        row.pair = self.pairs[row.pair];
        self.set.support(&row, scratch, distribution)
    }

    fn prepare(&self, values: &[f64], repriced: usize) -> Prepared {
        self.set.prepare(values, repriced)
    }

    fn extent(&self) -> Extent {
        self.set.extent()
    }

    fn residue(&self) -> f64 {
        self.set.residue()
    }

    fn confinement(&self) -> Support {
        self.set.confinement()
    }
}
