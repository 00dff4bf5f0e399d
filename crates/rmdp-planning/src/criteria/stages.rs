//! A problem with a horizon, as stationary problems that follow one another.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use rmdp_core::Model;

use crate::error::PlanError;
use crate::problem::Problem;
use crate::renumbered::Renumbered;

/// The runs of steps that have the same rows, in order.
pub(crate) fn runs(model: &Model, horizon: usize) -> Vec<Range<usize>> {
    if model.last_step().is_none() {
        return std::iter::once(0..horizon).collect();
    }
    let own_steps =
        (0..model.pair_count()).filter_map(|pair| model.step(pair)).filter(|&step| step < horizon);
    let mut cuts = BTreeSet::from([0, horizon]);
    cuts.extend(own_steps.flat_map(|step| [step, step + 1]));
    cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| start..end).collect()
}

/// Hands `work` the problem on the rows of `step` alone, and a function from its pairs to the whole model's.
pub(crate) fn at<T>(
    problem: &Problem<'_>,
    step: usize,
    work: impl FnOnce(&Problem<'_>, &dyn Fn(usize) -> usize) -> Result<T, PlanError>,
) -> Result<T, PlanError> {
    if problem.model.last_step().is_none() {
        return work(problem, &|pair| pair);
    }
    let (model, pairs) = problem.model.at_step(step)?;
    let set = Renumbered { set: problem.set, pairs };
    work(&Problem { model: &model, set: &set, ..problem.clone() }, &|pair| set.pairs[pair])
}

/// Shows `visit` each of the [`runs`] with its problem, from the last to the first. Gives what `visit` breaks
/// with, if it does.
pub(crate) fn backwards<T>(
    problem: &Problem<'_>,
    horizon: usize,
    mut visit: impl FnMut(&Problem<'_>, Range<usize>) -> Result<ControlFlow<T>, PlanError>,
) -> Result<Option<T>, PlanError> {
    for steps in runs(problem.model, horizon).into_iter().rev() {
        if let ControlFlow::Break(result) = at(problem, steps.start, |stage, _| visit(stage, steps))? {
            return Ok(Some(result));
        }
    }
    Ok(None)
}
