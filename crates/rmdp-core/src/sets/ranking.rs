//! The worst state that nature can send mass to.

use super::{Prepared, Row, Support};

/// The states of highest value in falling order, enough of them that no row reprices them all.
struct Ranking(Vec<u32>);

/// Ranks the states, once per sweep, for [`best_unlisted`].
pub(super) fn prepare(support: Support, values: &[f64], repriced: usize) -> Prepared {
    if support == Support::Listed {
        return Box::new(());
    }
    let falling = |a: &u32, b: &u32| values[*b as usize].total_cmp(&values[*a as usize]).then(a.cmp(b));
    let states = 0..values.len() as u32;
    if repriced == 0 {
        let [_, top] = crate::kernel::extremes(values);
        let first = values.iter().position(|&value| value == top);
        return Box::new(Ranking(first.map(|state| state as u32).into_iter().collect()));
    }
    let mut order: Vec<u32> = states.collect();
    if repriced + 1 < order.len() {
        order.select_nth_unstable_by(repriced, falling);
        order.truncate(repriced + 1);
    }
    order.sort_unstable_by(falling);
    Box::new(Ranking(order))
}

/// The best state that `row` does not list, with its outcome, if nature may go there. Where no outcome is
/// repriced it may be a listed one, which then cannot beat the row's own.
#[inline]
pub(super) fn best_unlisted(row: &Row<'_>) -> Option<(u32, f64)> {
    let mut ranked = row.prepared::<Ranking>()?.0.iter();
    let &state = ranked.find(|state| !row.repriced || row.targets.binary_search(state).is_err())?;
    Some((state, row.values[state as usize]))
}
