//! Features of the states in a box. Each has `‖φ‖₂ ≤ 1`, which default step sizes assume.

use std::f64::consts::PI;

use rmdp_core::memory::ensure_fits;
use rmdp_core::simulator::Features;
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_COUNT, check_count, check_product};
use crate::{EnvError, Region};

const ENTRY_BYTES: f64 = size_of::<(usize, f64)>() as f64;

/// Tile coding: the cell of the state in each of several shifted grids.
///
/// Grid `k` of `n` is shifted along axis `i` by the fractional part of `(2i + 1) k / n` tiles, so
/// that the shifts do not line up on the diagonal. A power of two for `n` keeps them distinct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tiles<const N: usize> {
    region: Region<N>,
    tilings: usize,
    tiles: usize,
}

impl<const N: usize> Tiles<N> {
    /// `tilings` grids whose tiles are `1 / tiles` of each side. A shifted grid needs one more tile
    /// on each axis, so the dimension is `tilings (tiles + 1)ᴺ`.
    ///
    /// # Errors
    /// If a count is 0, or there are too many features.
    pub fn new(region: Region<N>, tilings: usize, tiles: usize) -> Result<Self, EnvError> {
        check_count("tilings", tilings, 1..=MAX_COUNT)?;
        check_count("tiles", tiles, 1..=MAX_COUNT - 1)?;
        check_product("features", [tiles + 1; N].into_iter().chain([tilings]))?;
        ensure_fits("the features", tilings as f64 * ENTRY_BYTES)?;
        Ok(Self { region, tilings, tiles })
    }
}

impl<const N: usize> Features<[f64; N]> for Tiles<N> {
    fn dimension(&self) -> usize {
        self.tilings * (self.tiles + 1).pow(N as u32)
    }

    fn write(&self, state: &[f64; N], out: &mut Vec<(usize, f64)>) {
        let (unit, height) = (self.region.unit(state), (self.tilings as f64).sqrt().recip());
        let tile = |tiling: usize| {
            unit.iter().enumerate().fold(tiling, |index, (axis, unit)| {
                let shift = ((2 * axis + 1) * tiling % self.tilings) as f64 / self.tilings as f64;
                index * (self.tiles + 1) + (unit * self.tiles as f64 + shift) as usize
            })
        };
        out.clear();
        out.extend((0..self.tilings).map(|tiling| (tile(tiling), height)));
    }
}

/// The Fourier basis `cos(π c·x) / √d`, for `c` in `{0, …, order}ᴺ` and the box scaled to `[0, 1]ᴺ`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fourier<const N: usize> {
    region: Region<N>,
    order: usize,
}

impl<const N: usize> Fourier<N> {
    /// The basis of dimension `d = (order + 1)ᴺ`.
    ///
    /// # Errors
    /// If `order` is 0, or there are too many features.
    pub fn new(region: Region<N>, order: usize) -> Result<Self, EnvError> {
        check_count("order", order, 1..=MAX_COUNT - 1)?;
        ensure_fits("the features", check_product("features", [order + 1; N])? as f64 * ENTRY_BYTES)?;
        Ok(Self { region, order })
    }
}

impl<const N: usize> Features<[f64; N]> for Fourier<N> {
    fn dimension(&self) -> usize {
        (self.order + 1).pow(N as u32)
    }

    fn write(&self, state: &[f64; N], out: &mut Vec<(usize, f64)>) {
        out.clear();
        out.push((0, 0.0));
        // Each axis multiplies the list of phases by its frequencies, the first running fastest.
        for unit in self.region.unit(state) {
            let block = out.len();
            for index in block..block * (self.order + 1) {
                out.push((index, out[index - block].1 + PI * unit));
            }
        }
        let height = (out.len() as f64).sqrt().recip();
        out.iter_mut().for_each(|(_, phase)| *phase = height * phase.cos());
    }
}

/// The coordinates, with the box scaled to `[-1, 1]ᴺ`, and then a constant 1, all over `√(N + 1)`.
/// This is the input for a network, or for a linear policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaled<const N: usize> {
    region: Region<N>,
}

impl<const N: usize> Scaled<N> {
    /// Coordinates relative to `region`.
    pub fn new(region: Region<N>) -> Self {
        Self { region }
    }
}

impl<const N: usize> Features<[f64; N]> for Scaled<N> {
    fn dimension(&self) -> usize {
        N + 1
    }

    fn write(&self, state: &[f64; N], out: &mut Vec<(usize, f64)>) {
        let height = ((N + 1) as f64).sqrt().recip();
        out.clear();
        out.extend(self.region.unit(state).map(|unit| height * (2.0 * unit - 1.0)).into_iter().enumerate());
        out.push((N, height));
    }
}
