//! A model whose rows are generated whenever they are read.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::rows::{BYTES_PER_TRANSITION, Pair, Rows};
use super::{Indexed, outline};
use crate::memory::{OutOfMemory, ensure_fits};
use crate::model::{Costs, Parts};
use crate::{Model, ModelError, Start};

/// Indexed dynamics, whatever their types.
pub(super) trait Source: Send + Sync {
    fn push(&self, state: usize, action: usize, rows: &mut Rows) -> Result<Range<usize>, ModelError>;
}

pub(super) struct Numbered<D: Indexed> {
    pub dynamics: D,
    pub actions: Vec<D::Action>,
}

impl<D: Indexed<Action: Send + Sync> + Send + Sync> Source for Numbered<D> {
    fn push(&self, state: usize, action: usize, rows: &mut Rows) -> Result<Range<usize>, ModelError> {
        let (dynamics, count) = (&self.dynamics, self.dynamics.state_count());
        let pair = Pair {
            dynamics,
            state: (state, &dynamics.state(state)),
            action: (action, &self.actions[action]),
        };
        rows.push(&pair, count, |outcome| dynamics.index(&outcome.next))
    }
}

/// A model that keeps about 30 bytes for each pair, and nothing for a transition. Clones share them.
///
/// Planners and [`Sampler`](crate::simulator::Sampler)s take it as they take a [`Model`], and generate each row that
/// they read.
#[derive(Clone)]
pub struct GeneratedModel {
    outline: Model,
    source: Arc<dyn Source>,
    /// The distinct next states, summed over the rows.
    successors: usize,
    is_share: bool,
}

impl fmt::Debug for GeneratedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GeneratedModel").field("outline", &self.outline).finish_non_exhaustive()
    }
}

impl GeneratedModel {
    /// Generates and checks every row once, on all threads.
    ///
    /// # Errors
    /// If a row is not a distribution over states in range with finite payoffs, which names the state and the action.
    /// Also if the index is not the inverse of the states, names repeat, or the pairs do not fit in memory.
    pub fn new<D: Indexed<Action: Send + Sync> + Send + Sync + 'static>(
        dynamics: D,
    ) -> Result<Self, ModelError> {
        let states = 0..dynamics.state_count();
        Self::share(dynamics, states)
    }

    /// The same with only the pairs of these `states`, for one process of a cluster.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if none of those states has an action.
    pub fn share<D: Indexed<Action: Send + Sync> + Send + Sync + 'static>(
        dynamics: D,
        states: Range<usize>,
    ) -> Result<Self, ModelError> {
        let is_share = states.start > 0 || states.end < dynamics.state_count();
        let source = Numbered { actions: dynamics.actions(), dynamics };
        let (outline, successors) = outline::of(&source, states)?;
        Ok(Self { outline, source: Arc::new(source), successors, is_share })
    }

    /// Its names, start, pairs, expected costs and counts, such as reading or writing a policy needs.
    /// Every row of the outline is empty, so it cannot be solved or stored in the model's place.
    pub fn outline(&self) -> &Model {
        &self.outline
    }

    /// Whether it is a [share](Self::share) that leaves some states to other processes.
    pub fn is_share(&self) -> bool {
        self.is_share
    }

    /// The mean number of distinct next states in a row.
    pub fn mean_successors(&self) -> f64 {
        self.successors as f64 / self.outline.pair_count() as f64
    }

    /// As [`Model::with_start`].
    ///
    /// # Errors
    /// If the start is in a state that the model lacks.
    pub fn with_start(self, start: Start) -> Result<Self, ModelError> {
        Ok(Self { outline: self.outline.with_start(start)?, ..self })
    }

    /// As [`Model::with_expected_costs`].
    #[must_use]
    pub fn with_expected_costs(self) -> Self {
        Self { outline: self.outline.with_expected_costs(), ..self }
    }

    /// Checks that the [stored](Self::stored) model would fit in memory.
    ///
    /// # Errors
    /// If it would not.
    pub fn ensure_storable(&self) -> Result<(), OutOfMemory> {
        let bytes = BYTES_PER_TRANSITION * self.outline.transition_count() as f64
            + 40.0 * self.outline.pair_count() as f64;
        ensure_fits("this step reads the whole graph, so storing the model", bytes)
    }

    /// The same model with its rows stored.
    ///
    /// # Errors
    /// At once if it does not fit in memory, or if the dynamics now give other rows.
    pub fn stored(&self) -> Result<Model, ModelError> {
        self.ensure_storable()?;
        let (model, mut rows) = (&self.outline, Rows::default());
        rows.resize(model.transition_count() + model.longest_row());
        let mut parts: Parts = model.parts().clone();
        for state in 0..model.state_count() {
            for pair in model.pairs(state) {
                parts.row_starts[pair + 1] = self.push(state, pair, &mut rows)?.end;
            }
        }
        rows.resize(rows.end);
        if let Costs::PerTransition(costs) = &mut parts.costs {
            *costs = rows.costs;
        }
        Parts { targets: rows.targets, probabilities: rows.probabilities, ..parts }.try_into()
    }

    /// Adds the row of a `pair` of `state`.
    pub(super) fn push(
        &self,
        state: usize,
        pair: usize,
        rows: &mut Rows,
    ) -> Result<Range<usize>, ModelError> {
        let row = self.source.push(state, self.outline.action(pair), rows)?;
        match row.len() <= self.outline.longest_row() {
            true => Ok(row),
            false => Err(ModelError::Changed { place: self.outline.place(pair) }),
        }
    }
}
