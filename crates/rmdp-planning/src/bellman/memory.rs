//! What the operator remembers of some states and their pairs.

use super::elimination::Level;
use super::pair::{Estimate, Operator, Workspace};
use crate::values::Values;

/// The memory of a range of states, which one thread has to itself. A slice that the game has no use for is empty.
pub(super) struct Memory<'m> {
    pub first_state: usize,
    pub first_pair: usize,
    pub choices: &'m mut [u32],
    pub weights: &'m mut [f64],
    pub warm_starts: &'m mut [f32],
    pub bounds: &'m mut [f64],
    pub level: Level,
}

impl<'m> Memory<'m> {
    pub fn reborrow(&mut self) -> Memory<'_> {
        let Self { first_state, first_pair, level, .. } = *self;
        let Self { choices, weights, warm_starts, bounds, .. } = self;
        Memory { first_state, first_pair, choices, weights, warm_starts, bounds, level }
    }

    /// Splits off the states before `end`, whose pairs are those before `end_pair`.
    pub fn split_off(&mut self, end: usize, end_pair: usize) -> Self {
        fn front<'m, T>(slice: &mut &'m mut [T], length: usize) -> &'m mut [T] {
            slice.split_off_mut(..length).unwrap_or_default()
        }
        let first_state = std::mem::replace(&mut self.first_state, end);
        let first_pair = std::mem::replace(&mut self.first_pair, end_pair);
        Self {
            first_state,
            first_pair,
            choices: front(&mut self.choices, end - first_state),
            weights: front(&mut self.weights, end_pair - first_pair),
            warm_starts: front(&mut self.warm_starts, end_pair - first_pair),
            bounds: front(&mut self.bounds, end_pair - first_pair),
            level: self.level,
        }
    }

    #[inline(always)]
    pub fn choice(&mut self, state: usize) -> &mut u32 {
        &mut self.choices[state - self.first_state]
    }

    pub fn weight(&mut self, pair: usize) -> &mut f64 {
        &mut self.weights[pair - self.first_pair]
    }

    #[inline(always)]
    pub fn warm_start(&mut self, pair: usize) -> &mut f32 {
        &mut self.warm_starts[pair - self.first_pair]
    }

    /// What turns a remembered bound into one on the advantage in `state`.
    #[inline(always)]
    pub fn rise(&self, operator: &Operator<'_>, values: &Values, state: usize) -> f64 {
        self.level.rise - operator.game.discount * values.relative()[state]
    }

    /// Whether `pair` is known to be worth at least `least`, given its state's [`rise`](Self::rise).
    #[inline(always)]
    pub fn eliminates(&self, pair: usize, rise: f64, least: f64) -> bool {
        self.bounds
            .get(pair - self.first_pair)
            .is_some_and(|bound| bound + (rise - self.level.rounding) >= least)
    }

    #[inline(always)]
    pub fn remember(&mut self, pair: usize, rise: f64, advantage: Estimate) {
        if let Some(bound) = self.bounds.get_mut(pair - self.first_pair) {
            *bound = advantage.lower() - rise - self.level.rounding;
        }
    }

    /// Whether `pair` may be worth less than `least`, by its remembered bound and then by its nominal row.
    #[inline(always)]
    pub fn may_beat(
        &mut self,
        operator: &Operator<'_>,
        values: &Values,
        state: usize,
        pair: usize,
        least: f64,
    ) -> bool {
        let rise = self.rise(operator, values, state);
        if self.eliminates(pair, rise, least) {
            return false;
        }
        if !operator.nominal_is_lower_bound {
            return true;
        }
        let nominal = operator.nominal(values, state, pair);
        self.remember(pair, rise, nominal);
        nominal.lower() < least
    }

    /// The advantage of `pair` on its own, from its warm start, as [`Operator::pair`] gives it.
    pub fn evaluate(
        &mut self,
        operator: &Operator<'_>,
        values: &Values,
        (state, pair): (usize, usize),
        work: &mut Workspace,
        replies: bool,
    ) -> Estimate {
        if operator.is_nominal {
            return operator.nominal(values, state, pair);
        }
        work.scratch.warm_start = f64::from(*self.warm_start(pair));
        let estimate = operator.pair(values, state, pair, work, replies);
        *self.warm_start(pair) = work.scratch.warm_start as f32;
        estimate
    }
}
