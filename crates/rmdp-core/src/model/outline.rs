//! A model that has all but its rows, which are generated.

use std::sync::Arc;

use super::parts::check_names;
use super::{CostSize, Model, ModelError, Parts};
use crate::kernel::extremes;

/// What a model knows of its rows as a whole.
#[derive(Clone, Copy)]
pub(crate) struct RowStatistics {
    transitions: usize,
    /// The distinct next states, summed over the rows.
    pub successors: usize,
    longest: usize,
    least_probability: f64,
    has_transition_costs: bool,
}

impl RowStatistics {
    pub const NONE: Self = Self {
        transitions: 0,
        successors: 0,
        longest: 0,
        least_probability: 1.0,
        has_transition_costs: false,
    };

    pub fn of(targets: &[u32], probabilities: &[f64], costs: &[f64]) -> Self {
        let changes = targets.iter().zip(&targets[1..]).map(|(target, next)| u32::from(target != next));
        Self {
            transitions: targets.len(),
            successors: 1 + changes.sum::<u32>() as usize,
            longest: targets.len(),
            least_probability: extremes(probabilities)[0],
            has_transition_costs: costs.iter().any(|&cost| cost != costs[0]),
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            transitions: self.transitions + other.transitions,
            successors: self.successors + other.successors,
            longest: self.longest.max(other.longest),
            least_probability: self.least_probability.min(other.least_probability),
            has_transition_costs: self.has_transition_costs || other.has_transition_costs,
        }
    }
}

impl Model {
    /// `parts` has empty rows, in place of the valid ones that the `summaries` and `rows` describe.
    pub(crate) fn outline(
        parts: Parts,
        summaries: Arc<[(f64, CostSize)]>,
        rows: RowStatistics,
    ) -> Result<Self, ModelError> {
        check_names("state", &parts.states)?;
        check_names("action", &parts.actions)?;
        if rows.transitions == 0 {
            return Err(ModelError::Empty);
        }
        let model = Self {
            parts: Arc::new(parts),
            transition_count: rows.transitions,
            longest_row: rows.longest,
            least_probability: rows.least_probability,
            lists_zeros: false,
            largest_cost: summaries.iter().map(|(_, size)| size.largest).fold(0.0, f64::max),
            summaries,
            shares_targets: rows.successors < rows.transitions,
            last_step: None,
        };
        Ok(if rows.has_transition_costs { model } else { model.with_expected_costs() })
    }

    /// Whether it is the [outline](crate::dynamics::GeneratedModel::outline) of a generated model, and has no rows.
    pub fn is_outline(&self) -> bool {
        self.parts.targets.is_empty()
    }
}
