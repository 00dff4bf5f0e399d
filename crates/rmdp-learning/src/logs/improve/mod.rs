//! From a log to a better policy, with an estimate and a guarantee for it.
//!
//! Choosing and judging on the same steps rewards luck, so each job has its own module, and the steps that judge a
//! policy are held out from its choice.

mod choice;
mod course;
mod departures;
mod estimate;
mod guarantee;
mod history;
mod likelihood;
mod outcomes;
mod question;
mod sample;
mod settings;
mod spread;
mod study;
mod validation;

use std::ops::ControlFlow;

use rmdp_core::model::Start;
use rmdp_core::{Objective, Policy};
use rmdp_planning::Criterion;

pub use self::departures::Departure;
pub use self::estimate::{Figure, Withheld};
pub use self::history::LoggedStep;
use self::study::Study;
use crate::LearnError;

/// How to find a better policy from a log, or to judge a given one.
///
/// The system must be Markov in the logged states and must not change, and episodes must be independent.
///
/// ```
/// use rmdp_core::Objective;
/// use rmdp_learning::{Arrival, Improve, LoggedStep};
/// use rmdp_planning::Criterion;
///
/// // Two ways to do a job were tried equally often. The first costs 1 or 2, and the second 2 or 3.
/// let job = |row: u32| LoggedStep::new(0, row % 2, Arrival::Terminated(None), f64::from(1 + row % 2 + row / 2 % 2));
/// let log: Vec<_> = (0..1000).map(job).collect();
/// let found = Improve::new(1, Objective::Minimize, Criterion::Total).run(&log, |_| std::ops::ControlFlow::Continue(()))?;
/// let [low, high] = found.estimate.unwrap().interval;
/// assert!(found.better && found.policy.action(0) == Some(0) && low < 1.5 && 1.5 < high && found.guarantee < 2.0);
/// # Ok::<(), rmdp_learning::LearnError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Improve {
    /// The number of states. The log may lack some.
    pub states: usize,
    /// Whether the payoffs are costs or rewards.
    pub objective: Objective,
    /// Discounted, finite-horizon, average or total.
    pub criterion: Criterion,
    /// The policy that made the log. The default is the log's own frequencies.
    pub baseline: Option<Policy>,
    /// A policy to judge, on all the steps, in place of choosing one. It must not have been chosen from this log.
    pub given: Option<Policy>,
    /// Where play starts. The default is where the log's episodes do, or if its rows are not in sequence, its steps.
    pub start: Option<Start>,
    /// What each state pays at the end of a horizon. The default is 0.
    pub terminal_values: Option<Vec<f64>>,
    /// That of the intervals, of [`Improvement::better`] and of the guarantee: 0.95 by default.
    pub confidence: f64,
    /// The least and the largest possible payoff, for the guarantee. The default is the log's range.
    pub payoff_range: Option<[f64; 2]>,
    /// Whether the guarantee may take the log's payoffs as exact, as in [`Fit`](crate::Fit::known_payoffs).
    pub known_payoffs: bool,
    /// The seed that deals the steps.
    pub seed: u64,
}

/// The result of [`Improve`]. Values are from the start, and in the log's own sign.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Improvement {
    /// The baseline, unless the data show a gain, or a policy was given. It has an action wherever the baseline does.
    pub policy: Policy,
    /// The baseline.
    pub baseline: Policy,
    /// Whether the data show, at the confidence, that the policy beats the baseline.
    pub better: bool,
    /// The policy's value, from steps that had no part in choosing it. The interval is approximate.
    pub estimate: Result<Figure, Withheld>,
    /// The baseline's, from the same steps.
    pub baseline_estimate: Result<Figure, Withheld>,
    /// The first less the second.
    pub difference: Result<Figure, Withheld>,
    /// A value that the policy truly attains or beats, with the confidence, for any amount of data. It assumes that
    /// the log shows every state, and the worst payoff. It is infinite if the log cannot bound a total.
    pub guarantee: f64,
    /// Where the policy differs from the baseline, the largest effect first.
    pub departures: Vec<Departure>,
    /// Where play starts.
    pub start: Start,
    /// The steps of the log.
    pub steps: u64,
    /// Those behind the estimates and the guarantee.
    pub judged_steps: u64,
    /// The log's episodes, if its rows are in sequence.
    pub episodes: Option<usize>,
}

impl Improve {
    /// With nothing known beyond the log.
    pub fn new(states: usize, objective: Objective, criterion: Criterion) -> Self {
        Self {
            states,
            objective,
            criterion,
            baseline: None,
            given: None,
            start: None,
            terminal_values: None,
            confidence: 0.95,
            payoff_range: None,
            known_payoffs: false,
            seed: 0,
        }
    }

    /// `observer` sees the share of the work that is done, and may end it.
    ///
    /// # Errors
    /// If a setting is out of range, the log is empty or contradicts the baseline or the range of payoffs, or the
    /// observer breaks.
    pub fn run(
        &self,
        log: &[LoggedStep],
        mut observer: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Improvement, LearnError> {
        let mut report = |done| observer(done).continue_value().ok_or(LearnError::Interrupted);
        let study = Study::new(self, log)?;
        match &self.given {
            Some(policy) => study.judge(policy, &mut report),
            None => study.improve(&mut report),
        }
    }
}
