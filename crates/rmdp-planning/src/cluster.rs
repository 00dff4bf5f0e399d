//! One solve spread over several processes.
//!
//! Every process holds all the values, and the rows of its own range of states only. A sweep backs
//! up that range, and the processes then exchange their results. All of them see the same numbers
//! from there on, so the ordinary solver loop runs on each and takes the same turns.

use std::ops::Range;

use crate::vector::Span;

/// The processes of a distributed solve, as one of them sees them. See
/// [`Problem::on_cluster`](crate::Problem::on_cluster).
pub trait Cluster: Sync {
    /// This process's states. In order of rank, the ranges tile all the states; some may be empty.
    fn states(&self) -> Range<usize>;

    /// Every process's `part`, end to end in order of rank. All of them call this together, each
    /// from the thread that called [`Solver::solve`](crate::Solver::solve).
    fn concatenate(&self, part: &[f64]) -> Vec<f64>;
}

/// A cluster, or a process on its own, for which every exchange is free.
#[derive(Clone, Copy, Default)]
pub(crate) struct Peers<'a>(pub Option<&'a dyn Cluster>);

impl Peers<'_> {
    /// Overwrites the other processes' states in `values` with their results.
    pub fn share(self, values: &mut [f64]) {
        if let Some(cluster) = self.0 {
            let whole = cluster.concatenate(&values[cluster.states()]);
            values.copy_from_slice(&whole);
        }
    }

    /// As [`share`](Self::share), for one number in each state's record.
    pub fn share_field<T>(self, records: &mut [T], field: impl Fn(&mut T) -> &mut f64) {
        if let Some(cluster) = self.0 {
            let part: Vec<f64> = records[cluster.states()].iter_mut().map(|record| *field(record)).collect();
            records.iter_mut().zip(cluster.concatenate(&part)).for_each(|(record, x)| *field(record) = x);
        }
    }

    /// Replaces each state's sparse row by its owner's. `None` for a process on its own.
    pub fn share_rows<I: Iterator<Item = (usize, f64)>>(
        self,
        row: impl Fn(usize) -> I,
    ) -> Option<Vec<Vec<(usize, f64)>>> {
        let cluster = self.0?;
        let mut part = Vec::new();
        for state in cluster.states() {
            part.push(row(state).count() as f64);
            part.extend(row(state).flat_map(|(index, weight)| [index as f64, weight]));
        }
        let (whole, mut rows) = (cluster.concatenate(&part), Vec::new());
        let mut rest = &whole[..];
        while let Some((&len, tail)) = rest.split_first() {
            let (entries, tail) = tail.split_at(2 * len as usize);
            rows.push(entries.chunks(2).map(|entry| (entry[0] as usize, entry[1])).collect());
            rest = tail;
        }
        Some(rows)
    }

    /// The largest of each of `numbers` over the processes.
    pub fn max<const N: usize>(self, numbers: [f64; N]) -> [f64; N] {
        let all = self.0.map(|cluster| cluster.concatenate(&numbers)).unwrap_or_default();
        std::array::from_fn(|i| all.iter().skip(i).step_by(N).copied().fold(numbers[i], f64::max))
    }

    /// The span that covers every process's.
    pub fn cover(self, span: Span) -> Span {
        let [low, high] = self.max([-span.low, span.high]);
        Span { low: -low, high }
    }

    /// Whether `holds` on every process.
    pub fn all(self, holds: bool) -> bool {
        self.max([f64::from(!holds)]) == [0.0]
    }
}
