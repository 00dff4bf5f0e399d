//! BiCGSTAB on the Gauss–Seidel map.

use rmdp_core::kernel::dot;

use super::system::System;
use crate::vector::magnitude;

/// Moves `x` towards the fixed point of a Gauss–Seidel pass, `x = Gx + b`, by the stabilised
/// biconjugate gradient method on `(I − G) x = b`. Its residuals can jump, so the best iterate
/// is the one kept. Says whether it got to `target`, or as close as rounding allows.
pub(super) fn improve(
    system: &System,
    rhs: &[f64],
    best: &mut [f64],
    target: f64,
    iterations: usize,
) -> bool {
    let n = rhs.len();
    let zero = vec![0.0; n];
    let apply = |x: &[f64], out: &mut [f64]| {
        out.copy_from_slice(x);
        system.pass(&zero, out);
        out.iter_mut().zip(x).for_each(|(out, x)| *out = x - *out);
    };
    let add = |y: &mut [f64], factor: f64, x: &[f64]| y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);

    let mut x = best.to_vec();
    let mut residual = x.clone();
    let mut least = system.pass(rhs, &mut residual);
    add(&mut residual, -1.0, &x);
    let (mut shadow, mut direction) = (residual.clone(), residual.clone());
    let (mut image, mut smoothed) = (zero.clone(), zero.clone());
    let mut rho = dot(&shadow, &residual);
    for _ in 0..iterations {
        apply(&direction, &mut image);
        let alpha = rho / dot(&shadow, &image);
        add(&mut x, alpha, &direction);
        add(&mut residual, -alpha, &image);
        apply(&residual, &mut smoothed);
        let omega = dot(&smoothed, &residual) / dot(&smoothed, &smoothed).max(f64::MIN_POSITIVE);
        if !(alpha.is_finite() && omega.is_finite()) {
            break;
        }
        add(&mut x, omega, &residual);
        add(&mut residual, -omega, &smoothed);

        let size = magnitude(&residual);
        if size < least {
            least = size;
            best.copy_from_slice(&x);
        }
        if size <= target {
            break;
        }
        let previous = std::mem::replace(&mut rho, dot(&shadow, &residual));
        if rho.abs() < 1e-12 * size * magnitude(&shadow) {
            // The shadow has become orthogonal to the residual, so start afresh from here.
            shadow.copy_from_slice(&residual);
            direction.copy_from_slice(&residual);
            rho = dot(&shadow, &residual);
            continue;
        }
        let beta = rho / previous * alpha / omega;
        for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
            *direction = residual + beta * (*direction - omega * image);
        }
    }
    // The recurrence drifts from the true residual, which a last pass measures.
    system.pass(rhs, best) <= target.max(8.0 * f64::EPSILON * magnitude(best))
}
