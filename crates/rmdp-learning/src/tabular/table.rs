//! The table of action values that the model-free learners share.

use rmdp_core::DecisionRule;
use rmdp_core::simulator::Tabular;
use serde::{Deserialize, Serialize};

use super::layout::{Layout, ensure_match};
use crate::{LearnError, Schedule};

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
}

impl Table {
    pub fn new(simulator: &impl Tabular) -> Result<Self, LearnError> {
        let layout = Layout::new(simulator)?;
        Ok(Self { entries: vec![Entry::default(); layout.pair_count()], layout, evaluated: None })
    }

    pub fn check(&self, simulator: &impl Tabular) -> Result<(), LearnError> {
        self.layout.check(simulator)?;
        ensure_match(self.entries.len() == self.layout.pair_count())?;
        Ok(self.evaluated.iter().try_for_each(|rule| self.layout.check_rule(rule))?)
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

    /// Costs in the simulator's own sign.
    pub fn reported(&self, costs: impl Iterator<Item = f64>) -> Result<Vec<f64>, LearnError> {
        let signed = |cost: f64| cost.is_finite().then(|| self.layout.objective.signed(cost));
        costs.map(signed).collect::<Option<_>>().ok_or(LearnError::Diverged { what: "a state's value" })
    }
}
