//! The straightforward solver: value iteration with the same bracket as a stopping rule, and a
//! scalar, cold-started support function on every row.

use rmdp_core::Model;

use crate::harness::{DISCOUNT, TOLERANCE};

/// A support function of a row's `(outcome, probability)` entries and the largest state value.
pub type Support = fn(&mut [(f64, f64)], f64, f64) -> f64;

/// The optimal values of a model with costs per pair and no terminal state.
pub fn solve(model: &Model, support: Support, radius: f64) -> Vec<f64> {
    let (mut values, mut row) = (vec![0.0; model.state_count()], Vec::new());
    loop {
        let top = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let mut action_value = |pair| {
            row.clear();
            row.extend(model.row(pair).map(|(next, p, _)| (values[next], p)));
            model.expected_cost(pair) + DISCOUNT * support(&mut row, top, radius)
        };
        let next: Vec<f64> = (0..values.len())
            .map(|state| model.pairs(state).map(&mut action_value).fold(f64::INFINITY, f64::min))
            .collect();
        let changes = next.iter().zip(&values).map(|(new, old)| new - old);
        let (low, high) =
            changes.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), d| (low.min(d), high.max(d)));
        let tail = DISCOUNT / (1.0 - DISCOUNT) / 2.0;
        if tail * (high - low) <= TOLERANCE {
            return next.iter().map(|value| value + tail * (high + low)).collect();
        }
        values = next;
    }
}

/// Sorts the row, and moves mass from its lowest outcomes to the worst state.
pub fn total_variation(row: &mut [(f64, f64)], top: f64, radius: f64) -> f64 {
    row.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut left, mut value) = (radius, radius * top);
    for &(z, p) in row.iter() {
        let moved = p.min(left);
        left -= moved;
        value += (p - moved) * z;
    }
    value
}

/// Newton's method on the tilt from its Gaussian estimate, for radii far from saturation.
pub fn kullback_leibler(row: &mut [(f64, f64)], _: f64, radius: f64) -> f64 {
    let top = row.iter().map(|&(z, _)| z).fold(f64::NEG_INFINITY, f64::max);
    let moments = |weight: &dyn Fn(f64) -> f64| {
        let sums = row.iter().fold([0.0; 3], |[total, first, second], &(z, p)| {
            let (x, w) = (z - top, p * weight(z - top));
            [total + w, first + w * x, second + w * x * x]
        });
        (sums[0], sums[1] / sums[0], sums[2] / sums[0] - (sums[1] / sums[0]).powi(2))
    };
    let (_, _, variance) = moments(&|_| 1.0);
    if variance <= 0.0 {
        return top;
    }
    let mut beta = (2.0 * radius / variance).sqrt();
    loop {
        let (total, mean, variance) = moments(&|x| (beta * x).exp());
        let step = (radius + total.ln() - beta * mean) / (beta * variance);
        // The dual is stationary at the optimum, so its error is the square of this.
        if step.abs() < 1e-5 * beta {
            return top + (radius + total.ln()) / beta;
        }
        beta = (beta + step).clamp(beta / 2.0, beta * 2.0);
    }
}
