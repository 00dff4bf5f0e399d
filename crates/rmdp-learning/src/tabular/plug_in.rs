//! Estimating the model, then solving it.

use std::collections::BTreeMap;

use rand::Rng;
use rmdp_core::simulator::{GenerativeModel, Tabular};
use rmdp_core::{DecisionRule, Policy};
use rmdp_planning::{Criterion, Problem, Solver};
use serde::{Deserialize, Serialize};

use super::layout::{Layout, ensure_match};
use super::robust::{Robust, discount_of};
use crate::{Estimate, LearnError, Learner, TabularLearner};

/// What one pair's draws have shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tally {
    counts: BTreeMap<u32, u64>,
    draws: u64,
    mean_cost: f64,
}

/// Samples the pairs in turn, and solves the empirical model exactly. It learns on a [`Robust`].
///
/// It has no step size, and takes any discount, and average cost with terminal states or several
/// recurrent classes. Its memory grows with the distinct transitions seen. Each
/// [`estimate`](TabularLearner::estimate) is a whole solve, and needs a draw from every pair.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlugIn {
    layout: Layout,
    criterion: Criterion,
    evaluated: Option<DecisionRule>,
    tallies: Vec<Tally>,
    /// Which of the sampled pairs comes next.
    turn: usize,
}

impl PlugIn {
    /// A learner for the states and actions of `simulator`.
    ///
    /// # Errors
    /// For a finite horizon, a discount outside `[0, 1)`, or more pairs than fit in memory.
    pub fn new(simulator: &impl Tabular, criterion: Criterion) -> Result<Self, LearnError> {
        discount_of(&criterion)?;
        let layout = Layout::new(simulator)?;
        Ok(Self {
            tallies: vec![Tally::default(); layout.pair_count()],
            layout,
            criterion,
            evaluated: None,
            turn: 0,
        })
    }

    /// Evaluates `rule` in place of finding the best one. Only its pairs are sampled.
    ///
    /// # Errors
    /// If it does not fit the simulator.
    pub fn evaluating(self, rule: DecisionRule) -> Result<Self, LearnError> {
        self.layout.check_rule(&rule)?;
        Ok(Self { evaluated: Some(rule), turn: 0, ..self })
    }

    /// Checks the learner against `simulator`, and gives the states and pairs that it samples.
    fn check(&self, simulator: &impl Tabular) -> Result<Vec<(usize, usize)>, LearnError> {
        discount_of(&self.criterion)?;
        self.layout.check(simulator)?;
        self.evaluated.iter().try_for_each(|rule| self.layout.check_rule(rule))?;
        let sampled = self.layout.needed(self.evaluated.as_ref());
        ensure_match(self.tallies.len() == self.layout.pair_count() && self.turn < sampled.len())?;
        Ok(sampled)
    }
}

impl<G: GenerativeModel + Tabular> Learner<Robust<'_, G>> for PlugIn {
    fn learn(
        &mut self,
        robust: &mut Robust<'_, G>,
        samples: u64,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let sampled = self.check(robust.simulator())?;
        for _ in 0..samples {
            let (state, pair) = sampled[self.turn];
            let (next, cost) = robust.sample(&self.layout, state, pair, rng)?;
            let Tally { counts, draws, mean_cost } = &mut self.tallies[pair];
            *counts.entry(next).or_default() += 1;
            *draws += 1;
            *mean_cost += cost / *draws as f64 - *mean_cost / *draws as f64;
            self.turn = (self.turn + 1) % sampled.len();
        }
        Ok(())
    }
}

impl<G: GenerativeModel + Tabular> TabularLearner<Robust<'_, G>> for PlugIn {
    fn estimate(&self, robust: &Robust<'_, G>) -> Result<Estimate, LearnError> {
        if self.check(robust.simulator())?.iter().any(|&(_, pair)| self.tallies[pair].counts.is_empty()) {
            return Err(LearnError::TooFewSamples);
        }
        let model = self.layout.model(|pair| {
            let Tally { counts, mean_cost, .. } = &self.tallies[pair];
            // A pair that the evaluated rule never plays gets a row only to keep the pairs' numbers.
            let filler = counts.is_empty().then(|| (self.layout.state(pair), 1.0, 0.0));
            counts.iter().map(|(&next, &count)| (next as usize, count as f64, *mean_cost)).chain(filler)
        })?;
        let evaluated = self.evaluated.clone().map(Policy::from);
        let mut problem = Problem::new(&model, robust.set(), self.criterion.clone())?;
        if let Some(policy) = &evaluated {
            problem = problem.with_policy(policy)?;
        }
        let solution = Solver::new().solve(&problem)?;
        if !solution.converged() {
            return Err(LearnError::Unsupported("the planner did not converge on the estimated model"));
        }
        Ok(Estimate {
            rule: solution.policy.rules()[0].clone(),
            values: solution.values,
            bias: solution.bias,
        })
    }
}
