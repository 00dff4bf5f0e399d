//! Climbing the dual from one starting point.
//!
//! The slack's penalty has kinks at 0, where the maximum often lies, and the multipliers are capped.
//! A general L-BFGS assumes neither, so this one projects its steps, and learns curvature only in
//! the multipliers that are free to move.

use std::collections::VecDeque;

use rmdp_core::Stop;

use super::problem::{CAP, Point};
use super::{Error, Problem, Slack, difference, dot};

/// The steps from which L-BFGS estimates curvature.
const MEMORY: usize = 20;
/// The Wolfe conditions: a step must realise this share of the gain that its slope predicts, and
/// grows while this share of the slope is left.
const SUFFICIENT_GAIN: f64 = 1e-4;
const REMAINING_SLOPE: f64 = 0.9;
const LINE_SEARCH_TRIALS: usize = 40;

/// Why an ascent ended early.
pub(super) enum Halt {
    Interrupted,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Ascent<'a> {
    pub problem: &'a Problem<'a>,
    /// Evaluates the dual, and remembers the best point.
    pub evaluate: &'a mut dyn FnMut(&[f64]) -> Result<Point, Halt>,
    pub tolerance: f64,
    pub max_iterations: u64,
}

/// A past step, and the fall in the gradient along it, both in the multipliers' own units.
struct Secant {
    step: Vec<f64>,
    fall: Vec<f64>,
}

impl Ascent<'_> {
    /// `ω ← ω + step ∇G`.
    pub fn fixed_steps(&mut self, start: &[f64], step: f64) -> Result<Stop, Halt> {
        let mut point = (self.evaluate)(start)?;
        for _ in 0..self.max_iterations {
            let slope = self.slope(&point);
            if self.is_flat(&slope) {
                return Ok(Stop::Converged);
            }
            let omega = self.moved(&point, &slope, &slope, step);
            point = (self.evaluate)(&omega)?;
        }
        Ok(Stop::IterationLimit)
    }

    pub fn lbfgs(&mut self, start: &[f64]) -> Result<Stop, Halt> {
        let mut point = (self.evaluate)(start)?;
        let mut history = VecDeque::new();
        for _ in 0..self.max_iterations {
            let slope = self.slope(&point);
            if self.is_flat(&slope) {
                return Ok(Stop::Converged);
            }
            let direction = self.direction(&slope, &history);
            match self.line_search(&point, &slope, &direction)? {
                Some(next) => {
                    history.truncate(MEMORY - 1);
                    history.push_front(self.secant(&point, &next));
                    point = next;
                }
                None if history.is_empty() => return Ok(Stop::Precision),
                None => history.clear(),
            }
        }
        Ok(Stop::IterationLimit)
    }

    /// The steepest way up that respects the cap.
    fn slope(&self, point: &Point) -> Vec<f64> {
        let mut slope = self.problem.statistics.slack.steepest(&point.omega, &point.residual);
        for (i, slope) in slope.iter_mut().enumerate() {
            if self.problem.is_capped(&point.omega, i) && *slope * point.omega[i] > 0.0 {
                *slope = 0.0;
            }
        }
        slope
    }

    fn is_flat(&self, slope: &[f64]) -> bool {
        let limit = self.tolerance * self.problem.reward_unit * self.problem.setting.horizon as f64;
        self.times_units(slope).iter().all(|slope| slope.abs() <= limit)
    }

    fn times_units(&self, vector: &[f64]) -> Vec<f64> {
        vector.iter().zip(&self.problem.units).map(|(x, unit)| x * unit).collect()
    }

    fn secant(&self, from: &Point, to: &Point) -> Secant {
        // Away from its kinks, the ball's penalty has curvature and the box's has none.
        let fall = match self.problem.statistics.slack {
            Slack::Ball(_) => difference(&self.slope(from), &self.slope(to)),
            Slack::Exact | Slack::Box(_) => difference(&from.residual, &to.residual),
        };
        let step = difference(&to.omega, &from.omega);
        Secant {
            step: step.iter().zip(&self.problem.units).map(|(x, unit)| x / unit).collect(),
            fall: self.times_units(&fall),
        }
    }

    /// The two-loop recursion over `history`, newest first. Without any, a step of one unit.
    fn direction(&self, slope: &[f64], history: &VecDeque<Secant>) -> Vec<f64> {
        let free = |vector: &[f64]| -> Vec<f64> {
            vector.iter().zip(slope).map(|(&x, &slope)| if slope == 0.0 { 0.0 } else { x }).collect()
        };
        let add = |to: &mut [f64], factor: f64, vector: &[f64]| {
            to.iter_mut().zip(vector).for_each(|(sum, x)| *sum += factor * x);
        };
        let mut direction = self.times_units(slope);
        let mut concave = Vec::new();
        for secant in history {
            let (step, fall) = (free(&secant.step), free(&secant.fall));
            let curvature = dot(&step, &fall);
            if curvature > 1e-10 * (dot(&step, &step) * dot(&fall, &fall)).sqrt() {
                let share = dot(&step, &direction) / curvature;
                add(&mut direction, -share, &fall);
                concave.push((step, fall, curvature, share));
            }
        }
        let scale = match concave.first() {
            Some((_, fall, curvature, _)) => curvature / dot(fall, fall),
            None => crate::span::magnitude(&direction).recip(),
        };
        direction.iter_mut().for_each(|x| *x *= scale);
        for (step, fall, curvature, share) in concave.iter().rev() {
            let correction = share - dot(fall, &direction) / curvature;
            add(&mut direction, correction, step);
        }
        self.times_units(&direction)
    }

    /// A better point along `direction`, if rounding lets one be found.
    fn line_search(&mut self, from: &Point, slope: &[f64], direction: &[f64]) -> Result<Option<Point>, Halt> {
        let longest = direction.iter().zip(&self.problem.units).map(|(x, unit)| CAP * unit / x.abs());
        let mut length = longest.fold(1.0, f64::min);
        let (mut best, mut shortened) = (None::<Point>, false);
        for _ in 0..LINE_SEARCH_TRIALS {
            let omega = self.moved(from, slope, direction, length);
            let step = difference(&omega, &from.omega);
            let predicted = dot(slope, &step);
            if predicted > f64::EPSILON * from.value.abs() {
                let trial = (self.evaluate)(&omega)?;
                let to_beat =
                    best.as_ref().map_or(from.value + SUFFICIENT_GAIN * predicted, |best| best.value);
                if trial.value > to_beat {
                    if shortened || dot(&self.slope(&trial), &step) < REMAINING_SLOPE * predicted {
                        return Ok(Some(trial));
                    }
                    (best, length) = (Some(trial), 4.0 * length);
                    continue;
                }
            }
            if best.is_some() {
                break;
            }
            (shortened, length) = (true, 0.3 * length);
        }
        Ok(best)
    }

    fn moved(&self, from: &Point, slope: &[f64], direction: &[f64], length: f64) -> Vec<f64> {
        let mut omega: Vec<f64> = (from.omega.iter().zip(direction).zip(&self.problem.units))
            .map(|((x, direction), unit)| (x + length * direction).clamp(-CAP * unit, CAP * unit))
            .collect();
        self.problem.statistics.slack.stop_at_kinks(&from.omega, slope, &mut omega);
        omega
    }
}
