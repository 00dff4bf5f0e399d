//! Exact solution by eliminating one state at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::system::System;

/// Entries that elimination may touch, in all and for each entry of the system.
const WORK: (usize, usize) = (4_000_000, 30);

/// Solves the system, or gives up once fill-in makes that too costly.
///
/// The state with the fewest paths through it goes first, and its predecessors inherit its row.
/// A pivot is the sum of what leaves the state, never 1 less what stays, so nothing cancels
/// however slowly the chain leaks.
pub(super) fn solve(system: &System, rhs: &[f64]) -> Option<Vec<f64>> {
    const ABSENT: usize = usize::MAX;
    let n = rhs.len();
    let (mut rhs, mut leaks) = (rhs.to_vec(), system.leaks.clone());
    let mut rows: Vec<Vec<(u32, f64)>> = system
        .rows
        .iter()
        .map(|(targets, weights)| targets.iter().copied().zip(weights.iter().copied()).collect())
        .collect();
    let mut sources = vec![Vec::new(); n];
    for (state, row) in rows.iter().enumerate() {
        row.iter().for_each(|&(target, _)| sources[target as usize].push(state));
    }
    let mut queue: BinaryHeap<_> =
        (0..n).map(|state| Reverse((sources[state].len() * rows[state].len(), state))).collect();
    let mut budget = WORK.0 + WORK.1 * system.rows.entry_count();
    let (mut eliminated, mut sequence, mut slots) = (vec![false; n], Vec::with_capacity(n), vec![ABSENT; n]);

    while let Some(Reverse((queued_paths, pivot))) = queue.pop() {
        sources[pivot].retain(|&source| !eliminated[source]);
        let paths = sources[pivot].len() * rows[pivot].len();
        if paths > queued_paths {
            queue.push(Reverse((paths, pivot)));
            continue;
        }
        // This is the cheapest state left, and the others rarely get cheaper until the end.
        if paths * (n - sequence.len()) > 4 * budget {
            return None;
        }
        let mut row = std::mem::take(&mut rows[pivot]);
        let outflow = leaks[pivot] + row.iter().map(|&(_, weight)| weight).sum::<f64>();
        row.iter_mut().for_each(|(_, weight)| *weight /= outflow);
        rhs[pivot] /= outflow;
        leaks[pivot] /= outflow;
        for source in std::mem::take(&mut sources[pivot]) {
            let heir = &mut rows[source];
            budget = budget.checked_sub(heir.len() + row.len())?;
            let share: f64 =
                heir.extract_if(.., |entry| entry.0 as usize == pivot).map(|(_, weight)| weight).sum();
            rhs[source] += share * rhs[pivot];
            leaks[source] += share * leaks[pivot];
            heir.iter().enumerate().for_each(|(slot, &(target, _))| slots[target as usize] = slot);
            for &(target, weight) in row.iter().filter(|&&(target, _)| target as usize != source) {
                match slots[target as usize] {
                    ABSENT => {
                        slots[target as usize] = heir.len();
                        heir.push((target, share * weight));
                        sources[target as usize].push(source);
                    }
                    slot => heir[slot].1 += share * weight,
                }
            }
            heir.iter().for_each(|&(target, _)| slots[target as usize] = ABSENT);
        }
        rows[pivot] = row;
        eliminated[pivot] = true;
        sequence.push(pivot);
    }
    for &state in sequence.iter().rev() {
        rhs[state] += rows[state].iter().map(|&(target, weight)| weight * rhs[target as usize]).sum::<f64>();
    }
    Some(rhs)
}
