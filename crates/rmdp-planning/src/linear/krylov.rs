//! Van der Vorst's stabilised biconjugate gradient method.

use rmdp_core::kernel::{dot, vectorized};

use crate::span::magnitude;

/// Moves `best` towards the solution of `Ax = b`, where `apply` writes `Ax`. The method's residuals can
/// jump, so the best iterate is the one kept. It takes two of the `passes` left for each step, and says
/// whether the residual came within `target`.
pub(super) fn bicgstab(
    apply: impl Fn(&[f64], &mut [f64]),
    b: &[f64],
    best: &mut [f64],
    target: f64,
    passes: &mut f64,
) -> bool {
    let add = |y: &mut [f64], factor: f64, x: &[f64]| {
        vectorized(
            #[inline(always)]
            || y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x),
        );
    };
    let [mut residual, mut image, mut smoothed] = [(); 3].map(|()| vec![0.0; b.len()]);
    // The recurrence drifts from the true residual, and can break down. Each restart measures it anew.
    let mut last = f64::INFINITY;
    loop {
        apply(best, &mut residual);
        residual.iter_mut().zip(b).for_each(|(residual, b)| *residual = b - *residual);
        let mut least = magnitude(&residual);
        if least <= target.max(16.0 * f64::EPSILON * magnitude(best)) {
            return true;
        }
        if *passes <= 0.0 || least >= std::mem::replace(&mut last, least) {
            return false;
        }
        let (mut x, shadow, mut direction) = (best.to_vec(), residual.clone(), residual.clone());
        let mut rho = dot(&shadow, &residual);
        while *passes > 0.0 && least > target.max(4.0 * f64::EPSILON * last) {
            *passes -= 2.0;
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
            let previous = std::mem::replace(&mut rho, dot(&shadow, &residual));
            let beta = rho / previous * alpha / omega;
            for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
                *direction = residual + beta * (*direction - omega * image);
            }
        }
    }
}
