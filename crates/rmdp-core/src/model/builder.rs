//! Models from transitions in any order, and from dense arrays.

use ndarray::{ArrayView2, ArrayView3};

use super::parts::{check_index, check_names};
use super::{Costs, Geometry, Model, ModelError, Names, Objective, Parts, Place, Start, Timing};
use crate::memory::{ensure_fits, reserve};

/// The step of an entry that holds at all of them.
const EVERY_STEP: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    state: u32,
    action: u32,
    step: u32,
    target: u32,
    probability: f64,
    cost: f64,
}

impl Entry {
    fn step(&self) -> Option<u32> {
        Some(self.step).filter(|&step| step != EVERY_STEP)
    }

    fn pair(&self) -> (u32, u32, Option<u32>) {
        (self.state, self.action, self.step())
    }
}

/// Collects transitions in any order.
///
/// Transitions with the same next state and the same payoff add their probabilities. Those that
/// differ in payoff stay apart, so that nature can reweight them. A transition with probability 0
/// stays listed. A state with no transitions is terminal.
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
    step: u32,
    /// Each as `(state, action, duration)`.
    durations: Vec<(usize, usize, f64)>,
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
            timing: Timing::Stationary,
            start: None,
            geometry: None,
        };
        Ok(Self { parts, entries: Vec::new(), step: EVERY_STEP, durations: Vec::new(), normalize: false })
    }

    /// Adds a transition. `payoff` is a cost or a reward, as the objective says.
    ///
    /// # Errors
    /// If an index is out of range, the probability is negative, a number is not finite, or memory
    /// runs out.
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
        let step = self.step;
        let place = || Place::new(states, state, actions, action, (step != EVERY_STEP).then_some(step));
        if !(0.0..f64::INFINITY).contains(&probability) {
            return Err(ModelError::Probability { place: place(), probability });
        }
        if !payoff.is_finite() {
            return Err(ModelError::Cost { place: place() });
        }
        reserve("the model", &mut self.entries, 1)?;
        self.entries.push(Entry {
            state: state as u32,
            action: action as u32,
            step,
            target: next_state as u32,
            probability,
            cost: objective.signed(payoff),
        });
        Ok(self)
    }

    /// Makes the transitions that follow hold at this step alone, counted from 0, or with `None` at
    /// every step again. A state's action has rows of one kind or of the other.
    ///
    /// # Errors
    /// If the step is 2³² − 1 or more.
    pub fn at_step(&mut self, step: Option<usize>) -> Result<&mut Self, ModelError> {
        if let Some(count) = step.filter(|&step| step >= EVERY_STEP as usize) {
            return Err(ModelError::TooMany { kind: "step", count: count.saturating_add(1) });
        }
        self.step = step.map_or(EVERY_STEP, |step| step as u32);
        Ok(self)
    }

    /// Sets the time that `action` takes in `state`. If one pair has a duration, all need one.
    pub fn duration(&mut self, state: usize, action: usize, duration: f64) -> &mut Self {
        self.durations.push((state, action, duration));
        self
    }

    /// Sets the state in which play starts.
    pub fn initial_state(&mut self, state: usize) -> &mut Self {
        self.start(state.into())
    }

    /// Sets where play starts.
    pub fn start(&mut self, start: Start) -> &mut Self {
        self.parts.start = Some(start);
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
    /// If there are none, a row's sum is further than [`SUM_TOLERANCE`](super::SUM_TOLERANCE) from
    /// 1, or the steps or durations do not fit the pairs.
    pub fn build(self) -> Result<Model, ModelError> {
        let Self { mut parts, mut entries, durations, normalize, .. } = self;
        ensure_fits("the model", BYTES_TO_BUILD * entries.len() as f64)?;
        // Stable, so that repeated transitions add up in the order given.
        if !entries.is_sorted_by_key(Entry::pair) {
            entries.sort_by_key(Entry::pair);
        }
        let has_steps = entries.iter().any(|entry| entry.step != EVERY_STEP);
        let (mut costs, mut steps) = (Vec::with_capacity(entries.len()), Vec::new());
        parts.targets.reserve_exact(entries.len());
        parts.probabilities.reserve_exact(entries.len());
        for row in entries.chunk_by_mut(|a, b| a.pair() == b.pair()) {
            row.sort_by(|a, b| a.target.cmp(&b.target).then(a.cost.total_cmp(&b.cost)));
            let sum = total(row);
            let scale = if normalize && sum > 0.0 && sum.is_finite() { sum } else { 1.0 };
            parts.pair_starts.resize(row[0].state as usize + 1, parts.pair_actions.len());
            parts.pair_actions.push(row[0].action);
            if has_steps {
                steps.push(row[0].step());
            }
            for repeats in row.chunk_by(|a, b| (a.target, a.cost) == (b.target, b.cost)) {
                parts.targets.push(repeats[0].target);
                parts.probabilities.push(total(repeats) / scale);
                costs.push(repeats[0].cost);
            }
            parts.row_starts.push(parts.targets.len());
        }
        drop(entries);
        parts.pair_starts.resize(parts.states.len() + 1, parts.pair_actions.len());
        parts.costs = Costs::PerTransition(costs);
        parts.timing = match (has_steps, &durations[..]) {
            (false, []) => Timing::Stationary,
            (true, []) => Timing::Steps(steps),
            (false, given) => Timing::Durations(by_pair(&parts, given)?),
            (true, _) => return Err(ModelError::StepsAndDurations),
        };
        parts.try_into()
    }
}

/// A transition's target, probability and cost.
const BYTES_TO_BUILD: f64 = 20.0;

fn total(entries: &[Entry]) -> f64 {
    entries.iter().map(|entry| entry.probability).sum()
}

/// Each pair's duration, from the `given` ones.
fn by_pair(parts: &Parts, given: &[(usize, usize, f64)]) -> Result<Vec<f64>, ModelError> {
    let mut durations = vec![None; parts.pair_actions.len()];
    for &(state, action, second) in given {
        check_index("state", state, parts.states.len())?;
        let pairs = parts.pair_starts[state]..parts.pair_starts[state + 1];
        let offset = parts.pair_actions[pairs.clone()].binary_search_by_key(&action, |&own| own as usize);
        let pair =
            pairs.start + offset.or(Err(ModelError::Layout("a pair with no transitions has a duration")))?;
        if let Some(first) = durations[pair].replace(second).filter(|&first| first != second) {
            return Err(ModelError::TwoDurations { place: parts.place(pair), first, second });
        }
    }
    let missing = |pair| ModelError::MissingDuration { place: parts.place(pair) };
    durations.into_iter().enumerate().map(|(pair, duration)| duration.ok_or_else(|| missing(pair))).collect()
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
