//! The linear system `leakᵢ xᵢ + Σⱼ wᵢⱼ (xᵢ − xⱼ) = dᵢ`, with no negative weight or leak.

use super::chain::Chain;
use super::domain::Domain;

#[derive(Clone, Default)]
pub(crate) struct System {
    starts: Vec<usize>,
    targets: Vec<u32>,
    weights: Vec<f64>,
    pub leaks: Vec<f64>,
    /// Whether every row has the same leak, so that adding a constant to `d` adds one to `x`.
    pub is_closed: bool,
}

impl System {
    pub fn clear(&mut self) {
        self.starts.clear();
        self.starts.push(0);
        self.targets.clear();
        self.weights.clear();
        self.leaks.clear();
        self.is_closed = true;
    }

    /// Adds an entry to the open row. A self-loop plays no part.
    #[inline(always)]
    pub fn push(&mut self, target: usize, weight: f64) {
        if target != self.leaks.len() {
            self.targets.push(target as u32);
            self.weights.push(weight);
        }
    }

    #[inline(always)]
    pub fn close_row(&mut self, leak: f64) {
        self.is_closed &= self.leaks.first().is_none_or(|&first| first == leak);
        self.starts.push(self.targets.len());
        self.leaks.push(leak);
    }

    /// The system for a correction to the values of `chain`. What leaves the domain leaks.
    pub fn load(&mut self, chain: &Chain, domain: &Domain, discount: f64, leak: f64) {
        let (nodes, entries) = (domain.len(), chain.entry_count());
        self.starts.resize(nodes + 1, 0);
        self.leaks.resize(nodes, 0.0);
        self.targets.resize(entries, 0);
        self.weights.resize(entries, 0.0);
        let (targets, weights, mut end) = (&mut self.targets[..], &mut self.weights[..entries], 0);
        self.is_closed = domain.pinned.is_empty();
        for (node, (own_end, own_leak)) in self.starts[1..].iter_mut().zip(&mut self.leaks).enumerate() {
            if domain.is_pinned(node) {
                (*own_end, *own_leak) = (end, 1.0);
                continue;
            }
            let mut leaving = 0.0;
            for (target, weight) in chain.entries(node) {
                match domain.node(target) {
                    Some(other) => {
                        (targets[end], weights[end]) = (other as u32, discount * weight);
                        end += usize::from(other != node);
                    }
                    None => leaving += weight,
                }
            }
            self.is_closed &= leaving == 0.0;
            (*own_end, *own_leak) = (end, leak + discount * leaving);
        }
        self.targets.truncate(end);
        self.weights.truncate(end);
    }

    pub fn len(&self) -> usize {
        self.leaks.len()
    }

    /// The entries and the rows, which the work of one pass follows.
    pub fn size(&self) -> usize {
        self.targets.len() + self.len()
    }

    /// The targets of all rows.
    pub fn targets(&self) -> &[u32] {
        &self.targets
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> (&[u32], &[f64]) {
        let range = self.starts[index]..self.starts[index + 1];
        (&self.targets[range.clone()], &self.weights[range])
    }

    #[inline(always)]
    pub fn entries(&self, index: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let (targets, weights) = self.row(index);
        targets.iter().map(|&target| target as usize).zip(weights.iter().copied())
    }

    /// The left side of row `index`, at `x + constant`.
    #[inline]
    pub fn apply(&self, index: usize, x: &[f64], constant: f64) -> f64 {
        let flow: f64 = self.entries(index).map(|(target, weight)| weight * (x[index] - x[target])).sum();
        self.leaks[index] * (x[index] + constant) + flow
    }
}
