//! Q-learning and TD over any set, by sweeps of multi-level estimates.

use rand::Rng;
use rmdp_core::DecisionRule;
use rmdp_core::simulator::{GenerativeModel, Tabular};
use rmdp_planning::Criterion;
use serde::{Deserialize, Serialize};

use super::drift::Drift;
use super::layout::ensure_match;
use super::multilevel::Multilevel;
use super::robust::{Robust, discount_of, ensure_endless};
use super::rows::{Draw, EmpiricalRows};
use super::table::{Entry, Table};
use crate::{Decay, Estimate, LearnError, Learner, Schedule, TabularLearner};

/// The draws so far for one pair's estimate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "StoredBatch")]
struct Batch {
    level: u32,
    outcomes: Vec<Draw>,
}

/// Version 1 has the next states alone, and the sum of their costs over the level's number of draws.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredBatch {
    level: u32,
    outcomes: Vec<Draw>,
    draws: Vec<u32>,
    mean_cost: f64,
}

impl From<StoredBatch> for Batch {
    fn from(StoredBatch { level, mut outcomes, draws, mean_cost }: StoredBatch) -> Self {
        let cost = mean_cost * (f64::from(level) + 1.0).exp2() / draws.len() as f64;
        outcomes.extend(draws.into_iter().map(|next| Draw { next, cost, ends: false }));
        Self { level, outcomes }
    }
}

/// Robust RVI Q-learning for average cost, or discounted Q-learning, over any set; or TD for
/// either, when [`evaluating`](Self::evaluating) (Wang et al., 2023). It learns on a [`Robust`].
///
/// Each sweep freezes `V` and the offset `f`, the mean of `Q`, draws a [`Multilevel`] estimate `σ̂`
/// for every pair, and makes the update
///
/// `Q(s, a) += α [σ̂(c + γ V) − f − Q(s, a)]`.
///
/// `V` takes the action whose running mean is best. The least of the noisy entries themselves would be too hopeful.
/// Under average cost `γ = 1`, `f` estimates the gain and `V` the bias. Under a discount the value
/// is `V + f / (1 − γ)`, so the part that all states share is learned at once, however near 1 the
/// discount is. With terminal states, which pin the values, `f = 0`.
///
/// # Defaults and limits
/// At sweep `t` the step is `1 / (1 + (1 − γ) t)`, or `(1 + t / 10)^−0.8` under average cost.
/// Estimates report a running mean of the iterates. None of this depends on the scale or sign of
/// the costs. A sweep takes 15 samples a pair on average, and there is no estimate before the
/// first has ended.
///
/// Average cost needs one gain for all states. Terminal states are refused at once. From sweep 100
/// on, values that are still drifting apart, as several recurrent classes or very slow mixing make
/// them, give [`LearnError::Unsettled`]. [`PlugIn`](crate::PlugIn) solves all these cases, and is
/// more accurate at equal samples; this learner saves storing the rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MultilevelQLearning {
    table: Table,
    criterion: Criterion,
    estimator: Multilevel,
    schedule: Schedule,
    drift: Drift,
    /// `σ̂(c + γ V)` for the pairs that this sweep has finished.
    targets: Vec<f64>,
    batch: Batch,
}

impl MultilevelQLearning {
    /// A learner for the states and actions of `simulator`.
    ///
    /// # Errors
    /// For a finite horizon, a discount outside `[0, 1)`, average cost with terminal states, or a
    /// table that does not fit in memory.
    pub fn new(simulator: &impl Tabular, criterion: Criterion) -> Result<Self, LearnError> {
        let (discount, table) = (discount_of(&criterion)?, Table::new(simulator)?);
        let (rate, power) = if discount < 1.0 { (1.0 - discount, 1.0) } else { (0.1, 0.8) };
        let learner = Self {
            drift: Drift::new(table.layout.state_count()),
            table,
            criterion,
            estimator: Multilevel::default(),
            schedule: Schedule::new(1.0, Decay { rate, power })?,
            targets: Vec::new(),
            batch: Batch::default(),
        };
        learner.check(simulator).map(|_| learner)
    }

    /// Evaluates `rule` in place of finding the best one. Only its pairs are sampled.
    ///
    /// # Errors
    /// If it does not fit the simulator.
    pub fn evaluating(mut self, rule: DecisionRule) -> Result<Self, LearnError> {
        self.table.layout.check_rule(&rule)?;
        self.table.evaluated = Some(rule);
        Ok(Self { targets: Vec::new(), batch: Batch::default(), ..self })
    }

    /// Takes the value of `state` as the offset `f`, in place of the mean of `Q`.
    ///
    /// # Errors
    /// If there is no such state.
    pub fn with_reference_state(mut self, state: usize) -> Result<Self, LearnError> {
        self.table.reference = Some(state);
        self.table.check_reference().map(|()| self)
    }

    /// Sets the step size, as a function of the earlier sweeps.
    #[must_use]
    pub fn with_schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// Sets the estimator's levels.
    #[must_use]
    pub fn with_estimator(self, estimator: Multilevel) -> Self {
        Self { estimator, batch: Batch::default(), ..self }
    }

    /// Checks the learner against `simulator`, and gives its discount.
    fn check(&self, simulator: &impl Tabular) -> Result<f64, LearnError> {
        self.table.check(simulator)?;
        let (Batch { level, outcomes: draws }, states) = (&self.batch, simulator.state_count());
        ensure_match(
            self.drift.state_count() == states
                && self.estimator.reaches(*level)
                && draws.len() < Multilevel::draws(*level)
                && draws.iter().all(|draw| (draw.next as usize) < states),
        )?;
        let discount = discount_of(&self.criterion)?;
        ensure_endless(discount, self.table.layout.has_terminal()).map(|()| discount)
    }

    fn offset(&self, field: impl Fn(&Entry) -> f64 + Copy) -> f64 {
        if self.table.layout.has_terminal() { 0.0 } else { self.table.offset(field) }
    }

    /// Those that a sweep bootstraps from.
    fn values(&self) -> Vec<f64> {
        let table = &self.table;
        let value = |state| match table.evaluated {
            Some(_) => table.value(state, |entry| entry.latest),
            None => table.least(state, |entry| entry.mean).map(|pair| table.entries[pair].latest),
        };
        (0..table.layout.state_count()).map(|state| value(state).unwrap_or(0.0)).collect()
    }

    /// Draws for `pair` until its target is known, or `samples` run out.
    fn sample_target<G: GenerativeModel + Tabular>(
        &mut self,
        robust: &Robust<'_, G>,
        rows: &mut EmpiricalRows<'_>,
        (state, pair): (usize, usize),
        samples: &mut u64,
        rng: &mut impl Rng,
    ) -> Result<Option<f64>, LearnError> {
        let Batch { level, outcomes: draws } = &mut self.batch;
        while draws.len() < Multilevel::draws(*level) {
            let Some(left) = samples.checked_sub(1) else { return Ok(None) };
            *samples = left;
            if draws.is_empty() {
                *level = self.estimator.level(rng);
            }
            let draw = self.table.layout.sample(robust.simulator(), state, pair, rng)?;
            self.table.costs.include(draw.cost);
            draws.push(draw);
        }
        let target = self.estimator.combine(rows, pair, *level, draws);
        draws.clear();
        if target.is_finite() { Ok(Some(target)) } else { Err(LearnError::Diverged { what: "a worst case" }) }
    }
}

impl<G: GenerativeModel + Tabular> Learner<Robust<'_, G>> for MultilevelQLearning {
    fn learn(
        &mut self,
        robust: &mut Robust<'_, G>,
        mut samples: u64,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let discount = self.check(robust.simulator())?;
        let swept = self.table.layout.needed(self.table.evaluated.as_ref());
        ensure_match(self.targets.len() < swept.len())?;
        let mut values = self.values();
        loop {
            let outcomes: Vec<f64> = values.iter().map(|value| discount * value).collect();
            let mut rows = EmpiricalRows::new(robust.set(), &outcomes);
            while let Some(&place) = swept.get(self.targets.len()) {
                let Some(target) = self.sample_target(robust, &mut rows, place, &mut samples, rng)? else {
                    return Ok(());
                };
                self.targets.push(target);
            }
            let offset = self.offset(|entry| entry.latest);
            for (&(_, pair), target) in swept.iter().zip(self.targets.drain(..)) {
                self.table.entries[pair].update(target - offset, &self.schedule)?;
            }
            let before = std::mem::replace(&mut values, self.values());
            self.drift.record(&before, &values, |sweeps| self.schedule.at(sweeps));
        }
    }
}

impl<G: GenerativeModel + Tabular> TabularLearner<Robust<'_, G>> for MultilevelQLearning {
    fn estimate(&self, robust: &Robust<'_, G>) -> Result<Estimate, LearnError> {
        let (discount, table) = (self.check(robust.simulator())?, &self.table);
        if table.entries.iter().all(|entry| entry.updates == 0) {
            return Err(LearnError::TooFewSamples);
        }
        let offset = self.offset(|entry| entry.mean);
        let estimate =
            table.estimate(if discount < 1.0 { offset / (1.0 - discount) } else { offset }, discount)?;
        match estimate.bias.as_ref().is_some_and(|bias| self.drift.persists(bias)) {
            true => Err(LearnError::Unsettled),
            false => Ok(estimate),
        }
    }
}
