//! The seam under the solvers, behind which threads and processes divide the states.
//!
//! Every process holds all the values, and the rows of its own range of states only. It works on that
//! range, in parts that its threads share, and the processes then exchange their results. All of them
//! see the same numbers from there on, so the same solver runs on each and takes the same turns.

use std::ops::Range;

use rayon::prelude::*;

/// The processes of a distributed solve, as one of them sees them. See
/// [`Problem::on_cluster`](crate::Problem::on_cluster).
pub trait Cluster: Sync {
    /// This process's states. In order of rank, the ranges tile all the states; some may be empty.
    fn states(&self) -> Range<usize>;

    /// Every process's `part`, end to end in order of rank. All of them call this together, each
    /// from the thread that called [`Solver::solve`](crate::Solver::solve).
    fn concatenate(&self, part: &[f64]) -> Vec<f64>;
}

/// The threads of a cluster, or of a process on its own, for which every exchange is free.
#[derive(Clone, Copy, Default)]
pub(crate) struct Workers<'a>(Option<(&'a dyn Cluster, usize, usize)>);

impl<'a> Workers<'a> {
    pub fn on(cluster: &'a dyn Cluster) -> Self {
        let states = cluster.states();
        Self(Some((cluster, states.start, states.end)))
    }

    pub fn is_alone(self) -> bool {
        self.0.is_none()
    }

    /// Whether this process has the rows of `state`.
    #[inline]
    pub fn owns(self, state: usize) -> bool {
        self.0.is_none_or(|(_, start, end)| (start..end).contains(&state))
    }

    /// The result of `work` on each of `parts`, in their order.
    pub fn map<P: Send, T: Send>(self, parts: Vec<P>, work: impl Fn(P) -> T + Send + Sync) -> Vec<T> {
        if parts.len() > 1 {
            parts.into_par_iter().map(work).collect()
        } else {
            parts.into_iter().map(work).collect()
        }
    }

    /// Replaces each entry of `numbers`, which has one for each of the ascending `states`, by its owner's.
    pub fn share(self, states: impl Iterator<Item = usize>, numbers: &mut [f64]) {
        if let Some((cluster, ..)) = self.0 {
            let own: Vec<f64> =
                states.zip(&*numbers).filter(|&(state, _)| self.owns(state)).map(|(_, &x)| x).collect();
            numbers.copy_from_slice(&cluster.concatenate(&own));
        }
    }

    /// The sparse row of each of the ascending `states`, from its owner. `None` for a process on its own.
    pub fn share_rows<I: Iterator<Item = (usize, f64)>>(
        self,
        states: impl Iterator<Item = usize>,
        row: impl Fn(usize) -> I,
    ) -> Option<Vec<Vec<(usize, f64)>>> {
        let (cluster, ..) = self.0?;
        let mut part = Vec::new();
        for (index, _) in states.enumerate().filter(|&(_, state)| self.owns(state)) {
            part.push(row(index).count() as f64);
            part.extend(row(index).flat_map(|(column, weight)| [column as f64, weight]));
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
        let all = self.0.map(|(cluster, ..)| cluster.concatenate(&numbers)).unwrap_or_default();
        std::array::from_fn(|i| all.iter().skip(i).step_by(N).copied().fold(numbers[i], f64::max))
    }

    /// The total of `count` over the processes.
    pub fn sum(self, count: u64) -> u64 {
        self.0.map_or(count, |(cluster, ..)| cluster.concatenate(&[count as f64]).iter().sum::<f64>() as u64)
    }

    /// Whether `holds` on some process.
    pub fn any(self, holds: bool) -> bool {
        self.max([f64::from(holds)]) == [1.0]
    }
}
