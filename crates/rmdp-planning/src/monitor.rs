//! What a solve has reached so far, who is watching, and when it must stop.

use rmdp_core::{Observer, Policy, Progress, Stop};

use crate::error::PlanError;
use crate::solution::Solution;

/// The default tolerance, as a share of the size of the answer.
pub(crate) const RELATIVE_TOLERANCE: f64 = 1e-8;

/// Why work ends before its result.
pub(crate) enum Halt {
    Stopped(Stop),
    Failed(PlanError),
}

impl From<PlanError> for Halt {
    fn from(error: PlanError) -> Self {
        Self::Failed(error)
    }
}

impl Halt {
    /// How a run ended, unless it failed.
    pub fn stop(result: Result<Stop, Self>) -> Result<Stop, PlanError> {
        match result {
            Ok(stop) | Err(Self::Stopped(stop)) => Ok(stop),
            Err(Self::Failed(error)) => Err(error),
        }
    }
}

pub(crate) struct Monitor<'s, 'o> {
    /// The absolute tolerance, if one was given.
    pub tolerance: Option<f64>,
    limit: u64,
    observer: Option<&'s mut Observer<'o>>,
    /// The states backed up since the last whole iteration, as a share of the model's.
    pending: f64,
    pub iterations: u64,
    pub rows_read: u64,
    /// The best result so far, in the model's own sign.
    pub estimate: Vec<f64>,
    pub bound: Option<f64>,
    /// A rough share of the work done.
    pub fraction: f64,
}

impl<'s, 'o> Monitor<'s, 'o> {
    pub fn new(tolerance: Option<f64>, limit: u64, observer: Option<&'s mut Observer<'o>>) -> Self {
        Self {
            tolerance,
            limit,
            observer,
            pending: 0.0,
            iterations: 0,
            rows_read: 0,
            estimate: Vec::new(),
            bound: None,
            fraction: 0.0,
        }
    }

    /// The tolerance for an answer of this size.
    pub fn tolerance_for(&self, size: f64) -> f64 {
        self.tolerance.unwrap_or(RELATIVE_TOLERANCE * size)
    }

    /// Counts the backups of this `share` of the states. Each whole model's worth is an iteration, which
    /// the observer sees.
    pub fn count(&mut self, share: f64) -> Result<(), Halt> {
        self.pending += share;
        if self.pending < 1.0 {
            return Ok(());
        }
        (self.pending, self.iterations) = (self.pending - 1.0, self.iterations + 1);
        let Self { iterations: iteration, fraction, bound: error_bound, .. } = *self;
        let progress = Progress { iteration, fraction, values: &self.estimate, error_bound };
        if self.observer.as_mut().is_some_and(|observer| observer(&progress).is_break()) {
            return Err(Halt::Stopped(Stop::Interrupted));
        }
        if iteration >= self.limit { Err(Halt::Stopped(Stop::IterationLimit)) } else { Ok(()) }
    }

    /// Ends the last iteration, after which there is nothing left to stop.
    pub fn finish(&mut self) {
        self.fraction = 1.0;
        let _ = self.count(1.0);
    }

    /// Runs `work` on a helper problem with default settings. Its iterations count here, and the observer
    /// keeps watch over them without seeing its values.
    pub fn delegate<T>(&mut self, work: impl FnOnce(&mut Monitor<'_, '_>) -> T) -> (T, Option<Stop>) {
        let mut stop = None;
        let mut forward: Observer<'_> = Box::new(|_| match self.count(1.0) {
            Err(Halt::Stopped(reason)) => {
                stop = Some(reason);
                std::ops::ControlFlow::Break(())
            }
            _ => std::ops::ControlFlow::Continue(()),
        });
        let result = work(&mut Monitor::new(None, u64::MAX, Some(&mut forward)));
        drop(forward);
        (result, stop)
    }

    pub fn solution(&mut self, policy: Policy, stop: Stop) -> Solution {
        let values = std::mem::take(&mut self.estimate);
        let Self { bound: error_bound, iterations, rows_read, .. } = *self;
        Solution { policy, values, bias: None, error_bound, stop, iterations, rows_read }
    }
}
