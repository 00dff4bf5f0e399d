//! A policy's nominal value by a dense solve: exact but for rounding, and cubic in the states.
//!
//! To evaluate on another kernel, such as [`worst_case_model`](crate::worst_case_model), pass that
//! model. Results are in the model's own sign.

use ndarray::{Array2, Axis};
use rmdp_core::model::Timing;
use rmdp_core::{DecisionRule, Model, dense};

use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::graph::Components;

/// `V = (I − γP)⁻¹ c` for the chain `P` and costs `c` of `rule`.
///
/// # Errors
/// If the rule does not fit the model, the model has steps or durations, the discount lies outside
/// `[0, 1)`, or a states-by-states matrix does not fit in memory.
pub fn discounted_values(model: &Model, rule: &DecisionRule, discount: f64) -> Result<Vec<f64>, PlanError> {
    Criterion::Discounted { discount }.check()?;
    let (matrix, payoffs) = system(model, rule, discount)?;
    Ok(dense::solve(&matrix, &payoffs)?)
}

/// The long-run behaviour of a chain `P` with costs `c`. `P*` is the Cesàro limit of its powers.
#[derive(Clone, Debug, PartialEq)]
pub struct LongRun {
    /// `g = P* c`.
    pub gains: Vec<f64>,
    /// The `h` with `g + h = c + Ph` and `P* h = 0`.
    pub bias: Vec<f64>,
    /// The share of time spent in each state, from the model's start or, if it has none,
    /// from a uniform start. With one recurrent class the start does not matter.
    pub stationary: Vec<f64>,
}

/// The gain, bias and stationary distribution of `rule`, whatever its recurrent classes and
/// periods. A terminal state is a free self-loop.
///
/// # Errors
/// If the rule does not fit the model, the model has steps or durations, or a states-by-states
/// matrix does not fit in memory.
pub fn long_run(model: &Model, rule: &DecisionRule) -> Result<LongRun, PlanError> {
    let (laplacian, payoffs) = system(model, rule, 1.0)?;
    let (n, edges) = (payoffs.len(), &laplacian);
    let classes = Components::closed(
        &(0..n).map(|state| (0..n as u32).filter(move |&next| edges[[state, next as usize]] < 0.0)).collect(),
    );

    // In each class one equation is redundant, and gives way to a normalisation.
    let (mut absorbing, mut centred) = (laplacian.clone(), laplacian.clone());
    let (mut within, mut class_gains) = (vec![0.0; n], vec![0.0; n]);
    for class in &classes {
        let mut balance = laplacian.select(Axis(0), class).select(Axis(1), class).reversed_axes();
        balance.row_mut(0).fill(1.0);
        let unit: Vec<f64> = (0..class.len()).map(|i| f64::from(i == 0)).collect();
        let shares = dense::solve(&balance, &unit)?;
        let gain = class.iter().zip(&shares).map(|(&state, share)| share * payoffs[state]).sum();
        centred.row_mut(class[0]).fill(0.0);
        for (&state, &share) in class.iter().zip(&shares) {
            (within[state], class_gains[state], centred[[class[0], state]]) = (share, gain, share);
            absorbing.row_mut(state).fill(0.0);
            absorbing[[state, state]] = 1.0;
        }
    }
    let gains = dense::solve(&absorbing, &class_gains)?;
    let mut surplus: Vec<f64> = payoffs.iter().zip(&gains).map(|(payoff, gain)| payoff - gain).collect();
    classes.iter().for_each(|class| surplus[class[0]] = 0.0);
    let bias = dense::solve(&centred, &surplus)?;

    let start = model.start().map_or_else(|| vec![1.0 / n as f64; n], |start| start.probabilities(n));
    let entries = dense::solve(&absorbing.reversed_axes(), &start)?;
    for class in &classes {
        let entered: f64 = class.iter().map(|&state| entries[state]).sum();
        class.iter().for_each(|&state| within[state] *= entered);
    }
    Ok(LongRun { gains, bias, stationary: within })
}

/// `I − γP` and the payoffs of `rule`. The diagonal is summed from what leaves the state, so that
/// a slow leak does not cancel.
fn system(model: &Model, rule: &DecisionRule, discount: f64) -> Result<(Array2<f64>, Vec<f64>), PlanError> {
    if model.parts().timing != Timing::Stationary {
        return Err(PlanError::Unsupported("a dense solve takes neither steps nor durations"));
    }
    rule.check(model)?;
    let mut matrix = dense::identity(model.state_count())? * (1.0 - discount);
    let mut payoffs = vec![0.0; model.state_count()];
    for (state, payoff) in payoffs.iter_mut().enumerate() {
        for (pair, weight) in rule.pairs(model, state) {
            *payoff += weight * model.objective().signed(model.expected_cost(pair));
            for (next, p, _) in model.row(pair).filter(|&(next, ..)| next != state) {
                matrix[[state, next]] -= discount * weight * p;
                matrix[[state, state]] += discount * weight * p;
            }
        }
    }
    Ok((matrix, payoffs))
}
