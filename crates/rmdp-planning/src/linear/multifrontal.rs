//! Elimination in a fill-reducing order, on small dense matrices (Duff and Reid's multifrontal method).
//!
//! A front has a row and a column for each of its states, and a last column for the leaks. The diagonal
//! is never formed: a pivot is the sum of the rest of its row.

use super::front::eliminate;
use super::symbolic::{Front, Ordering};
use super::system::System;
use crate::graph::Adjacency;

pub(super) struct Multifrontal {
    fronts: Vec<Front>,
    /// The front of each place's pivot.
    owners: Vec<u32>,
    /// The fronts that pass their remainders on to each.
    children: Adjacency,
    /// For each front its pivots' rows, and then the pivots' columns of its other rows.
    factors: Vec<f64>,
}

impl Multifrontal {
    pub fn new(ordering: &Ordering) -> Self {
        let fronts = ordering.fronts();
        let owners: Vec<u32> =
            (0..).zip(&fronts).flat_map(|(index, front)| front.pivots.clone().map(move |_| index)).collect();
        let children = Adjacency::grouped(fronts.len(), |lists| {
            for (index, front) in (0..).zip(&fronts) {
                front
                    .boundary
                    .first()
                    .into_iter()
                    .for_each(|&parent| lists.add(owners[parent as usize] as usize, index));
            }
        });
        Self { fronts, owners, children, factors: Vec::new() }
    }

    /// Factorises `system`, unless it has an entry outside the pattern.
    pub fn factorize(&mut self, ordering: &Ordering, system: &System) -> bool {
        let places = &ordering.places;
        let entries = |state: usize| {
            system.entries(state).map(move |(target, weight)| (places[state], places[target], weight))
        };
        let entries: Vec<_> = (0..system.len()).flat_map(entries).collect();
        let by_front = Adjacency::grouped(self.fronts.len(), |lists| {
            (0..).zip(&entries).for_each(|(index, &(row, column, _))| {
                lists.add(self.owners[row.min(column) as usize] as usize, index)
            });
        });
        // For each place, the last front to have it and its index there.
        let mut slots = vec![(usize::MAX, 0); system.len()];
        let (mut matrix, mut columns, mut remainders) =
            (Vec::new(), Vec::new(), vec![Vec::new(); self.fronts.len()]);
        self.factors.clear();
        self.factors.reserve_exact(self.fronts.iter().map(stored).sum());
        for (index, front) in self.fronts.iter().enumerate() {
            let (pivots, width) = (front.pivots.len(), front.size() + 1);
            front.places().enumerate().for_each(|(slot, place)| slots[place] = (index, slot));
            matrix.clear();
            matrix.resize(front.size() * width, 0.0);
            for &entry in by_front.of(index) {
                let (row, column, weight) = entries[entry as usize];
                let [(row_front, row), (column_front, column)] =
                    [row, column].map(|place| slots[place as usize]);
                if (row_front, column_front) != (index, index) {
                    return false;
                }
                matrix[row * width + column] += weight;
            }
            for (row, place) in matrix.chunks_exact_mut(width).zip(front.pivots.clone()) {
                row[width - 1] = system.leaks[ordering.order[place] as usize];
            }
            for &child in self.children.of(index) {
                columns.clear();
                columns.extend(
                    self.fronts[child as usize].boundary.iter().map(|&place| slots[place as usize].1),
                );
                columns.push(width - 1);
                let remainder: Vec<f64> = std::mem::take(&mut remainders[child as usize]);
                for (source, &row) in remainder.chunks_exact(columns.len()).zip(&columns) {
                    let row = &mut matrix[row * width..][..width];
                    columns.iter().zip(source).for_each(|(&column, weight)| row[column] += weight);
                }
            }
            eliminate(&mut matrix, width, pivots);
            let (own, rest) = matrix.split_at(pivots * width);
            self.factors.extend_from_slice(own);
            remainders[index].reserve_exact(front.boundary.len() * (width - pivots));
            for row in rest.chunks_exact(width) {
                self.factors.extend_from_slice(&row[..pivots]);
                remainders[index].extend_from_slice(&row[pivots..]);
            }
        }
        true
    }

    /// Each front with its pivots' rows and its other rows.
    fn blocks(&self) -> Vec<(&Front, &[f64], &[f64])> {
        let mut rest = &self.factors[..];
        let blocks = self.fronts.iter().map(|front| {
            let own;
            (own, rest) = rest.split_at(stored(front));
            let (upper, lower) = own.split_at(front.pivots.len() * (front.size() + 1));
            (front, upper, lower)
        });
        blocks.collect()
    }

    /// Replaces `d` by the solution. If `split`, its last entry is returned, and taken from them all.
    pub fn solve(&self, ordering: &Ordering, d: &mut [f64], split: bool) -> f64 {
        let mut x: Vec<f64> = ordering.order.iter().map(|&state| d[state as usize]).collect();
        let (blocks, mut local) = (self.blocks(), Vec::new());
        for &(front, upper, lower) in &blocks {
            let (own, later) = x[front.pivots.start..].split_at_mut(front.pivots.len());
            for (index, row) in upper.chunks_exact(front.size() + 1).enumerate() {
                own[index] = (own[index] + dot(row, &own[..index])) / row[index];
            }
            for (row, &place) in lower.chunks_exact(own.len()).zip(&front.boundary) {
                later[place as usize - front.pivots.end] += dot(row, own);
            }
        }
        // All of the last pivot leaks, so its entry is its solution.
        let constant = if split { x[x.len() - 1] } else { 0.0 };
        for &(front, upper, _) in blocks.iter().rev() {
            local.clear();
            local.extend(front.places().map(|place| x[place]).chain([-constant]));
            for (index, row) in upper.chunks_exact(local.len()).enumerate().rev() {
                local[index] += dot(&row[index + 1..], &local[index + 1..]);
            }
            x[front.pivots.clone()].copy_from_slice(&local[..front.pivots.len()]);
        }
        ordering.order.iter().zip(x).for_each(|(&state, x)| d[state as usize] = x);
        constant
    }

    /// Replaces `d` by the solution of the transposed system.
    pub fn solve_transposed(&self, ordering: &Ordering, d: &mut [f64]) {
        let mut x: Vec<f64> = ordering.order.iter().map(|&state| d[state as usize]).collect();
        let blocks = self.blocks();
        for &(front, upper, _) in &blocks {
            for (index, row) in upper.chunks_exact(front.size() + 1).enumerate() {
                let own = x[front.pivots.start + index];
                front.places().zip(row).skip(index + 1).for_each(|(place, weight)| x[place] += weight * own);
            }
        }
        for &(front, upper, lower) in blocks.iter().rev() {
            for (row, &place) in lower.chunks_exact(front.pivots.len()).zip(&front.boundary) {
                let later = x[place as usize];
                x[front.pivots.clone()].iter_mut().zip(row).for_each(|(x, weight)| *x += weight * later);
            }
            let own = &mut x[front.pivots.clone()];
            for (index, row) in upper.chunks_exact(front.size() + 1).enumerate().rev() {
                own[index] /= row[index];
                (0..index).for_each(|earlier| own[earlier] += row[earlier] * own[index]);
            }
        }
        ordering.order.iter().zip(x).for_each(|(&state, x)| d[state as usize] = x);
    }
}

/// The entries that a front leaves in the factors.
fn stored(front: &Front) -> usize {
    front.pivots.len() * (front.size() + 1 + front.boundary.len())
}

/// Over the length of `x`.
#[inline(always)]
fn dot(row: &[f64], x: &[f64]) -> f64 {
    rmdp_core::kernel::dot(&row[..x.len()], x)
}
