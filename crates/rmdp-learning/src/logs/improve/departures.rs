//! Where a policy departs from the baseline, and what a sample says of each departure.

use std::collections::BTreeMap;

use rmdp_core::Policy;

use super::course::Course;
use super::outcomes::Outcome;
use super::question::Question;
use super::sample::Sample;
use super::spread::Spread;

/// A state in which a policy differs from the baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Departure {
    /// The state.
    pub state: usize,
    /// With a horizon, the step at which the action has the most effect. The figures are that step's.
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
    /// The policy's discounted visits to the state while it favours the action, or their long-run share.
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
    let worth = |step: usize| question.worth(&courses[1].stages[step].onward);
    let spreads: Vec<Spread> = (0..stages.len()).map(|step| Spread::new(sample, worth(step))).collect();
    let departure = |state: usize| {
        let steps =
            (0..stages.len()).filter_map(|step| Some((step, favoured([policy, baseline], step, state)?)));
        let visits = |step: usize| stages[step].visits[state];
        // The action whose steps have the most effect, at the step where it has the most.
        let mut effects = BTreeMap::<usize, Vec<(f64, usize)>>::new();
        for (step, (action, ..)) in steps.rev() {
            let [own, usual] =
                [policy, baseline].map(|policy| sample.mean(&sample.row(policy, step, state), worth(step)));
            effects.entry(action).or_default().push((visits(step) * (usual - own).abs(), step));
        }
        let total = |steps: &Vec<(f64, usize)>| steps.iter().map(|(effect, _)| effect).sum::<f64>();
        let steps = effects.into_values().max_by(|a, b| total(a).total_cmp(&total(b)))?;
        let &(_, step) = steps.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let (action, probability, baseline_probability) = favoured([policy, baseline], step, state)?;
        let pair = log.pair(state, action);
        let (gain, standard_error) = match pair.is_some_and(|pair| sample.steps[pair] > 0.0) {
            true => gain(sample, [policy, baseline], (step, state), worth(step), &spreads[step]),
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
            visits: steps.iter().map(|&(_, step)| visits(step)).sum(),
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
    spread: &Spread,
) -> (f64, f64) {
    let rows = policies.map(|policy| sample.row(policy, step, state));
    let means = [0, 1].map(|which| sample.mean(&rows[which], worth));
    let mut terms = BTreeMap::<usize, f64>::new();
    for ((row, mean), sign) in rows.iter().zip(means).zip([1.0, -1.0]) {
        sample.for_each_logged(row, |index, weight| {
            *terms.entry(index).or_default() += sign * weight * (worth(sample.shown[index].0) - mean);
        });
    }
    let variance: f64 = terms.iter().map(|(&index, term)| sample.shown[index].1 * term * term).sum();
    (
        means[1] - means[0],
        variance.sqrt().hypot(spread.doubt(state, &rows[0]) - spread.doubt(state, &rows[1])),
    )
}
