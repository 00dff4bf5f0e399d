//! Rows in which outcomes share a next state, for a set that knows only states.

use crate::sets::{Distribution, Row, Scratch, UncertaintySet, Worst};

/// The support function of `row` with each next state at its mean outcome. A state's probability
/// is divided among its outcomes as the nominal one is, or evenly if that is 0.
pub(super) fn support(
    set: &impl UncertaintySet,
    row: &Row<'_>,
    scratch: &mut Scratch,
    mut distribution: Option<&mut Distribution>,
) -> Worst {
    let (mut targets, mut nominal, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
    // For each outcome, the index of its state and its share of that state's probability.
    let mut shares = Vec::with_capacity(row.targets.len());
    let mut spread: f64 = 0.0;
    for group in row.targets.chunk_by(|a, b| a == b) {
        let members = shares.len()..shares.len() + group.len();
        let (probabilities, own) = (&row.nominal[members.clone()], &row.outcomes[members.clone()]);
        let total: f64 = probabilities.iter().sum();
        let share = |p: &f64| if total > 0.0 { p / total } else { 1.0 / group.len() as f64 };
        shares.extend(probabilities.iter().map(|p| (targets.len(), share(p))));
        // Measured from the first, so that equal outcomes have exactly their own mean.
        let excess: f64 = shares[members].iter().zip(own).map(|((_, share), z)| share * (z - own[0])).sum();
        spread = own.iter().fold(spread, |spread, z| spread.max(group.len() as f64 * (z - own[0]).abs()));
        targets.push(group[0]);
        nominal.push(total);
        outcomes.push(own[0] + excess);
    }

    let mut merged = *row;
    (merged.targets, merged.nominal, merged.outcomes) = (&targets, &nominal, &outcomes);
    let worst = set.support(&merged, scratch, distribution.as_deref_mut());
    if let Some(Distribution { listed, .. }) = distribution {
        *listed = shares.iter().map(|&(state, share)| share * listed[state]).collect();
    }
    Worst { error: worst.error + 2.0 * f64::EPSILON * spread, ..worst }
}
