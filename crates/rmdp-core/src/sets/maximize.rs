//! A support function in lanes, which serves both a single row and [tiles](super::Tiles) of them.

use super::ranking::best_unlisted;
use super::{Distribution, Radius, Row, Scratch, Worst};
use crate::kernel::{Lanes, MaskOf, Real, Scaling, Summary, Vector, Weighted, on_row};

/// Rounding errors mostly cancel, so a longer sum is allowed no more than one of this many terms.
const RESIDUE_TERMS: f64 = 45.0;

pub(super) trait Maximize: Send + Sync {
    /// The support function of each of `rows`. Writes nature's probabilities for their outcomes to `reply`.
    fn maximize<L: Lanes>(&self, rows: Rows<'_, L>, reply: &mut [L::Cell]) -> Maximum<L::Vector>;
}

pub(super) struct Rows<'a, L: Lanes> {
    pub nominal: Weighted<'a, L>,
    pub pairs: &'a [usize],
    /// The best outcome that a row does not list, or −∞.
    pub unlisted: L::Vector,
    /// As in [`Scratch`].
    pub warm_start: L::Vector,
    pub accuracy: f64,
    /// Room for two more numbers beside each outcome, where they must be rearranged.
    pub spare: [&'a mut [L::Cell]; 2],
}

pub(super) struct Maximum<V> {
    /// As in [`Worst`].
    pub value: V,
    pub error: V,
    /// The probability of the best unlisted outcome.
    pub jump: V,
    pub warm_start: V,
}

impl<V: Vector> Maximum<V> {
    /// One that is exact but for rounding, and keeps to the listed outcomes.
    #[inline(always)]
    pub fn exact(value: V, warm_start: V) -> Self {
        Self { value, error: value.splat(0.0), jump: value.splat(0.0), warm_start }
    }
}

/// Where nature sends the mass that it moves: the best outcome, listed or not.
pub(super) struct Destination<V> {
    pub outcome: V,
    /// Its place in the row, or −1.
    pub place: V,
}

/// Rows that a divergence ball reweights, with their outcomes scaled to `[−1, 0]`.
pub(super) struct Spread<L: Lanes> {
    pub summary: Summary<L::Vector>,
    pub span: L::Vector,
    pub scaling: Scaling<L::Vector>,
    /// Where the radius or the span is nothing, so that the nominal row will do.
    pub is_flat: MaskOf<L>,
}

impl<L: Lanes> Rows<'_, L> {
    #[inline(always)]
    pub fn radius(&self, radius: &Radius) -> L::Vector {
        match radius {
            Radius::Uniform(radius) => self.nominal.lanes.splat(L::Real::of_parameter(*radius).widened()),
            Radius::PerPair(radii) => self.nominal.lanes.parameter(|row| radii[self.pairs[row]]),
        }
    }

    #[inline(always)]
    pub fn destination(&self) -> Destination<L::Vector> {
        let (top, place) = self.nominal.peak();
        Destination { outcome: top.max(self.unlisted), place: place.if_else(top.ge(self.unlisted), -1.0) }
    }

    #[inline(always)]
    pub fn spread(&self, radius: L::Vector) -> Spread<L> {
        let summary = self.nominal.summary();
        let span = summary.top - summary.bottom;
        let is_flat = radius.eq(0.0) | span.lt(L::Real::MIN_POSITIVE);
        Spread {
            summary,
            span,
            scaling: Scaling { top: summary.top, scale: span.recip().only_if(!is_flat) },
            is_flat,
        }
    }

    /// What rounding can leave of a row's probabilities where they should cancel.
    #[inline(always)]
    pub fn residue(&self) -> L::Vector {
        self.nominal.lanes.lengths().min(RESIDUE_TERMS) * f64::EPSILON
    }
}

impl<L: Lanes> Spread<L> {
    /// The maximum for a scaled `value` and `error`, or the nominal one where the rows are flat.
    #[inline(always)]
    pub fn maximum(
        &self,
        radius: L::Vector,
        value: L::Vector,
        error: L::Vector,
        warm_start: L::Vector,
    ) -> Maximum<L::Vector> {
        let value = self.summary.mean.if_else(self.is_flat, self.summary.top + value * self.span);
        let error = self.span.only_if(radius.gt(0.0)).if_else(self.is_flat, error * self.span);
        Maximum { error, ..Maximum::exact(value, warm_start) }
    }
}

/// [`UncertaintySet::support`](super::UncertaintySet::support) for a set that works in lanes.
pub(super) fn one_row(
    set: &impl Maximize,
    row: &Row<'_>,
    scratch: &mut Scratch,
    mut distribution: Option<&mut Distribution>,
) -> Worst {
    let (length, unlisted) = (row.nominal.len(), best_unlisted(row));
    let reply = distribution.as_mut().map_or(&mut scratch.numbers, |distribution| &mut distribution.listed);
    reply.resize(length, 0.0);
    let [value, error, jump, warm_start] = on_row!(length, lanes => {
        let rows = Rows {
            nominal: Weighted { lanes, weights: row.nominal, outcomes: row.outcomes },
            pairs: &[row.pair],
            unlisted: lanes.splat(unlisted.map_or(f64::NEG_INFINITY, |(_, outcome)| outcome)),
            warm_start: lanes.splat(scratch.warm_start),
            accuracy: scratch.accuracy,
            spare: Default::default(),
        };
        let Maximum { value, error, jump, warm_start } = set.maximize(rows, reply);
        [value.first(), error.first(), jump.first(), warm_start.first()]
    });
    if let Some(distribution) = distribution {
        distribution.unlisted.clear();
        distribution.unlisted.extend(unlisted.filter(|_| jump > 0.0).map(|(state, _)| (state, jump)));
    }
    scratch.warm_start = warm_start;
    Worst { value, error }
}
