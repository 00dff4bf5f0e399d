//! A bound on the cost of a policy that was fixed before a sample was seen.
//!
//! Its true values `V` are then one fixed vector, so each pair that it plays needs one inequality: that `p·(c + γV)` is
//! at most the [likelihood bound](super::likelihood), whose top is the worst outcome in any state of the log. If all of
//! them hold, `V ≤ TV` for the monotone operator `T` of those bounds. Policy iteration for nature proposes other
//! values `U`, and one backup of those bounds `V`.

use rmdp_core::Policy;
use rmdp_planning::Criterion;

use super::likelihood::{Tilt, radius};
use super::outcomes::{Outcome, Role};
use super::question::{Question, Rows};
use super::sample::Sample;
use crate::LearnError;
use crate::logs::ceilings::{Ceiling, Ceilings};

const MOST_ROUNDS: usize = 50;
/// Nature's rounds end once a backup adds less than this share of the costs' size.
const SLACK: f64 = 1e-5;
/// Without a discount, nature's chain ends at this rate, so that it has one recurrent class.
const LEAK: f64 = 1e-9;

pub(super) struct Guarantee<'a> {
    question: &'a Question,
    sample: &'a Sample<'a>,
    ceilings: &'a Ceilings,
    policy: &'a Policy,
    /// The states in play.
    states: Vec<usize>,
    /// `ln(1/η)` for one state at one step. Its actions share `η` as they do the probability.
    surprise: f64,
    has_endings: bool,
    /// The most that a total can be, where no step costs anything unless it ends the episode.
    largest_total: Option<f64>,
}

impl<'a> Guarantee<'a> {
    /// The bound may fail with the probability `risk`.
    pub fn new(
        question: &'a Question,
        sample: &'a Sample<'a>,
        ceilings: &'a Ceilings,
        policy: &'a Policy,
        risk: f64,
    ) -> Self {
        let log = sample.log;
        let start = question.start.probabilities(log.end());
        let is_in_play =
            |&state: &usize| log.roles[state] == Role::InPlay || start[state] > 0.0 && !log.is_over(state);
        let states: Vec<usize> = (0..log.end()).filter(is_in_play).collect();
        let surprise = (states.len() as f64 * question.criterion.horizon().unwrap_or(1) as f64 / risk).ln();
        let is_free = question.criterion == Criterion::Total && ceilings.usual.going_on <= 0.0;
        let largest_total = is_free.then_some(ceilings.usual.ending.max(0.0));
        Self {
            question,
            sample,
            ceilings,
            policy,
            states,
            surprise,
            has_endings: log.has_endings(),
            largest_total,
        }
    }

    /// The most that play costs from the start.
    pub fn bound(&self) -> Result<f64, LearnError> {
        let question = self.question;
        if let Some(horizon) = question.criterion.horizon() {
            let back = |values: Vec<f64>, step| self.back_up(step, &values, None);
            return Ok(question.start.mean(&(0..horizon).rev().fold(question.final_costs.clone(), back)));
        }
        let outcomes = self.sample.log.outcomes.iter();
        let slack = SLACK * outcomes.map(|outcome| outcome.cost.abs()).fold(f64::MIN_POSITIVE, f64::max);
        let (mut values, mut bound) = (vec![0.0; self.sample.log.state_count()], f64::INFINITY);
        for round in 0..MOST_ROUNDS {
            let mut rows = Rows::new(self.sample.log);
            let next = self.back_up(0, &values, Some((&mut rows, slack)));
            let rises = self.states.iter().map(|&state| next[state] - values[state]);
            let (least, rise) =
                rises.fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), x| (a.min(x), b.max(x)));
            bound = bound.min(self.bound_from(&values, rise));
            if round > 0 && if question.is_average() { rise - least <= slack } else { rise < 0.0 } {
                break;
            }
            let solution = question.solve(rows)?;
            values = solution.bias.unwrap_or(solution.values);
            if !values.iter().all(|value| value.is_finite()) {
                break;
            }
        }
        Ok(self.largest_total.map_or(bound, |largest| bound.min(largest)))
    }

    /// What any `values` prove, if a backup adds at most `rise` to each. Take the state where `V − U` is largest.
    fn bound_from(&self, values: &[f64], rise: f64) -> f64 {
        let Question { criterion, discount, start, .. } = self.question;
        match criterion {
            Criterion::Average { .. } if self.has_endings => rise.max(0.0),
            Criterion::Average { .. } => rise,
            _ if rise < 0.0 => start.mean(values),
            Criterion::Total => f64::INFINITY,
            _ => start.mean(values) + rise / (1.0 - discount),
        }
    }

    /// `TU`. Nature's replies go to any `rows`, at a surcharge that makes their values fall under the next backup.
    fn back_up(&self, step: usize, values: &[f64], mut rows: Option<(&mut Rows, f64)>) -> Vec<f64> {
        let (log, worth, tops) = (self.sample.log, self.question.worth(values), Tops::new(self, values));
        let (mut next, mut numbers) = (vec![0.0; values.len()], Vec::new());
        for &state in &self.states {
            let rule = self.policy.rule(step).expect("the policy covers the horizon");
            // Where the policy has no action, any untried one may be taken.
            let unnamed = rule.actions(state).next().is_none().then_some((usize::MAX, 1.0));
            for (action, share) in rule.actions(state).chain(unnamed) {
                let top = tops.of(state, self.ceiling(state, action, share));
                let pair = log.pair(state, action).filter(|&pair| self.sample.steps[pair] > 0.0);
                let (steps, seen) = pair.map_or((0.0, &[][..]), |pair| {
                    (self.sample.steps[pair], self.sample.outcomes(pair..pair + 1))
                });
                let seen = seen.iter().map(|&(outcome, count)| (outcome, count / steps));
                numbers.clear();
                numbers.extend(seen.clone().map(|(outcome, p)| (worth(outcome), p)));
                let tilt =
                    pair.map(|_| Tilt::new(&numbers, worth(top), radius(steps, self.surprise - share.ln())));
                next[state] += share * tilt.as_ref().map_or(worth(top), |tilt| tilt.bound);
                if let Some((rows, _)) = &mut rows {
                    let mut left = 1.0;
                    for ((outcome, p), tilt) in seen.zip(tilt.iter().cycle()) {
                        let q = p * tilt.ratio(worth(outcome));
                        rows.push(outcome, share * q);
                        left -= q;
                    }
                    rows.push(top, share * left);
                }
            }
            if let Some((rows, surcharge)) = &mut rows {
                self.leak(rows);
                rows.close(state, *surcharge);
            }
        }
        next
    }

    /// An action that the log lacks by chance, and that has no more than its baseline `share`, is one of the baseline's
    /// unseen outcomes.
    fn ceiling(&self, state: usize, action: usize, share: f64) -> Ceiling {
        match self.sample.log.pair(state, action).is_none()
            && self.sample.untried(state, action, share) == 0.0
        {
            true => self.ceilings.of_baseline(state),
            false => self.ceilings.of(state, action),
        }
    }

    fn leak(&self, rows: &mut Rows) {
        if self.question.discount == 1.0 {
            let is_endless = self.question.is_average() && !self.has_endings;
            rows.push(
                Outcome { next: if is_endless { self.states[0] } else { self.sample.log.end() }, cost: 0.0 },
                LEAK,
            );
        }
    }
}

/// The worst outcomes that a pair may have, at some values.
struct Tops<'a> {
    guarantee: &'a Guarantee<'a>,
    values: &'a [f64],
    worst_state: usize,
    worst_arrival: Option<Outcome>,
}

impl<'a> Tops<'a> {
    fn new(guarantee: &'a Guarantee<'a>, values: &'a [f64]) -> Self {
        let (states, worth) = (guarantee.states.iter().copied(), guarantee.question.worth(values));
        let arrival =
            |next: usize| Some(Outcome { next, cost: *guarantee.ceilings.arrivals.get(&(next as u32))? });
        Self {
            guarantee,
            values,
            worst_state: states
                .clone()
                .max_by(|&a, &b| values[a].total_cmp(&values[b]))
                .expect("a step was logged"),
            worst_arrival: states.filter_map(arrival).max_by(|&a, &b| worth(a).total_cmp(&worth(b))),
        }
    }

    fn of(&self, state: usize, ceiling: Ceiling) -> Outcome {
        let Guarantee { question, sample: Sample { log, .. }, has_endings, largest_total, .. } =
            self.guarantee;
        if let Some(cost) = *largest_total {
            return Outcome { next: log.end(), cost };
        }
        let worth = question.worth(self.values);
        let ending = has_endings.then_some(Outcome { next: log.end(), cost: ceiling.ending });
        // A state that the log never leaves may be an ending that it does not flag.
        let unflagged = log.pairs_of(state).is_empty() && !question.is_average();
        let others =
            [ending, self.worst_arrival, unflagged.then_some(Outcome { next: log.end(), cost: 0.0 })];
        let worse = |top: Outcome, other: Outcome| if worth(other) > worth(top) { other } else { top };
        others.into_iter().flatten().fold(Outcome { next: self.worst_state, cost: ceiling.going_on }, worse)
    }
}
