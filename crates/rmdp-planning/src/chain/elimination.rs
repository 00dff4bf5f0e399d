//! Exact solution by eliminating one state at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::system::System;

/// Entries that elimination may touch: in any case, and for each entry of the system.
const WORK: (usize, usize) = (200_000_000, 30);

/// One state's elimination.
struct Pivot {
    state: usize,
    outflow: f64,
    /// Its row over the states that were still there.
    row: Vec<(u32, f64)>,
    /// The states that inherited that row, with their share of it.
    heirs: Vec<(u32, f64)>,
}

/// An LU factorisation of a system.
pub(super) struct Factors {
    pivots: Vec<Pivot>,
    /// The entries touched to make it.
    pub work: usize,
}

impl Factors {
    /// Factorises the system, or gives up once fill-in makes that too costly.
    ///
    /// The state with the fewest paths through it goes first, and its predecessors inherit its
    /// row. A pivot is the sum of what leaves the state, never 1 less what stays, so nothing
    /// cancels however slowly the chain leaks.
    pub fn new(system: &System) -> Option<Self> {
        const ABSENT: usize = usize::MAX;
        let mut leaks = system.leaks.clone();
        let n = leaks.len();
        let entries = |(targets, weights): (&[u32], &[f64])| {
            targets.iter().copied().zip(weights.iter().copied()).collect()
        };
        let mut rows: Vec<Vec<(u32, f64)>> = system.rows.iter().map(entries).collect();
        let mut sources = vec![Vec::new(); n];
        for (state, row) in rows.iter().enumerate() {
            row.iter().for_each(|&(target, _)| sources[target as usize].push(state));
        }
        let mut queue: BinaryHeap<_> =
            (0..n).map(|s| Reverse((sources[s].len() * rows[s].len(), s))).collect();
        let (budget, mut work) = (WORK.0 + WORK.1 * system.rows.entry_count(), 0);
        let (mut eliminated, mut pivots, mut slots) =
            (vec![false; n], Vec::with_capacity(n), vec![ABSENT; n]);

        while let Some(Reverse((queued_paths, state))) = queue.pop() {
            sources[state].retain(|&source| !eliminated[source]);
            let paths = sources[state].len() * rows[state].len();
            if paths > queued_paths {
                queue.push(Reverse((paths, state)));
                continue;
            }
            // This is the cheapest state left, and the others rarely get cheaper until the end.
            if work + paths * (n - pivots.len()) / 2 > budget {
                return None;
            }
            let mut row = std::mem::take(&mut rows[state]);
            let outflow = leaks[state] + row.iter().map(|&(_, weight)| weight).sum::<f64>();
            row.iter_mut().for_each(|(_, weight)| *weight /= outflow);
            leaks[state] /= outflow;
            let mut heirs = Vec::new();
            for source in std::mem::take(&mut sources[state]) {
                let heir = &mut rows[source];
                work += heir.len() + row.len();
                let share: f64 =
                    heir.extract_if(.., |entry| entry.0 as usize == state).map(|(_, weight)| weight).sum();
                heirs.push((source as u32, share));
                leaks[source] += share * leaks[state];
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
            eliminated[state] = true;
            pivots.push(Pivot { state, outflow, row, heirs });
        }
        Some(Self { pivots, work })
    }

    pub fn solve(&self, rhs: &[f64]) -> Vec<f64> {
        let mut x = rhs.to_vec();
        for Pivot { state, outflow, heirs, .. } in &self.pivots {
            x[*state] /= outflow;
            heirs.iter().for_each(|&(heir, share)| x[heir as usize] += share * x[*state]);
        }
        for Pivot { state, row, .. } in self.pivots.iter().rev() {
            x[*state] += row.iter().map(|&(target, weight)| weight * x[target as usize]).sum::<f64>();
        }
        x
    }
}
