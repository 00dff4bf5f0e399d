//! How closely dynamics must match the statistics, and the penalty that this puts on the dual.

use super::{Error, dot};

/// The deviations `κ − κ̂` that the set allows.
#[derive(Clone, Debug, PartialEq)]
pub enum Slack {
    /// `κ = κ̂`.
    Exact,
    /// `|κᵢ − κ̂ᵢ| ≤ βᵢ`, with one radius for each feature. The dual pays `Σ βᵢ |ωᵢ|`.
    Box(Vec<f64>),
    /// `‖κ − κ̂‖₂ ≤ β`. The dual pays `β ‖ω‖₂`.
    Ball(f64),
}

impl Slack {
    pub(super) fn check(&self, dimension: usize) -> Result<(), Error> {
        match self {
            Self::Exact => Ok(()),
            Self::Box(radii) => Error::require_count("slack radii", dimension, radii.len())
                .and(Error::require_nonnegative("slack", radii)),
            Self::Ball(radius) => Error::require_nonnegative("slack", &[*radius]),
        }
    }

    pub(super) fn penalty(&self, omega: &[f64]) -> f64 {
        match self {
            Self::Exact => 0.0,
            Self::Box(radii) => radii.iter().zip(omega).map(|(radius, x)| radius * x.abs()).sum(),
            Self::Ball(radius) => radius * norm(omega),
        }
    }

    /// The shortest supergradient of the dual at `omega`, where `κ − κ̂` is `residual`. It points
    /// most steeply uphill, and vanishes at a maximum.
    pub(super) fn steepest(&self, omega: &[f64], residual: &[f64]) -> Vec<f64> {
        match *self {
            Self::Exact => residual.to_vec(),
            Self::Box(ref radii) => (radii.iter().zip(omega).zip(residual))
                .map(|((&radius, &x), r)| {
                    r - if x == 0.0 { r.clamp(-radius, radius) } else { radius.copysign(x) }
                })
                .collect(),
            Self::Ball(radius) => {
                let (normal, length) = match norm(omega) {
                    0.0 => (residual, norm(residual).max(radius).max(f64::MIN_POSITIVE)),
                    length => (omega, length),
                };
                residual.iter().zip(normal).map(|(r, x)| r - radius / length * x).collect()
            }
        }
    }

    /// Ends a move from `from` to `to` at any kink of the penalty that it would pass. A multiplier
    /// that sits on a kink may leave only on the side that `steepest` points to.
    pub(super) fn stop_at_kinks(&self, from: &[f64], steepest: &[f64], to: &mut [f64]) {
        match self {
            Self::Box(radii) => {
                for (i, x) in to.iter_mut().enumerate() {
                    let side = if from[i] == 0.0 { steepest[i] } else { from[i] };
                    if radii[i] > 0.0 && side * *x <= 0.0 {
                        *x = 0.0;
                    }
                }
            }
            Self::Ball(radius) if *radius > 0.0 && dot(from, to) < 0.0 => to.fill(0.0),
            Self::Ball(_) | Self::Exact => {}
        }
    }
}

pub(super) fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}
