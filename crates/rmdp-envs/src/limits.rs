//! The checks that generators make before they allocate.

use std::ops::RangeInclusive;

use rmdp_core::memory::ensure_fits;

use crate::EnvError;

/// The most states, or actions, that a model can index.
pub const MAX_COUNT: usize = u32::MAX as usize;

/// The peak of a `ModelBuilder`: a growing list of entries, and the rows made from it.
const BUILDER_BYTES_PER_TRANSITION: f64 = 96.0;

pub fn check_count(
    parameter: &'static str,
    count: usize,
    range: RangeInclusive<usize>,
) -> Result<(), EnvError> {
    if range.contains(&count) {
        return Ok(());
    }
    Err(EnvError::parameter(parameter, format!("from {} to {}", range.start(), range.end()), count))
}

/// The product of `factors`, if that many things and one more can be indexed.
pub fn check_product(
    parameter: &'static str,
    factors: impl IntoIterator<Item = usize>,
) -> Result<usize, EnvError> {
    let product: f64 = factors.into_iter().map(|factor| factor as f64).product();
    if product < MAX_COUNT as f64 {
        return Ok(product as usize);
    }
    Err(EnvError::parameter(parameter, format!("fewer than {MAX_COUNT}"), product))
}

pub fn check_probability(parameter: &'static str, probability: f64) -> Result<(), EnvError> {
    if (0.0..=1.0).contains(&probability) {
        return Ok(());
    }
    Err(EnvError::parameter(parameter, "a probability from 0 to 1", probability))
}

pub fn check_finite(parameter: &'static str, amount: f64) -> Result<(), EnvError> {
    if amount.is_finite() { Ok(()) } else { Err(EnvError::parameter(parameter, "a finite number", amount)) }
}

/// Checks that memory holds a `ModelBuilder` with this many transitions.
pub fn check_builder_fits(what: &str, transitions: f64) -> Result<(), EnvError> {
    Ok(ensure_fits(what, transitions * BUILDER_BYTES_PER_TRANSITION)?)
}

/// Checks that physical constants are at most 10⁶, and that those which must be `positive` are at least 10⁻⁶.
pub(crate) fn check_constants<const N: usize, const M: usize>(
    non_negative: [(&'static str, f64); N],
    positive: [(&'static str, f64); M],
) -> Result<(), EnvError> {
    let constants = non_negative.map(|own| (own, 0.0)).into_iter().chain(positive.map(|own| (own, 1e-6)));
    for ((parameter, value), least) in constants {
        if !(least..=1e6).contains(&value) {
            return Err(EnvError::parameter(parameter, format!("from {least} to 1000000"), value));
        }
    }
    Ok(())
}
