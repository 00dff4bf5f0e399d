//! The nominal model: a finite Markov decision process in compressed rows.

mod builder;
mod error;
mod geometry;
mod names;
mod outline;
mod parts;
mod start;
mod stored;
mod timing;
mod view;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use builder::ModelBuilder;
pub use error::{ModelError, Place};
pub use geometry::{Geometry, Metric};
pub use names::Names;
pub(crate) use outline::RowStatistics;
pub use parts::{Costs, Parts, SUM_TOLERANCE};
pub(crate) use parts::{needs_rescaling, rescale, summarize};
pub use start::Start;
pub use timing::Timing;
#[doc(hidden)]
pub use view::RowView;

/// Whether a model's payoffs are costs or rewards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Objective {
    /// Payoffs are costs.
    #[default]
    Minimize,
    /// Payoffs are rewards. They are stored negated, and results are negated back.
    Maximize,
}

impl Objective {
    /// The other direction.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Minimize => Self::Maximize,
            Self::Maximize => Self::Minimize,
        }
    }

    /// Turns a payoff into a cost, or a cost back into a payoff. Never gives −0.
    #[inline]
    pub fn signed(self, amount: f64) -> f64 {
        match self {
            Self::Minimize => amount + 0.0,
            Self::Maximize => 0.0 - amount,
        }
    }
}

/// The magnitude of a row's costs, which sets tolerances and rounding allowances.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CostSize {
    /// `Σ p |c|`.
    pub mean: f64,
    /// `max |c|` over the listed transitions.
    pub largest: f64,
}

/// A finite Markov decision process: immutable, sparse, and validated on construction.
///
/// Each *state* owns a range of *pairs*, one for each action that it offers, and each pair owns a
/// range of *transitions*, its row. A row is a distribution over outcomes, each a next state with a
/// cost, so several of its transitions may share a next state. A state with no pairs is terminal and
/// has value 0. Methods that take an index panic if it is out of range, as slices do. Clones share
/// the rows.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "stored::Stored<'static>")]
pub struct Model {
    parts: Arc<Parts>,
    /// Each pair's expected cost and cost size. Empty when costs are stored per pair.
    summaries: Arc<[(f64, CostSize)]>,
    transition_count: usize,
    longest_row: usize,
    least_probability: f64,
    lists_zeros: bool,
    largest_cost: f64,
    shares_targets: bool,
    last_step: Option<usize>,
}

impl Model {
    /// The names of the states.
    pub fn states(&self) -> &Names {
        &self.parts.states
    }

    /// The names of all actions.
    pub fn actions(&self) -> &Names {
        &self.parts.actions
    }

    /// The number of states.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.parts.pair_starts.len() - 1
    }

    /// The number of state-action pairs.
    #[inline]
    pub fn pair_count(&self) -> usize {
        self.parts.pair_actions.len()
    }

    /// The number of listed transitions.
    #[inline]
    pub fn transition_count(&self) -> usize {
        self.transition_count
    }

    /// Whether some row has several outcomes with one next state.
    #[inline]
    pub fn shares_targets(&self) -> bool {
        self.shares_targets
    }

    /// The most outcomes that any pair lists.
    #[inline]
    pub fn longest_row(&self) -> usize {
        self.longest_row
    }

    /// The least positive probability.
    pub fn least_probability(&self) -> f64 {
        self.least_probability
    }

    /// No cost is larger in size than this.
    pub fn largest_cost(&self) -> f64 {
        self.largest_cost
    }

    /// Whether some listed transition has probability 0.
    pub fn lists_zeros(&self) -> bool {
        self.lists_zeros
    }

    /// Whether payoffs are costs or rewards.
    #[inline]
    pub fn objective(&self) -> Objective {
        self.parts.objective
    }

    /// Where play starts, if the model says.
    pub fn start(&self) -> Option<&Start> {
        self.parts.start.as_ref()
    }

    /// The state in which play starts, if the [start](Self::start) is a single one.
    pub fn initial_state(&self) -> Option<usize> {
        self.start()?.state()
    }

    /// The same rows, with another start.
    ///
    /// # Errors
    /// If it is in a state that the model lacks.
    pub fn with_start(mut self, start: Start) -> Result<Self, ModelError> {
        start.states().try_for_each(|state| parts::check_index("state", state, self.state_count()))?;
        Arc::make_mut(&mut self.parts).start = Some(start);
        Ok(self)
    }

    /// Where the states lie: the model's own geometry, or else the line of its integer ids.
    pub fn geometry(&self) -> Option<Geometry> {
        self.parts.geometry.clone().or_else(|| Geometry::of_integer_ids(self.states()))
    }

    /// The pairs of `state`, in ascending order of action.
    #[inline]
    pub fn pairs(&self, state: usize) -> Range<usize> {
        self.parts.pair_starts[state]..self.parts.pair_starts[state + 1]
    }

    /// Whether `state` has no actions.
    #[inline]
    pub fn is_terminal(&self, state: usize) -> bool {
        self.pairs(state).is_empty()
    }

    /// The pair of `state` and `action`, if the state offers that action. Where its row depends on the
    /// step, this is one of them: see [`pair_at`](Self::pair_at).
    #[inline]
    pub fn pair(&self, state: usize, action: usize) -> Option<usize> {
        let pairs = self.pairs(state);
        let offset = self.parts.pair_actions[pairs.clone()].binary_search(&action.try_into().ok()?);
        Some(pairs.start + offset.ok()?)
    }

    /// The action of `pair`.
    #[inline]
    pub fn action(&self, pair: usize) -> usize {
        self.parts.pair_actions[pair] as usize
    }

    /// The state and action of `pair`, for a message.
    pub fn place(&self, pair: usize) -> Place {
        self.parts.place(pair)
    }

    /// The transitions of `pair`.
    #[inline]
    pub fn transitions(&self, pair: usize) -> Range<usize> {
        self.parts.row_starts[pair]..self.parts.row_starts[pair + 1]
    }

    /// The transitions from `pair` to `target`: one for each cost.
    pub fn transitions_to(&self, pair: usize, target: usize) -> Range<usize> {
        let (start, targets) = (self.transitions(pair).start, self.targets(pair));
        let before = targets.partition_point(|&other| (other as usize) < target);
        start + before..start + targets.partition_point(|&other| other as usize <= target)
    }

    /// The first transition from `pair` to `target`, if one is listed.
    pub fn transition(&self, pair: usize, target: usize) -> Option<usize> {
        self.transitions_to(pair, target).next()
    }

    /// The next state of each transition of `pair`, ascending.
    #[inline]
    pub fn targets(&self, pair: usize) -> &[u32] {
        &self.parts.targets[self.transitions(pair)]
    }

    /// The nominal probability of each transition of `pair`.
    #[inline]
    pub fn probabilities(&self, pair: usize) -> &[f64] {
        &self.parts.probabilities[self.transitions(pair)]
    }

    /// The cost of each listed transition of `pair`, or `None` in a model whose costs never
    /// depend on the successor.
    #[inline]
    pub fn transition_costs(&self, pair: usize) -> Option<&[f64]> {
        match &self.parts.costs {
            Costs::PerPair(_) => None,
            Costs::PerTransition(costs) => Some(&costs[self.transitions(pair)]),
        }
    }

    /// Whether some row's cost depends on the outcome.
    #[inline]
    pub fn has_transition_costs(&self) -> bool {
        matches!(self.parts.costs, Costs::PerTransition(_))
    }

    /// The expected nominal cost of `pair`, which an unlisted transition pays too.
    #[inline]
    pub fn expected_cost(&self, pair: usize) -> f64 {
        match &self.parts.costs {
            Costs::PerPair(costs) => costs[pair],
            Costs::PerTransition(_) => self.summaries[pair].0,
        }
    }

    /// The magnitude of the costs of `pair`.
    #[inline]
    pub fn cost_size(&self, pair: usize) -> CostSize {
        match &self.parts.costs {
            Costs::PerPair(costs) => CostSize { mean: costs[pair].abs(), largest: costs[pair].abs() },
            Costs::PerTransition(_) => self.summaries[pair].1,
        }
    }

    /// The row of `pair` as `(next state, probability, cost)`.
    pub fn row(&self, pair: usize) -> impl ExactSizeIterator<Item = (usize, f64, f64)> + '_ {
        let (costs, expected) = (self.transition_costs(pair), self.expected_cost(pair));
        let entries = self.targets(pair).iter().zip(self.probabilities(pair)).enumerate();
        entries.map(move |(i, (&target, &p))| (target as usize, p, costs.map_or(expected, |costs| costs[i])))
    }

    /// The model in which every transition pays its row's expected nominal cost. This is the
    /// model that learners see.
    #[must_use]
    pub fn with_expected_costs(mut self) -> Self {
        if !self.summaries.is_empty() {
            let costs = self.summaries.iter().map(|&(expected, _)| expected).collect();
            Arc::make_mut(&mut self.parts).costs = Costs::PerPair(costs);
            self.largest_cost = self.parts.costs.largest();
            self.summaries = Arc::default();
        }
        self
    }

    /// The parts of a model with the same states, and only these `pairs`, which must ascend.
    pub fn select(&self, pairs: &[usize]) -> Parts {
        let whole = &*self.parts;
        let rows = || pairs.iter().map(|&pair| self.transitions(pair));
        let transitions = || rows().flatten();
        let (mut pair_starts, mut kept) = (Vec::with_capacity(whole.pair_starts.len()), 0);
        for &start in &whole.pair_starts {
            kept += pairs[kept..].iter().take_while(|&&pair| pair < start).count();
            pair_starts.push(kept);
        }
        let ends = rows().scan(0, |end, row| {
            *end += row.len();
            Some(*end)
        });
        Parts {
            states: whole.states.clone(),
            actions: whole.actions.clone(),
            pair_starts,
            pair_actions: pairs.iter().map(|&pair| whole.pair_actions[pair]).collect(),
            row_starts: std::iter::once(0).chain(ends).collect(),
            targets: transitions().map(|at| whole.targets[at]).collect(),
            probabilities: transitions().map(|at| whole.probabilities[at]).collect(),
            costs: match &whole.costs {
                Costs::PerPair(costs) => Costs::PerPair(pairs.iter().map(|&pair| costs[pair]).collect()),
                Costs::PerTransition(costs) => {
                    Costs::PerTransition(transitions().map(|at| costs[at]).collect())
                }
            },
            objective: whole.objective,
            timing: whole.timing.select(pairs.iter().copied()),
            start: whole.start.clone(),
            geometry: whole.geometry.clone(),
        }
    }

    /// The compressed rows.
    #[inline]
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The compressed rows, to change and validate again.
    pub fn into_parts(self) -> Parts {
        Arc::unwrap_or_clone(self.parts)
    }
}
