//! The worst state that nature can send mass to.

use super::{Distribution, Prepared, Row, Support};

/// The states of highest value in falling order, enough of them that no row reprices them all.
struct Ranking(Vec<u32>);

/// Ranks the states, once per sweep, for [`Destination::find`].
pub(super) fn prepare(support: Support, values: &[f64], repriced: usize) -> Prepared {
    if support == Support::Listed {
        return Box::new(());
    }
    let falling = |a: &u32, b: &u32| values[*b as usize].total_cmp(&values[*a as usize]).then(a.cmp(b));
    let states = 0..values.len() as u32;
    if repriced == 0 {
        return Box::new(Ranking(states.min_by(falling).into_iter().collect()));
    }
    let mut order: Vec<u32> = states.collect();
    if repriced + 1 < order.len() {
        order.select_nth_unstable_by(repriced, falling);
        order.truncate(repriced + 1);
    }
    order.sort_unstable_by(falling);
    Box::new(Ranking(order))
}

/// The state of highest outcome within a row's support.
#[derive(Debug, Default)]
pub(super) struct Destination {
    pub outcome: f64,
    unlisted: Option<u32>,
}

impl Destination {
    /// The better of the row's largest outcome and the best state that it does not list.
    #[inline]
    pub fn find(row: &Row<'_>, listed_top: f64) -> Self {
        let ranked = row.prepared::<Ranking>().map_or(&[][..], |ranking| &ranking.0);
        let mut higher = ranked.iter().copied().take_while(|&state| row.values[state as usize] > listed_top);
        // Without repricing, a value above every listed outcome cannot belong to a listed state.
        let unlisted = higher.find(|state| !row.repriced || row.targets.binary_search(state).is_err());
        Self { outcome: unlisted.map_or(listed_top, |state| row.values[state as usize]), unlisted }
    }

    /// Adds `mass` to this state's probability.
    #[inline]
    pub fn receive(&self, mass: f64, row: &Row<'_>, distribution: &mut Distribution) {
        match self.unlisted {
            Some(state) if mass > 0.0 => distribution.unlisted.push((state, mass)),
            Some(_) => {}
            None => {
                distribution.listed[row.outcomes.iter().position(|&z| z == self.outcome).unwrap_or(0)] += mass
            }
        }
    }
}
