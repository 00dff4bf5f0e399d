//! A better policy from a log.

use std::ops::ControlFlow;

use rmdp_core::{Model, Objective};
use rmdp_io::Log;
use rmdp_learning::{Improve, Improvement};
use rmdp_planning::Criterion;

use super::{FitRequest, LoadedLog};
use crate::Mistake::{Inapplicable, Missing, OutOfRange};
use crate::setting::{AVERAGE, DISCOUNT, HORIZON, OFFSET, REACH, TERMINAL_VALUES, TOTAL, UNTIL};
use crate::{CriterionOptions, Error, message};

/// What to seek in a log. [`Improve`] has the method and its assumptions.
///
/// ```
/// # let path = std::env::temp_dir().join(format!("rmdp-log-{}.csv", std::process::id()));
/// # let rows = "job,fast,job,1,400\njob,fast,job,2,400\njob,slow,job,2,400\njob,slow,job,3,400\n";
/// # std::fs::write(&path, format!("state,action,next_state,cost,count\n{rows}")).unwrap();
/// let log = rmdp::LogOptions::new(&path).load()?;
/// let improved = rmdp::ImproveRequest::new(rmdp::Request::discounted(0.9).criterion).improve(&log)?;
/// println!("{improved}");
/// # std::fs::remove_file(path).unwrap();
/// # assert!(improved.found.better && (15.0..20.0).contains(&improved.found.guarantee));
/// # Ok::<(), rmdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ImproveRequest {
    /// A discount, a horizon, the average or the total.
    pub criterion: CriterionOptions,
    /// That of the intervals, of the verdict and of the guarantee.
    pub confidence: f64,
    /// Whether payoffs are exact, as in [`Fit::known_payoffs`](rmdp_learning::Fit::known_payoffs).
    pub known_payoffs: bool,
    /// The seed that decides which steps are held out.
    pub seed: u64,
}

/// A policy from a log. It displays as a summary, and a table of the first departures from the baseline.
pub struct Improved {
    /// The policy and its figures. A state that the log never leaves, and that no given policy covers, has the action
    /// [`UNKNOWN_ACTION`](rmdp_learning::UNKNOWN_ACTION).
    pub found: Improvement,
    /// A model with the states, and with the policy's actions. Its rows mean nothing.
    pub outline: Model,
    /// What was asked.
    pub settings: Improve,
    /// The log's unused columns and rows.
    pub log: Log,
}

impl ImproveRequest {
    /// For this `criterion`, with no further options.
    pub fn new(criterion: CriterionOptions) -> Self {
        Self { criterion, confidence: FitRequest::CONFIDENCE, known_payoffs: false, seed: 0 }
    }

    /// Checks all that can be checked without a log, and returns the criterion.
    ///
    /// # Errors
    /// If an option is missing, out of range, or does not apply.
    pub fn check(&self) -> Result<Criterion, Error> {
        let CriterionOptions { discount, horizon, average, total, offset, reach, until, .. } =
            &self.criterion;
        let takes = message!("a log takes {}, {}, {} or {}", DISCOUNT, HORIZON, AVERAGE, TOTAL);
        for (is_given, setting) in
            [(reach.is_some(), REACH), (until.is_some(), UNTIL), (offset.is_some(), OFFSET)]
        {
            Inapplicable.unless(!is_given, message!("{} does not apply: {}", setting, takes.clone()))?;
        }
        Missing.unless(discount.is_some() || horizon.is_some() || *average || *total, takes)?;
        OutOfRange.unless(*horizon != Some(0), message!("{} must be at least 1", HORIZON))?;
        rmdp_learning::Fit::new(self.confidence)
            .check()
            .map_err(|error| OutOfRange.error(error.to_string()))?;
        self.criterion.criterion()
    }

    /// Finds a better policy, or judges the log's given one.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn improve(&self, log: &LoadedLog) -> Result<Improved, Error> {
        self.run(log, |_| ControlFlow::Continue(()))
    }

    /// The same, where `observer` sees the share of the work that is done, and may end it.
    ///
    /// # Errors
    /// As [`check`](Self::check), if the log contradicts its baseline, or if the observer breaks.
    pub fn run(
        &self,
        log: &LoadedLog,
        observer: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Improved, Error> {
        let (criterion, model) = (self.check()?, &log.outline.file.model);
        let terminal_values =
            self.criterion.terminal_values.as_ref().map(|values| values.of(TERMINAL_VALUES, model));
        let settings = Improve {
            baseline: log.baseline.clone(),
            given: log.policy.clone(),
            start: model.start().cloned(),
            terminal_values: terminal_values.transpose()?,
            confidence: self.confidence,
            payoff_range: log.options.cost_range,
            known_payoffs: self.known_payoffs,
            seed: self.seed,
            ..Improve::new(model.state_count(), model.objective(), criterion)
        };
        let mut found = settings.run(&log.steps, observer).map_err(|error| log.placed(error))?;
        let outline;
        (found.policy, outline) = log.completed(&found.policy)?;
        Ok(Improved { found, outline, settings, log: log.log.clone() })
    }
}

impl Improved {
    /// `cost` or `reward`.
    pub fn payoff(&self) -> &'static str {
        if self.settings.objective == Objective::Minimize { "cost" } else { "reward" }
    }
}
