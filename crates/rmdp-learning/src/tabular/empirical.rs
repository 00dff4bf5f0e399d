//! The model that draws from each pair in turn add up to.

use std::collections::BTreeMap;

use rand::Rng;
use rmdp_core::simulator::{GenerativeModel, Tabular};
use rmdp_core::{DecisionRule, Model};
use serde::{Deserialize, Serialize};

use super::layout::{Layout, ensure_match};
use super::rows::Draw;
use crate::LearnError;
use crate::payoffs::{Moments, Payoffs};

/// The costs that one pair's draws have shown, for each next state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredRow")]
struct Row {
    costs: BTreeMap<u32, Payoffs>,
}

/// Version 1 has the counts of the next states, and one mean cost.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredRow {
    costs: BTreeMap<u32, Payoffs>,
    counts: BTreeMap<u32, u64>,
    mean_cost: f64,
}

impl From<StoredRow> for Row {
    fn from(StoredRow { mut costs, counts, mean_cost }: StoredRow) -> Self {
        for (next, count) in counts {
            costs.entry(next).or_default().add(Moments { count, mean: mean_cost, squares: 0.0 });
        }
        Self { costs }
    }
}

/// Counts of outcomes. Its memory grows with the distinct transitions seen, each with up to 256 costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Empirical {
    layout: Layout,
    /// The rule whose pairs alone are sampled, if there is one.
    pub rule: Option<DecisionRule>,
    rows: Vec<Row>,
    /// Which of the sampled pairs comes next.
    turn: usize,
}

impl Empirical {
    pub fn new(simulator: &impl Tabular) -> Result<Self, LearnError> {
        let layout = Layout::new(simulator)?;
        Ok(Self { rows: vec![Row::default(); layout.pair_count()], layout, rule: None, turn: 0 })
    }

    pub fn restricted_to(self, rule: DecisionRule) -> Result<Self, LearnError> {
        self.layout.check_rule(&rule)?;
        Ok(Self { rule: Some(rule), turn: 0, ..self })
    }

    pub fn draw(
        &mut self,
        simulator: &(impl GenerativeModel + Tabular),
        samples: u64,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let sampled = self.check(simulator)?;
        for _ in 0..samples {
            let (state, pair) = sampled[self.turn];
            let Draw { next, cost, .. } = self.layout.sample(simulator, state, pair, rng)?;
            self.rows[pair].costs.entry(next).or_default().add(Moments {
                count: 1,
                mean: cost,
                squares: 0.0,
            });
            self.turn = (self.turn + 1) % sampled.len();
        }
        Ok(())
    }

    /// Needs a draw from every sampled pair.
    pub fn model(&self, simulator: &impl Tabular) -> Result<Model, LearnError> {
        if self.check(simulator)?.iter().any(|&(_, pair)| self.rows[pair].costs.is_empty()) {
            return Err(LearnError::TooFewSamples);
        }
        self.layout.model(|pair| {
            let Row { costs } = &self.rows[pair];
            // A pair that the rule never plays gets a row only to keep the pairs' numbers.
            let filler = costs.is_empty().then(|| (self.layout.state(pair), 1.0, 0.0));
            let outcomes = costs.iter().flat_map(|(&next, costs)| {
                costs.outcomes().map(move |own| (next as usize, own.count as f64, own.mean))
            });
            outcomes.chain(filler)
        })
    }

    /// Checks the counts against `simulator`, and gives the states and pairs that are sampled.
    fn check(&self, simulator: &impl Tabular) -> Result<Vec<(usize, usize)>, LearnError> {
        self.layout.check(simulator)?;
        self.rule.iter().try_for_each(|rule| self.layout.check_rule(rule))?;
        let sampled = self.layout.needed(self.rule.as_ref());
        ensure_match(self.rows.len() == self.layout.pair_count() && self.turn < sampled.len())?;
        Ok(sampled)
    }
}
