//! The one pass over indexed dynamics, which checks every row and keeps what solvers need of each pair.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Indexed;
use super::generated::{Numbered, Source};
use super::rows::{Rows, names};
use crate::memory::ensure_fits;
use crate::model::{CostSize, Costs, Parts, RowStatistics, Timing, summarize};
use crate::{Model, ModelError};

/// For a name and an offset, and for an action and a summary of costs.
const BYTES_PER_STATE: f64 = 80.0;
const BYTES_PER_PAIR: f64 = 36.0;
/// The pairs in one thread's piece of work.
const PIECE: usize = 512;

/// The model with the pairs of the states that are `held` and no rows, and the distinct next states of all its rows.
pub(super) fn of<D: Indexed<Action: Send + Sync> + Send + Sync>(
    source: &Numbered<D>,
    held: Range<usize>,
) -> Result<(Model, usize), ModelError> {
    let parts = pairs(source, held)?;
    let mut summaries: Arc<[_]> = std::iter::repeat_n(Default::default(), parts.pair_actions.len()).collect();
    let pieces = Arc::get_mut(&mut summaries).expect("it is new").par_chunks_mut(PIECE).enumerate();
    let found =
        pieces.map_init(Rows::default, |rows, (piece, own)| survey(source, &parts, piece * PIECE, own, rows));
    // The error is the earliest pair's, whichever thread finds one first.
    let statistics = found.reduce(|| Ok(RowStatistics::NONE), |earlier, later| Ok(earlier?.join(later?)))?;
    Ok((Model::outline(parts, summaries, statistics)?, statistics.successors))
}

fn pairs<D: Indexed<Action: Sync> + Sync>(
    Numbered { dynamics, actions }: &Numbered<D>,
    held: Range<usize>,
) -> Result<Parts, ModelError> {
    let count = dynamics.state_count();
    if count > u32::MAX as usize {
        return Err(ModelError::TooMany { kind: "state", count });
    }
    ensure_fits("a model with this many states", BYTES_PER_STATE * count as f64)?;
    let allowed = |index: usize| {
        let (state, open) = (dynamics.state(index), if held.contains(&index) { &actions[..] } else { &[] });
        (0..open.len() as u32).filter(move |&action| dynamics.allows(&state, &open[action as usize]))
    };
    let pairs: usize = (0..count).into_par_iter().map(|index| allowed(index).count()).sum();
    ensure_fits(
        "a model with this many pairs",
        BYTES_PER_STATE * count as f64 + BYTES_PER_PAIR * pairs as f64,
    )?;

    let (mut pair_starts, mut pair_actions) = (Vec::with_capacity(count + 1), Vec::with_capacity(pairs));
    for index in 0..count {
        let state = dynamics.state(index);
        if dynamics.index(&state) != Some(index) {
            return Err(ModelError::Index { state: dynamics.state_name(&state), index });
        }
        pair_starts.push(pair_actions.len());
        pair_actions.extend(allowed(index));
    }
    pair_starts.push(pair_actions.len());
    let start = dynamics.index(&dynamics.start()).filter(|&index| index < count);
    let start =
        start.ok_or_else(|| ModelError::StartState { state: dynamics.state_name(&dynamics.start()) })?;
    Ok(Parts {
        states: names(
            (0..count).into_par_iter().map(|index| dynamics.state_name(&dynamics.state(index))).collect(),
        ),
        actions: names(actions.iter().map(|action| dynamics.action_name(action)).collect()),
        // Zeros that are never written take no memory.
        row_starts: vec![0; pair_actions.len() + 1],
        pair_starts,
        pair_actions,
        targets: Vec::new(),
        probabilities: Vec::new(),
        costs: Costs::PerTransition(Vec::new()),
        objective: dynamics.objective(),
        timing: Timing::Stationary,
        start: Some(start.into()),
        geometry: None,
    })
}

/// Fills in the `summaries` of the pairs from the `first` on.
fn survey(
    source: &impl Source,
    parts: &Parts,
    first: usize,
    summaries: &mut [(f64, CostSize)],
    rows: &mut Rows,
) -> Result<RowStatistics, ModelError> {
    let (mut statistics, mut state) = (RowStatistics::NONE, parts.state_of(first));
    for (pair, summary) in (first..).zip(summaries) {
        while parts.pair_starts[state + 1] <= pair {
            state += 1;
        }
        rows.end = 0;
        let row = source.push(state, parts.pair_actions[pair] as usize, rows)?;
        let (targets, probabilities, costs) = rows.row(row);
        *summary = summarize(probabilities, costs);
        statistics = statistics.join(RowStatistics::of(targets, probabilities, costs));
    }
    Ok(statistics)
}
