//! Where a policy departs from the baseline, and what a sample says of each departure.

use rmdp_core::Policy;

use super::course::Course;
use super::outcomes::Outcome;
use super::question::Question;
use super::sample::Sample;

/// A state in which a policy differs from the baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Departure {
    /// The state.
    pub state: usize,
    /// With a horizon, the step at which the departure is met most. The figures are that step's.
    pub step: Option<usize>,
    /// The action that gains the most probability.
    pub action: usize,
    /// Its probability under the policy.
    pub probability: f64,
    /// Its probability under the baseline.
    pub baseline_probability: f64,
    /// The steps that the whole log has of it.
    pub steps: u64,
    /// What departing once gains, before following the baseline, on the steps behind the estimate. It is NaN if those
    /// do not show the action.
    pub gain: f64,
    /// The standard error of that.
    pub standard_error: f64,
    /// The policy's discounted visits to the state when it departs there, or their long-run share.
    pub visits: f64,
}

/// Those that matter most come first. `courses` are the policies' on `sample`.
pub(super) fn departures(
    question: &Question,
    sample: &Sample<'_>,
    [policy, baseline]: [&Policy; 2],
    courses: &[Course; 2],
) -> Vec<Departure> {
    let (log, stages) = (sample.log, &courses[0].stages);
    let deviations: Vec<f64> = courses[1]
        .stages
        .iter()
        .map(|stage| sample.spread(question.worth(&stage.onward)).deviation)
        .collect();
    let departure = |state: usize| {
        let steps =
            (0..stages.len()).filter_map(|step| Some((step, favoured([policy, baseline], step, state)?)));
        let visits = |step: usize| stages[step].visits[state];
        let (step, (action, probability, baseline_probability)) =
            steps.clone().rev().max_by(|(a, _), (b, _)| visits(*a).total_cmp(&visits(*b)))?;
        let pair = log.pair(state, action);
        let worth = question.worth(&courses[1].stages[step].onward);
        let (gain, standard_error) = match pair.is_some_and(|pair| sample.steps[pair] > 0.0) {
            true => gain(sample, [policy, baseline], (step, state), worth, deviations[step]),
            false => (f64::NAN, f64::NAN),
        };
        Some(Departure {
            state,
            step: question.criterion.horizon().map(|_| step),
            action,
            probability,
            baseline_probability,
            steps: pair.map_or(0, |pair| log.pairs[pair].steps as u64),
            gain,
            standard_error,
            visits: steps.map(|(step, _)| visits(step)).sum(),
        })
    };
    let mut found: Vec<Departure> =
        (0..log.end()).filter(|&state| !log.is_over(state)).filter_map(departure).collect();
    let effect = |departure: &Departure| (departure.visits * departure.gain).abs().max(0.0);
    found.sort_by(|a, b| effect(b).total_cmp(&effect(a)));
    found
}

/// The action that gains the most probability, if any does, with its probability under each of the `policies`.
fn favoured(policies: [&Policy; 2], step: usize, state: usize) -> Option<(usize, f64, f64)> {
    let (own, usual) = (policies[0].rule(step)?, policies[1].rule(step)?);
    let before = |action| usual.actions(state).find(|&(other, _)| other == action).map_or(0.0, |(_, p)| p);
    let actions = own.actions(state).map(|(action, p)| (action, p, before(action)));
    actions.filter(|(_, now, before)| now - before > 1e-12).max_by(|a, b| (a.1 - a.2).total_cmp(&(b.1 - b.2)))
}

/// By how much the first policy's row is worth less than the second's, with the standard error.
fn gain(
    sample: &Sample<'_>,
    policies: [&Policy; 2],
    (step, state): (usize, usize),
    worth: impl Fn(Outcome) -> f64 + Copy,
    deviation: f64,
) -> (f64, f64) {
    let rows = policies.map(|policy| sample.row(policy, step, state));
    let means = [0, 1].map(|which| sample.mean(&rows[which], worth));
    let mut terms = std::collections::BTreeMap::<usize, f64>::new();
    for ((row, mean), sign) in rows.iter().zip(means).zip([1.0, -1.0]) {
        sample.for_each_logged(row, |index, weight| {
            *terms.entry(index).or_default() += sign * weight * (worth(sample.shown[index].0) - mean);
        });
    }
    let variance: f64 = terms.iter().map(|(&index, term)| sample.shown[index].1 * term * term).sum();
    (means[1] - means[0], variance.sqrt().hypot((rows[0].doubt() - rows[1].doubt()) * deviation))
}
