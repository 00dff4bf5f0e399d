//! The outer loop: a search over the multipliers.

use std::ops::ControlFlow;

use rand::{Rng, RngExt};
use rmdp_core::{Observer, Progress, Stop, parameter};

use super::ascent::{Ascent, Halt};
use super::backward::Actions;
use super::problem::Point;
use super::worst_case::cutting_planes;
use super::{BeliefPolicy, Error, Problem, WorstCase};

/// How far from 0 successive random starts lie, in the multipliers' units.
const START_RADII: [f64; 4] = [1.0, 3.0, 9.0, 27.0];

/// How the dual is maximised.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// L-BFGS from 0 and from random starts, then once more with the best policy frozen, which
    /// makes the dual concave.
    #[default]
    Lbfgs,
    /// The published `ω ← ω + step ∇G`, from 0 alone. It may oscillate, crawl, or end on a lower peak.
    GradientStep {
        /// The fixed step size.
        step: f64,
    },
}

/// The best policy found, and what is known about it. Values are in the model's own sign.
#[derive(Clone, Debug)]
#[must_use]
pub struct Solution {
    /// The policy.
    pub policy: BeliefPolicy,
    /// The multipliers `ω`, which price features as rewards.
    pub multipliers: Vec<f64>,
    /// `G(ω)`: the objective, entropy included. Once converged it is a local optimum.
    pub value: f64,
    /// `κ − κ̂` under nature's response. Once converged it lies within the slack.
    pub residual: Vec<f64>,
    /// The policy's worst-case return, valid whatever `stop` says.
    pub worst_case: WorstCase,
    /// Whether a multiplier reached its cap: the statistics lie at the edge of what is attainable.
    pub capped: bool,
    /// How many times the game was solved.
    pub passes: u64,
    /// Why the search over the multipliers ended.
    pub stop: Stop,
}

/// Solves policy-conditioned [`Problem`]s, with the same bits on any number of threads.
#[must_use]
pub struct Solver<'a> {
    method: Method,
    random_starts: usize,
    tolerance: f64,
    max_iterations: u64,
    observer: Option<Observer<'a>>,
    passes: u64,
    interrupted: bool,
}

impl Default for Solver<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Solver<'a> {
    /// A solver that runs L-BFGS from 0 and from 8 random starts.
    pub fn new() -> Self {
        Self {
            method: Method::default(),
            random_starts: 8,
            tolerance: 1e-7,
            max_iterations: 1000,
            observer: None,
            passes: 0,
            interrupted: false,
        }
    }

    /// Names the method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets how many starts L-BFGS makes besides 0. They come in opposite pairs.
    pub fn random_starts(self, random_starts: usize) -> Self {
        Self { random_starts, ..self }
    }

    /// Sets the accuracy of the statistics and of the worst-case return, as a share of the range of
    /// one step's feature or payoff times the horizon. The default is 10⁻⁷.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Limits the iterations from each start, and those for the worst case. The default is 1000.
    pub fn max_iterations(self, max_iterations: u64) -> Self {
        Self { max_iterations, ..self }
    }

    /// Calls `observer` after every pass, with the best bound of the current phase as the only
    /// value. `Break` ends the run with its best result so far.
    pub fn observer(self, observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Finds a policy for `problem`, and its worst-case return. `rng` places the random starts.
    ///
    /// # Errors
    /// If the set is empty, a setting is out of range, or the values overflow.
    pub fn solve(mut self, problem: &Problem<'_>, rng: &mut impl Rng) -> Result<Solution, Error> {
        self.check()?;
        let mut omega = vec![0.0; problem.units.len()];
        let mut best = problem.evaluate(&omega, problem.temperature, None)?;
        self.passes += 1;
        let mut stop = self.climb(problem, &omega, None, &mut best, 0.0)?;
        if self.method == Method::Lbfgs {
            let phases = self.random_starts as f64 + 3.0;
            for start in 0..self.random_starts {
                if self.interrupted {
                    break;
                }
                omega = match start % 2 {
                    0 => random_start(problem, START_RADII[start / 2 % START_RADII.len()], rng),
                    _ => omega.iter().map(|x| -x).collect(),
                };
                self.climb(problem, &omega, None, &mut best, (start + 1) as f64 / phases)?;
            }
            let (omega, frozen) =
                (best.0.omega.clone(), BeliefPolicy::new(problem.setting, &problem.weights, best.1.clone()));
            stop = self.climb(problem, &omega, Some(&frozen), &mut best, 1.0 - 2.0 / phases)?;
        }
        let (Point { omega, value, residual, .. }, policy) =
            (best.0, BeliefPolicy::new(problem.setting, &problem.weights, best.1));
        let worst_case = self.bound(problem, &policy, &omega)?;
        Ok(Solution {
            policy,
            value: problem.setting.payoff(value),
            residual,
            worst_case,
            capped: (0..omega.len()).any(|feature| problem.is_capped(&omega, feature)),
            multipliers: omega,
            passes: self.passes,
            stop: if self.interrupted { Stop::Interrupted } else { stop },
        })
    }

    /// The worst-case return over the set of `problem` of a policy made in the same setting,
    /// perhaps from other statistics.
    ///
    /// # Errors
    /// If the policy does not fit the setting, or as [`solve`](Self::solve).
    pub fn worst_case(mut self, problem: &Problem<'_>, policy: &BeliefPolicy) -> Result<WorstCase, Error> {
        self.check()?;
        policy.check(problem.setting)?;
        self.bound(problem, policy, &vec![0.0; problem.units.len()])
    }

    fn check(&self) -> Result<(), Error> {
        if let Method::GradientStep { step } = self.method {
            parameter::positive("step size", step)?;
        }
        Ok(parameter::positive("tolerance", self.tolerance)?)
    }

    /// One ascent from `start`, which replaces `best` by any better point that it meets.
    fn climb(
        &mut self,
        problem: &Problem<'_>,
        start: &[f64],
        frozen: Option<&BeliefPolicy>,
        best: &mut (Point, Actions),
        fraction: f64,
    ) -> Result<Stop, Error> {
        let Self { method, tolerance, max_iterations, .. } = *self;
        let mut evaluate = |omega: &[f64]| {
            if self.interrupted {
                return Err(Halt::Interrupted);
            }
            let (point, actions) = problem.evaluate(omega, problem.temperature, frozen)?;
            if point.value > best.0.value {
                *best = (point.clone(), actions);
            }
            self.report(problem.setting.payoff(best.0.value), fraction);
            Ok(point)
        };
        let mut ascent = Ascent { problem, evaluate: &mut evaluate, tolerance, max_iterations };
        let outcome = match method {
            Method::Lbfgs => ascent.lbfgs(start),
            Method::GradientStep { step } => ascent.fixed_steps(start, step),
        };
        outcome.or_else(|halt| match halt {
            Halt::Interrupted => Ok(Stop::Interrupted),
            Halt::Failed(error) => Err(error),
        })
    }

    fn bound(
        &mut self,
        problem: &Problem<'_>,
        policy: &BeliefPolicy,
        guess: &[f64],
    ) -> Result<WorstCase, Error> {
        let fraction = 1.0 - 1.0 / (self.random_starts as f64 + 3.0);
        cutting_planes(problem, policy, guess, self.tolerance, self.max_iterations, |bound| {
            self.report(bound, fraction);
            if self.interrupted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// Counts a pass, and tells an observer that has not yet asked to stop.
    fn report(&mut self, value: f64, fraction: f64) {
        self.passes += 1;
        if let (Some(observer), false) = (&mut self.observer, self.interrupted) {
            let progress = Progress { iteration: self.passes, fraction, values: &[value], error_bound: None };
            self.interrupted = observer(&progress).is_break();
        }
    }
}

/// A point in a random direction, whose largest multiplier is half to all of `radius` units.
fn random_start(problem: &Problem<'_>, radius: f64, rng: &mut impl Rng) -> Vec<f64> {
    let direction: Vec<f64> = problem.units.iter().map(|_| rng.random_range(-1.0..1.0)).collect();
    let length = radius * rng.random_range(0.5..1.0) / crate::span::magnitude(&direction).max(f64::EPSILON);
    direction.iter().zip(&problem.units).map(|(x, unit)| x * length * unit).collect()
}
