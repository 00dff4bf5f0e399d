//! A row of probabilities and a cost for each of some states.

use std::ops::Range;

use crate::workers::Workers;

/// Rows that are written in any order. A row may name a target more than once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    spans: Vec<Range<usize>>,
    costs: Vec<f64>,
    targets: Vec<u32>,
    weights: Vec<f64>,
    /// The entries of the row that is being written. Those after it are spare.
    open: Range<usize>,
}

impl Rows {
    /// Makes room for this many rows, and about this many entries. Growing by doubling would touch twice
    /// the memory.
    pub fn reset(&mut self, rows: usize, entries: usize) {
        self.spans.clear();
        self.spans.resize(rows, 0..0);
        self.costs.resize(rows, 0.0);
        if self.targets.len() < entries {
            (self.targets, self.weights) = (vec![0; entries], vec![0.0; entries]);
        }
        self.open = 0..0;
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Makes room for `length` entries as the row of `slot`, for the caller to fill in. No row may be open.
    #[inline(always)]
    pub fn set(&mut self, slot: usize, length: usize, cost: f64) -> (&mut [u32], &mut [f64]) {
        let mut start = self.spans[slot].start;
        if length > self.spans[slot].end - start {
            start = self.open.end;
            self.open = start + length..start + length;
            if start + length > self.targets.len() {
                self.grow(start + start / 4 + length);
            }
        }
        (self.spans[slot], self.costs[slot]) = (start..start + length, cost);
        (&mut self.targets[start..start + length], &mut self.weights[start..start + length])
    }

    /// Adds `count` entries to the open row, for the caller to fill in.
    #[inline(always)]
    pub fn extend(&mut self, count: usize) -> (&mut [u32], &mut [f64]) {
        let entries = self.open.end..self.open.end + count;
        if entries.end > self.targets.len() {
            self.grow(entries.end + entries.end / 4);
        }
        self.open.end = entries.end;
        (&mut self.targets[entries.clone()], &mut self.weights[entries])
    }

    #[cold]
    fn grow(&mut self, entries: usize) {
        self.targets.reserve_exact(entries - self.targets.len());
        self.weights.reserve_exact(entries - self.weights.len());
        self.targets.resize(entries, 0);
        self.weights.resize(entries, 0.0);
    }

    #[inline(always)]
    pub fn push(&mut self, target: u32, weight: f64) {
        let (targets, weights) = self.extend(1);
        (targets[0], weights[0]) = (target, weight);
    }

    /// Adds up the neighbours in the open row that have one target.
    pub fn merge(&mut self) {
        let (targets, weights) = (&mut self.targets[self.open.clone()], &mut self.weights[self.open.clone()]);
        let (mut kept, mut sum) = (0, 0.0);
        for entry in 0..targets.len() {
            sum += weights[entry];
            if targets.get(entry + 1) != Some(&targets[entry]) {
                (targets[kept], weights[kept]) = (targets[entry], sum);
                (kept, sum) = (kept + 1, 0.0);
            }
        }
        self.open.end = self.open.start + kept;
    }

    /// Makes the open row that of `slot`, in place of any before it.
    #[inline(always)]
    pub fn close(&mut self, slot: usize, cost: f64) {
        if slot >= self.len() {
            self.spans.resize(slot + 1, 0..0);
            self.costs.resize(slot + 1, 0.0);
        }
        let (span, open) = (&mut self.spans[slot], self.open.clone());
        if open.end - open.start <= span.end - span.start {
            for (to, from) in (span.start..).zip(open.clone()) {
                (self.targets[to], self.weights[to]) = (self.targets[from], self.weights[from]);
            }
            (span.end, self.open.end) = (span.start + open.len(), open.start);
        } else {
            (self.open.start, *span) = (open.end, open);
        }
        self.costs[slot] = cost;
    }

    #[inline(always)]
    pub fn row(&self, slot: usize) -> (&[u32], &[f64]) {
        (&self.targets[self.spans[slot].clone()], &self.weights[self.spans[slot].clone()])
    }

    #[inline(always)]
    pub fn cost(&self, slot: usize) -> f64 {
        self.costs[slot]
    }
}

/// Rows in parts, which are the units of work for threads.
#[derive(Clone, Default)]
pub(crate) struct Chain {
    pub parts: Vec<Rows>,
    /// Each part has two to the power of this many rows.
    shift: u32,
}

impl Chain {
    /// Prepares for this many rows, in parts of a length that is a power of two.
    pub fn reset(&mut self, rows: usize, part_length: usize, entries_per_row: f64) {
        self.shift = part_length.trailing_zeros();
        self.parts.resize_with(rows.div_ceil(part_length), Rows::default);
        for (index, part) in self.parts.iter_mut().enumerate() {
            let rows = part_length.min(rows - index * part_length);
            part.reset(rows, (rows as f64 * entries_per_row) as usize);
        }
    }

    /// At least the number of entries.
    pub fn entry_count(&self) -> usize {
        self.parts.iter().map(|part| part.open.end).sum()
    }

    #[inline(always)]
    pub fn part_length(&self) -> usize {
        1 << self.shift
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> (&[u32], &[f64]) {
        self.parts[index >> self.shift].row(index & (self.part_length() - 1))
    }

    #[inline(always)]
    pub fn entries(&self, index: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let (targets, weights) = self.row(index);
        targets.iter().map(|&target| target as usize).zip(weights.iter().copied())
    }

    #[inline(always)]
    pub fn cost(&self, index: usize) -> f64 {
        self.parts[index >> self.shift].cost(index & (self.part_length() - 1))
    }

    pub fn set_cost(&mut self, index: usize, cost: f64) {
        let slot = index & (self.part_length() - 1);
        self.parts[index >> self.shift].costs[slot] = cost;
    }

    pub fn replace(&mut self, index: usize, (targets, weights): (&[u32], &[f64]), cost: f64) {
        let slot = index & (self.part_length() - 1);
        let part = &mut self.parts[index >> self.shift];
        let entries = part.set(slot, targets.len(), cost);
        entries.0.copy_from_slice(targets);
        entries.1.copy_from_slice(weights);
    }

    /// Fills in the rows of the other processes among `states`.
    pub fn gather(&mut self, workers: Workers<'_>, states: &[u32]) {
        let row = |index| std::iter::once((0, self.cost(index))).chain(self.entries(index));
        let Some(rows) = workers.share_rows(states.iter().map(|&state| state as usize), row) else { return };
        self.reset(rows.len(), self.part_length(), 0.0);
        for (index, row) in rows.iter().enumerate() {
            let (targets, weights): (Vec<_>, Vec<_>) =
                row[1..].iter().map(|&(target, q)| (target as u32, q)).unzip();
            self.replace(index, (&targets, &weights), row[0].1);
        }
    }
}
