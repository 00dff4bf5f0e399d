//! The exact gradient of a policy's worst-case cost.

use rmdp_core::kernel::dot;
use rmdp_core::model::SUM_TOLERANCE;
use rmdp_core::{Model, parameter};

use super::Parameterization;

use crate::{LearnError, Robustness};

/// Newton's method on one convex equation needs a handful; this only bounds a fight with rounding.
const NEWTON_STEPS: usize = 100;

/// A policy's worst-case cost and its gradient. Rewards appear negated, as costs.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    /// `J = ρ·V`.
    pub cost: f64,
    /// `∂J/∂θ`, for each pair.
    pub gradient: Vec<f64>,
    /// `π`, for each pair.
    pub policy: Vec<f64>,
    /// `V`, for each state.
    pub values: Vec<f64>,
    /// `Q`, for each pair.
    pub action_values: Vec<f64>,
    /// `x`, each state's discounted visits under the worst kernel. It is 0 in a terminal state.
    pub visits: Vec<f64>,
}

/// The robust sub-gradient of `J = ρ·V` or, if `robustness` is smoothed, the smoothed gradient
/// (Wang and Zou, 2022). `parameters` has an entry for each pair, and `start` is `ρ`.
///
/// `∇J = Σ x(s) ∇π(a|s) Q(s,a)`, with `x = (ρ + κw)ᵀ(I − βP_π)⁻¹`,
///
/// where `w` is the gradient of the maximum, `κ = γR ρ·H / (1 − γR w·H)`, and `H` is each state's
/// lifetime at discount `β`. Without terminal states `H = 1/(1 − β)`, and `κ` is the published
/// `γR/(1 − γ)`.
///
/// Above 100 states, memory is linear in the transitions, and time in them and in `1/(1 − β)`.
///
/// # Errors
/// If a length is wrong, `start` or a direct policy is not a distribution (to within a thousandth
/// for the policy, which leaves room for finite differences), the values overflow, or `β` exceeds
/// 0.9999 on more than 100 states.
pub fn policy_gradient(
    model: &Model,
    robustness: Robustness,
    parameterization: Parameterization,
    parameters: &[f64],
    start: &[f64],
) -> Result<Gradient, LearnError> {
    let (states, pairs) = (0..model.state_count(), 0..model.pair_count());
    let given = parameters.len();
    parameter::require(given == pairs.len(), "number of parameters", "the number of pairs", given as f64)?;
    let given = start.len();
    parameter::require(given == states.len(), "start's length", "the number of states", given as f64)?;
    require_distribution(start, SUM_TOLERANCE, "sum of the start probabilities")?;
    let policy = parameterization.policy(model, parameters);
    for state in states.clone().filter(|&state| !model.is_terminal(state)) {
        let room = 1e-3_f64.min((1.0 - robustness.discount) / 2.0).max(1e-12);
        require_distribution(&policy[model.pairs(state)], room, "sum of a state's action probabilities")?;
    }

    // Everything is in units of the largest cost until the end.
    let unit = pairs.clone().map(|pair| model.expected_cost(pair).abs()).fold(f64::MIN_POSITIVE, f64::max);
    let costs: Vec<f64> = pairs.clone().map(|pair| model.expected_cost(pair) / unit).collect();
    let mean_cost = |state| dot(&policy[model.pairs(state)], &costs[model.pairs(state)]);
    // 1 in a live state. Summing keeps V = π·Q just off the simplex, where ∂/∂π looks.
    let live: Vec<f64> = states.clone().map(|state| policy[model.pairs(state)].iter().sum()).collect();
    let (beta, nature) = (robustness.nominal_weight(), robustness.nature_weight());
    let mut chain = rmdp_planning::MarkovChain::new(model, &policy, beta)?;
    let nominal = chain.values(&states.clone().map(mean_cost).collect::<Vec<_>>());
    let lifetime = chain.values(&live);

    // V = U + γR m H, so the Bellman equation is one equation in the scalar m = M(V).
    let values_at = |m: f64| nominal.iter().zip(&lifetime).map(move |(u, h)| u + nature * m * h);
    let (mut maximum, mut weights) = (0.0, Vec::new());
    for _ in 0..NEWTON_STEPS {
        weights = values_at(maximum).collect();
        let residual = robustness.maximum(&mut weights) - maximum;
        maximum += residual / (1.0 - nature * dot(&weights, &lifetime));
        if residual.abs() <= 8.0 * f64::EPSILON * maximum.abs() {
            break;
        }
    }
    let values: Vec<f64> = values_at(maximum).map(|value| unit * value).collect();
    let backup = |pair| {
        let next: f64 = model.row(pair).map(|(next, p, _)| p * values[next]).sum();
        model.expected_cost(pair) + beta * next + nature * maximum * unit
    };
    let action_values: Vec<f64> = pairs.map(backup).collect();

    let restarts = nature * dot(start, &lifetime) / (1.0 - nature * dot(&weights, &lifetime));
    let sources: Vec<f64> = start.iter().zip(&weights).map(|(rho, w)| rho + restarts * w).collect();
    let mut visits = chain.visits(&sources);
    let mut gradient = Vec::with_capacity(policy.len());
    for state in states {
        visits[state] *= f64::from(!model.is_terminal(state));
        let slope = |pair: usize| match parameterization {
            Parameterization::Direct => action_values[pair],
            Parameterization::Softmax => policy[pair] * (action_values[pair] - values[state]),
        };
        gradient.extend(model.pairs(state).map(|pair| visits[state] * slope(pair)));
    }
    if !gradient.iter().all(|slope| slope.is_finite()) {
        return Err(LearnError::Diverged { what: "the policy gradient" });
    }
    Ok(Gradient { cost: dot(start, &values), gradient, policy, values, action_values, visits })
}

fn require_distribution(row: &[f64], tolerance: f64, what: &'static str) -> Result<(), LearnError> {
    let sum: f64 = row.iter().sum();
    let valid = (sum - 1.0).abs() <= tolerance && row.iter().all(|&p| p >= 0.0);
    Ok(parameter::require(valid, what, "1, with none of them negative", sum)?)
}
