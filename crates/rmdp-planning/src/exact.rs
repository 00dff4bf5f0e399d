//! A policy's nominal value by a dense solve: exact but for rounding, and cubic in the states.
//!
//! To evaluate on another kernel, such as [`worst_case_model`](crate::worst_case_model), pass that
//! model.

use rmdp_core::{DecisionRule, Model, dense};

use crate::{Criterion, PlanError};

/// `V = (I − γP)⁻¹ c` for the chain `P` and costs `c` of `rule`, in the model's own sign.
///
/// # Errors
/// If the rule does not fit the model, the discount lies outside `[0, 1)`, or a states-by-states
/// matrix does not fit in memory.
pub fn discounted_values(model: &Model, rule: &DecisionRule, discount: f64) -> Result<Vec<f64>, PlanError> {
    Criterion::Discounted { discount }.check()?;
    rule.check(model)?;
    let mut matrix = dense::identity(model.state_count())?;
    let mut payoffs = vec![0.0; model.state_count()];
    for (state, payoff) in payoffs.iter_mut().enumerate() {
        for (action, weight) in rule.actions(state) {
            let pair = model.pair(state, action).expect("the rule was checked");
            *payoff += weight * model.objective().signed(model.expected_cost(pair));
            model.row(pair).for_each(|(target, p, _)| matrix[[state, target]] -= discount * weight * p);
        }
    }
    Ok(dense::solve(&matrix, &payoffs)?)
}
