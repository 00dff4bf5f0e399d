//! Rows as a backup reads them, whether they are stored or generated.

use std::ops::Range;

use super::{Costs, Model};

/// The rows of the pairs from the `first` on. Its methods are those of [`Model`]. The default has no rows.
#[derive(Clone, Copy, Default)]
pub struct RowView<'a> {
    pub(crate) first: usize,
    pub(crate) starts: &'a [usize],
    pub(crate) ends: &'a [usize],
    pub(crate) targets: &'a [u32],
    pub(crate) probabilities: &'a [f64],
    pub(crate) costs: Option<&'a [f64]>,
}

#[allow(missing_docs, reason = "they are a model's")]
impl<'a> RowView<'a> {
    /// All the rows of `model`.
    #[inline]
    pub fn of(model: &'a Model) -> Self {
        let parts = model.parts();
        let costs = if let Costs::PerTransition(costs) = &parts.costs { Some(&costs[..]) } else { None };
        let (starts, ends) = (&parts.row_starts[..], &parts.row_starts[1..]);
        Self { first: 0, starts, ends, targets: &parts.targets, probabilities: &parts.probabilities, costs }
    }

    #[inline(always)]
    pub fn transitions(&self, pair: usize) -> Range<usize> {
        self.starts[pair - self.first]..self.ends[pair - self.first]
    }

    #[inline(always)]
    pub fn targets(&self, pair: usize) -> &'a [u32] {
        &self.targets[self.transitions(pair)]
    }

    #[inline(always)]
    pub fn probabilities(&self, pair: usize) -> &'a [f64] {
        &self.probabilities[self.transitions(pair)]
    }

    #[inline(always)]
    pub fn transition_costs(&self, pair: usize) -> Option<&'a [f64]> {
        self.costs.map(|costs| &costs[self.transitions(pair)])
    }
}
