//! Choosing a policy cautiously.
//!
//! An action with few steps keeps its baseline probability, as in SPIBB (Laroche, Trichelair and Tachet des Combes,
//! 2019). In each state the rest goes to one known action, or stays as the baseline has it. The planner picks among
//! those rows, each of which costs some standard errors more than the sample says.

use rmdp_core::{DecisionRule, Policy};

use super::course::{Course, in_play};
use super::question::{Question, Rows};
use super::sample::Sample;
use super::spread::Spread;
use crate::LearnError;

/// The steps that make an action known, and that make a state's other actions known as one.
const KNOWN_STEPS: f64 = 2.0;
const POOLED_STEPS: f64 = 3.0;

/// A safe policy and a bold one, each charged this many `standard_errors`.
///
/// The safe one favours only the action that a state logs most, so it can do no more than give up exploring. That gains
/// little, but a short log can show it.
pub(super) fn choose(
    question: &Question,
    sample: &Sample<'_>,
    baseline: &Policy,
    standard_errors: f64,
) -> Result<[Policy; 2], LearnError> {
    let values = &Course::new(question, sample, baseline)?.stages[0].onward;
    let choose = |is_bold| Choice { question, sample, baseline, standard_errors, is_bold }.policy(values);
    let (safe, bold) = rayon::join(|| choose(false), || choose(true));
    Ok([safe?, bold?])
}

/// The policy that in each state follows the second with probability `share`, and otherwise the first.
pub(super) fn blend([first, second]: &[Policy; 2], share: f64) -> Result<Policy, LearnError> {
    let rule = |(first, second): (&DecisionRule, &DecisionRule)| {
        DecisionRule::randomized((0..first.state_count()).map(|state| {
            let scaled = |by: f64| move |(action, probability): (usize, f64)| (action, by * probability);
            match first.actions(state).eq(second.actions(state)) {
                true => first.actions(state).collect(),
                false => first
                    .actions(state)
                    .map(scaled(1.0 - share))
                    .chain(second.actions(state).map(scaled(share)))
                    .collect(),
            }
        }))
    };
    let rules = first.rules().iter().zip(second.rules()).map(rule).collect::<Result<_, _>>()?;
    Ok(like(first, rules))
}

/// The policy of these `rules`, which depends on the step if `other` does.
fn like(other: &Policy, mut rules: Vec<DecisionRule>) -> Policy {
    match other {
        Policy::Stationary(_) => rules.remove(0).into(),
        Policy::TimeDependent(_) => Policy::TimeDependent(rules),
    }
}

struct Choice<'a> {
    question: &'a Question,
    sample: &'a Sample<'a>,
    baseline: &'a Policy,
    standard_errors: f64,
    is_bold: bool,
}

/// A pair that takes the probability of the other known actions, and perhaps of the rare ones too.
#[derive(Clone, Copy)]
struct Candidate {
    pair: usize,
    takes_all: bool,
}

impl Choice<'_> {
    /// Standard errors are taken at the baseline's `values`. If that depends on the step, actions are ranked as if it kept
    /// to its first rule.
    fn policy(&self, values: &[f64]) -> Result<Policy, LearnError> {
        let Self { question, sample, baseline, standard_errors, .. } = *self;
        let (worth, mut rows) = (question.worth(values), Rows::new(sample.log));
        let spread = Spread::new(sample, worth);
        for state in in_play(sample) {
            let row =
                |candidate| sample.mixture(state, self.favouring(&baseline.rules()[0], state, candidate));
            for row in std::iter::once(sample.row(baseline, 0, state)).chain(self.candidates(state).map(row))
            {
                sample.for_each(&row, |outcome, probability| rows.push(outcome, probability));
                rows.close(state, standard_errors * sample.standard_error(state, &row, worth, &spread));
            }
        }
        let picks = question.solve(rows)?.policy;
        let rule = |(step, picks): (usize, &DecisionRule)| {
            let usual = baseline.rule(step).expect("the baseline covers the horizon");
            DecisionRule::randomized((0..sample.log.end()).map(|state| {
                match picks.action(state).and_then(|pick| pick.checked_sub(1)) {
                    Some(pick) => {
                        let candidate =
                            self.candidates(state).nth(pick).expect("each row but the first has one");
                        self.favouring(usual, state, candidate).collect()
                    }
                    None => usual.actions(state).collect(),
                }
            }))
        };
        Ok(like(&picks, picks.rules().iter().enumerate().map(rule).collect::<Result<_, _>>()?))
    }

    /// The fewest steps of a pair of `state` that may be favoured.
    fn known_steps(&self, state: usize) -> f64 {
        let steps = self.sample.steps[self.sample.log.pairs_of(state)].iter().copied();
        steps.filter(|_| !self.is_bold).fold(KNOWN_STEPS, f64::max)
    }

    fn candidates(&self, state: usize) -> impl Iterator<Item = Candidate> {
        let least = self.known_steps(state);
        let (known, rare): (Vec<_>, Vec<_>) =
            self.sample.log.pairs_of(state).partition(|&pair| self.sample.steps[pair] >= least);
        let rare_steps: f64 = rare.iter().map(|&pair| self.sample.steps[pair]).sum();
        let ways = [(known.len() > 1).then_some(false), (rare_steps >= POOLED_STEPS).then_some(true)];
        known.into_iter().flat_map(move |pair| {
            ways.into_iter().flatten().map(move |takes_all| Candidate { pair, takes_all })
        })
    }

    /// The `usual` actions of `state`, as `candidate` changes them.
    fn favouring(
        &self,
        usual: &DecisionRule,
        state: usize,
        candidate: Candidate,
    ) -> impl Iterator<Item = (usize, f64)> {
        let (log, least) = (self.sample.log, self.known_steps(state));
        let is_taken = |action| {
            candidate.takes_all
                || log.pair(state, action).is_some_and(|pair| self.sample.steps[pair] >= least)
        };
        let (taken, kept): (Vec<_>, Vec<_>) = usual.actions(state).partition(|&(action, _)| is_taken(action));
        let share =
            if kept.is_empty() { 1.0 } else { taken.iter().map(|&(_, probability)| probability).sum() };
        kept.into_iter().chain((share > 0.0).then_some((log.pairs[candidate.pair].action, share)))
    }
}
