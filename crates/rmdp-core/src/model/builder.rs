//! Models from transitions in any order, and from dense arrays.

use ndarray::{ArrayView2, ArrayView3};

use super::parts::{check_index, check_names};
use super::{Costs, Geometry, Model, ModelError, Names, Objective, Parts, Place};
use crate::memory::ensure_fits;

#[derive(Clone, Copy, Debug)]
struct Entry {
    state: u32,
    action: u32,
    target: u32,
    probability: f64,
    cost: f64,
}

/// Collects transitions in any order.
///
/// Repeated transitions add their probabilities and average their payoffs by probability. A
/// transition with probability 0 stays listed. A state with no transitions is terminal.
///
/// ```
/// use rmdp_core::{ModelBuilder, Objective};
///
/// let mut builder = ModelBuilder::new(["good", "worn"], ["run"], Objective::Minimize)?;
/// builder.transition(0, 0, 0, 0.9, 0.0)?.transition(0, 0, 1, 0.1, 2.0)?;
/// let model = builder.build()?;
/// assert_eq!(model.expected_cost(0), 0.2);
/// assert!(model.is_terminal(1));
/// # Ok::<(), rmdp_core::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelBuilder {
    parts: Parts,
    entries: Vec<Entry>,
    normalize: bool,
}

impl ModelBuilder {
    /// A builder over these states and actions, each given as a count or as names.
    ///
    /// # Errors
    /// If a name is repeated, or there are more states than 2³² − 1 or than memory holds.
    pub fn new(
        states: impl Into<Names>,
        actions: impl Into<Names>,
        objective: Objective,
    ) -> Result<Self, ModelError> {
        let (states, actions) = (states.into(), actions.into());
        check_names("state", &states)?;
        check_names("action", &actions)?;
        ensure_fits("a model with this many states", 8.0 * states.len() as f64)?;
        let parts = Parts {
            states,
            actions,
            pair_starts: Vec::new(),
            pair_actions: Vec::new(),
            row_starts: vec![0],
            targets: Vec::new(),
            probabilities: Vec::new(),
            costs: Costs::PerPair(Vec::new()),
            objective,
            initial_state: None,
            geometry: None,
        };
        Ok(Self { parts, entries: Vec::new(), normalize: false })
    }

    /// Adds a transition. `payoff` is a cost or a reward, as the objective says.
    ///
    /// # Errors
    /// If an index is out of range, the probability is negative, or a number is not finite.
    #[inline]
    pub fn transition(
        &mut self,
        state: usize,
        action: usize,
        next_state: usize,
        probability: f64,
        payoff: f64,
    ) -> Result<&mut Self, ModelError> {
        let Parts { states, actions, objective, .. } = &self.parts;
        check_index("state", state, states.len())?;
        check_index("action", action, actions.len())?;
        check_index("state", next_state, states.len())?;
        let place = || Place::new(states, state, actions, action);
        if !(0.0..f64::INFINITY).contains(&probability) {
            return Err(ModelError::Probability { place: place(), probability });
        }
        if !payoff.is_finite() {
            return Err(ModelError::Cost { place: place() });
        }
        self.entries.push(Entry {
            state: state as u32,
            action: action as u32,
            target: next_state as u32,
            probability,
            cost: objective.signed(payoff),
        });
        Ok(self)
    }

    /// Sets the state in which episodes start.
    pub fn initial_state(&mut self, state: usize) -> &mut Self {
        self.parts.initial_state = Some(state);
        self
    }

    /// Sets where the states lie.
    pub fn geometry(&mut self, geometry: Geometry) -> &mut Self {
        self.parts.geometry = Some(geometry);
        self
    }

    /// Rescales every row with a positive sum, so that weights or counts may stand for
    /// probabilities.
    pub fn normalize(&mut self) -> &mut Self {
        self.normalize = true;
        self
    }

    /// Sorts and validates the transitions.
    ///
    /// # Errors
    /// If there are none, or a row's sum is further than [`SUM_TOLERANCE`](super::SUM_TOLERANCE)
    /// from 1.
    pub fn build(self) -> Result<Model, ModelError> {
        let Self { mut parts, mut entries, normalize } = self;
        // Stable, so that repeated transitions add up in the order given.
        if !entries.is_sorted_by_key(|entry| (entry.state, entry.action)) {
            entries.sort_by_key(|entry| (entry.state, entry.action));
        }
        let mut costs = Vec::with_capacity(entries.len());
        parts.targets.reserve_exact(entries.len());
        parts.probabilities.reserve_exact(entries.len());
        for row in entries.chunk_by_mut(|a, b| (a.state, a.action) == (b.state, b.action)) {
            row.sort_by_key(|entry| entry.target);
            let sum: f64 = row.iter().map(|entry| entry.probability).sum();
            let scale = if normalize && sum > 0.0 && sum.is_finite() { sum } else { 1.0 };
            parts.pair_starts.resize(row[0].state as usize + 1, parts.pair_actions.len());
            parts.pair_actions.push(row[0].action);
            for repeats in row.chunk_by(|a, b| a.target == b.target) {
                let (probability, cost) = merge(repeats);
                parts.targets.push(repeats[0].target);
                parts.probabilities.push(probability / scale);
                costs.push(cost);
            }
            parts.row_starts.push(parts.targets.len());
        }
        parts.pair_starts.resize(parts.states.len() + 1, parts.pair_actions.len());
        parts.costs = Costs::PerTransition(costs);
        parts.try_into()
    }
}

/// The total probability of repeated transitions, and their mean cost.
fn merge(repeats: &[Entry]) -> (f64, f64) {
    let total: f64 = repeats.iter().map(|entry| entry.probability).sum();
    let first = repeats[0].cost;
    if repeats.iter().all(|entry| entry.cost == first) {
        return (total, first);
    }
    let weight =
        |entry: &Entry| if total > 0.0 { entry.probability / total } else { 1.0 / repeats.len() as f64 };
    (total, repeats.iter().map(|entry| weight(entry) * entry.cost).sum())
}

impl Model {
    /// A model from `probabilities[[state, action, next]]` and `payoffs[[state, action]]`.
    ///
    /// Only positive probabilities are listed. A row of zeros is an action that the state lacks.
    ///
    /// # Errors
    /// If the shapes disagree, or as [`ModelBuilder::build`].
    pub fn from_arrays(
        probabilities: ArrayView3<'_, f64>,
        payoffs: ArrayView2<'_, f64>,
        objective: Objective,
    ) -> Result<Self, ModelError> {
        let (states, actions, successors) = probabilities.dim();
        if successors != states || payoffs.dim() != (states, actions) {
            return Err(ModelError::Layout("the arrays must have shapes (S, A, S) and (S, A)"));
        }
        let mut builder = ModelBuilder::new(states, actions, objective)?;
        for ((state, action, next), &p) in probabilities.indexed_iter().filter(|(_, p)| **p != 0.0) {
            builder.transition(state, action, next, p, payoffs[[state, action]])?;
        }
        builder.build()
    }
}
