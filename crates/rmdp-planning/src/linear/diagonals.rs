//! The chain of a lattice by its diagonals, so that a product with it gathers nothing.

use rmdp_core::kernel::vectorized;

use super::column::{Column, LANES};

/// The states of a product that stay in the first cache while each diagonal is added.
const STRIP: usize = 1024;

#[derive(Default)]
pub(super) struct Diagonals {
    /// The weights of the moves by each offset, and last of those to the `hub`.
    offsets: Vec<isize>,
    weights: Vec<Vec<f32>>,
    /// The state that nature jumps to, if it does.
    hub: Option<u32>,
    /// All other entries, as slot, target and weight.
    strays: Vec<(u32, u32, f32)>,
}

impl Diagonals {
    /// Takes the `columns` of the rows from the state `first` on, `width` to a tile.
    pub fn load(
        &mut self,
        (columns, width): (&[Column], usize),
        first: usize,
        offsets: &[isize],
        hub: Option<u32>,
    ) {
        offsets.clone_into(&mut self.offsets);
        self.weights.resize_with(offsets.len() + usize::from(hub.is_some()), Vec::new);
        self.weights.iter_mut().for_each(|weights| weights.resize(columns.len() / width * LANES, 0.0));
        self.hub = hub;
        self.strays.clear();
        vectorized(
            #[inline(always)]
            || {
                let mut left = vec![[0.0; LANES]; width];
                for (slot, tile) in (0..).step_by(LANES).zip(columns.chunks_exact(width)) {
                    let own: [u32; LANES] = std::array::from_fn(|lane| (first + slot + lane) as u32);
                    left.iter_mut().zip(tile).for_each(|(left, column)| *left = column.weights);
                    take(tile, &mut left, own);
                    for (index, weights) in self.weights.iter_mut().enumerate() {
                        let mut targets = [hub.unwrap_or(0); LANES];
                        if let Some(&offset) = offsets.get(index) {
                            (0..LANES).for_each(|lane| targets[lane] = own[lane].wrapping_add(offset as u32));
                        }
                        weights[slot..slot + LANES].copy_from_slice(&take(tile, &mut left, targets));
                    }
                    for (column, left) in tile.iter().zip(&left) {
                        if left.iter().fold(0, |bits, weight| bits | weight.to_bits()) != 0 {
                            let lanes = (0..LANES).filter(|&lane| left[lane] != 0.0);
                            self.strays.extend(
                                lanes.map(|lane| ((slot + lane) as u32, column.targets[lane], left[lane])),
                            );
                        }
                    }
                }
            },
        );
    }

    /// Writes `Σ w (x(target) − x(state))` for the rows from the state `first` on.
    pub fn rises(&self, x: &[f32], first: usize, out: &mut [f32]) {
        vectorized(
            #[inline(always)]
            || {
                for (slot, out) in (0..).step_by(STRIP).zip(out.chunks_mut(STRIP)) {
                    let own = &x[first + slot..][..out.len()];
                    match self.hub.zip(self.weights.last()) {
                        None => out.fill(0.0),
                        Some((hub, weights)) => {
                            let (hub, entries) = (x[hub as usize], weights[slot..].iter().zip(own));
                            out.iter_mut()
                                .zip(entries)
                                .for_each(|(out, (weight, own))| *out = weight * (hub - own));
                        }
                    }
                    for (&offset, weights) in self.offsets.iter().zip(&self.weights) {
                        // The rows whose target would come before the first state have no weight here.
                        let start = (first + slot) as isize + offset;
                        let skipped = (-start).clamp(0, out.len() as isize) as usize;
                        let targets = x.get(start.max(0) as usize..).unwrap_or_default();
                        let entries = weights[slot + skipped..].iter().zip(targets).zip(&own[skipped..]);
                        for (out, ((weight, target), own)) in out[skipped..].iter_mut().zip(entries) {
                            *out += weight * (target - own);
                        }
                    }
                }
            },
        );
        for &(slot, target, weight) in &self.strays {
            out[slot as usize] += weight * (x[target as usize] - x[first + slot as usize]);
        }
    }
}

/// Takes from `left` the weights of a `tile`'s entries that go to each lane's target, and returns their sums.
#[inline(always)]
fn take(tile: &[Column], left: &mut [[f32; LANES]], targets: [u32; LANES]) -> [f32; LANES] {
    let mut sums = [0.0; LANES];
    for (column, left) in tile.iter().zip(left) {
        let mut own = *left;
        for lane in 0..LANES {
            let taken = if column.targets[lane] == targets[lane] { own[lane] } else { 0.0 };
            (sums[lane], own[lane]) = (sums[lane] + taken, own[lane] - taken);
        }
        *left = own;
    }
    sums
}
