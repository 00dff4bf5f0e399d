//! Dynamics as a simulator.

use rand::{Rng, RngExt};

use super::Dynamics;
use crate::Objective;
use crate::model::SUM_TOLERANCE;
use crate::simulator::{GenerativeModel, Observed, Simulator, Step};

/// The generative model that samples [`Dynamics`] on their own states, which may be continuous or endless. If those are
/// arrays of numbers, a network can observe them. For a table's learners, use a [`Sampler`](crate::simulator::Sampler).
///
/// A simulator cannot fail, so where the probabilities are not a distribution the cost is NaN, which every learner refuses.
#[derive(Clone, Debug)]
pub struct Simulation<D: Dynamics> {
    dynamics: D,
    actions: Vec<D::Action>,
}

impl<D: Dynamics> Simulation<D> {
    /// Its actions are the indices of [`Dynamics::actions`].
    pub fn new(dynamics: D) -> Self {
        Self { actions: dynamics.actions(), dynamics }
    }
}

impl<D: Dynamics> Simulator for Simulation<D> {
    type State = D::State;

    fn action_count(&self) -> usize {
        self.actions.len()
    }

    fn actions(&self, state: &D::State) -> impl ExactSizeIterator<Item = usize> + Clone {
        let allowed =
            (0..self.actions.len()).filter(|&action| self.dynamics.allows(state, &self.actions[action]));
        allowed.collect::<Vec<_>>().into_iter()
    }

    fn objective(&self) -> Objective {
        self.dynamics.objective()
    }
}

impl<D: Dynamics> GenerativeModel for Simulation<D> {
    fn start(&self, _: &mut impl Rng) -> D::State {
        self.dynamics.start()
    }

    fn sample(&self, state: &D::State, action: usize, rng: &mut impl Rng) -> Step<D::State> {
        let (draw, mut total, mut drawn) = (rng.random::<f64>(), 0.0, None);
        self.dynamics.outcomes(state, &self.actions[action], |outcome| {
            let before = total;
            total += if outcome.probability >= 0.0 { outcome.probability } else { f64::NAN };
            if before <= draw && outcome.probability > 0.0 {
                drawn = Some(outcome);
            }
        });
        let (next, cost) = match drawn.filter(|_| (total - 1.0_f64).abs() <= SUM_TOLERANCE) {
            Some(outcome) => (outcome.next, self.objective().signed(outcome.payoff)),
            None => (state.clone(), f64::NAN),
        };
        let terminated = !self.actions.iter().any(|action| self.dynamics.allows(&next, action));
        Step { next, cost, terminated, truncated: false }
    }
}

impl<const N: usize, D: Dynamics<State = [f64; N]>> Observed for Simulation<D> {
    fn observation_size(&self) -> usize {
        N
    }

    fn observe(&self, state: &[f64; N], out: &mut [f64]) {
        out.copy_from_slice(state);
    }
}
