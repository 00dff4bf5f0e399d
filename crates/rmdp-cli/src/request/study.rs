//! Requests that take many solves: a comparison over radii, and the Blackwell check.

use std::ops::ControlFlow;

use clap::Args;
use rmdp_core::{Policy, Progress, Stop};
use rmdp_planning::{Blackwell, Comparison, blackwell, compare};

use super::{Error, LoadedModel, Request, SetChoice, SetOptions, Task, require};

/// The robust policy against the nominal one, radius by radius.
#[derive(Args, Clone, Debug)]
pub struct CompareRequest {
    /// The radii to try
    #[arg(long, value_name = "R,R,...", required = true, value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(help_heading = "Uncertainty")]
    pub radii: Vec<f64>,
    /// What to compute at each. Its set is a [`SetChoice::Kind`].
    #[command(flatten)]
    pub request: Request,
}

impl CompareRequest {
    /// Checks all that can be checked without a model.
    ///
    /// # Errors
    /// If an option is missing, out of range, or does not apply.
    pub fn check(&self) -> Result<(), Error> {
        require(!self.radii.is_empty(), "give at least one radius in --radii")?;
        if let Some(index) = (1..self.radii.len()).find(|&i| self.radii[..i].contains(&self.radii[i])) {
            let radius = self.radii[index];
            return Err(Error::usage(format!(
                "--radii has {radius} twice: write decimals with a point, as in 0,0.05"
            )));
        }
        self.radii.iter().try_for_each(|&radius| self.at(radius)?.check())
    }

    /// The task at the last radius tried, and a comparison for each. An interruption skips the
    /// radii after the current one.
    ///
    /// # Errors
    /// As [`check`](Self::check), or if a set does not fit the model.
    pub fn run(
        &self,
        loaded: LoadedModel,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<(Task, Vec<Comparison>), Error> {
        self.check()?;
        let mut task = self.at(self.radii[0])?.prepare(loaded)?;
        let mut solver = self.request.solver.solver(observer);
        let mut comparisons = vec![compare(&task.problem(None)?, &mut solver)?];
        for &radius in &self.radii[1..] {
            let last = &comparisons[comparisons.len() - 1];
            if last.stop == Stop::Interrupted {
                break;
            }
            (task.set, task.set_description) = self.at(radius)?.build_set(&task.model, None)?;
            let next =
                compare(&task.problem(None)?.starting_from(&last.nominal_policy.nominal)?, &mut solver)?;
            comparisons.push(next);
        }
        Ok((task, comparisons))
    }

    /// The name of the kind of set.
    ///
    /// # Errors
    /// If the set was given with a radius, or takes none.
    pub fn kind(&self) -> Result<&'static str, Error> {
        match self.request.set.choice {
            Some(SetChoice::Kind(name)) => Ok(name),
            _ => Err(Error::usage("--set takes a name alone here, as in --set tv --radii 0,0.1")),
        }
    }

    fn at(&self, radius: f64) -> Result<Request, Error> {
        let choice = Some(format!("{}:{radius}", self.kind()?).parse()?);
        Ok(Request { set: SetOptions { choice, ..self.request.set.clone() }, ..self.request.clone() })
    }
}

impl Task {
    /// The Blackwell check of an average-cost task, with a verdict on `policy` if one is given.
    ///
    /// # Errors
    /// If the criterion is another, or the policy does not fit the model.
    pub fn blackwell(
        &self,
        policy: Option<&Policy>,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Blackwell, Error> {
        Ok(blackwell(&self.problem(policy)?, observer)?)
    }
}
