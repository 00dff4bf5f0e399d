//! From a pair's outcomes to a valid row.

use std::ops::Range;

use super::{Dynamics, Outcome};
use crate::kernel::vectorized;
use crate::memory::ensure_fits;
use crate::model::{Place, needs_rescaling, rescale};
use crate::{ModelError, Names};

const MOST_OUTCOMES: usize = 1 << 24;

/// A transition's target, probability and cost.
pub(super) const BYTES_PER_TRANSITION: f64 = 20.0;

/// Rows, end to end. The entries after the last are spare, so that a row is written with no allocation.
#[derive(Default)]
pub(super) struct Rows {
    pub targets: Vec<u32>,
    pub probabilities: Vec<f64>,
    pub costs: Vec<f64>,
    pub end: usize,
    /// A row that is being sorted.
    entries: Vec<(u32, f64, f64)>,
}

/// A state and an action, each with its index.
pub(super) struct Pair<'a, D: Dynamics> {
    pub dynamics: &'a D,
    pub state: (usize, &'a D::State),
    pub action: (usize, &'a D::Action),
}

impl<D: Dynamics> Pair<'_, D> {
    #[cold]
    pub fn place(&self) -> Place {
        let names = [self.dynamics.state_name(self.state.1), self.dynamics.action_name(self.action.1)];
        Place::named(self.state.0, self.action.0, names.each_ref().map(String::as_str), None)
    }
}

impl Rows {
    /// Makes the entries this many, spare ones included.
    pub fn resize(&mut self, entries: usize) {
        fn exactly<T: Copy + Default>(items: &mut Vec<T>, length: usize) {
            items.reserve_exact(length.saturating_sub(items.len()));
            items.resize(length, T::default());
        }
        exactly(&mut self.targets, entries);
        exactly(&mut self.probabilities, entries);
        exactly(&mut self.costs, entries);
    }

    /// Adds the row of `pair`, in the order that a [`ModelBuilder`](crate::ModelBuilder) would give it, and says where.
    /// Each next state must have an `index` below `states`.
    #[inline]
    pub fn push<D: Dynamics>(
        &mut self,
        pair: &Pair<'_, D>,
        states: usize,
        mut index: impl FnMut(&Outcome<D::State>) -> Option<usize>,
    ) -> Result<Range<usize>, ModelError> {
        let Pair { dynamics, state: (_, state), action: (_, action) } = pair;
        let mut target = |outcome: &Outcome<D::State>| index(outcome).unwrap_or(states).min(states) as u32;
        let place = &|| pair.place();
        let length = loop {
            let (length, room) = (self.write(pair, &mut target), self.room());
            if length <= room {
                break length;
            }
            self.grow(place)?;
        };
        let row = self.close(length, place)?;
        if self.targets[row.end - 1] as usize == states {
            let mut next = String::new();
            dynamics.outcomes(state, action, |own| {
                if own.probability != 0.0 && target(&own) as usize == states {
                    next = dynamics.state_name(&own.next);
                }
            });
            return Err(ModelError::NextState { place: place(), next });
        }
        Ok(row)
    }

    fn room(&self) -> usize {
        (self.targets.len() - self.end).min(MOST_OUTCOMES)
    }

    /// Writes as many outcomes as there is room for after the last row, and counts them all.
    #[inline(always)]
    fn write<D: Dynamics>(
        &mut self,
        Pair { dynamics, state: (_, state), action: (_, action) }: &Pair<'_, D>,
        target: &mut impl FnMut(&Outcome<D::State>) -> u32,
    ) -> usize {
        let (room, objective, mut length) = (self.room(), dynamics.objective(), 0);
        let targets = &mut self.targets[self.end..][..room];
        let (probabilities, costs) =
            (&mut self.probabilities[self.end..][..room], &mut self.costs[self.end..][..room]);
        dynamics.outcomes(
            state,
            action,
            #[inline(always)]
            |outcome| {
                if length < room {
                    (targets[length], probabilities[length]) = ((*target)(&outcome), outcome.probability);
                    costs[length] = objective.signed(outcome.payoff);
                }
                length += 1;
            },
        );
        length
    }

    #[cold]
    fn grow(&mut self, place: &dyn Fn() -> Place) -> Result<(), ModelError> {
        if self.room() == MOST_OUTCOMES {
            return Err(ModelError::Outcomes { place: place(), limit: MOST_OUTCOMES });
        }
        let more = self.targets.len() / 2 + 256;
        ensure_fits("the model", BYTES_PER_TRANSITION * more as f64)?;
        self.resize(self.targets.len() + more);
        Ok(())
    }

    /// Makes a valid row of the `length` outcomes that were written.
    fn close(&mut self, length: usize, place: &dyn Fn() -> Place) -> Result<Range<usize>, ModelError> {
        let mut row = self.end..self.end + length;
        let (targets, probabilities, costs) = self.row(row.clone());
        if !vectorized(
            #[inline(always)]
            || is_tidy(targets, probabilities, costs),
        ) {
            row.end = row.start + self.tidy(row.clone(), place)?;
            rescale(&mut self.probabilities[row.clone()], place)?;
        }
        self.end = row.end;
        Ok(row)
    }

    pub fn row(&self, row: Range<usize>) -> (&[u32], &[f64], &[f64]) {
        (&self.targets[row.clone()], &self.probabilities[row.clone()], &self.costs[row])
    }

    /// Checks the outcomes, sorts them and adds up the repeats. Gives the number that are left.
    fn tidy(&mut self, row: Range<usize>, place: &dyn Fn() -> Place) -> Result<usize, ModelError> {
        let Self { targets, probabilities, costs, entries, .. } = self;
        entries.clear();
        for at in row.clone().filter(|&at| probabilities[at] != 0.0) {
            if !(0.0..f64::INFINITY).contains(&probabilities[at]) {
                return Err(ModelError::Probability { place: place(), probability: probabilities[at] });
            }
            if !costs[at].is_finite() {
                return Err(ModelError::Cost { place: place() });
            }
            entries.push((targets[at], costs[at], probabilities[at]));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut length = 0;
        for (at, repeats) in row.zip(entries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))) {
            (targets[at], costs[at]) = (repeats[0].0, repeats[0].1);
            probabilities[at] = repeats.iter().map(|repeat| repeat.2).sum();
            length += 1;
        }
        Ok(length)
    }
}

/// Whether these are a valid row as they stand, with no zero and no repeat.
#[inline(always)]
fn is_tidy(targets: &[u32], probabilities: &[f64], costs: &[f64]) -> bool {
    let length = targets.len();
    let (probabilities, costs, mut holds) = (&probabilities[..length], &costs[..length], true);
    for at in 0..length {
        holds &= (probabilities[at] > 0.0) & costs[at].is_finite();
    }
    for at in 1..length {
        holds &=
            (targets[at - 1] < targets[at]) | (targets[at - 1] == targets[at]) & (costs[at - 1] < costs[at]);
    }
    let ((chunks, rest), mut sums) = (probabilities.as_chunks::<8>(), [0.0; 8]);
    chunks.iter().for_each(|chunk| sums = std::array::from_fn(|lane| sums[lane] + chunk[lane]));
    holds && !needs_rescaling(sums.iter().chain(rest).sum(), length)
}

/// Names that are only their own numbers take no memory.
pub(super) fn names(listed: Vec<String>) -> Names {
    let is_numbered = listed.iter().enumerate().all(|(index, name)| *name == index.to_string());
    if is_numbered { listed.len().into() } else { listed.into() }
}
