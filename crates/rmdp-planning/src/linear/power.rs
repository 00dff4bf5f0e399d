//! The power method for the transposed system, which suits a chain that mixes fast however slowly it leaks.

use super::system::System;

/// No state sends on more than this share of its mass in a pass, so that a periodic chain settles too.
const MOVING: f64 = 0.9;

/// Replaces `d` by the total of that mass as it follows the chain. Once the mass keeps its shape, the rest of the total
/// is a geometric series. Says whether that, or the end of the mass, came within `target` in the `passes`.
pub(super) fn follow(system: &System, d: &mut [f64], target: f64, passes: &mut f64) -> bool {
    let size = |mass: &[f64]| mass.iter().map(|mass| mass.abs()).sum::<f64>();
    let outflows: Vec<f64> =
        (0..d.len()).map(|state| system.leaks[state] + system.row(state).1.iter().sum::<f64>()).collect();
    let (step, first) = (MOVING / outflows.iter().copied().fold(0.0, f64::max), size(d));
    let (mut mass, mut change) = (d.to_vec(), vec![0.0; d.len()]);
    d.fill(0.0);
    while *passes > 0.0 && size(&mass) > target {
        *passes -= 1.0;
        change
            .iter_mut()
            .zip(&mass)
            .zip(&outflows)
            .for_each(|((change, mass), outflow)| *change = -outflow * mass);
        for (state, &own) in mass.iter().enumerate().filter(|(_, own)| **own != 0.0) {
            system.entries(state).for_each(|(next, weight)| change[next] += weight * own);
        }
        let decay = rmdp_core::kernel::dot(&mass, &system.leaks) / mass.iter().sum::<f64>();
        let reshaping: f64 =
            change.iter().zip(&mass).map(|(change, mass)| (change + decay * mass).abs()).sum();
        if decay > 0.0 && step * reshaping <= target * size(&mass) / first {
            d.iter_mut().zip(&mass).for_each(|(total, mass)| *total += mass / decay);
            return true;
        }
        for ((total, mass), change) in d.iter_mut().zip(&mut mass).zip(&change) {
            (*total, *mass) = (*total + step * *mass, *mass + step * change);
        }
    }
    *passes > 0.0
}
