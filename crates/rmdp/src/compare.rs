//! The robust policy against the nominal one.

use std::ops::ControlFlow;

use rmdp_core::{Progress, Stop};
use rmdp_planning::{Comparison, compare};

use crate::Mistake::{Inapplicable, Missing, OutOfRange};
use crate::error::Error;
use crate::loaded::LoadedModel;
use crate::message;
use crate::request::Request;
use crate::set_choice::SetKind;
use crate::setting::{RADII, SET};
use crate::task::Task;

/// The robust policy against the nominal one: under one set, or radius by radius.
#[derive(Clone, Debug)]
pub struct CompareRequest {
    /// What to compute. Without a `kind`, its set is the one to compare under.
    pub request: Request,
    /// The kind of set that has the `radii`.
    pub kind: Option<SetKind>,
    /// The radii to try, if there is a `kind`.
    pub radii: Vec<f64>,
}

impl CompareRequest {
    /// Checks all that can be checked without a model.
    ///
    /// # Errors
    /// If an option is missing, out of range, or does not apply.
    pub fn check(&self) -> Result<(), Error> {
        Missing.unless(
            self.radii.is_empty() || self.kind.is_some() || self.request.set.choice.is_some(),
            message!("{} needs a kind of set, as in {}", RADII, SET.to("tv")),
        )?;
        Inapplicable.unless(
            self.radii.is_empty() || self.kind.is_some() && self.request.set.choice.is_none(),
            message!("with {}, {} takes a name alone, as in {}", RADII, SET, SET.to("tv")),
        )?;
        Missing.unless(
            self.kind.is_none() || !self.radii.is_empty(),
            message!("give at least one radius in {}", RADII),
        )?;
        if let Some(index) = (1..self.radii.len()).find(|&i| self.radii[..i].contains(&self.radii[i])) {
            let radius = self.radii[index].to_string();
            return Err(OutOfRange.error(message!(
                "{} has {} twice: write decimals with a point, as in 0,0.05",
                RADII,
                radius
            )));
        }
        self.requests().iter().try_for_each(Request::check)
    }

    /// The task under the last set tried, and a comparison for each. An interruption skips the radii after the
    /// current one.
    ///
    /// # Errors
    /// As [`check`](Self::check), or if there is no set, or one does not fit the model.
    pub fn run(
        &self,
        model: impl Into<LoadedModel>,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<(Task, Vec<Comparison>), Error> {
        self.check()?;
        let (loaded, requests) = (model.into(), self.requests());
        Missing.unless(
            requests[0].is_uncertain(loaded.file.set.as_ref()),
            message!(
                "a comparison needs an uncertainty set: give {} and {}, or a model that carries one",
                SET,
                RADII
            ),
        )?;
        let (mut task, mut solver) = (requests[0].prepare(loaded)?, self.request.solver.solver(observer));
        let mut comparisons = vec![compare(&task.problem(None)?, &mut solver)?];
        for request in &requests[1..] {
            let last = &comparisons[comparisons.len() - 1];
            if last.stop == Stop::Interrupted {
                break;
            }
            (task.set, task.set_description) = request.build_set(&task.model, None)?;
            let next =
                compare(&task.problem(None)?.starting_from(&last.nominal_policy.nominal)?, &mut solver)?;
            comparisons.push(next);
        }
        Ok((task, comparisons))
    }

    fn requests(&self) -> Vec<Request> {
        match self.kind {
            Some(kind) => {
                self.radii.iter().map(|&radius| self.request.clone().with_set(kind.at(radius))).collect()
            }
            None => vec![self.request.clone()],
        }
    }
}
