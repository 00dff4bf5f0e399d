//! [`QLearning`] under any set, along a trajectory.
//!
//! A pair's successive outcomes are independent draws from its row. So it collects them, and backs up the worst case
//! around their empirical row. That is too hopeful by about one over the batch's size, so its halves extrapolate,
//! and the size grows.

use rand::Rng;
use rmdp_core::simulator::{Environment, Tabular};
use serde::{Deserialize, Serialize};

use super::layout::ensure_match;
use super::rows::{Draw, EmpiricalRows};
use super::table::Entry;
use super::{QLearning, Robust};
use crate::{Decay, Estimate, LearnError, Learner, Schedule, TabularLearner};

/// A pair's batch gains a draw after this many updates, up to the largest size.
const UPDATES_PER_DRAW: u64 = 4;
const LARGEST_BATCH: u64 = 1 << 15;
/// The values that targets use are renewed after this many steps for each state, and some more for a small table.
const STEPS_PER_STATE: usize = 2;
const FEWEST_STEPS: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Batches {
    open: Vec<Batch>,
    /// Whether an episode has ended in each state.
    endings: Vec<bool>,
    /// `γV` and the offset as they were, and the steps for which they still serve. A set prepares for them once.
    values: Vec<f64>,
    offset: f64,
    steps_left: usize,
}

/// Distinct draws in order, each with its counts among the even and the odd ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Batch {
    draws: Vec<(Draw, [u32; 2])>,
    size: u64,
}

impl Batch {
    fn add(&mut self, draw: Draw) {
        let place = self.draws.binary_search_by(|(other, _)| other.order(&draw)).unwrap_or_else(|place| {
            self.draws.insert(place, (draw, [0; 2]));
            place
        });
        self.draws[place].1[self.size as usize % 2] += 1;
        self.size += 1;
    }

    /// The worst case around the whole batch, plus what that gains on its halves, which have twice the bias. The batch is
    /// left empty.
    fn take_target(&mut self, rows: &mut EmpiricalRows<'_>, pair: usize) -> f64 {
        let mut of = |count: fn([u32; 2]) -> u32| {
            let draws = self.draws.iter().map(move |&(draw, counts)| (draw, count(counts)));
            rows.worst_case(pair, draws.filter(|&(_, count)| count > 0))
        };
        let whole = of(|[even, odd]| even + odd);
        let gain =
            if self.size > 1 { whole - f64::midpoint(of(|[even, _]| even), of(|[_, odd]| odd)) } else { 0.0 };
        self.draws.clear();
        self.size = 0;
        whole + gain
    }
}

impl QLearning {
    /// Begins to learn in batches, unless it has, and gives them.
    fn batches(&mut self) -> Result<&mut Batches, LearnError> {
        let (states, pairs) = (self.table.layout.state_count(), self.table.layout.pair_count());
        if self.batches.is_none() && self.table.entries.iter().any(|entry| entry.updates > 0) {
            self.become_episodic()?;
        }
        let batches = self.batches.get_or_insert_with(|| Batches {
            open: vec![Batch::default(); pairs],
            endings: vec![false; states],
            values: vec![0.0; states],
            offset: 0.0,
            steps_left: 0,
        });
        let mut draws = batches.open.iter().flat_map(|batch| &batch.draws);
        let fits =
            [batches.open.len(), batches.endings.len(), batches.values.len()] == [pairs, states, states];
        ensure_match(fits && draws.all(|(draw, _)| (draw.next as usize) < states))?;
        Ok(batches)
    }

    /// `f(Q)`, or 0 once endings pin the values.
    pub(super) fn offset(&self, field: impl Fn(&Entry) -> f64 + Copy) -> f64 {
        if self.episodic { 0.0 } else { self.table.offset(field) }
    }

    /// A state whose value is still rough gets no more than the highest of the others, so that nature does not seek it.
    fn renew_values(&mut self) {
        let (offset, table) = (self.offset(|entry| entry.latest), &self.table);
        let Some(batches) = &mut self.batches else { return };
        let value = |state: usize| {
            let value = table.value(state, |entry| entry.latest);
            value.or((batches.endings[state] || table.layout.is_terminal(state)).then_some(0.0))
        };
        let states = 0..batches.values.len();
        let is_settled =
            |&state: &usize| self.behaviour.has_tried_all(table, state) || batches.endings[state];
        let highest =
            states.clone().filter(is_settled).filter_map(value).reduce(f64::max).unwrap_or(f64::INFINITY);
        let lowest = states.clone().filter_map(value).reduce(f64::min).unwrap_or(0.0);
        batches.values =
            states.map(|state| self.discount * value(state).unwrap_or(lowest).min(highest)).collect();
        (batches.offset, batches.steps_left) =
            (offset, FEWEST_STEPS + STEPS_PER_STATE * batches.values.len());
    }

    fn batch_schedule(&self) -> Result<Schedule, LearnError> {
        let rate = if self.discount < 1.0 { 1.0 - self.discount } else { 0.1 };
        self.schedule.map_or_else(|| Schedule::new(1.0, Decay { rate, power: 0.5 }), Ok)
    }
}

impl<E: Environment + Tabular> Learner<Robust<'_, E>> for QLearning {
    fn learn(
        &mut self,
        robust: &mut Robust<'_, E>,
        mut samples: u64,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        self.check(robust.simulator())?;
        let (schedule, (simulator, set)) = (self.batch_schedule()?, robust.parts());
        self.batches()?;
        while samples > 0 {
            if self.batches.as_ref().is_some_and(|batches| batches.steps_left == 0) {
                self.renew_values();
            }
            let Some(Batches { values, steps_left, .. }) = &self.batches else {
                unreachable!("they were begun")
            };
            let (values, steps) = (values.clone(), samples.min(*steps_left as u64));
            let mut rows = EmpiricalRows::new(set, &values);
            for _ in 0..steps {
                let (_, pair, step) = self.step(simulator, rng)?;
                let is_first_ending = step.terminated && !self.episodic;
                if is_first_ending {
                    self.become_episodic()?;
                }
                let Some(batches) = &mut self.batches else { unreachable!("they were begun") };
                let (batch, entry) = (&mut batches.open[pair], &mut self.table.entries[pair]);
                batch.add(Draw { next: step.next as u32, cost: step.cost, ends: step.terminated });
                batches.endings[step.next] |= step.terminated;
                (samples, batches.steps_left) = (samples - 1, batches.steps_left - 1);
                if is_first_ending {
                    batches.steps_left = 0;
                    break;
                }
                if batch.size > (entry.updates / UPDATES_PER_DRAW).min(LARGEST_BATCH - 1) {
                    entry.update(batch.take_target(&mut rows, pair) - batches.offset, &schedule)?;
                }
            }
        }
        Ok(())
    }

    fn end_episode(&mut self) {
        self.state = None;
    }
}

impl<E: Environment + Tabular> TabularLearner<Robust<'_, E>> for QLearning {
    fn estimate(&self, robust: &Robust<'_, E>) -> Result<Estimate, LearnError> {
        self.estimate(robust.simulator())
    }
}
