//! A problem with a horizon, as stationary problems that follow one another.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use crate::error::PlanError;
use crate::problem::Problem;
use crate::renumbered::Renumbered;

/// Shows `visit` each run of steps that have the same rows, from the last run to the first, with the
/// problem on those rows alone. Gives what `visit` breaks with, if it does.
pub(crate) fn backwards<T>(
    problem: &Problem<'_>,
    horizon: usize,
    mut visit: impl FnMut(&Problem<'_>, Range<usize>) -> Result<ControlFlow<T>, PlanError>,
) -> Result<Option<T>, PlanError> {
    let whole = problem.model;
    if whole.last_step().is_none() {
        return Ok(visit(problem, 0..horizon)?.break_value());
    }
    let own_steps =
        (0..whole.pair_count()).filter_map(|pair| whole.step(pair)).filter(|&step| step < horizon);
    let mut cuts = BTreeSet::from([0, horizon]);
    cuts.extend(own_steps.flat_map(|step| [step, step + 1]));
    for (&end, &start) in cuts.iter().rev().zip(cuts.iter().rev().skip(1)) {
        let (model, pairs) = whole.at_step(start)?;
        let set = Renumbered { set: problem.set, pairs };
        let stage = Problem { model: &model, set: &set, ..problem.clone() };
        if let ControlFlow::Break(result) = visit(&stage, start..end)? {
            return Ok(Some(result));
        }
    }
    Ok(None)
}
