//! Policies to evaluate, on states of any type.

use rand::{Rng, RngExt};
use rmdp_core::DecisionRule;
use rmdp_core::simulator::Simulator;
use serde::{Deserialize, Serialize};

/// A stationary policy that [`Tdc`](crate::Tdc) can follow.
pub trait Act<State> {
    /// Draws the action in `state`, or gives `None` if the policy has none there.
    fn act(
        &self,
        simulator: &impl Simulator<State = State>,
        state: &State,
        rng: &mut impl Rng,
    ) -> Option<usize>;
}

impl Act<usize> for DecisionRule {
    fn act(&self, _: &impl Simulator<State = usize>, &state: &usize, rng: &mut impl Rng) -> Option<usize> {
        let level: f64 = rng.random();
        let reached =
            |(action, mass), (next, p)| if mass > level { (action, mass) } else { (next, mass + p) };
        (state < self.state_count()).then(|| self.actions(state))?.reduce(reached).map(|(action, _)| action)
    }
}

/// Each of a state's actions with equal probability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UniformPolicy;

impl<State> Act<State> for UniformPolicy {
    fn act(
        &self,
        simulator: &impl Simulator<State = State>,
        state: &State,
        rng: &mut impl Rng,
    ) -> Option<usize> {
        let mut actions = simulator.actions(state);
        actions.nth(rng.random_range(0..actions.len().max(1)))
    }
}
