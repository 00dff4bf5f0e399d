//! A value for each state, held so that rounding acts on the differences between them.
//!
//! A backup needs only `V(s′) − V(s)`. Near a discount of 1 the values share a large constant, and the
//! bias of a long queue spans more digits than a double has. So the constant is kept apart, and the rest
//! takes a second double once it needs one.

use crate::span::Span;

/// The sum of two doubles, of which the second is within the rounding of the first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point(pub f64, pub f64);

impl Point {
    #[inline(always)]
    pub fn minus(self, other: Self) -> f64 {
        (self.0 - other.0) + (self.1 - other.1)
    }

    #[inline(always)]
    pub fn plus(self, step: f64) -> Self {
        let Self(high, error) = two_sum(self.0, step);
        two_sum(high, error + self.1)
    }

    /// The nearest double on the given side: above for +1, and below for −1.
    pub fn rounded(self, side: f64) -> f64 {
        if side * self.1 > 0.0 { side * (side * self.0).next_up() } else { self.0 }
    }
}

/// Knuth's exact sum.
#[inline(always)]
fn two_sum(a: f64, b: f64) -> Point {
    let sum = a + b;
    let part = sum - a;
    Point(sum, (a - (sum - part)) + (b - part))
}

/// `V(s) = offset + high[s] + low[s]`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values {
    pub offset: f64,
    high: Vec<f64>,
    /// Empty until the precision is extended.
    low: Vec<f64>,
}

impl From<Vec<f64>> for Values {
    fn from(high: Vec<f64>) -> Self {
        Self { offset: 0.0, high, low: Vec::new() }
    }
}

impl Values {
    /// The values less their offset, each to one double.
    pub fn relative(&self) -> &[f64] {
        &self.high
    }

    pub fn into_relative(self) -> Vec<f64> {
        self.high
    }

    pub fn is_extended(&self) -> bool {
        !self.low.is_empty()
    }

    pub fn extend_precision(&mut self) {
        self.low.resize(self.high.len(), 0.0);
    }

    /// The value of `state` less the offset.
    #[inline(always)]
    pub fn point(&self, state: usize) -> Point {
        Point(self.high[state], self.low.get(state).copied().unwrap_or(0.0))
    }

    #[inline(always)]
    pub fn get(&self, state: usize) -> f64 {
        self.offset + self.high[state]
    }

    /// The step between representable values near that of `state`.
    #[inline(always)]
    pub fn resolution(&self, state: usize) -> f64 {
        f64::EPSILON * self.high[state].abs() * if self.is_extended() { f64::EPSILON } else { 1.0 }
    }

    #[inline(always)]
    pub fn set(&mut self, state: usize, Point(high, low): Point) {
        self.high[state] = high;
        if let Some(own) = self.low.get_mut(state) {
            *own = low;
        }
    }

    #[inline(always)]
    pub fn add(&mut self, state: usize, step: f64) {
        match self.is_extended() {
            true => self.set(state, self.point(state).plus(step)),
            false => self.high[state] += step,
        }
    }

    /// The first state of the highest value, or for a negative `sign` the lowest.
    pub fn favourite(&self, sign: f64) -> usize {
        let span = Span::of_slice(&self.high);
        let extreme = if sign > 0.0 { span.high } else { span.low };
        let ties = (0..self.high.len()).filter(|&state| self.high[state] == extreme);
        let better =
            |best, next| if sign * self.point(next).minus(self.point(best)) > 0.0 { next } else { best };
        ties.take(if self.is_extended() { usize::MAX } else { 1 }).reduce(better).unwrap_or(0)
    }

    /// Adds a step to each value.
    #[inline(always)]
    pub fn add_all(&mut self, steps: impl Iterator<Item = f64>) {
        if self.is_extended() {
            for ((high, low), step) in self.high.iter_mut().zip(&mut self.low).zip(steps) {
                Point(*high, *low) = Point(*high, *low).plus(step);
            }
        } else {
            self.high.iter_mut().zip(steps).for_each(|(high, step)| *high += step);
        }
    }

    /// Moves into the offset what the values have in common. Values on both sides of 0 stay as they are.
    pub fn centre(&mut self) {
        let span = Span::of_slice(&self.high);
        self.shift(0.0_f64.max(span.low).min(span.high));
    }

    /// Moves `amount` out of every state's own value and into the offset.
    pub fn shift(&mut self, amount: f64) {
        if amount != 0.0 {
            self.add_all((0..self.high.len()).map(|_| -amount));
            self.offset += amount;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extended_values_keep_a_difference_far_below_their_rounding() {
        let mut values = Values::from(vec![1e20; 2]);
        values.extend_precision();
        values.add(1, 1e-3);
        assert_eq!(values.point(1).minus(values.point(0)), 1e-3);
        assert_eq!([-1.0, 1.0].map(|side| values.point(1).rounded(side)), [1e20, 1e20_f64.next_up()]);
    }
}
