//! Evaluating a policy that leaves the action open in some states, where the worst one is taken.

use std::ops::ControlFlow;

use rmdp_core::memory::ensure_fits;
use rmdp_core::model::Costs;
use rmdp_core::{DecisionRule, Model, Policy};

use crate::bellman::{Freeze, Play};
use crate::criteria::qualitative::mask;
use crate::criteria::stages;
use crate::criterion::{Criterion, Nature};
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::problem::Problem;
use crate::renumbered::Renumbered;
use crate::solution::Solution;
use crate::solver::Solver;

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
        let mut kept = None;
        let problem = &problem.stored(&mut kept)?;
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
        let (rule, open) = (&policy.rules()[0], mask(problem.model, &open[0]));
        if !rule.is_deterministic() {
            return Err(PlanError::Unsupported(
                "a randomised policy can leave actions open only with a horizon",
            ));
        }
        let is_kept =
            |state: usize, pair| open[state] || rule.action(state) == Some(problem.model.action(pair));
        let kept = (0..open.len())
            .flat_map(|state| problem.model.pairs(state).filter(move |&pair| is_kept(state, pair)));
        let pairs: Vec<_> = kept.collect();
        let model = reversed(problem.model, &pairs)?;
        let set = Renumbered { set: problem.set, pairs };
        let nature = opposite(problem.nature);
        let mut criterion = problem.criterion.clone();
        if let Criterion::Reach { objective, .. } = &mut criterion {
            *objective = objective.opposite();
        }
        self.solve(&Problem {
            model: &model,
            set: &set,
            criterion,
            nature,
            policy: None,
            start: None,
            ..problem.clone()
        })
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
        // The worst action is the best one of the reversed model, at the negated values.
        let mirror = reversed(stage.model, &(0..stage.model.pair_count()).collect::<Vec<_>>())?;
        let own = Game::new(stage, steps.start, discount);
        let spoiler = Game { nature: opposite(stage.nature), rule: None, ..own.on(&mirror) };
        let (mut given, mut worst) = (Engine::new(&own), Engine::new(&spoiler));
        for index in steps.rev().map(|step| step.min(open.len() - 1)) {
            let (rule, is_open) = (&policy.rules()[index], mask(stage.model, &open[index]));
            (given.values, worst.values) =
                (values.clone().into(), values.iter().map(|value| -value).collect::<Vec<_>>().into());
            given.sweep(&Game { rule: Some(rule), ..own }, Play::Held, 0.0, Freeze::No)?;
            worst.sweep(&spoiler, Play::Greedy, 0.0, Freeze::No)?;
            for (state, value) in values.iter_mut().enumerate() {
                *value += if is_open[state] { -worst.residuals[state] } else { given.residuals[state] };
            }
            let spoiling = worst.bellman.strategy.rule(&spoiler);
            let actions =
                |state: usize| if is_open[state] { &spoiling } else { rule }.actions(state).collect();
            rules.push(DecisionRule::randomized((0..values.len()).map(actions))?);
        }
        Ok(ControlFlow::<()>::Continue(()))
    })?;
    rules.reverse();
    Ok(Policy::TimeDependent(rules))
}

fn opposite(nature: Nature) -> Nature {
    if nature == Nature::Adverse { Nature::Helpful } else { Nature::Adverse }
}

/// These `pairs` of `model`, with costs and rewards swapped.
fn reversed(model: &Model, pairs: &[usize]) -> Result<Model, PlanError> {
    let mut parts = model.select(pairs);
    let (Costs::PerPair(costs) | Costs::PerTransition(costs)) = &mut parts.costs;
    costs.iter_mut().for_each(|cost| *cost = -*cost);
    parts.objective = parts.objective.opposite();
    Ok(parts.try_into()?)
}
