//! From a model to dense arrays.
//!
//! Both libraries maximise and have no terminal states, so costs become negative rewards, and a
//! terminal state loops for nothing.

use ndarray::{Array1, Array2, Array3, ArrayD, ArrayViewMut1, s};
use rmdp_core::memory::ensure_fits;
use rmdp_core::{Model, Objective};

use super::{ArrayError, check_plain};

/// QuantEcon's arrays with one row for each state-action pair.
#[derive(Clone, Debug, PartialEq)]
pub struct Pairs {
    /// `Q[i, t]`.
    pub q: Array2<f64>,
    /// `R[i]`.
    pub r: Array1<f64>,
    /// The state of each pair.
    pub s_indices: Vec<usize>,
    /// The action of each pair.
    pub a_indices: Vec<usize>,
}

/// `P[a, s, t]`, with `R[s, a]` or, if rewards depend on the successor, `R[a, s, t]`. Costs become
/// negative rewards, and terminal states loop with reward 0.
///
/// # Errors
/// If a state lacks an action, a row lists a probability of 0, outcomes share a next state, the model
/// has steps or durations, or the arrays exceed memory.
pub fn to_mdptoolbox(model: &Model) -> Result<(Array3<f64>, ArrayD<f64>), ArrayError> {
    check_plain(model)?;
    let (states, actions) = (model.state_count(), model.actions().len());
    if let Some(state) = (0..states).find(|&state| ![0, actions].contains(&model.pairs(state).len())) {
        return Err(ArrayError::MissingAction { state: model.states().get(state).into_owned() });
    }
    let by_successor = successor_payoff(model).is_some();
    check_dense(model, states as f64 * actions as f64 * if by_successor { 2.0 } else { 1.0 })?;
    let mut p = Array3::zeros((actions, states, states));
    let mut r = ArrayD::zeros(if by_successor { p.shape().to_vec() } else { vec![states, actions] });
    for (state, action) in ndarray::indices((states, actions)) {
        let pair = model.pair(state, action);
        let mean = fill(p.slice_mut(s![action, state, ..]), model, state, pair);
        if by_successor {
            for (target, _, cost) in pair.into_iter().flat_map(|pair| model.row(pair)) {
                r[[action, state, target]] = Objective::Maximize.signed(cost);
            }
        } else {
            r[[state, action]] = mean;
        }
    }
    Ok((p, r))
}

/// `Q[s, a, t]` and `R[s, a]`, with −∞ for an action that the state lacks. Costs become negative
/// rewards, and terminal states loop with reward 0.
///
/// # Errors
/// If a payoff depends on the outcome, a row lists a probability of 0, the model has steps or
/// durations, or the arrays exceed memory.
pub fn to_quantecon(model: &Model) -> Result<(Array3<f64>, Array2<f64>), ArrayError> {
    let (states, actions) = (model.state_count(), model.actions().len());
    check_quantecon(model, states as f64 * actions as f64)?;
    let mut q = Array3::zeros((states, actions, states));
    let mut r = Array2::from_elem((states, actions), f64::NEG_INFINITY);
    for (state, action, pair) in choices(model) {
        r[[state, action]] = fill(q.slice_mut(s![state, action, ..]), model, state, pair);
    }
    Ok((q, r))
}

/// As [`to_quantecon`], with rows only for the actions that states offer.
///
/// # Errors
/// As [`to_quantecon`].
pub fn to_quantecon_pairs(model: &Model) -> Result<Pairs, ArrayError> {
    let (s_indices, a_indices): (Vec<_>, Vec<_>) = choices(model).map(|(s, a, _)| (s, a)).unzip();
    check_quantecon(model, s_indices.len() as f64)?;
    let mut q = Array2::zeros((s_indices.len(), model.state_count()));
    let rows = choices(model).zip(q.rows_mut());
    let r = rows.map(|((state, _, pair), row)| fill(row, model, state, pair)).collect();
    Ok(Pairs { q, r, s_indices, a_indices })
}

/// Each state, action and pair. A terminal state has action 0 and no pair.
fn choices(model: &Model) -> impl Iterator<Item = (usize, usize, Option<usize>)> {
    (0..model.state_count()).flat_map(move |state| {
        let offered = model.pairs(state).map(move |pair| (state, model.action(pair), Some(pair)));
        offered.chain(model.is_terminal(state).then_some((state, 0, None)))
    })
}

/// Writes the row of `pair`, or a loop if there is none, and returns its expected reward.
fn fill(mut row: ArrayViewMut1<'_, f64>, model: &Model, state: usize, pair: Option<usize>) -> f64 {
    let Some(pair) = pair else {
        row[state] = 1.0;
        return 0.0;
    };
    let mut likeliest = state;
    for (target, probability, _) in model.row(pair) {
        row[target] = probability;
        if probability > row[likeliest] {
            likeliest = target;
        }
    }
    // pymdptoolbox refuses a sum that misses 1 by 10 ε, which a long row's rounding can exceed.
    let missing = shortfall(model.probabilities(pair));
    if missing.abs() > 2.0 * f64::EPSILON {
        row[likeliest] += missing;
    }
    Objective::Maximize.signed(model.expected_cost(pair))
}

/// `1 − Σ p`, by Kahan's compensated sum.
fn shortfall(probabilities: &[f64]) -> f64 {
    let (sum, excess) = probabilities.iter().fold((0.0, 0.0), |(sum, excess), p| {
        let next = sum + (p - excess);
        (next, (next - sum) - (p - excess))
    });
    (1.0 - sum) + excess
}

fn successor_payoff(model: &Model) -> Option<usize> {
    let varies = |costs: &[f64]| costs.iter().any(|&cost| cost != costs[0]);
    (0..model.pair_count()).find(|&pair| model.transition_costs(pair).is_some_and(varies))
}

fn check_quantecon(model: &Model, rows: f64) -> Result<(), ArrayError> {
    check_plain(model)?;
    match successor_payoff(model) {
        Some(pair) => Err(ArrayError::SuccessorPayoff { place: model.place(pair) }),
        None => check_dense(model, rows),
    }
}

fn check_dense(model: &Model, rows: f64) -> Result<(), ArrayError> {
    ensure_fits("the model as dense arrays", 8.0 * rows * (model.state_count() + 1) as f64)?;
    match (0..model.pair_count()).find(|&pair| model.probabilities(pair).contains(&0.0)) {
        Some(pair) => Err(ArrayError::ListedZero { place: model.place(pair) }),
        None => Ok(()),
    }
}
