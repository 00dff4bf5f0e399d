//! Each criterion as a total-cost game in which some states have a fixed value.

use rmdp_core::model::Costs;
use rmdp_core::sets::Support;
use rmdp_core::{Model, Objective, Stop};

use super::attractor::{Graph, NEVER, Reachability, Wish, without_costs};
use crate::graph::mask;
use crate::vector::Span;
use crate::{Criterion, PlanError, Problem, Solver};

/// All values here are costs, which the agent minimises.
pub(super) struct Game {
    /// Whether the state's value is settled.
    pub fixed: Vec<bool>,
    /// The sign of a state's value if it is infinite, and otherwise 0.
    pub infinite: Vec<f64>,
    /// A fixed state's finite value, and for the others a guess that points towards the end.
    pub values: Vec<f64>,
    /// The action that attains a fixed state's value, where the choice matters.
    pub actions: Vec<Option<u32>>,
    /// The sign of the infinite cost of a play that never ends, or 0 if it costs only its steps.
    pub endless: f64,
    /// Where every value is known to lie.
    pub range: Span,
}

/// A gain below this share of the costs is rounding.
const ZERO_GAIN: f64 = 1e-13;
const UNBOUNDED: Span = Span { low: f64::NEG_INFINITY, high: f64::INFINITY };

fn mean_cost(model: &Model) -> f64 {
    (0..model.pair_count()).map(|pair| model.cost_size(pair).mean / model.pair_count() as f64).sum()
}

/// The same rows, with each cost replaced by −1, 0 or 1.
fn with_cost_signs(model: &Model) -> Model {
    let mut parts = model.parts().clone();
    let (Costs::PerPair(costs) | Costs::PerTransition(costs)) = &mut parts.costs;
    costs.iter_mut().filter(|cost| **cost != 0.0).for_each(|cost| *cost = cost.signum());
    parts.try_into().expect("the rows were valid")
}

/// Analyses reaching `target`, which changes the cost in the direction `sign`.
fn analyze(costless: &Problem<'_>, target: &[bool], avoid: &[bool], sign: f64) -> Reachability {
    let wish = Wish { agent: sign < 0.0, nature: sign * costless.nature.sign() > 0.0 };
    Graph::new(costless).analyze(target, avoid, wish)
}

impl Game {
    /// For a problem on a model without costs. The target pays 1.
    pub fn reach(problem: &Problem<'_>, target: &[usize], avoid: &[usize]) -> Self {
        let (model, prize) = (problem.model, problem.model.objective().signed(1.0));
        let found = analyze(problem, &mask(model, target), &mask(model, avoid), prize);
        let states = 0..model.state_count();
        let (sure, never) = (|s: usize| found.sure_depths[s] != NEVER, |s: usize| found.depths[s] == NEVER);
        let guess =
            |s: usize| if never(s) { 0.0 } else { 1.0 - f64::from(found.depths[s]) / states.len() as f64 };
        Self {
            fixed: states.clone().map(|s| sure(s) || never(s)).collect(),
            infinite: vec![0.0; states.len()],
            values: states.clone().map(|s| prize * if sure(s) { 1.0 } else { guess(s) }).collect(),
            actions: states.clone().map(|s| found.actions[s].filter(|_| sure(s) || never(s))).collect(),
            endless: 0.0,
            range: Span::of([0.0, prize]),
        }
    }

    /// See [`Criterion::Until`] for what missing the target is worth.
    pub fn until(problem: &Problem<'_>, target: &[usize]) -> Self {
        let (model, target) = (problem.model, mask(problem.model, target));
        let pairs = (0..target.len()).filter(|&state| !target[state]).flat_map(|state| model.pairs(state));
        let has_penalty = pairs.flat_map(|pair| model.row(pair)).any(|(.., cost)| cost > 0.0);
        Self::ending_at(problem, &target, if has_penalty { 1.0 } else { model.objective().signed(1.0) })
    }

    fn ending_at(problem: &Problem<'_>, target: &[bool], endless: f64) -> Self {
        let (model, costless) = (problem.model, without_costs(problem.model, Objective::Minimize));
        let found = analyze(
            &Problem { model: &costless, ..problem.clone() },
            target,
            &vec![false; target.len()],
            -endless,
        );
        let (states, missed) = (0..target.len(), |s: usize| found.sure_depths[s] == NEVER);
        let step = endless * mean_cost(model);
        let guess = |s: usize| if missed(s) { 0.0 } else { step * f64::from(found.sure_depths[s]) };
        Self {
            fixed: states.clone().map(|s| target[s] || missed(s)).collect(),
            infinite: states.clone().map(|s| if missed(s) { endless } else { 0.0 }).collect(),
            values: states.clone().map(guess).collect(),
            actions: states.map(|s| found.actions[s].filter(|_| missed(s))).collect(),
            endless,
            range: UNBOUNDED,
        }
    }

    /// The total is infinite where the average cost is not 0.
    pub fn total(problem: &Problem<'_>, solver: &mut Solver<'_>) -> Result<Self, PlanError> {
        let (model, states) = (problem.model, 0..problem.model.state_count());
        let rows = |state| model.pairs(state).flat_map(|pair| model.row(pair));
        // A free self-loop is as good as terminal, unless nature can leave it.
        let confined = problem.set.confinement() == Support::Listed;
        let idle = |s: usize| rows(s).all(|(next, _, cost)| confined && next == s && cost == 0.0);
        let ended: Vec<bool> = states.clone().map(idle).collect();
        let costs = Span::of(states.clone().filter(|&s| !ended[s]).flat_map(rows).map(|(.., cost)| cost));
        // If every step costs something of one sign, a total is infinite just if the play goes on.
        if costs.low > 0.0 || costs.high < 0.0 {
            return Ok(Self::ending_at(problem, &ended, costs.low.signum()));
        }
        // Costs of one sign cannot cancel, so only their signs matter, and a large one hides no small one.
        let signs = (costs.low >= 0.0 || costs.high <= 0.0).then(|| with_cost_signs(model));
        let (gauge, unit) = signs.as_ref().map_or((model, 1.0), |signs| (signs, mean_cost(model)));
        let resolution = ZERO_GAIN * if signs.is_some() { 1.0 } else { costs.magnitude() };
        let average =
            solver.subsolve(&Problem { model: gauge, criterion: Criterion::AVERAGE, ..problem.clone() })?;
        if !matches!(average.stop, Stop::Converged | Stop::Precision) {
            return Err(PlanError::Unsupported(
                "the run stopped before it could tell finite totals from infinite ones",
            ));
        }
        let level = |gain: f64| {
            if gain.abs() <= resolution { 0.0 } else { model.objective().signed(gain).signum() }
        };
        let infinite: Vec<f64> = average.values.iter().copied().map(level).collect();
        let bias = average.bias.iter().flatten().map(|&bias| unit * model.objective().signed(bias));
        let fixed: Vec<bool> = states.clone().map(|s| ended[s] || infinite[s] != 0.0).collect();
        let base = bias.clone().zip(&ended).find(|(_, ended)| **ended).map_or(0.0, |(bias, _)| bias);
        Ok(Self {
            values: bias.zip(&fixed).map(|(bias, &fixed)| if fixed { 0.0 } else { bias - base }).collect(),
            actions: states
                .map(|s| average.policy.action(s).filter(|_| fixed[s]).map(|action| action as u32))
                .collect(),
            fixed,
            infinite,
            endless: 0.0,
            range: Span {
                low: if costs.low < 0.0 { f64::NEG_INFINITY } else { 0.0 },
                high: if costs.high > 0.0 { f64::INFINITY } else { 0.0 },
            },
        })
    }

    /// Writes the fixed states' values in the model's own sign.
    pub fn report_fixed(&self, model: &Model, values: &mut [f64]) {
        for state in (0..values.len()).filter(|&state| self.fixed[state]) {
            let cost = if self.infinite[state] == 0.0 {
                self.values[state]
            } else {
                self.infinite[state] * f64::INFINITY
            };
            values[state] = model.objective().signed(cost);
        }
    }
}
