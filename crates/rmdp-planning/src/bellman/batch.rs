//! The advantages of a batch of pairs: under their nominal rows, or in tiles.
//!
//! Each loop here does one thing to arrays of a fixed size. With rows of a few outcomes, anything more in a loop
//! costs as much as the row itself, and leaves the processor too few loads to overlap.

use rmdp_core::kernel::prefetch;
use rmdp_core::sets::{Tiled, Tiles};

use super::pair::{Contaminated, Estimate, Operator, rounding};
use crate::values::{Point, Values};
use rmdp_core::model::Costs;

pub(super) const BATCH: usize = Tiles::ROWS;
/// How many entries ahead rows are fetched. Rows that are shorter on average than the second number lie so close
/// together that the processor does that by itself.
const LOOKAHEAD: usize = 256;
const PREFETCHED_LENGTH: usize = 6;

const NO_JUMP: (u32, f64) = (0, f64::NEG_INFINITY);

/// A pair to back up.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    pub pair: usize,
    pub state: u32,
    /// The state's place in its block.
    pub index: u8,
}

/// An entry for each row of a batch.
pub(super) type PerRow<T = f64> = [T; BATCH];

pub(super) struct Batch {
    pub found: Estimates,
    /// The state that nature may jump to.
    pub unlisted: PerRow<u32>,
    pub tiles: Tiles,
    terms: Terms,
}

/// In tiles, one that is not finite marks a row that must be backed up on its own.
pub(super) struct Estimates {
    values: PerRow,
    errors: PerRow,
}

/// What an advantage takes besides its row's outcomes.
struct Terms {
    lengths: PerRow,
    constants: PerRow,
    /// The size of the numbers behind the constant.
    sizes: PerRow,
    rates: PerRow,
}

impl Default for Batch {
    fn default() -> Self {
        let [values, errors, lengths, constants, sizes, rates] = [[0.0; BATCH]; 6];
        let (found, terms) = (Estimates { values, errors }, Terms { lengths, constants, sizes, rates });
        Self { found, unlisted: [0; BATCH], tiles: Tiles::default(), terms }
    }
}

impl Estimates {
    #[inline(always)]
    pub fn of(&self, row: usize) -> Estimate {
        Estimate { value: self.values[row], error: self.errors[row] }
    }

    #[inline(always)]
    fn set(&mut self, row: usize, estimate: Estimate) {
        (self.values[row], self.errors[row]) = (estimate.value, estimate.error);
    }
}

/// The first batch of `candidates`, with each one's row in it.
#[inline(always)]
pub(super) fn leading(candidates: &[Candidate]) -> impl Iterator<Item = (usize, Candidate)> {
    (0..BATCH.min(candidates.len())).map(|row| (row, candidates[row]))
}

impl Operator<'_> {
    /// The candidates whose rows are fetched while the leading ones are read.
    #[inline(always)]
    fn later<'c>(&self, candidates: &'c [Candidate]) -> &'c [Candidate] {
        match self.mean_length {
            ..PREFETCHED_LENGTH => &[],
            length => candidates.get(LOOKAHEAD.div_ceil(length).max(2)..).unwrap_or_default(),
        }
    }

    #[inline(always)]
    fn prefetch(&self, candidate: Option<&Candidate>) {
        if let Some(&Candidate { pair, .. }) = candidate {
            prefetch(self.game.rows.targets(pair));
            prefetch(self.game.rows.probabilities(pair));
            if let Costs::PerPair(costs) = &self.game.model.parts().costs {
                prefetch(&costs[pair..=pair]);
            }
        }
    }

    #[inline(always)]
    pub(super) fn needs_no_kernel(&self) -> bool {
        self.is_nominal || self.contaminated.is_some()
    }

    /// The advantages of the [`leading`] `candidates` under their nominal rows, contaminated or not.
    #[inline(never)]
    pub(super) fn nominal_batch(
        &self,
        values: &Values,
        candidates: &[Candidate],
        Batch { found, terms, .. }: &mut Batch,
    ) {
        if self.is_nominal && self.has_own_errors() {
            for (row, Candidate { pair, state, .. }) in leading(candidates) {
                found.set(row, self.nominal(values, state as usize, pair));
            }
            return;
        }
        self.sum_gaps(values, candidates, found);
        if let Some(Contaminated { radius, value, .. }) = self.contaminated {
            for (row, Candidate { state, .. }) in leading(candidates) {
                let jump = radius * value.minus(values.point(state as usize));
                let Estimate { value: rise, error: size } = found.of(row);
                found.set(row, Estimate { value: (1.0 - radius) * rise + jump, error: size + jump.abs() });
            }
        }
        self.find_terms(values, candidates, terms);
        for row in 0..BATCH.min(candidates.len()) {
            let size = terms.sizes[row] + self.game.discount * found.errors[row];
            let value = terms.constants[row] + self.game.discount * found.values[row];
            found.set(
                row,
                self.finish(terms.rates[row], Estimate { value, error: rounding(terms.lengths[row]) * size }),
            );
        }
    }

    #[inline(never)]
    fn sum_gaps(&self, values: &Values, candidates: &[Candidate], sums: &mut Estimates) {
        let later = self.later(candidates);
        for (row, Candidate { pair, state, .. }) in leading(candidates) {
            self.prefetch(later.get(row));
            (sums.values[row], sums.errors[row]) = self.gaps(values, state as usize, pair);
        }
    }

    #[inline(never)]
    fn find_terms(&self, values: &Values, candidates: &[Candidate], terms: &mut Terms) {
        let (game, model) = (self.game, self.game.model);
        let length = |pair| f64::from(game.rows.transitions(pair).len() as u32);
        match &model.parts().costs {
            Costs::PerPair(costs) if game.has_costs => {
                leading(candidates).for_each(|(row, Candidate { pair, .. })| {
                    (terms.lengths[row], terms.constants[row], terms.sizes[row]) =
                        (length(pair), costs[pair], costs[pair].abs());
                })
            }
            _ => leading(candidates).for_each(|(row, Candidate { pair, .. })| {
                terms.lengths[row] = length(pair);
                (terms.constants[row], terms.sizes[row]) = match self.is_nominal || !game.has_costs {
                    true => (game.expected_cost(pair), game.cost_size(pair)),
                    false => (self.base(pair), 3.0 * model.cost_size(pair).largest),
                };
            }),
        }
        if let Some(origin) = self.origin.filter(|_| !self.needs_no_kernel()) {
            for (row, Candidate { state, .. }) in leading(candidates) {
                let shift = game.discount * values.point(state as usize).minus(origin);
                (terms.constants[row], terms.sizes[row]) =
                    (terms.constants[row] - shift, terms.sizes[row] + 2.0 * shift.abs());
            }
        }
        match game.time_step {
            None => terms.rates[..BATCH.min(candidates.len())].fill(1.0),
            Some(_) => leading(candidates)
                .for_each(|(row, Candidate { pair, .. })| terms.rates[row] = game.rate(pair)),
        }
    }

    /// Whether every row can go in a tile.
    pub(super) fn tiles_all(&self) -> bool {
        self.game.model.longest_row() <= Tiles::LONGEST_ROW && self.game.restriction.is_none()
    }

    #[inline]
    pub(super) fn fits_tile(&self, &Candidate { pair, state, .. }: &Candidate) -> bool {
        self.game.rows.transitions(pair).len() <= Tiles::LONGEST_ROW
            && !self.has_blocked(state as usize, pair)
    }

    /// The advantages of the [`leading`] `candidates`, whose warm starts are in the tiles.
    #[inline(never)]
    pub(super) fn tiled_batch(
        &self,
        set: Tiled<'_>,
        values: &Values,
        candidates: &[Candidate],
        batch: &mut Batch,
    ) {
        let Batch { found, unlisted, tiles, terms } = batch;
        leading(candidates).for_each(|(row, candidate)| tiles.pairs[row] = candidate.pair);
        if self.origin.is_some() && self.favourite.is_none() {
            for (row, candidate) in leading(candidates) {
                (unlisted[row], tiles.unlisted[row]) = self.best_unlisted(candidate.pair).unwrap_or(NO_JUMP);
            }
        } else {
            let (state, outcome) = self.favourite.unwrap_or(NO_JUMP);
            (*unlisted, tiles.unlisted) = ([state; BATCH], [outcome; BATCH]);
        }
        self.load_tiles(values, candidates, tiles);
        tiles.maximize(set, self.accuracy());
        self.find_terms(values, candidates, terms);
        for row in 0..BATCH.min(candidates.len()) {
            let size = self.precision.rounding(tiles.sizes[row]) / f64::EPSILON + terms.sizes[row];
            let value = terms.constants[row] + self.sign * tiles.values[row];
            let error = tiles.errors[row] + rounding(terms.lengths[row]) * size;
            found.set(row, self.finish(terms.rates[row], Estimate { value, error }));
        }
        for (row, Candidate { pair, state, .. }) in
            leading(if self.may_have_far(values) { candidates } else { &[] })
        {
            if self.far_below(values, (state as usize, pair), tiles.sizes[row], || tiles.tops[row]).is_some()
            {
                found.errors[row] = f64::INFINITY;
            }
        }
    }

    fn load_tiles(&self, values: &Values, candidates: &[Candidate], tiles: &mut Tiles) {
        let (game, scale, high) = (self.game, self.sign * self.game.discount, values.relative());
        if game.has_transition_costs() || self.hides_zeros {
            self.transpose(values, candidates, tiles, |pair, origin| {
                let (costs, base, nominal) =
                    (game.transition_costs(pair), self.base(pair), game.rows.probabilities(pair));
                move |index, target| match self.hides_zeros && nominal[index] == 0.0 {
                    true => 0.0,
                    false => {
                        scale * values.point(target).minus(origin)
                            + costs.map_or(0.0, |costs| self.sign * (costs[index] - base))
                    }
                }
            });
        } else if values.is_extended() {
            self.transpose(values, candidates, tiles, move |_, origin| {
                move |_, target| scale * values.point(target).minus(origin)
            });
        } else {
            self.transpose(values, candidates, tiles, move |_, origin| {
                move |_, target| scale * (high[target] - origin.0)
            });
        }
    }

    /// `outcomes` takes a pair and the value to measure from, and gives the outcome at an index with its target.
    #[inline(always)]
    fn transpose<F: Fn(usize, usize) -> f64>(
        &self,
        values: &Values,
        candidates: &[Candidate],
        tiles: &mut Tiles,
        outcomes: impl Fn(usize, Point) -> F,
    ) {
        let (rows, origin, later) = (self.game.rows, self.origin, self.later(candidates));
        tiles.load(
            self.precision,
            (BATCH.min(candidates.len()), self.game.model.longest_row().min(Tiles::LONGEST_ROW)),
            #[inline(always)]
            move |row| {
                self.prefetch(later.get(row));
                let Candidate { pair, state, .. } = candidates[row];
                let outcome = outcomes(
                    pair,
                    if let Some(origin) = origin { origin } else { values.point(state as usize) },
                );
                let targets = rows.targets(pair).iter().enumerate();
                (
                    rows.probabilities(pair),
                    targets.map(move |(index, &target)| outcome(index, target as usize)),
                )
            },
        );
    }
}
