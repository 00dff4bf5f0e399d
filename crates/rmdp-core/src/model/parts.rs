//! A model's compressed rows, and the one validation that every model goes through.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CostSize, Geometry, Model, ModelError, Names, Objective, Place, Start, Timing};

/// A row's probabilities are rescaled if they sum to within this of 1, and refused otherwise.
pub const SUM_TOLERANCE: f64 = 1e-5;

/// Costs, which are negated rewards under [`Objective::Maximize`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Costs {
    /// One for each state-action pair.
    PerPair(Vec<f64>),
    /// One for each transition.
    PerTransition(Vec<f64>),
}

impl Costs {
    pub(super) fn largest(&self) -> f64 {
        let (Self::PerPair(costs) | Self::PerTransition(costs)) = self;
        let [low, high] = crate::kernel::extremes(costs);
        high.max(-low)
    }
}

/// The compressed rows of a model, unchecked: state → pairs → transitions.
///
/// Generators fill these directly and call [`Model::try_from`], which copies nothing.
/// [`ModelBuilder`](super::ModelBuilder) takes transitions in any order.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// The names of the states.
    pub states: Names,
    /// The names of all actions. Each state offers some of them.
    pub actions: Names,
    /// State `s` owns the pairs `pair_starts[s]..pair_starts[s + 1]`, and is terminal with none.
    pub pair_starts: Vec<usize>,
    /// The action of each pair, ascending within a state. Only [`Timing::Steps`] lets one repeat.
    pub pair_actions: Vec<u32>,
    /// Pair `i` owns the transitions `row_starts[i]..row_starts[i + 1]`.
    pub row_starts: Vec<usize>,
    /// The next state of each transition, ascending within a pair.
    pub targets: Vec<u32>,
    /// The nominal probability of each transition. It may be 0.
    pub probabilities: Vec<f64>,
    /// What each step costs.
    pub costs: Costs,
    /// The sign in which results are reported.
    pub objective: Objective,
    /// When each pair holds, or how long it takes.
    pub timing: Timing,
    /// Where play starts.
    pub start: Option<Start>,
    /// Where the states lie.
    pub geometry: Option<Geometry>,
}

impl Parts {
    pub(crate) fn state_of(&self, pair: usize) -> usize {
        self.pair_starts.partition_point(|&start| start <= pair) - 1
    }

    pub(super) fn place(&self, pair: usize) -> Place {
        let state = self.state_of(pair);
        Place::new(
            &self.states,
            state,
            &self.actions,
            self.pair_actions[pair] as usize,
            self.timing.step(pair),
        )
    }

    /// Says whether some row has several outcomes with one next state.
    fn check_layout(&self) -> Result<bool, ModelError> {
        check_names("state", &self.states)?;
        check_names("action", &self.actions)?;
        if self.targets.is_empty() {
            return Err(ModelError::Empty);
        }
        let (states, pairs, transitions) = (self.states.len(), self.pair_actions.len(), self.targets.len());
        let shares_actions =
            check_groups(&self.pair_starts, states, &self.pair_actions, "action", self.actions.len())?;
        self.check_timing(shares_actions)?;
        let shares_targets = check_groups(&self.row_starts, pairs, &self.targets, "state", states)?;
        let costs_fit = match &self.costs {
            Costs::PerPair(costs) => costs.len() == pairs,
            Costs::PerTransition(costs) => costs.len() == transitions,
        };
        if !costs_fit || self.probabilities.len() != transitions {
            return Err(ModelError::Layout("the costs or probabilities do not match the rows"));
        }
        if self.geometry.as_ref().is_some_and(|geometry| geometry.state_count() != states) {
            return Err(ModelError::Layout("the coordinates do not match the states"));
        }
        self.start
            .iter()
            .flat_map(Start::states)
            .try_for_each(|state| check_index("state", state, states))?;
        Ok(shares_targets)
    }

    fn check_timing(&self, shares_actions: bool) -> Result<(), ModelError> {
        let pairs = self.pair_actions.len();
        match &self.timing {
            Timing::Steps(steps) if steps.len() == pairs => {
                let later = self.pair_starts.windows(2).flat_map(|ends| ends[0] + 1..ends[1]);
                for pair in later.filter(|&pair| self.pair_actions[pair - 1] == self.pair_actions[pair]) {
                    match (steps[pair - 1], steps[pair]) {
                        (Some(before), Some(step)) if before < step => {}
                        (None, Some(_)) => return Err(ModelError::MixedSteps { place: self.place(pair) }),
                        _ => {
                            return Err(ModelError::Layout("an action's steps are repeated or out of order"));
                        }
                    }
                }
                Ok(())
            }
            _ if shares_actions => Err(ModelError::Layout("an action is repeated within a state")),
            Timing::Stationary => Ok(()),
            Timing::Durations(durations) if durations.len() == pairs => {
                match durations
                    .iter()
                    .position(|duration| !(f64::MIN_POSITIVE..f64::INFINITY).contains(duration))
                {
                    Some(pair) => {
                        Err(ModelError::Duration { place: self.place(pair), duration: durations[pair] })
                    }
                    None => Ok(()),
                }
            }
            _ => Err(ModelError::Layout("the steps or durations do not match the pairs")),
        }
    }

    fn normalize_rows(&mut self) -> Result<(), ModelError> {
        let mut probabilities = std::mem::take(&mut self.probabilities);
        for (pair, ends) in self.row_starts.windows(2).enumerate() {
            rescale(&mut probabilities[ends[0]..ends[1]], || self.place(pair))?;
        }
        self.probabilities = probabilities;
        Ok(())
    }

    /// Stores costs per pair unless some row's cost really depends on the successor.
    fn compress_costs(&mut self) -> Result<(), ModelError> {
        if let Costs::PerTransition(costs) = &self.costs {
            let rows = self.row_starts.windows(2).map(|ends| &costs[ends[0]..ends[1]]);
            if let Some(pair) = rows.clone().position(|row| row.iter().any(|c| !c.is_finite())) {
                return Err(ModelError::Cost { place: self.place(pair) });
            }
            if rows.clone().all(|row| row.iter().all(|&c| c == row[0])) {
                self.costs = Costs::PerPair(rows.map(|row| row[0]).collect());
            }
        }
        match &self.costs {
            Costs::PerPair(costs) if let Some(pair) = costs.iter().position(|c| !c.is_finite()) => {
                Err(ModelError::Cost { place: self.place(pair) })
            }
            _ => Ok(()),
        }
    }
}

/// Checks that `row` is a distribution, and takes out what it misses 1 by.
#[inline]
pub(crate) fn rescale(row: &mut [f64], place: impl Fn() -> Place) -> Result<(), ModelError> {
    let (sum, is_negative) =
        row.iter().fold((0.0, false), |(sum, is_negative), &p| (sum + p, is_negative | (p < 0.0)));
    if (is_negative || !sum.is_finite())
        && let Some(&probability) = row.iter().find(|p| !(0.0..f64::INFINITY).contains(*p))
    {
        return Err(ModelError::Probability { place: place(), probability });
    }
    let rounding = row.len() as f64 * f64::EPSILON;
    if (sum - 1.0).abs() > SUM_TOLERANCE + rounding {
        return Err(ModelError::Sum { place: place(), sum });
    }
    // Leaving a rescaled row alone lets a saved model load with the same bits.
    if needs_rescaling(sum, row.len()) {
        row.iter_mut().for_each(|p| *p /= sum);
    }
    Ok(())
}

/// Whether a row of this `length` misses 1 by more than the rounding of its `sum`.
#[inline(always)]
pub(crate) fn needs_rescaling(sum: f64, length: usize) -> bool {
    (sum - 1.0).abs() > length as f64 * f64::EPSILON / 2.0
}

pub(super) fn check_names(kind: &'static str, names: &Names) -> Result<(), ModelError> {
    if names.len() > u32::MAX as usize {
        return Err(ModelError::TooMany { kind, count: names.len() });
    }
    names
        .first_repeated()
        .map_or(Ok(()), |name| Err(ModelError::RepeatedName { kind, name: name.to_owned() }))
}

#[inline]
pub(super) fn check_index(kind: &'static str, index: usize, count: usize) -> Result<(), ModelError> {
    if index < count { Ok(()) } else { Err(ModelError::OutOfRange { kind, index, count }) }
}

/// Checks that `starts` cuts `indices` into `groups` ascending runs below `count`, and says whether
/// one of them repeats an index.
fn check_groups(
    starts: &[usize],
    groups: usize,
    indices: &[u32],
    kind: &'static str,
    count: usize,
) -> Result<bool, ModelError> {
    if starts.len() != groups + 1 || starts[0] != 0 || starts[groups] != indices.len() || !starts.is_sorted()
    {
        return Err(ModelError::Layout("the row offsets do not match the rows"));
    }
    let mut repeats = false;
    for ends in starts.windows(2) {
        let group = &indices[ends[0]..ends[1]];
        if !group.is_sorted_by(|a, b| a < b) {
            if !group.is_sorted() {
                return Err(ModelError::Layout("actions or next states are out of order"));
            }
            repeats = true;
        }
        group.last().map_or(Ok(()), |&last| check_index(kind, last as usize, count))?;
    }
    Ok(repeats)
}

impl TryFrom<Parts> for Model {
    type Error = ModelError;

    fn try_from(mut parts: Parts) -> Result<Self, ModelError> {
        let shares_targets = parts.check_layout()?;
        parts.normalize_rows()?;
        parts.compress_costs()?;
        let rows = parts.row_starts.windows(2).map(|ends| ends[0]..ends[1]);
        let longest_row = rows.clone().map(|row| row.len()).max().unwrap_or(0);
        let summaries = match &parts.costs {
            Costs::PerPair(_) => Arc::default(),
            Costs::PerTransition(costs) => {
                rows.map(|row| summarize(&parts.probabilities[row.clone()], &costs[row])).collect()
            }
        };
        let mut last_step = None;
        if let Timing::Steps(steps) = &parts.timing {
            last_step = steps.iter().flatten().max().map(|&step| step as usize);
            if last_step.is_none() {
                parts.timing = Timing::Stationary;
            }
        }
        let [least, _] = crate::kernel::extremes(&parts.probabilities);
        let positive = parts.probabilities.iter().copied().filter(|&p| p > 0.0);
        let (lists_zeros, least_probability) =
            (least == 0.0, if least > 0.0 { least } else { positive.fold(1.0, f64::min) });
        Ok(Self {
            transition_count: parts.targets.len(),
            largest_cost: parts.costs.largest(),
            parts: Arc::new(parts),
            summaries,
            longest_row,
            least_probability,
            lists_zeros,
            shares_targets,
            last_step,
        })
    }
}

/// A row's expected cost, and the size of the costs behind it.
pub(crate) fn summarize(probabilities: &[f64], costs: &[f64]) -> (f64, CostSize) {
    let (mut expected, mut size) = (0.0, CostSize { mean: 0.0, largest: 0.0 });
    for (p, cost) in probabilities.iter().zip(costs) {
        expected += p * cost;
        size.mean += p * cost.abs();
        size.largest = if cost.abs() > size.largest { cost.abs() } else { size.largest };
    }
    (if costs.iter().all(|&cost| cost == costs[0]) { costs[0] } else { expected }, size)
}
