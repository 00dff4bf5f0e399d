//! The objective that the policy methods share.

use rmdp_core::parameter;
use serde::{Deserialize, Serialize};

use crate::LearnError;

/// A discounted cost under contamination, which is the only set that the policy methods support:
///
/// `Q(s,a) = c(s,a) + β p·V + γR M(V)`, with `β = γ(1 − R)`.
///
/// `M` is the maximum or, once [smoothed](Self::smoothed), its log-sum-exp. A terminal state has
/// value 0, is not itself contaminated, and counts in `M`. Radius 0 gives the ordinary methods.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Robustness {
    pub(crate) discount: f64,
    pub(crate) radius: f64,
    pub(crate) sharpness: Option<f64>,
}

impl Robustness {
    /// The default for [`smoothed`](Self::smoothed).
    pub const DEFAULT_SHARPNESS: f64 = 100.0;

    /// The ordinary objective at discount `γ`.
    ///
    /// # Errors
    /// Unless it lies in `[0, 1)`.
    pub fn new(discount: f64) -> Result<Self, LearnError> {
        parameter::require((0.0..1.0).contains(&discount), "discount", "at least 0 and below 1", discount)?;
        Ok(Self { discount, radius: 0.0, sharpness: None })
    }

    /// The worst case at radius `R`.
    ///
    /// # Errors
    /// Unless it lies in `[0, 1]`.
    pub fn with_contamination(self, radius: f64) -> Result<Self, LearnError> {
        parameter::fraction("radius", radius)?;
        Ok(Self { radius, ..self })
    }

    /// Replaces the maximum by `ln Σ exp(τ V(s)) / τ`, which has a gradient everywhere.
    ///
    /// `τ` is `sharpness` over the largest absolute cost, so the policy does not depend on the unit
    /// of cost. Values rise by at most `γR ln|S| / (τ(1 − γ))`.
    ///
    /// # Errors
    /// Unless `sharpness` is positive and finite.
    pub fn smoothed(self, sharpness: f64) -> Result<Self, LearnError> {
        parameter::positive("smoothing sharpness", sharpness)?;
        Ok(Self { sharpness: Some(sharpness), ..self })
    }

    /// `β`, the weight of the nominal next state.
    pub(crate) fn nominal_weight(&self) -> f64 {
        self.discount * (1.0 - self.radius)
    }

    /// `γR`, the weight of nature's next state.
    pub(crate) fn nature_weight(&self) -> f64 {
        self.discount * self.radius
    }

    /// Returns `M(values)`, for values in units of the largest cost, and overwrites them with its
    /// gradient `w`: nature's distribution. The plain maximum takes the first of any that tie.
    pub(crate) fn maximum(&self, values: &mut [f64]) -> f64 {
        let top = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if let Some(sharpness) = self.sharpness {
            values.iter_mut().for_each(|value| *value = sharpness * (*value - top));
            return top + softmax(values) / sharpness;
        }
        let first = values.iter().position(|&value| value == top);
        values.iter_mut().enumerate().for_each(|(i, weight)| *weight = f64::from(Some(i) == first));
        top
    }
}

/// Turns logits into probabilities, and returns their log-sum-exp.
pub(crate) fn softmax(logits: &mut [f64]) -> f64 {
    let top = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - top).exp());
    let sum: f64 = logits.iter().sum();
    logits.iter_mut().for_each(|weight| *weight /= sum);
    top + sum.ln()
}
