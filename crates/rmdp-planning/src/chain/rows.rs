//! Sparse rows that are written one after another.

/// Compressed rows of non-negative weights. A row may name a target more than once.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    starts: Vec<usize>,
    targets: Vec<u32>,
    weights: Vec<f64>,
}

impl Rows {
    pub fn new() -> Self {
        Self { starts: vec![0], targets: Vec::new(), weights: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.starts.truncate(1);
        self.targets.clear();
        self.weights.clear();
    }

    /// Makes room in empty rows. Growing by doubling would touch twice the memory.
    pub fn reserve(&mut self, rows: usize, entries: usize) {
        self.starts.reserve_exact(rows);
        self.targets.reserve_exact(entries);
        self.weights.reserve_exact(entries);
    }

    /// The number of weights in all rows.
    pub fn entry_count(&self) -> usize {
        self.targets.len()
    }

    /// Adds `share` times a distribution to the open row.
    #[inline]
    pub fn add(&mut self, share: f64, targets: &[u32], listed: &[f64], unlisted: &[(u32, f64)]) {
        self.targets.extend_from_slice(targets);
        self.weights.extend(listed.iter().map(|q| share * q));
        unlisted.iter().for_each(|&(target, q)| self.push(target, share * q));
    }

    /// Adds one weight to the open row.
    #[inline]
    pub fn push(&mut self, target: u32, weight: f64) {
        self.targets.push(target);
        self.weights.push(weight);
    }

    /// Adds the `weight`, if there is any, with which `state` stays where it is.
    #[inline]
    pub fn wait(&mut self, state: usize, weight: f64) {
        if weight > 0.0 {
            self.push(state as u32, weight);
        }
    }

    /// Closes the open row.
    #[inline]
    pub fn close(&mut self) {
        self.starts.push(self.targets.len());
    }

    /// Closes the row of `state`, as a self-loop if nothing was added.
    #[inline]
    pub fn finish(&mut self, state: usize) {
        if self.starts.last() == Some(&self.targets.len()) {
            self.push(state as u32, 1.0);
        }
        self.close();
    }

    #[inline]
    pub fn row(&self, index: usize) -> (&[u32], &[f64]) {
        let range = self.starts[index]..self.starts[index + 1];
        (&self.targets[range.clone()], &self.weights[range])
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&[u32], &[f64])> {
        self.starts.windows(2).map(|ends| (&self.targets[ends[0]..ends[1]], &self.weights[ends[0]..ends[1]]))
    }
}
