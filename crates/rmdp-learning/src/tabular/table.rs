//! The table of action values that the model-free learners share.

use rmdp_core::simulator::Tabular;
use rmdp_core::{DecisionRule, parameter};
use serde::{Deserialize, Serialize};

use super::layout::{Layout, ensure_match};
use crate::cost_range::CostRange;
use crate::{Estimate, LearnError, Schedule};

/// The step of a running mean that weighs update `n` as `n³`, and so soon forgets how a run began.
#[inline]
pub(super) fn averaging_step(updates: u64) -> f64 {
    4.0 / (updates as f64 + 4.0)
}

/// One pair's action value.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The iterate, from which updates bootstrap.
    pub latest: f64,
    /// The running mean of the iterates, which is less noisy, and is what estimates report.
    pub mean: f64,
    pub updates: u64,
}

impl Entry {
    #[inline]
    pub fn update(&mut self, target: f64, schedule: &Schedule) -> Result<(), LearnError> {
        let latest = self.latest + schedule.at(self.updates) * (target - self.latest);
        let mean = self.mean + averaging_step(self.updates) * (latest - self.mean);
        if !mean.is_finite() {
            return Err(LearnError::Diverged { what: "an action value" });
        }
        *self = Self { latest, mean, updates: self.updates.saturating_add(1) };
        Ok(())
    }
}

/// `Q(s, a)`, and how it gives `V(s)`: by the minimum, or by the mean under an evaluated rule.
/// Pairs that were never updated take no part in either.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Table {
    pub layout: Layout,
    pub entries: Vec<Entry>,
    pub evaluated: Option<DecisionRule>,
    /// The state whose value is the offset, if the mean of `Q` is not.
    #[serde(default)]
    pub reference: Option<usize>,
    #[serde(default)]
    pub costs: CostRange,
}

impl Table {
    pub fn new(simulator: &impl Tabular) -> Result<Self, LearnError> {
        let layout = Layout::new(simulator)?;
        Ok(Self {
            entries: vec![Entry::default(); layout.pair_count()],
            layout,
            evaluated: None,
            reference: None,
            costs: CostRange::EMPTY,
        })
    }

    pub fn check(&self, simulator: &impl Tabular) -> Result<(), LearnError> {
        self.layout.check(simulator)?;
        ensure_match(self.entries.len() == self.layout.pair_count())?;
        self.check_reference()?;
        Ok(self.evaluated.iter().try_for_each(|rule| self.layout.check_rule(rule))?)
    }

    pub fn check_reference(&self) -> Result<(), LearnError> {
        let state = self.reference.unwrap_or(0);
        Ok(parameter::require(
            state < self.layout.state_count(),
            "reference state",
            "a state of the simulator",
            state as f64,
        )?)
    }

    /// `f(Q)`: the reference state's value once it has one, or else the mean of the entries that were updated.
    pub fn offset(&self, field: impl Fn(&Entry) -> f64 + Copy) -> f64 {
        self.reference.and_then(|state| self.value(state, field)).unwrap_or_else(|| {
            let updated = self.entries.iter().filter(|entry| entry.updates > 0);
            let count = updated.clone().count() as f64;
            updated.map(|entry| field(entry) / count).sum()
        })
    }

    /// `V(state)` from one field of the entries, if anything is known of it.
    #[inline]
    pub fn value(&self, state: usize, field: impl Fn(&Entry) -> f64) -> Option<f64> {
        let Some(rule) = &self.evaluated else {
            let tried = self.entries[self.layout.pairs(state)].iter().filter(|entry| entry.updates > 0);
            return tried.map(field).reduce(f64::min);
        };
        let played = self.layout.played(rule, state).map(|(pair, p)| (&self.entries[pair], p));
        let (sum, mass) = played
            .filter(|(entry, _)| entry.updates > 0)
            .fold((0.0, 0.0), |(sum, mass), (entry, p)| (sum + p * field(entry), mass + p));
        (mass > 0.0).then(|| sum / mass)
    }

    /// [`value`](Self::value) for every state.
    pub fn values(&self, field: impl Fn(&Entry) -> f64 + Copy) -> impl Iterator<Item = Option<f64>> {
        (0..self.layout.state_count()).map(move |state| self.value(state, field))
    }

    /// The first pair of `state` with the least `rank`.
    #[inline]
    pub fn least<R: PartialOrd>(&self, state: usize, rank: impl Fn(&Entry) -> R) -> Option<usize> {
        let better = |best, pair| rank(&self.entries[pair]) < rank(&self.entries[best]);
        self.layout.pairs(state).reduce(|best, pair| if better(best, pair) { pair } else { best })
    }

    /// The rule evaluated, or else the one that is greedy among the actions tried.
    pub fn rule(&self) -> DecisionRule {
        self.evaluated.clone().unwrap_or_else(|| {
            DecisionRule::deterministic((0..self.layout.state_count()).map(|state| {
                let best = self.least(state, |entry| (entry.updates == 0, entry.mean));
                best.map(|pair| self.layout.action(pair))
            }))
        })
    }

    /// The estimate from the entries' running means, which lack the `shift`, or at a `discount` of 1 are the bias of that
    /// gain.
    pub fn estimate(&self, shift: f64, discount: f64) -> Result<Estimate, LearnError> {
        let (means, sign) = (|| self.values(|entry| entry.mean), |cost| self.layout.objective.signed(cost));
        let value = |mean: Option<f64>| match mean {
            _ if discount == 1.0 => self.costs.nearest(shift, discount).map(sign),
            Some(mean) => self.costs.nearest(mean + shift, discount).map(sign),
            None => Ok(0.0),
        };
        let is_unknown =
            |&(state, mean): &(usize, Option<f64>)| mean.is_none() && !self.layout.is_terminal(state);
        Ok(Estimate {
            rule: self.rule(),
            values: means().map(value).collect::<Result<_, _>>()?,
            bias: (discount == 1.0).then(|| means().map(|mean| sign(mean.unwrap_or(0.0))).collect()),
            unvisited: means().enumerate().filter(is_unknown).map(|(state, _)| state).collect(),
        })
    }
}
