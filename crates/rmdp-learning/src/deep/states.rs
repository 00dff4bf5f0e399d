//! States as a network sees them.

use rmdp_core::simulator::Observed;
use serde::{Deserialize, Serialize};

use crate::LearnError;

/// Some states, one after another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct States {
    pub observations: Vec<f32>,
    /// Whether each action may be played. None may in a terminal state.
    pub allowed: Vec<bool>,
}

impl States {
    pub fn one(numbers: &[f64], allowed: Vec<bool>) -> Result<Self, LearnError> {
        let observations: Vec<f32> = numbers.iter().map(|&number| number as f32).collect();
        match observations.iter().position(|number| !number.is_finite()) {
            Some(place) => Err(LearnError::Simulator(format!(
                "gave {:?} at place {place} of an observation",
                numbers[place]
            ))),
            None => Ok(Self { observations, allowed }),
        }
    }

    pub fn of<S: Observed>(simulator: &S, state: &S::State) -> Result<Self, LearnError> {
        let (mut numbers, mut allowed) =
            (vec![0.0; simulator.observation_size()], vec![false; simulator.action_count()]);
        simulator.observe(state, &mut numbers);
        for action in simulator.actions(state) {
            let beyond =
                || LearnError::Simulator(format!("offers action {action}, which is beyond its count"));
            *allowed.get_mut(action).ok_or_else(beyond)? = true;
        }
        Self::one(&numbers, allowed)
    }

    /// Whether there are `count` states, with this many inputs and actions each.
    pub fn holds(&self, count: usize, (inputs, actions): (usize, usize)) -> bool {
        [self.observations.len(), self.allowed.len()] == [count * inputs, count * actions]
    }

    pub fn clear(&mut self) {
        self.observations.clear();
        self.allowed.clear();
    }

    /// Adds the state in `row` of `others`.
    pub fn push(&mut self, others: &Self, row: usize, (inputs, actions): (usize, usize)) {
        self.observations.extend_from_slice(&others.observations[row * inputs..][..inputs]);
        self.allowed.extend_from_slice(&others.allowed[row * actions..][..actions]);
    }

    /// Puts `one` state in `row`, which may be the first past the end.
    pub fn set(&mut self, row: usize, one: &Self) {
        fn put<T: Copy + Default>(rows: &mut Vec<T>, row: usize, new: &[T]) {
            rows.resize(rows.len().max((row + 1) * new.len()), T::default());
            rows[row * new.len()..][..new.len()].copy_from_slice(new);
        }
        put(&mut self.observations, row, &one.observations);
        put(&mut self.allowed, row, &one.allowed);
    }
}
