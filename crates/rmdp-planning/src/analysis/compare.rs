//! The price of robustness: the robust policy against the one that trusts the model.

use std::ops::ControlFlow;

use rmdp_core::sets::Nominal;
use rmdp_core::{DecisionRule, Policy, Progress, Stop};

use crate::bellman::{Freeze, Play};
use crate::criteria::{average, stages};
use crate::criterion::{Criterion, Nature};
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::problem::Problem;
use crate::solution::Solution;
use crate::solver::Solver;
use crate::span::magnitude;

/// A bias has no certificate, and is taken to be good to this share of its size.
const BIAS_ACCURACY: f64 = 1e-7;

/// One policy's values, with nature and without.
#[derive(Clone, Debug, PartialEq)]
pub struct Performance {
    /// When nature picks from the set.
    pub worst_case: Solution,
    /// In the nominal model.
    pub nominal: Solution,
}

/// The robust and the nominal policy, side by side.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Comparison {
    /// The policy that is best in the worst case.
    pub robust_policy: Performance,
    /// The policy that is best in the nominal model.
    pub nominal_policy: Performance,
    /// The states where the nominal policy's choice is worse than the robust one's, at some step,
    /// if the robust policy takes over afterwards. A tie within the solver's error is not counted.
    pub differing: Vec<usize>,
    /// [`Stop::Converged`] if every solve did, and otherwise why one stopped.
    pub stop: Stop,
}

/// Solves `problem` with its set and without, and evaluates each policy on the other's terms.
///
/// # Errors
/// If the problem fixes a policy, or as [`Solver::solve`].
pub fn compare(problem: &Problem<'_>, solver: &mut Solver<'_>) -> Result<Comparison, PlanError> {
    if problem.policy.is_some() {
        return Err(PlanError::Unsupported("a comparison finds its own policies"));
    }
    let mut kept = None;
    let problem = &problem.stored(&mut kept)?;
    let trusting = Problem { set: &Nominal, nature: Nature::Adverse, ..problem.clone() };
    // Each solve differs from the one before in either the set or the policy.
    let engine = &mut None;
    let nominal = solver.resume(&trusting, engine)?;
    let exposed = solver.resume(&problem.clone().with_policy(&nominal.policy)?, engine)?;
    let robust = solver.resume(problem, engine)?;
    let cautious = solver.resume(&trusting.with_policy(&robust.policy)?, engine)?;
    let (worse, searched) = worse_choices(problem, &robust, &nominal.policy, Some(&exposed), solver)?;
    let stops = [robust.stop, nominal.stop, cautious.stop, exposed.stop, searched];
    let stop = stops.into_iter().max_by_key(|&stop| (stop == Stop::Interrupted, stop != Stop::Converged));
    Ok(Comparison {
        robust_policy: Performance { worst_case: robust, nominal: cautious },
        nominal_policy: Performance { worst_case: exposed, nominal },
        differing: (0..worse.len()).filter(|&state| worse[state]).collect(),
        stop: stop.unwrap_or(Stop::Converged),
    })
}

/// For each state, whether `other` ever makes a worse choice there than the optimal `best`. Without a discount
/// or a horizon that needs its `evaluation`.
pub(crate) fn worse_choices(
    problem: &Problem<'_>,
    best: &Solution,
    other: &Policy,
    evaluation: Option<&Solution>,
    solver: &mut Solver<'_>,
) -> Result<(Vec<bool>, Stop), PlanError> {
    let as_costs = |payoffs: &[f64]| {
        payoffs.iter().map(|&payoff| problem.model.objective().signed(payoff)).collect::<Vec<_>>()
    };
    let error = best.error_bound.unwrap_or(f64::INFINITY);
    let differs = |state: usize| {
        best.policy
            .rules()
            .iter()
            .zip(other.rules())
            .any(|(ours, theirs)| ours.actions(state).ne(theirs.actions(state)))
    };
    // Standing still can look as good as progress for one step, so whole values are compared too.
    let falls_short = |state: usize| {
        evaluation.is_some_and(|given| {
            (given.values[state] - best.values[state]).abs()
                > error + given.error_bound.unwrap_or(f64::INFINITY)
        })
    };
    let states = 0..problem.model.state_count();
    let (steps, discount, values, mut error) = match problem.criterion {
        Criterion::Average { .. } => {
            let rules = [&best.policy, other].map(|policy| &policy.rules()[0]);
            let worse = worse_on_average(
                problem,
                as_costs(&best.values),
                as_costs(best.bias.as_deref().unwrap_or_default()),
                error,
                rules,
            )?;
            return Ok((
                states
                    .map(|state| differs(state) && worse[state].unwrap_or_else(|| falls_short(state)))
                    .collect(),
                Stop::Converged,
            ));
        }
        Criterion::Discounted { discount } => (1, discount, as_costs(&best.values), error),
        Criterion::FiniteHorizon { horizon, discount } => (horizon, discount, problem.terminal_costs(), 0.0),
        _ => {
            return Ok((states.map(|state| falls_short(state) && differs(state)).collect(), Stop::Converged));
        }
    };

    let (mut worse, mut values) = (vec![false; states.len()], values.into());
    let stop = stages::backwards(problem, steps, |stage, own_steps| {
        let game = Game::new(stage, 0, discount);
        let mut engine = Engine::new(&game);
        std::mem::swap(&mut engine.values, &mut values);
        for step in own_steps.rev() {
            let (Some(ours), Some(theirs)) = (best.policy.rule(step), other.rule(step)) else { continue };
            engine.values.centre();
            let mut slack = 2.0 * error
                + engine.sweep(&Game { rule: Some(theirs), ..game }, Play::Held, 0.0, Freeze::No)?.error;
            let paid = std::mem::take(&mut engine.residuals);
            let rounding = engine.sweep(&game, Play::Greedy, 0.0, Freeze::No)?.error;
            (slack, error) =
                (slack + rounding, error + rounding + f64::EPSILON * magnitude(engine.values.relative()));
            for (state, worse) in worse.iter_mut().enumerate() {
                *worse |= paid[state] - engine.residuals[state] > slack
                    && ours.actions(state).ne(theirs.actions(state));
            }
            engine.advance(1.0);
            let fraction = 1.0 - step as f64 / steps as f64;
            if solver.is_interrupted(&Progress {
                iteration: 0,
                fraction,
                values: &best.values,
                error_bound: best.error_bound,
            }) {
                return Ok(ControlFlow::Break(Stop::Interrupted));
            }
        }
        std::mem::swap(&mut engine.values, &mut values);
        Ok(ControlFlow::Continue(()))
    })?;
    Ok((worse, stop.unwrap_or(Stop::Converged)))
}

/// Whether the second rule's choice is worse than the first's, ranked as the optimality equations do: by the next
/// state's gain, and then by the bias. `None` where the bias is not known.
fn worse_on_average(
    problem: &Problem<'_>,
    gains: Vec<f64>,
    bias: Vec<f64>,
    error: f64,
    rules: [&DecisionRule; 2],
) -> Result<Vec<Option<bool>>, PlanError> {
    let game = Game { leak: 0.0, ..average::game(problem)? };
    let mut engine = Engine::new(&game);
    // By how much the second rule's step is dearer, beyond rounding.
    let mut excess = |game: Game<'_>, values: Vec<f64>| -> Result<Vec<f64>, PlanError> {
        engine.values = values.into();
        let mut steps = Vec::new();
        for rule in rules {
            engine.sweep(&Game { rule: Some(rule), ..game }, Play::Held, 0.0, Freeze::No)?;
            steps.push((engine.backups.advantages.clone(), engine.backups.errors.clone()));
        }
        let beyond = |state: usize| {
            let (gap, rounding) =
                (steps[1].0[state] - steps[0].0[state], steps[0].1[state] + steps[1].1[state]);
            if gap.abs() > rounding { gap } else { 0.0 }
        };
        Ok((0..game.state_count()).map(beyond).collect())
    };
    let by_gain = excess(Game { has_costs: false, time_step: None, ..game }, gains)?;
    let is_known = !bias.iter().any(|bias| bias.is_nan());
    let slack = |state: usize| {
        let differences =
            game.successors(state).iter().map(|&next| (bias[next as usize] - bias[state]).abs());
        BIAS_ACCURACY * differences.fold(0.0, f64::max) + 4.0 * (error + f64::EPSILON * bias[state].abs())
    };
    let by_bias = is_known.then(|| excess(game, bias.clone())).transpose()?;
    let is_worse = |state: usize| match by_gain[state].abs() > 2.0 * error {
        true => Some(by_gain[state] > 0.0),
        false => Some(by_bias.as_ref()?[state] > slack(state)),
    };
    Ok((0..game.state_count()).map(is_worse).collect())
}
