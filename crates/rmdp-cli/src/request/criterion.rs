//! The options that say what the agent optimises.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use rmdp_core::Objective;
use rmdp_planning::{Criterion, Offset};

use super::{Error, LoadedModel, ModelOptions, require};

const CHOICES: &str = "--discount G, --horizon N, --average, --reach TARGET, --until TARGET or --total";

/// What the agent optimises. A target is a comma-separated list of labels and states.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Criterion")]
pub struct CriterionOptions {
    /// Weigh step t by G^t, for ever or up to --horizon
    #[arg(long, value_name = "G", value_parser = parse_discount, allow_negative_numbers = true)]
    pub discount: Option<f64>,
    /// Count N steps, undiscounted unless --discount is given too
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub horizon: Option<usize>,
    /// A table of state and value, paid at the end of --horizon [default: 0]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub terminal_values: Option<TerminalValues>,
    /// Take the long-run cost or reward per step or unit of time, the gain
    #[arg(long)]
    pub average: bool,
    /// With --average, make the bias 0 on average or in this state [default: the first state]
    #[arg(long, value_name = "mean|STATE", allow_negative_numbers = true)]
    pub offset: Option<String>,
    /// Take the probability of reaching these labels or states, within --horizon steps if given
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    pub reach: Option<String>,
    /// With --reach, fail on entering these labels or states first
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    pub avoid: Option<String>,
    /// Whether the probability of `reach` should be low or high.
    #[arg(skip)]
    pub reach_objective: Option<Objective>,
    /// Take the total cost or reward until these labels or states; missing them makes it infinite
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    pub until: Option<String>,
    /// Take the total cost or reward until a terminal state
    #[arg(long)]
    pub total: bool,
}

/// What each state pays at the end of a horizon, in the sign of the model's payoffs.
#[derive(Clone, Debug)]
pub enum TerminalValues {
    /// A table of `state,value`.
    File(PathBuf),
    /// One for each state.
    Given(Vec<f64>),
}

impl From<OsString> for TerminalValues {
    fn from(path: OsString) -> Self {
        Self::File(path.into())
    }
}

fn parse_discount(text: &str) -> Result<f64, &'static str> {
    text.parse().map_err(|_| "write a number with a decimal point, such as 0.95")
}

impl CriterionOptions {
    /// Under `reach`, takes over the direction from `source`. It is then the probability's, and the
    /// model's payoffs, which play no part, can neither contradict it nor be missed.
    ///
    /// # Errors
    /// If `source` chooses among payoffs that play no part.
    pub fn claim_direction(&mut self, source: &mut ModelOptions) -> Result<(), Error> {
        if self.reach.is_some() {
            require(
                source.rewards.is_empty(),
                "--rewards does not apply with --reach, which counts no payoffs",
            )?;
            self.reach_objective = source.objective().or(self.reach_objective);
            (source.minimize, source.maximize, source.payoffs_optional) = (false, false, true);
        }
        Ok(())
    }

    /// The criterion that the options name, with the states that they name looked up in `loaded`.
    ///
    /// # Errors
    /// As [`criterion`](Self::criterion), or if the model has no such state or label.
    pub fn criterion_for(&self, loaded: &LoadedModel) -> Result<Criterion, Error> {
        let states = |option, names: &Option<String>| match names {
            Some(names) => loaded.targets_named(option, names),
            None => Ok(Vec::new()),
        };
        let mut criterion = self.criterion()?;
        match &mut criterion {
            Criterion::Reach { target, avoid, .. } => {
                (*target, *avoid) = (states("--reach", &self.reach)?, states("--avoid", &self.avoid)?);
            }
            Criterion::Until { target } => *target = states("--until", &self.until)?,
            Criterion::Average { offset } => match self.offset.as_deref() {
                None => {}
                Some("mean") => *offset = Offset::Mean,
                Some(name) => {
                    *offset = Offset::State(rmdp_io::lookup(loaded.file.model.states())(name).ok_or_else(
                        || {
                            Error::usage(format!(
                                "--offset is 'mean' or a state, and no state is named '{name}'"
                            ))
                        },
                    )?);
                }
            },
            _ => {}
        }
        Ok(criterion)
    }

    /// The file that holds the terminal values, if one does.
    pub fn terminal_file(&self) -> Option<&Path> {
        if let Some(TerminalValues::File(path)) = &self.terminal_values { Some(path) } else { None }
    }

    /// The terminal value of each state of `loaded`, if there are any.
    pub(super) fn terminal_values_for(&self, loaded: &LoadedModel) -> Result<Option<Vec<f64>>, Error> {
        let values = match &self.terminal_values {
            None => return Ok(None),
            Some(TerminalValues::File(path)) => rmdp_io::read_terminal_values(path, &loaded.file.model)?,
            Some(TerminalValues::Given(values)) => values.clone(),
        };
        let (given, needed) = (values.len(), loaded.file.model.state_count());
        require(given == needed, format!("there are {given} terminal values for {needed} states"))?;

        Ok(Some(values))
    }

    /// The criterion that the options name, as far as it is known without a model.
    ///
    /// # Errors
    /// If they name none or several, or the discount is out of range.
    pub fn criterion(&self) -> Result<Criterion, Error> {
        require(self.offset.is_none() || self.average, "--offset applies only with --average")?;
        require(self.avoid.is_none() || self.reach.is_some(), "--avoid applies only with --reach")?;
        require(
            self.terminal_values.is_none() || (self.horizon.is_some() && self.reach.is_none()),
            "--terminal-values applies only to the total over a --horizon",
        )?;
        let objective = self.reach_objective.unwrap_or(Objective::Maximize);
        let reach = Criterion::Reach { target: vec![], avoid: vec![], objective, horizon: self.horizon };
        let undiscounted = [
            (self.average, "--average", Criterion::AVERAGE),
            (self.reach.is_some(), "--reach", reach),
            (self.until.is_some(), "--until", Criterion::Until { target: vec![] }),
            (self.total, "--total", Criterion::Total),
        ];
        let mut given = undiscounted.into_iter().filter(|(given, ..)| *given);
        let Some((_, name, criterion)) = given.next() else { return self.discounted() };
        if let Some((_, other, _)) = given.next() {
            return Err(Error::usage(format!("give one criterion, not both {name} and {other}")));
        }
        let takes = if self.reach.is_some() { "no --discount" } else { "neither --discount nor --horizon" };
        require(
            self.discount.is_none() && self.horizon == criterion.horizon(),
            format!("{name} takes {takes}"),
        )?;
        Ok(criterion)
    }

    fn discounted(&self) -> Result<Criterion, Error> {
        match (self.discount, self.horizon) {
            (None, None) => Err(Error::usage(format!("give a criterion: {CHOICES}"))),
            (Some(discount), None) => {
                let message = format!("--discount must lie in [0, 1) without --horizon, not {discount}");
                require((0.0..1.0).contains(&discount), message)?;
                Ok(Criterion::Discounted { discount })
            }
            (discount, Some(horizon)) => {
                let discount = discount.unwrap_or(1.0);
                require(
                    (0.0..=1.0).contains(&discount),
                    format!("--discount must lie in [0, 1], not {discount}"),
                )?;
                Ok(Criterion::FiniteHorizon { horizon, discount })
            }
        }
    }

    /// The target as it was given, and what to avoid. Empty for a criterion that has none.
    pub(super) fn target_description(&self) -> String {
        let target = self.reach.as_ref().or(self.until.as_ref()).cloned().unwrap_or_default();
        match &self.avoid {
            Some(avoid) => format!("{target} avoiding {avoid}"),
            None => target,
        }
    }
}
