//! The states that dynamics can reach, as a stored model.

use std::collections::HashMap;
use std::hash::Hash;

use super::rows::{Pair, Rows, names};
use super::{Dynamics, Outcome};
use crate::memory::reserve;
use crate::model::{Costs, Parts, Timing};
use crate::{Model, ModelError};

/// The model on the states that can be reached from the start, and those states in its order, which is breadth first.
///
/// # Errors
/// If there are more than `limit` states, a row is not a distribution with finite payoffs, two states or two actions
/// have one name, or the model does not fit in memory. The error names the state and the action.
pub fn explore<D: Dynamics<State: Eq + Hash>>(
    dynamics: &D,
    limit: usize,
) -> Result<(Model, Vec<D::State>), ModelError> {
    let (actions, limit) = (dynamics.actions(), limit.min(u32::MAX as usize - 1));
    let (mut states, mut indices) = (vec![dynamics.start()], HashMap::from([(dynamics.start(), 0)]));
    let (mut pair_starts, mut pair_actions, mut row_starts) = (vec![0], Vec::new(), vec![0]);
    let mut rows = Rows::default();
    while let Some(state) = states.get(pair_starts.len() - 1).cloned() {
        for action in actions.iter().enumerate().filter(|(_, action)| dynamics.allows(&state, action)) {
            let pair = Pair { dynamics, state: (pair_starts.len() - 1, &state), action };
            rows.push(&pair, u32::MAX as usize, |Outcome { next, probability, .. }| {
                (*probability != 0.0).then_some(())?;
                Some(*indices.entry(next.clone()).or_insert_with(|| {
                    states.push(next.clone());
                    states.len() - 1
                }))
            })?;
            if states.len() > limit {
                return Err(ModelError::Endless { place: pair.place(), limit });
            }
            reserve("the model", &mut row_starts, 1)?;
            pair_actions.push(action.0 as u32);
            row_starts.push(rows.end);
        }
        pair_starts.push(pair_actions.len());
    }
    drop(indices);
    rows.resize(rows.end);
    let parts = Parts {
        states: names(states.iter().map(|state| dynamics.state_name(state)).collect()),
        actions: names(actions.iter().map(|action| dynamics.action_name(action)).collect()),
        pair_starts,
        pair_actions,
        row_starts,
        targets: rows.targets,
        probabilities: rows.probabilities,
        costs: Costs::PerTransition(rows.costs),
        objective: dynamics.objective(),
        timing: Timing::Stationary,
        start: Some(0.into()),
        geometry: None,
    };
    Ok((parts.try_into()?, states))
}
