//! Which outcomes nature can rule out, and which it can bring about.
//!
//! Without a discount the answer can turn on whether a probability is exactly 0. So each set says so
//! itself, and no planner reads it from a rounded distribution.

use super::{Distribution, Extent, Row, Scratch, Support, Sweep, UncertaintySet, Worst};

/// The outcome that a probe gives to what is forbidden, beside outcomes of 0 and 1.
const PENALTY: f64 = -1e9;

/// No more than this share of a budget is put down to rounding.
pub(super) const LARGEST_RESIDUE: f64 = 1e-6;

/// Outcomes that nature must give no probability.
#[derive(Clone, Copy)]
pub struct Forbidden<'a> {
    /// Whether each of the row's outcomes is.
    pub listed: &'a [bool],
    /// Whether a state is, if the row does not list it.
    pub unlisted: &'a dyn Fn(usize) -> bool,
}

/// Whether `budget` covers `price`, each a sum of `len` terms. Numbers that balance in decimal, as
/// 0.1, 0.2 and 0.7 do, miss each other in binary, so a shortfall that rounding explains is none.
pub(super) fn affords(budget: f64, price: f64, len: usize) -> bool {
    price - budget <= (len as f64 * f64::EPSILON).min(LARGEST_RESIDUE * budget)
}

impl Forbidden<'_> {
    /// The total of `weights` on the allowed outcomes, and on the forbidden ones.
    pub fn split(&self, weights: &[f64]) -> (f64, f64) {
        let mut totals = [0.0; 2];
        weights.iter().zip(self.listed).for_each(|(weight, &out)| totals[usize::from(out)] += weight);
        totals.into()
    }

    /// The answer for a set that only reweights `row`, given whether it can drop one mass and keep another.
    pub(super) fn reweighted(
        &self,
        row: &Row<'_>,
        possible: &mut [bool],
        can_drop: impl Fn(f64, f64) -> bool,
    ) -> Option<Support> {
        for ((possible, &p), &out) in possible.iter_mut().zip(row.nominal).zip(self.listed) {
            *possible = p > 0.0 && !out;
        }
        let (kept, dropped) = self.split(row.nominal);
        (dropped == 0.0 || kept > 0.0 && can_drop(kept, dropped)).then_some(Support::Listed)
    }

    /// The answer for a set that moves mass anywhere in `support`, given whether it can move that much.
    pub(super) fn moved(
        &self,
        row: &Row<'_>,
        support: Support,
        possible: &mut [bool],
        can_move: impl Fn(f64) -> bool,
    ) -> Option<Support> {
        possible.iter_mut().zip(self.listed).for_each(|(possible, &out)| *possible = !out);
        let is_open = |state| !(self.unlisted)(state) && row.targets.binary_search(&(state as u32)).is_err();
        let has_room =
            || possible.contains(&true) || support == Support::Full && (0..row.values.len()).any(is_open);
        (can_move(self.split(row.nominal).1) && has_room()).then_some(support)
    }
}

/// [`UncertaintySet::support_avoiding`] for a divergence ball, whose part on a face of the simplex is a ball around
/// the conditional distribution. `terms` turns the masses kept and dropped into the price of conditioning and the
/// share of the remaining `radius` that is that ball's. `support` takes its centre and its radius.
pub(super) fn by_conditioning(
    row: &Row<'_>,
    forbidden: &[bool],
    radius: f64,
    terms: impl FnOnce(f64, f64) -> (f64, f64),
    support: impl FnOnce(&Row<'_>, f64) -> Worst,
) -> Option<Worst> {
    let (kept, dropped) = Forbidden { listed: forbidden, unlisted: &|_| true }.split(row.nominal);
    let ((price, share), len) = (terms(kept, dropped), forbidden.len());
    (kept > 0.0 && affords(radius, price, len)).then_some(())?;
    let entries = || row.nominal.iter().zip(row.outcomes).zip(forbidden);
    let (nominal, outcomes): (Vec<_>, Vec<_>) =
        entries().map(|((p, &z), &out)| if out { (0.0, 0.0) } else { (p / kept, z) }).unzip();
    let doubt = (len + 4) as f64 * f64::EPSILON * price;
    let left = if radius - price > doubt { share * (radius - price) } else { 0.0 };
    let worst = support(&row.with_outcomes(&outcomes).around(&nominal), left);
    // The value is concave in the radius, and within its root times the outcomes' size of the mean.
    let size = outcomes.iter().fold(0.0, |size: f64, z| size.max(z.abs()));
    let error = if left > 0.0 { 2.0 * size * doubt / left.sqrt() } else { 0.0 };
    Some(Worst { error: worst.error + error, ..worst })
}

/// [`UncertaintySet::avoid`] from the support function alone: reward the outcomes not yet seen, and
/// penalise the forbidden ones, until nature's reply shows no new outcome.
pub(super) fn by_probing(
    set: &(impl UncertaintySet + ?Sized),
    row: &Row<'_>,
    forbidden: &Forbidden<'_>,
    possible: &mut [bool],
) -> Option<Support> {
    let (len, mut reply, mut scratch) = (row.nominal.len(), Distribution::default(), Scratch::default());
    let mut outcomes = vec![-1.0; len];
    set.support(&row.with_outcomes(&outcomes), &mut scratch, Some(&mut reply));
    let jumps = reply.unlisted.iter().any(|&(_, q)| q > 0.0);
    let value = |state| if (forbidden.unlisted)(state) { PENALTY } else { 0.0 };
    let values: Vec<f64> = (0..if jumps { row.values.len() } else { 0 }).map(value).collect();
    let sweep = Sweep::with_values(&values, set.prepare(&values, len));

    let dropped = forbidden.split(row.nominal).1;
    let keeps_nominal = dropped == 0.0 && set.extent() != Extent::Unknown;
    possible.iter_mut().zip(row.nominal).for_each(|(possible, &p)| *possible = keeps_nominal && p > 0.0);
    let (mut avoids, mut reward) = (keeps_nominal, f64::from(keeps_nominal));
    loop {
        for (index, outcome) in outcomes.iter_mut().enumerate() {
            *outcome = if forbidden.listed[index] { PENALTY } else { reward * f64::from(!possible[index]) };
        }
        if avoids && !outcomes.contains(&1.0) {
            break;
        }
        set.support(
            &sweep.row(row.pair, row.targets, row.nominal, &outcomes),
            &mut scratch,
            Some(&mut reply),
        );
        let strayed = reply.unlisted.iter().filter(|&&(state, _)| values[state as usize] < 0.0);
        let left = forbidden.split(&reply.listed).1 + strayed.map(|&(_, q)| q).sum::<f64>();
        if !affords(dropped, dropped + left, len) {
            break;
        }
        let mut progressed = !std::mem::replace(&mut avoids, true);
        for index in (0..len).filter(|&index| reply.listed[index] > 0.0 && !forbidden.listed[index]) {
            progressed |= !std::mem::replace(&mut possible[index], true);
        }
        if !progressed {
            break;
        }
        reward = 1.0;
    }
    avoids.then_some(if jumps { Support::Full } else { Support::Listed })
}
