//! Reading the values of a row's successors.

/// Replaces `out` with `values[target]` for each target.
#[inline]
pub fn gather(targets: &[u32], values: &[f64], out: &mut Vec<f64>) {
    out.clear();
    out.extend(targets.iter().map(|&target| values[target as usize]));
}

/// `Σ weights[i] · values[targets[i]]`.
#[inline]
pub fn gather_dot(targets: &[u32], weights: &[f64], values: &[f64]) -> f64 {
    let (targets, last_targets) = targets.as_chunks::<4>();
    let (weights, last_weights) = weights.as_chunks::<4>();
    // Four sums, so that each addition need not wait for the one before.
    let mut sums = [0.0; 4];
    for (targets, weights) in targets.iter().zip(weights) {
        for lane in 0..4 {
            sums[lane] += weights[lane] * values[targets[lane] as usize];
        }
    }
    let last =
        last_targets.iter().zip(last_weights).map(|(&target, weight)| weight * values[target as usize]);
    last.fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, term| sum + term)
}
