//! The steps of an improvement: deal the log, choose, cross-validate, and report.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::{DecisionRule, Policy};
use rmdp_planning::Criterion;

use super::choice::{blend, choose};
use super::course::Course;
use super::departures::departures;
use super::estimate::{Figure, Influence, Noisy};
use super::guarantee::Guarantee;
use super::history::{History, LoggedStep};
use super::outcomes::Outcomes;
use super::question::Question;
use super::sample::Sample;
use super::validation::{self, BLENDS, FOLDS, Plan, Verdicts};
use super::{Improve, Improvement};
use crate::LearnError;
use crate::logs::ceilings::Ceilings;

/// The bold policy's share of the guarantee's risk. The data decide what is returned, so the other blends and the baseline
/// share the rest.
const BOLD_RISK: f64 = 0.9;
/// The share of the work that comes before the guarantee.
const ESTIMATED: f64 = 0.7;

/// Takes the share of the work that is done.
type Report<'r> = &'r mut dyn FnMut(f64) -> Result<(), LearnError>;

pub(super) struct Study<'a> {
    settings: &'a Improve,
    history: History<'a>,
    log: Outcomes,
    baseline: Policy,
    question: Question,
    ceilings: Ceilings,
    /// The payoff that costs 1.
    unit: f64,
}

/// A policy beside the baseline, on one sample.
struct Trial<'a> {
    policy: Policy,
    sample: Sample<'a>,
    courses: [Course; 2],
    values: [Noisy; 2],
    difference: Noisy,
}

impl<'a> Study<'a> {
    pub fn new(settings: &'a Improve, steps: &'a [LoggedStep]) -> Result<Self, LearnError> {
        settings.check(steps)?;
        let unit = settings.unit(steps);
        let (history, mut log) = (History::new(steps), Outcomes::new(steps, settings.states, unit));
        let baseline = settings.baseline.clone().map_or_else(|| frequencies(&log), Ok)?;
        log.made_by(&baseline, settings.baseline.is_some());
        let question =
            settings.question(&log, settings.start.clone().unwrap_or_else(|| history.start()), unit)?;
        Ok(Self {
            settings,
            history,
            log,
            baseline,
            question,
            ceilings: settings.ceilings(steps, unit),
            unit,
        })
    }

    /// Judges a `policy` that owes nothing to the log.
    pub fn judge(&self, policy: &Policy, report: Report<'_>) -> Result<Improvement, LearnError> {
        let trial = self.trial(policy.clone(), self.whole())?;
        let better = trial.difference.shows_gain(f64::midpoint(self.settings.confidence, 1.0), 1.0);
        self.conclude(trial, better, 1.0, report)
    }

    pub fn improve(&self, report: Report<'_>) -> Result<Improvement, LearnError> {
        let other_risk = (1.0 - BOLD_RISK) / (BLENDS + 1) as f64;
        match self.validated(report)? {
            Some((trial, BLENDS)) => self.conclude(trial, true, BOLD_RISK, report),
            Some((trial, _)) => self.conclude(trial, true, other_risk, report),
            None => {
                self.conclude(self.trial(self.baseline.clone(), self.whole())?, false, other_risk, report)
            }
        }
    }

    /// The boldest blend that gains, on the last fold, with its number.
    fn validated(&self, report: Report<'_>) -> Result<Option<(Trial<'_>, usize)>, LearnError> {
        let (whole, question) = (self.counts(), &self.question);
        let Plan { shares, standard_errors } =
            Plan::new(whole.iter().sum::<f64>() / self.log.pairs.len() as f64);
        let (mut verdicts, mut last) = (Vec::new(), None);
        for counts in self.folds(&shares) {
            report(ESTIMATED * verdicts.len() as f64 / FOLDS as f64)?;
            let others = whole.iter().zip(&counts).map(|(all, own)| all - own).collect();
            let [choosing, held_out] = [others, counts].map(|counts| self.sample(&counts));
            if ![&choosing, &held_out]
                .iter()
                .all(|sample| sample.suffices(question.criterion == Criterion::Total))
            {
                return Ok(None);
            }
            let policies = choose(question, &choosing, &self.baseline, standard_errors)?;
            let follow = |policy| self.follow(policy, &held_out).map(|(influence, _)| influence);
            let (usual, (safe, bold)) = rayon::join(
                || follow(&self.baseline),
                || rayon::join(|| follow(&policies[0]), || follow(&policies[1])),
            );
            let usual = usual?;
            verdicts.push(Verdicts::new(&held_out, &[safe?.minus(&usual), bold?.minus(&usual)]));
            last = Some((policies, held_out));
        }
        let found = validation::boldest(&verdicts, &shares, self.settings.confidence).zip(last);
        let Some((number, (policies, held_out))) = found else { return Ok(None) };
        Ok(Some((self.trial(blend(&policies, number as f64 / BLENDS as f64)?, held_out)?, number)))
    }

    /// The count of each outcome in each fold.
    fn folds(&self, shares: &[f64]) -> Vec<Vec<f64>> {
        let mut folds = vec![vec![0.0; self.log.outcomes.len()]; shares.len()];
        let rng = &mut ChaCha8Rng::seed_from_u64(self.settings.seed);
        self.history.deal(shares, rng, |row, fold, count| folds[fold][self.log.of_row[row]] += count as f64);
        folds
    }

    fn whole(&self) -> Sample<'_> {
        self.sample(&self.counts())
    }

    /// The count of each outcome in the whole log.
    fn counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.log.outcomes.len()];
        self.history
            .steps
            .iter()
            .zip(&self.log.of_row)
            .for_each(|(step, &own)| counts[own] += step.count as f64);
        counts
    }

    fn sample(&self, counts: &[f64]) -> Sample<'_> {
        Sample::new(&self.log, &self.baseline, counts)
    }

    fn follow(&self, policy: &Policy, sample: &Sample<'_>) -> Result<(Influence, Course), LearnError> {
        let course = Course::new(&self.question, sample, policy)?;
        Ok((Influence::new(&self.question, sample, policy, &course), course))
    }

    fn trial<'s>(&self, policy: Policy, sample: Sample<'s>) -> Result<Trial<'s>, LearnError> {
        let (own, usual) =
            rayon::join(|| self.follow(&policy, &sample), || self.follow(&self.baseline, &sample));
        let ((own, own_course), (usual, usual_course)) = (own?, usual?);
        let (values, difference) =
            ([&own, &usual].map(|each| each.noisy(&sample)), own.minus(&usual).noisy(&sample));
        Ok(Trial { policy, sample, courses: [own_course, usual_course], values, difference })
    }

    /// The guarantee takes this `share` of the risk.
    fn conclude(
        &self,
        trial: Trial<'_>,
        better: bool,
        share: f64,
        report: Report<'_>,
    ) -> Result<Improvement, LearnError> {
        let (Trial { policy, sample, courses, values, difference }, settings) = (trial, self.settings);
        let figure = |noisy: Noisy| {
            let Figure { value, interval } = noisy.figure(settings.confidence)?;
            let [low, high] = interval.map(|end| self.unit * end);
            Ok(Figure { value: self.unit * value + 0.0, interval: [low.min(high), low.max(high)] })
        };
        report(ESTIMATED)?;
        let risk = share * (1.0 - settings.confidence);
        let guarantee = Guarantee::new(&self.question, &sample, &self.ceilings, &policy, risk);
        let guarantee = guarantee.bound()?;
        let [estimate, baseline_estimate] = values.map(figure);
        let mut departures = departures(&self.question, &sample, [&policy, &self.baseline], &courses);
        for own in &mut departures {
            (own.gain, own.standard_error) =
                (self.unit.abs() * own.gain, self.unit.abs() * own.standard_error);
        }
        let same = Ok(Figure { value: 0.0, interval: [0.0; 2] });
        Ok(Improvement {
            difference: if departures.is_empty() { same } else { figure(difference) },
            guarantee: self.unit * guarantee + 0.0,
            baseline: self.baseline.clone(),
            start: self.question.start.clone(),
            steps: self.history.steps.iter().map(|step| step.count).sum(),
            judged_steps: sample.steps.iter().sum::<f64>() as u64,
            episodes: self.history.episode_count(),
            policy,
            better,
            estimate,
            baseline_estimate,
            departures,
        })
    }
}

/// The policy that takes each action as often as the log does.
fn frequencies(log: &Outcomes) -> Result<Policy, LearnError> {
    let shares = |state| {
        let steps = log.steps_in(state);
        log.pairs[log.pairs_of(state)].iter().map(|pair| (pair.action, pair.steps / steps)).collect()
    };
    Ok(DecisionRule::randomized((0..log.end()).map(shares))?.into())
}
