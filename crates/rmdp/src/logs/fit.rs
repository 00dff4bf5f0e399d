//! A model and its set from a log.

use std::path::PathBuf;

use rmdp_io::{Columns, Log};
use rmdp_learning::{Fit, Fitted, Shape, Tally};

use super::naming::Naming;
use crate::Mistake::{OutOfRange, Unknown};
use crate::{Error, Input};

/// The shape named `tv` or `interval`.
///
/// # Errors
/// For any other name.
pub fn parse_shape(name: &str) -> Result<Shape, Error> {
    match name.to_ascii_lowercase().as_str() {
        "tv" => Ok(Shape::TotalVariation),
        "interval" => Ok(Shape::Interval),
        _ => Err(Unknown.error(format!("a fitted set is 'tv' or 'interval', not '{name}'"))),
    }
}

/// A model and its set from a log.
#[derive(Clone, Debug)]
pub struct FitRequest {
    /// A table of state, action, next_state, cost or reward, and optionally terminated and count.
    pub log: Input,
    /// The probability with which the set holds the true model.
    pub confidence: f64,
    /// A radius for each pair, or bounds for each possible successor.
    pub shape: Shape,
    /// A table of state, action and next_state with the possible successors. The default is every state.
    pub successors: Option<Input>,
    /// The least and the largest possible cost, or reward. The default is the log's.
    pub cost_range: Option<[f64; 2]>,
    /// Whether payoffs are exact, as in [`Fit::known_payoffs`].
    pub known_payoffs: bool,
    /// A policy whose actions the model offers even if the log never tries them, so that it can be evaluated.
    pub baseline: Option<Input>,
    /// What the log's columns mean.
    pub columns: Columns,
}

/// The fit of a log, and what reading the log left out.
pub struct FittedLog {
    /// The model and its set.
    pub fitted: Fitted,
    /// The log's unused columns and rows.
    pub log: Log,
}

impl FitRequest {
    /// The default confidence.
    pub const CONFIDENCE: f64 = 0.95;

    /// The fit of `log`, with no further options.
    pub fn new(log: impl Into<PathBuf>) -> Self {
        Self {
            log: Input::File(log.into()),
            confidence: Self::CONFIDENCE,
            shape: Shape::default(),
            successors: None,
            cost_range: None,
            known_payoffs: false,
            baseline: None,
            columns: Columns::default(),
        }
    }

    /// Reads the log, one row at a time, and fits it.
    ///
    /// # Errors
    /// If an option is out of range, or a file is malformed or contradicts an option.
    pub fn run(&self) -> Result<FittedLog, Error> {
        let Self { shape, cost_range: payoff_range, known_payoffs, .. } = *self;
        let mut fit = Fit { shape, payoff_range, known_payoffs, ..Fit::new(self.confidence) };
        fit.check().map_err(|error| OutOfRange.error(error.to_string()))?;
        let (mut naming, mut tally) = (Naming::default(), Tally::default());
        if let Some(path) = &self.successors {
            rmdp_io::read_successors(path, |row| {
                let action = row.action.map(|action| naming.action(action)).transpose()?;
                fit.successors.push((naming.state(row.state)?, action, naming.state(row.next_state)?));
                Ok(())
            })?;
        }
        let baseline = naming.policy(self.baseline.as_ref())?;
        let log = rmdp_io::read_log(&self.log, &self.columns, |row| {
            let step = naming.step(&row, payoff_range)?;
            tally.record_many(step.state, step.action, step.arrival, step.payoff, step.count);
            Ok(())
        })?;
        let named = naming.finish()?;
        tally.renumber(&named.state_of, &named.action_of);
        for (state, action, next) in &mut fit.successors {
            (*state, *next) = (named.state_of[*state as usize], named.state_of[*next as usize]);
            *action = action.map(|action| named.action_of[action as usize]);
        }
        fit.offered = named.policy(baseline)?.iter().flat_map(super::pairs_of).collect();
        Ok(FittedLog { fitted: fit.run(&tally, &named.states, &named.actions, log.objective)?, log })
    }
}
