//! The linear systems of a policy's chain on the nominal model.

use rmdp_core::{Model, parameter};

use crate::error::PlanError;
use crate::linear::LinearSolver;
use crate::span::magnitude;

/// The residual that an iteration may leave, as a share of the right-hand side.
const ACCURACY: f64 = 1e-14;

/// The matrix `I − γP` of a policy, solved by the same methods as the planner's own chains. The row of a terminal
/// state in `P` is empty.
pub struct MarkovChain(LinearSolver);

impl MarkovChain {
    /// The chain in which each pair of `model` is played with its entry of `probabilities`.
    ///
    /// # Errors
    /// If there is not one probability for each pair, one is negative, or `discount` times a state's total is not
    /// below 1.
    pub fn new(model: &Model, probabilities: &[f64], discount: f64) -> Result<Self, PlanError> {
        let count = probabilities.len();
        parameter::require(
            count == model.pair_count(),
            "number of probabilities",
            "that of the pairs",
            count as f64,
        )?;
        parameter::fraction("discount", discount)?;
        probabilities.iter().try_for_each(|&p| parameter::non_negative("probability", p))?;
        let mut solver = LinearSolver::default();
        solver.system.clear();
        for state in 0..model.state_count() {
            for pair in model.pairs(state).filter(|&pair| probabilities[pair] > 0.0) {
                model
                    .row(pair)
                    .for_each(|(next, p, _)| solver.system.push(next, discount * probabilities[pair] * p));
            }
            let staying = discount * probabilities[model.pairs(state)].iter().sum::<f64>();
            parameter::require(staying < 1.0, "discount times a state's probabilities", "below 1", staying)?;
            solver.system.close_row(1.0 - staying);
        }
        solver.prepare();
        Ok(Self(solver))
    }

    /// `(I − γP)⁻¹ c`: the discounted total of `payoffs` from each state.
    ///
    /// # Panics
    /// Unless there is a payoff for each state.
    pub fn values(&mut self, payoffs: &[f64]) -> Vec<f64> {
        assert_eq!(payoffs.len(), self.0.system.len());
        let mut values = payoffs.to_vec();
        let constant = self.0.solve(&mut values, ACCURACY * magnitude(payoffs));
        values.into_iter().map(|value| value + constant).collect()
    }

    /// `(I − γPᵀ)⁻¹ ρ`: the discounted visits to each state, from the distribution `start`.
    ///
    /// # Panics
    /// Unless there is an entry for each state.
    pub fn visits(&mut self, start: &[f64]) -> Vec<f64> {
        assert_eq!(start.len(), self.0.system.len());
        let mut visits = start.to_vec();
        self.0.solve_transposed(&mut visits, ACCURACY * start.iter().map(|mass| mass.abs()).sum::<f64>());
        visits
    }
}
