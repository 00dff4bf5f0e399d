//! Policy gradient from samples.

use std::collections::BTreeMap;

use rand::Rng;
use rmdp_core::ModelBuilder;
use rmdp_core::memory::ensure_fits;
use rmdp_core::simulator::{GenerativeModel, Tabular};
use serde::{Deserialize, Serialize};

use super::Descent;
use crate::{Estimate, LearnError, Learner, TabularLearner};

/// What one pair's draws have shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Row {
    state: usize,
    action: usize,
    counts: BTreeMap<usize, u64>,
    draws: u64,
    mean_cost: f64,
}

/// Robust policy gradient **on the empirical model**: it samples the pairs in turn, and each
/// [`estimate`](TabularLearner::estimate) runs a whole [`Descent`] on the counts so far.
///
/// So it needs a draw from every pair, and its memory grows with the distinct transitions seen. For
/// a gradient method that stores no model, see [`ActorCritic`](crate::ActorCritic).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PolicyGradient {
    descent: Descent,
    rows: Vec<Row>,
    /// The row to sample next.
    turn: usize,
}

impl PolicyGradient {
    /// A learner for the states and actions of `simulator`.
    ///
    /// # Errors
    /// If no state has an action, or the pairs do not fit in memory.
    pub fn new(simulator: &impl Tabular, descent: Descent) -> Result<Self, LearnError> {
        let size = size_of::<Row>() as f64;
        ensure_fits("the empirical model", size * simulator.state_count() as f64)?;
        ensure_fits("the empirical model", size * pairs(simulator).count() as f64)?;
        let rows: Vec<Row> =
            pairs(simulator).map(|(state, action)| Row { state, action, ..Row::default() }).collect();
        if rows.is_empty() {
            return Err(LearnError::Simulator("has no state with an action".into()));
        }
        Ok(Self { descent, rows, turn: 0 })
    }

    fn check(&self, simulator: &impl Tabular) -> Result<(), LearnError> {
        if self.turn < self.rows.len()
            && self.rows.iter().map(|row| (row.state, row.action)).eq(pairs(simulator))
        {
            return Ok(());
        }
        Err(LearnError::Simulator("has other states or actions than the learner was made for".into()))
    }
}

fn pairs(simulator: &impl Tabular) -> impl Iterator<Item = (usize, usize)> {
    (0..simulator.state_count())
        .flat_map(|state| simulator.actions(&state).map(|action| (state, action)).collect::<Vec<_>>())
}

impl<S: GenerativeModel + Tabular> Learner<S> for PolicyGradient {
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError> {
        self.check(simulator)?;
        for _ in 0..samples {
            let row = &mut self.rows[self.turn];
            let step = simulator.sample(&row.state, row.action, rng);
            if !step.cost.is_finite() || step.next >= simulator.state_count() {
                let (state, next, cost) = (row.state, step.next, step.cost);
                let fault = format!("gave an invalid step from state {state}: to {next}, at cost {cost}");
                return Err(LearnError::Simulator(fault));
            }
            *row.counts.entry(step.next).or_default() += 1;
            row.draws += 1;
            row.mean_cost += step.cost / row.draws as f64 - row.mean_cost / row.draws as f64;
            self.turn = (self.turn + 1) % self.rows.len();
        }
        Ok(())
    }
}

impl<S: GenerativeModel + Tabular> TabularLearner<S> for PolicyGradient {
    /// The best iterate, and its worst-case values in the empirical model.
    fn estimate(&self, simulator: &S) -> Result<Estimate, LearnError> {
        self.check(simulator)?;
        let objective = simulator.objective();
        let mut builder = ModelBuilder::new(simulator.state_count(), simulator.action_count(), objective)?;
        for Row { state, action, counts, draws, mean_cost } in &self.rows {
            if *draws == 0 {
                return Err(LearnError::TooFewSamples);
            }
            for (&next, &count) in counts {
                let share = count as f64 / *draws as f64;
                builder.transition(*state, *action, next, share, objective.signed(*mean_cost))?;
            }
        }
        Ok(self.descent.run(&builder.build()?)?.best)
    }
}
