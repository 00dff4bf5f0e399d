//! The range of some numbers.

/// The least and largest of some numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    #[inline]
    pub fn of(numbers: impl IntoIterator<Item = f64>) -> Self {
        numbers.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// The same in vectors.
    pub fn of_slice(numbers: &[f64]) -> Self {
        let [low, high] = rmdp_core::kernel::extremes(numbers);
        Self { low, high }
    }

    /// A NaN is passed over. Plain comparisons, which `f64::min` is slower than.
    #[inline]
    pub fn including(self, x: f64) -> Self {
        Self { low: if x < self.low { x } else { self.low }, high: if x > self.high { x } else { self.high } }
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn widened(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn middle(self) -> f64 {
        0.5 * self.low + 0.5 * self.high
    }

    pub fn half_width(self) -> f64 {
        0.5 * self.high - 0.5 * self.low
    }

    /// The largest absolute value.
    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }
}

/// The largest absolute value in `values`.
pub(crate) fn magnitude(values: &[f64]) -> f64 {
    Span::of_slice(values).magnitude()
}
