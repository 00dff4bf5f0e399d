//! Whether the radius pays for moving all mass off some states, each to the nearest one that is allowed.

use super::{LONGEST_SCAN, Wasserstein};
use crate::sets::avoid::affords;
use crate::sets::{Forbidden, Row, Support};

pub(super) fn avoid(
    set: &Wasserstein,
    radius: f64,
    row: &Row<'_>,
    forbidden: &Forbidden<'_>,
    possible: &mut [bool],
) -> Option<Support> {
    // Outcomes that share a state keep their proportions, so they are all avoided or none is.
    let mut start = 0;
    for group in row.targets.chunk_by(|a, b| a == b) {
        let members = start..start + group.len();
        let is_empty = row.nominal[members.clone()].iter().all(|&p| p == 0.0);
        let counts = |index: usize| is_empty || row.nominal[index] > 0.0;
        let allowed = !members.clone().any(|index| counts(index) && forbidden.listed[index]);
        members.for_each(|index| possible[index] = allowed && counts(index));
        start += group.len();
    }
    let jumps = set.support == Support::Full && !row.values.is_empty();
    let is_allowed = |state: u32| {
        let group = row.targets.partition_point(|&other| other < state)
            ..row.targets.partition_point(|&other| other <= state);
        if group.is_empty() {
            jumps && !(forbidden.unlisted)(state as usize)
        } else {
            possible[group].contains(&true)
        }
    };

    let (len, mut spent) = (row.targets.len(), 0.0);
    for index in (0..len).filter(|&index| row.nominal[index] > 0.0 && !possible[index]) {
        let (source, mass) = (row.targets[index] as usize, row.nominal[index]);
        let mut nearest = 2.0 * radius * mass.powf(-set.order.recip());
        if len <= LONGEST_SCAN {
            let refuges = row.targets.iter().zip(possible.iter()).filter(|(_, possible)| **possible);
            nearest = refuges
                .fold(nearest, |least, (&state, _)| least.min(set.geometry.distance(source, state as usize)));
        }
        if jumps || len > LONGEST_SCAN {
            search(set, 0, source, &is_allowed, &mut nearest);
        }
        spent += mass * (nearest / radius).powf(set.order);
        if !affords(1.0, spent, len) {
            return None;
        }
    }
    Some(if jumps { Support::Full } else { Support::Listed })
}

/// Lowers `nearest` to the distance from `source` to any allowed state of the tree's `node`.
fn search(
    set: &Wasserstein,
    node: usize,
    source: usize,
    is_allowed: &impl Fn(u32) -> bool,
    nearest: &mut f64,
) {
    let Some(split) = set.tree.nodes[node].split else {
        for &state in
            set.tree.states[set.tree.nodes[node].members.clone()].iter().filter(|&&state| is_allowed(state))
        {
            *nearest = nearest.min(set.geometry.distance(source, state as usize));
        }
        return;
    };
    let beyond = set.geometry.point(source)[split.axis] - split.at;
    let (near, far) = if beyond < 0.0 { (node + 1, split.upper) } else { (split.upper, node + 1) };
    search(set, near, source, is_allowed, nearest);
    if beyond.abs() < *nearest {
        search(set, far, source, is_allowed, nearest);
    }
}
