//! A policy's value on a sample, with its sampling error by the delta method.
//!
//! With visits `d` and `z = c + γV`, the error is `Σ d(s) (p̂ − p)·z` to first order: a sum of one term for each step.
//! Two policies' terms are subtracted before they are squared, so that what they share cancels.

use rmdp_core::Policy;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::course::Course;
use super::question::Question;
use super::sample::Sample;
use super::spread::Spread;

/// No interval is given for a policy that spends more than this share of its visits in the unknown.
const MOST_UNKNOWN: f64 = 0.1;
/// Nor for one whose value rests on fewer steps than this, in effect.
const FEWEST_STEPS: f64 = 5.0;

/// An estimate with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    /// The estimate.
    pub value: f64,
    /// The least and the largest value that the data allow.
    pub interval: [f64; 2],
}

/// Why a log gives no interval.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Withheld {
    #[error("{:.0}% of the policy's visits go to states or actions that the data hardly show", 100.0 * share)]
    Unknown { share: f64 },
    #[error("the value rests on about {steps:.0} steps, and needs {FEWEST_STEPS}")]
    FewSteps { steps: f64 },
    #[error("the steps show no variation, so they say nothing of what chance may bring")]
    NoVariation,
    #[error("no step counts: play starts at its end, or ends and so has an average of 0")]
    NoVisits,
}

/// A value, and the terms of its error.
pub(super) struct Influence {
    value: f64,
    /// What the solver and rounding may add to the value.
    error: f64,
    /// The term of one step with each shown outcome.
    steps: Vec<f64>,
    /// For each state, and for the unknown, an error that no step shows.
    doubts: Vec<f64>,
    support: Support,
}

/// How much data a value rests on.
#[derive(Clone, Copy)]
struct Support {
    unknown_share: f64,
    /// Kish's effective number: `(Σ w)² / Σ w²` for the steps' weights `w` in the value.
    steps: f64,
}

/// A value with the moments of its error's terms.
#[derive(Clone, Copy)]
pub(super) struct Noisy {
    pub value: f64,
    error: f64,
    squares: f64,
    fourth_powers: f64,
    support: Support,
}

impl Influence {
    pub fn new(question: &Question, sample: &Sample<'_>, policy: &Policy, course: &Course) -> Self {
        let log = sample.log;
        let (mut steps, mut doubts) = (vec![0.0; sample.shown.len()], vec![0.0; log.state_count()]);
        let (mut weights, mut unknown) = (vec![0.0; log.pairs.len()], 0.0);
        for (step, stage) in course.stages.iter().enumerate() {
            let worth = question.worth(&stage.onward);
            let spread = Spread::new(sample, worth);
            for state in (0..log.end()).filter(|&state| stage.visits[state] > 0.0 && !log.is_over(state)) {
                let (row, visits) = (sample.row(policy, step, state), stage.visits[state]);
                let mean = sample.mean(&row, worth);
                sample.for_each_logged(&row, |index, weight| {
                    steps[index] += visits * weight * (worth(sample.shown[index].0) - mean);
                });
                row.weights.iter().for_each(|&(pair, weight)| weights[pair] += visits * weight);
                doubts[state] += visits * spread.doubt(state, &row);
                // Errors in the unknown need not cancel, and any outcome may be its mean.
                doubts[log.unknown()] += visits * row.unknown * spread.range / 2.0;
                unknown += visits * row.unknown;
            }
        }
        let moment = |power| {
            weights.iter().zip(&sample.steps).map(|(w, steps)| steps * f64::powi(*w, power)).sum::<f64>()
        };
        let support =
            Support { unknown_share: unknown / (unknown + moment(1)), steps: moment(1).powi(2) / moment(2) };
        Self { value: course.value, error: course.error, steps, doubts, support }
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combined(1.0, other, -1.0)
    }

    /// `weight · self + other_weight · other`. Its support is that of the weaker part.
    pub fn combined(&self, weight: f64, other: &Self, other_weight: f64) -> Self {
        let sum = |own: &[f64], other: &[f64]| {
            own.iter().zip(other).map(|(a, b)| weight * a + other_weight * b).collect()
        };
        let [own, others] = [self.support, other.support];
        let support = Support {
            unknown_share: f64::max(
                weight.abs() * own.unknown_share,
                other_weight.abs() * others.unknown_share,
            ),
            steps: f64::min(own.steps / weight.powi(2), others.steps / other_weight.powi(2)),
        };
        let (steps, doubts) = (sum(&self.steps, &other.steps), sum(&self.doubts, &other.doubts));
        let error = weight.abs() * self.error + other_weight.abs() * other.error;
        Self { value: weight * self.value + other_weight * other.value, error, steps, doubts, support }
    }

    pub fn noisy(&self, sample: &Sample<'_>) -> Noisy {
        let moment = |power| {
            self.steps.iter().zip(&sample.shown).map(|(term, (_, count))| count * term.powi(power)).sum()
        };
        let (squares, doubts): (f64, f64) = (moment(2), self.doubts.iter().map(|doubt| doubt * doubt).sum());
        Noisy {
            value: self.value,
            error: self.error,
            squares: squares + doubts,
            fourth_powers: moment(4),
            support: self.support,
        }
    }
}

impl Noisy {
    /// The mean of estimates from separate samples, with these `weights`.
    pub fn mean(parts: &[Self], weights: &[f64]) -> Self {
        let sum = |power, part: fn(&Self) -> f64| {
            parts.iter().zip(weights).map(|(own, weight)| weight.powi(power) * part(own)).sum::<f64>()
        };
        Self {
            value: sum(1, |part| part.value),
            error: sum(1, |part| part.error),
            squares: sum(2, |part| part.squares),
            fourth_powers: sum(4, |part| part.fourth_powers),
            support: Support {
                unknown_share: sum(1, |part| part.support.unknown_share),
                steps: sum(2, |part| part.support.steps.recip()).recip(),
            },
        }
    }

    /// The estimate with its two-sided interval.
    pub fn figure(&self, confidence: f64) -> Result<Figure, Withheld> {
        let (value, reach) = (self.value, self.reach(f64::midpoint(confidence, 1.0))?);
        Ok(Figure { value, interval: [value - reach, value + reach] })
    }

    /// Whether the value is below 0 at this one-sided `confidence`, with the standard error `widened` by a factor.
    pub fn shows_gain(&self, confidence: f64, widened: f64) -> bool {
        self.reach(confidence).is_ok_and(|reach| self.value + widened * reach.max(0.0) < 0.0)
    }

    /// Student's quantile of the error, with Satterthwaite's degrees of freedom: few, where a few terms make up the
    /// variance.
    fn reach(&self, probability: f64) -> Result<f64, Withheld> {
        let Self { error, squares, fourth_powers, support: Support { unknown_share, steps }, .. } = *self;
        if unknown_share.is_nan() {
            return Err(Withheld::NoVisits);
        }
        if unknown_share > MOST_UNKNOWN {
            return Err(Withheld::Unknown { share: unknown_share });
        }
        if steps < FEWEST_STEPS {
            return Err(Withheld::FewSteps { steps });
        }
        if squares.sqrt() <= error {
            return Err(Withheld::NoVariation);
        }
        let freedom = 3.0 * (squares * squares / fourth_powers).max(1.0);
        let student =
            StudentsT::new(0.0, 1.0, freedom.min(1e4)).expect("there are at least three degrees of freedom");
        Ok(student.inverse_cdf(probability) * squares.sqrt() + error)
    }
}
