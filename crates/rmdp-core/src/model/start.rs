//! Where play starts.

use serde::{Deserialize, Serialize};

use super::{ModelError, SUM_TOLERANCE};

/// A distribution over the states in which play starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(usize, f64)>", into = "Vec<(usize, f64)>")]
pub struct Start(Vec<(usize, f64)>);

impl Start {
    /// Each `(state, probability)`, in any order. Repeated states add up.
    ///
    /// # Errors
    /// If a probability is negative, or their sum is further than [`SUM_TOLERANCE`] from 1.
    pub fn new(entries: impl IntoIterator<Item = (usize, f64)>) -> Result<Self, ModelError> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        if let Some(&(_, probability)) = entries.iter().find(|(_, p)| !(0.0..f64::INFINITY).contains(p)) {
            return Err(ModelError::StartProbability { probability });
        }
        entries.retain(|&(_, probability)| probability > 0.0);
        entries.sort_by_key(|&(state, _)| state);
        let total = |entries: &[(usize, f64)]| entries.iter().fold(0.0, |sum, entry| sum + entry.1);
        let mut entries: Vec<_> =
            entries.chunk_by(|a, b| a.0 == b.0).map(|repeats| (repeats[0].0, total(repeats))).collect();

        let (sum, rounding) = (total(&entries), entries.len() as f64 * f64::EPSILON);
        if (sum - 1.0).abs() > SUM_TOLERANCE + rounding {
            return Err(ModelError::StartSum { sum });
        }
        // Leaving a rescaled start alone lets a saved one load with the same bits.
        if (sum - 1.0).abs() > rounding / 2.0 {
            entries.iter_mut().for_each(|(_, probability)| *probability /= sum);
        }
        Ok(Self(entries))
    }

    /// Each of the distinct `states` with equal probability, unless there are none.
    pub fn uniform(states: &[usize]) -> Option<Self> {
        Self::new(states.iter().map(|&state| (state, 1.0 / states.len() as f64))).ok()
    }

    /// The states of positive probability, ascending, with their probabilities.
    pub fn entries(&self) -> &[(usize, f64)] {
        &self.0
    }

    /// The states of positive probability, ascending.
    pub fn states(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.0.iter().map(|&(state, _)| state)
    }

    /// The state in which play starts, if there is only one.
    pub fn state(&self) -> Option<usize> {
        if let [(state, _)] = self.0[..] { Some(state) } else { None }
    }

    /// Whether its states are equally likely.
    pub fn is_uniform(&self) -> bool {
        self.0.iter().all(|&(_, probability)| probability == self.0[0].1)
    }

    /// The mean of `values`, which has an entry for each state.
    pub fn mean(&self, values: &[f64]) -> f64 {
        self.0.iter().map(|&(state, probability)| probability * values[state]).sum()
    }

    /// The probability of each of `states` states.
    pub fn probabilities(&self, states: usize) -> Vec<f64> {
        let mut probabilities = vec![0.0; states];
        self.0.iter().for_each(|&(state, probability)| probabilities[state] = probability);
        probabilities
    }
}

impl From<usize> for Start {
    fn from(state: usize) -> Self {
        Self(vec![(state, 1.0)])
    }
}

impl TryFrom<Vec<(usize, f64)>> for Start {
    type Error = ModelError;

    fn try_from(entries: Vec<(usize, f64)>) -> Result<Self, ModelError> {
        Self::new(entries)
    }
}

impl From<Start> for Vec<(usize, f64)> {
    fn from(start: Start) -> Self {
        start.0
    }
}
