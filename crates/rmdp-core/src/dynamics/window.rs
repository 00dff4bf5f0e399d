//! The generated rows that a thread has at hand.

use std::ops::Range;

use super::GeneratedModel;
use super::rows::Rows;
use crate::ModelError;
use crate::model::RowView;

/// Rows of some among a range of pairs.
#[derive(Default)]
pub struct Window {
    first: usize,
    starts: Vec<usize>,
    ends: Vec<usize>,
    rows: Rows,
}

impl Window {
    /// Drops the rows, to hold some of these `pairs`.
    pub fn reset(&mut self, pairs: Range<usize>) {
        self.first = pairs.start;
        for offsets in [&mut self.starts, &mut self.ends] {
            offsets.clear();
            offsets.resize(pairs.len(), 0);
        }
        self.rows.end = 0;
    }

    /// Generates the row of a `pair` of `state`.
    ///
    /// # Errors
    /// If the dynamics no longer give a valid one.
    pub fn load(&mut self, model: &GeneratedModel, state: usize, pair: usize) -> Result<(), ModelError> {
        let row = model.push(state, pair, &mut self.rows)?;
        (self.starts[pair - self.first], self.ends[pair - self.first]) = (row.start, row.end);
        Ok(())
    }

    /// The rows that were loaded from `model`.
    pub fn view(&self, model: &GeneratedModel) -> RowView<'_> {
        let Self { first, starts, ends, rows: Rows { targets, probabilities, costs, .. } } = self;
        let costs = model.outline().has_transition_costs().then_some(&costs[..]);
        RowView { first: *first, starts, ends, targets, probabilities, costs }
    }
}
