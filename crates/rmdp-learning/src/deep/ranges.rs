//! Numbers in a range that suits a network, whatever their units.

use serde::{Deserialize, Serialize};

/// The least and the largest value seen of one coordinate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Range {
    low: f32,
    high: f32,
}

impl Range {
    pub const EMPTY: Self = Self { low: f32::MAX, high: f32::MIN };

    pub fn include(&mut self, x: f32) {
        (self.low, self.high) = (self.low.min(x), self.high.max(x));
    }

    pub fn width(self) -> f32 {
        self.high - self.low
    }

    /// The slope of [`scaled`](Self::scaled).
    pub fn factor(self) -> f32 {
        if self.high > self.low { 2.0 / (self.high - self.low) } else { 0.0 }
    }

    /// Maps the range onto `[−1, 1]`, or to 0 while it has no width.
    pub fn scaled(self, x: f32) -> f32 {
        (x - (self.low / 2.0 + self.high / 2.0)) * self.factor()
    }

    pub fn unscaled(self, y: f32) -> f32 {
        self.low + (y + 1.0) / 2.0 * (self.high - self.low)
    }

    pub fn nearest(self, x: f32) -> f32 {
        x.min(self.high).max(self.low)
    }
}

pub(super) fn include(ranges: &mut [Range], numbers: &[f32]) {
    ranges.iter_mut().zip(numbers).for_each(|(range, &x)| range.include(x));
}
