//! Some of a log's steps, and the row of a Markov chain that they give for a mixture of actions.

use std::ops::Range;

use rmdp_core::Policy;

use super::outcomes::{Outcome, Outcomes, mean_probability};
use super::spread::Spread;

/// A row of `n` steps leads to the unknown with the odds of this to `n²`. That breaks the closed loops which a few
/// steps form by chance, and fades faster than their noise.
const PSEUDO_STEPS: f64 = 0.25;

pub(super) struct Sample<'a> {
    pub log: &'a Outcomes,
    baseline: &'a Policy,
    /// Each outcome that it shows with its steps, pair after pair.
    pub shown: Vec<(Outcome, f64)>,
    starts: Vec<usize>,
    /// Those of each pair.
    pub steps: Vec<f64>,
    /// The weight of a step of each pair, for each unit of the pair's probability.
    weights: Vec<f64>,
    /// The row of the unknown: each next state with its share of all steps, at their mean cost.
    pool: Vec<(usize, f64)>,
    mean_cost: f64,
}

/// A row of a chain, as weights on a sample's steps.
#[derive(Default)]
pub(super) struct Mixture {
    /// Pairs, with the weight of each of their steps.
    pub weights: Vec<(usize, f64)>,
    /// The sum of the steps' squared weights: one over their effective number.
    pub squares: f64,
    /// The probability of leading to the unknown.
    pub unknown: f64,
    /// That of the actions which the policy favours and the sample lacks. The baseline stands in for them.
    pub missed: f64,
    is_pool: bool,
}

impl<'a> Sample<'a> {
    /// A pair that the sample shows also stands for the rare ones that it lacks, so it is weighted by one over its chance
    /// of being shown (Horvitz and Thompson). Taking the shown pairs alone would favour the common actions.
    pub fn new(log: &'a Outcomes, baseline: &'a Policy, counts: &[f64]) -> Self {
        let steps: Vec<f64> =
            log.pairs.iter().map(|pair| counts[pair.outcomes.clone()].iter().sum()).collect();
        let mut weights = vec![0.0; steps.len()];
        for state in 0..log.end() {
            let share = steps[log.pairs_of(state)].iter().sum::<f64>() / log.steps_in(state);
            for pair in log.pairs_of(state).filter(|&pair| steps[pair] > 0.0) {
                let drawn = -(log.pairs[pair].steps * (-share).ln_1p()).exp_m1();
                weights[pair] = 1.0 / (steps[pair] * drawn * log.pairs[pair].chance);
            }
        }
        let (mut shown, mut starts) = (Vec::new(), vec![0]);
        for pair in &log.pairs {
            let own = pair.outcomes.clone().filter(|&outcome| counts[outcome] > 0.0);
            shown.extend(own.map(|outcome| (log.outcomes[outcome], counts[outcome])));
            starts.push(shown.len());
        }
        let (total, mut arrivals, mut mean_cost) = (steps.iter().sum::<f64>(), vec![0.0; log.end() + 1], 0.0);
        for (outcome, count) in &shown {
            arrivals[outcome.next] += count / total;
            mean_cost += outcome.cost * (count / total);
        }
        let pool = arrivals.into_iter().enumerate().filter(|&(_, share)| share > 0.0).collect();
        Self { log, baseline, shown, starts, steps, weights, pool, mean_cost }
    }

    /// Whether the sample has any step, and if there is `need_of_ending`, one that ends its episode.
    pub fn suffices(&self, need_of_ending: bool) -> bool {
        self.pool.last().is_some_and(|&(next, _)| !need_of_ending || next == self.log.end())
    }

    /// The outcomes of some `pairs`, with their steps.
    pub fn outcomes(&self, pairs: Range<usize>) -> &[(Outcome, f64)] {
        &self.shown[self.starts[pairs.start]..self.starts[pairs.end]]
    }

    /// The row of `policy` in `state` at `step`.
    pub fn row(&self, policy: &Policy, step: usize, state: usize) -> Mixture {
        if state == self.log.unknown() {
            return Mixture { is_pool: true, ..Mixture::default() };
        }
        self.mixture(state, policy.rule(step).expect("the policy covers the horizon").actions(state))
    }

    /// The row of these `actions` in `state`, each with its probability.
    pub fn mixture(&self, state: usize, actions: impl Iterator<Item = (usize, f64)>) -> Mixture {
        let pairs = self.log.pairs_of(state);
        let (mut row, mut untried, mut shares) = (Mixture::default(), 0.0, vec![0.0; pairs.len()]);
        for (action, probability) in actions {
            match self.log.pair(state, action) {
                Some(pair) if self.steps[pair] > 0.0 => shares[pair - pairs.start] = probability,
                Some(pair) => row.missed += (probability - self.log.pairs[pair].usual).max(0.0),
                None => untried += self.untried(state, action, probability),
            }
        }
        let shown = pairs.zip(shares).filter(|&(pair, _)| self.steps[pair] > 0.0);
        let shown = shown.map(|(pair, share)| (pair, share + row.missed * self.log.pairs[pair].usual));
        row.weights = self.calibrated(shown.filter(|&(_, share)| share > 0.0).collect(), 1.0 - untried);
        let total: f64 = row.weights.iter().map(|&(pair, weight)| self.steps[pair] * weight).sum();
        if total == 0.0 {
            return Mixture { unknown: 1.0, ..Mixture::default() };
        }
        row.squares =
            row.weights.iter().map(|&(pair, weight)| self.steps[pair] * (weight / total).powi(2)).sum();
        let odds = PSEUDO_STEPS * row.squares * row.squares;
        row.unknown = ((untried + odds) / (1.0 + odds)).min(1.0);
        row.weights.iter_mut().for_each(|(_, weight)| *weight *= (1.0 - row.unknown) / total);
        row
    }

    /// Replaces the probability of each of some `pairs` by the weight of one of its steps, so that those sum to about
    /// `total`. The likelier pairs make up the difference, since scaling all alike would slight the rare ones.
    fn calibrated(&self, mut pairs: Vec<(usize, f64)>, total: f64) -> Vec<(usize, f64)> {
        let moment = |power| {
            pairs
                .iter()
                .map(|&(pair, p)| f64::powi(p, power) * self.weights[pair] * self.steps[pair])
                .sum::<f64>()
        };
        let tilt = (total - moment(1)) / moment(2);
        pairs.iter_mut().for_each(|(pair, p)| *p *= self.weights[*pair] * (1.0 + tilt * *p).max(0.0));
        pairs
    }

    /// The part of the `probability` of an action that the log lacks, for which no other step can stand in.
    pub fn untried(&self, state: usize, action: usize, probability: f64) -> f64 {
        let usual = mean_probability(self.baseline, state, action);
        if self.log.may_lack(state, usual) { (probability - usual).max(0.0) } else { probability }
    }

    /// Shows `visit` the index of each [shown](Self::shown) outcome of `row`, with the weight of one step that has it.
    #[inline]
    pub fn for_each_logged(&self, row: &Mixture, mut visit: impl FnMut(usize, f64)) {
        for &(pair, weight) in &row.weights {
            (self.starts[pair]..self.starts[pair + 1]).for_each(|index| visit(index, weight));
        }
    }

    /// Shows `visit` every outcome of `row`, with its probability.
    #[inline]
    pub fn for_each(&self, row: &Mixture, mut visit: impl FnMut(Outcome, f64)) {
        let pool = if row.is_pool { &self.pool[..] } else { &[] };
        pool.iter().for_each(|&(next, share)| visit(Outcome { next, cost: self.mean_cost }, share));
        self.for_each_logged(row, |index, weight| visit(self.shown[index].0, weight * self.shown[index].1));
        if row.unknown > 0.0 {
            visit(Outcome { next: self.log.unknown(), cost: self.mean_cost }, row.unknown);
        }
    }

    /// The mean of `worth` over `row`.
    pub fn mean(&self, row: &Mixture, worth: impl Fn(Outcome) -> f64) -> f64 {
        let mut mean = 0.0;
        self.for_each(row, |outcome, probability| mean += probability * worth(outcome));
        mean
    }

    /// The standard error of that mean, for a row of `state`.
    pub fn standard_error(
        &self,
        state: usize,
        row: &Mixture,
        worth: impl Fn(Outcome) -> f64,
        spread: &Spread,
    ) -> f64 {
        let (mean, mut variance) = (self.mean(row, &worth), spread.doubt(state, row).powi(2));
        self.for_each_logged(row, |index, weight| {
            let (outcome, count) = self.shown[index];
            variance += count * (weight * (worth(outcome) - mean)).powi(2);
        });
        variance.sqrt()
    }
}
