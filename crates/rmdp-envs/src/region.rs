//! A box of continuous states.

use rand::distr::Distribution;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::EnvError;

/// A box in `N` dimensions. As a [`Distribution`] it is uniform.
///
/// Grids and features over a box treat a state outside it as the nearest one inside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(f64, f64)>", into = "Vec<(f64, f64)>")]
pub struct Region<const N: usize> {
    sides: [(f64, f64); N],
}

impl<const N: usize> Region<N> {
    /// The box between two corners.
    ///
    /// # Errors
    /// Unless every side has a positive, finite length.
    pub fn new(low: [f64; N], high: [f64; N]) -> Result<Self, EnvError> {
        low.into_iter().zip(high).collect::<Vec<_>>().try_into()
    }

    /// The coordinates of `state` when the box is scaled to `[0, 1]ᴺ`.
    #[inline]
    pub(crate) fn unit(&self, state: &[f64; N]) -> [f64; N] {
        std::array::from_fn(|axis| {
            let (low, high) = self.sides[axis];
            ((state[axis] - low) / (high - low)).clamp(0.0, 1.0)
        })
    }
}

impl<const N: usize> TryFrom<Vec<(f64, f64)>> for Region<N> {
    type Error = EnvError;

    fn try_from(sides: Vec<(f64, f64)>) -> Result<Self, EnvError> {
        if let Some((low, high)) = sides.iter().find(|(low, high)| !(low < high && (high - low).is_finite()))
        {
            let found = format!("{low} to {high}");
            return Err(EnvError::parameter("each side of a box", "of positive, finite length", found));
        }
        let miscount = |sides: Vec<_>| EnvError::parameter("the number of sides", N.to_string(), sides.len());
        Ok(Self { sides: sides.try_into().map_err(miscount)? })
    }
}

impl<const N: usize> From<Region<N>> for Vec<(f64, f64)> {
    fn from(region: Region<N>) -> Self {
        region.sides.into()
    }
}

impl<const N: usize> Distribution<[f64; N]> for Region<N> {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> [f64; N] {
        self.sides.map(|(low, high)| rng.random_range(low..high))
    }
}
