//! Bounds on each transition's probability.

use super::avoid::affords;
use super::fill::{Sides, fill};
use super::maximize::{Maximize, Maximum, Rows, one_row};
use super::{Distribution, Extent, Forbidden, Row, Scratch, SetError, Support, Tiled, UncertaintySet, Worst};
use crate::Model;
use crate::kernel::{Lanes, Vector, Weighted};
use crate::model::SUM_TOLERANCE;

/// The distributions on the listed successors with `lower ≤ q ≤ upper`.
#[derive(Clone, Debug, PartialEq)]
pub struct Interval {
    lower: Vec<f64>,
    upper: Vec<f64>,
    row_starts: Vec<usize>,
    extent: Extent,
}

impl Interval {
    /// Bounds for each transition of `model`, in the order of [`Model::transitions`].
    ///
    /// Bounds that miss every distribution by at most [`SUM_TOLERANCE`] are rescaled to the one
    /// that they nearly admit.
    ///
    /// # Errors
    /// If the lengths differ from the model's, a pair of bounds is not an interval within
    /// `[0, 1]`, or a row admits no distribution.
    pub fn new(model: &Model, mut lower: Vec<f64>, mut upper: Vec<f64>) -> Result<Self, SetError> {
        let needed = model.transition_count();
        if let Some(given) = [lower.len(), upper.len()].into_iter().find(|&given| given != needed) {
            return Err(SetError::Length { what: "intervals", given, needed });
        }
        for pair in 0..model.pair_count() {
            let (lower, upper) = (&mut lower[model.transitions(pair)], &mut upper[model.transitions(pair)]);
            let mut bounds = lower.iter().zip(upper.iter());
            if let Some((&lower, &upper)) =
                bounds.find(|&(&low, &high)| !(0.0 <= low && low <= high && high <= 1.0))
            {
                return Err(SetError::Bounds { place: model.place(pair), lower, upper });
            }
            let (least, most): (f64, f64) = (lower.iter().sum(), upper.iter().sum());
            let rounding = lower.len() as f64 * f64::EPSILON;
            let (side, sum, binding, other) = match () {
                () if least > 1.0 + rounding => ("lower", least, lower, upper),
                () if most < 1.0 - rounding => ("upper", most, upper, lower),
                () => continue,
            };
            if (sum - 1.0).abs() > SUM_TOLERANCE + rounding {
                return Err(SetError::Empty { place: model.place(pair), side, sum });
            }
            binding.iter_mut().for_each(|bound| *bound /= sum);
            other.copy_from_slice(binding);
        }
        let mut entries = model.parts().probabilities.iter().zip(lower.iter().zip(&upper));
        let around =
            entries.all(|(&p, (&low, &high))| (p.clamp(low, high) - p).abs() <= 2.0 * f64::EPSILON * p);
        let extent = if around { Extent::AroundNominal } else { Extent::Unknown };
        Ok(Self { lower, upper, row_starts: model.parts().row_starts.clone(), extent })
    }

    /// Each transition's lower bound.
    pub fn lower(&self) -> &[f64] {
        &self.lower
    }

    /// Each transition's upper bound.
    pub fn upper(&self) -> &[f64] {
        &self.upper
    }
}

impl Maximize for Interval {
    #[inline(always)]
    fn maximize<L: Lanes>(&self, rows: Rows<'_, L>, reply: &mut [L::Cell]) -> Maximum<L::Vector> {
        let residue = rows.residue();
        let Rows {
            nominal: Weighted { lanes, outcomes, .. }, pairs, warm_start, spare: [one, other], ..
        } = rows;
        let range = |row: usize| self.row_starts[pairs[row]]..self.row_starts[pairs[row] + 1];
        let lower = lanes.arrange(|row| &self.lower[range(row)], one);
        let upper = lanes.arrange(|row| &self.upper[range(row)], other);
        let mut least = lanes.splat(0.0);
        for column in lanes.columns() {
            least = least + lanes.weights(lower, column);
        }
        fill(
            lanes,
            [(-lanes.sum(least) + 1.0).max(0.0), residue],
            warm_start,
            reply,
            #[inline(always)]
            |column| {
                let lower = lanes.weights(lower, column);
                Sides {
                    lower,
                    room: lanes.weights(upper, column) - lower,
                    outcome: lanes.outcomes(outcomes, column),
                }
            },
        )
    }
}

impl UncertaintySet for Interval {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        one_row(self, row, scratch, distribution)
    }

    fn tiled(&self) -> Option<Tiled<'_>> {
        Some(Tiled::new(self))
    }

    fn check(&self, model: &Model) -> Result<(), SetError> {
        if self.row_starts == model.parts().row_starts { Ok(()) } else { Err(SetError::OtherModel) }
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let range = self.row_starts[row.pair]..self.row_starts[row.pair + 1];
        let (lower, upper) = (&self.lower[range.clone()], &self.upper[range]);
        let ((least, forced), (most, _)) = (forbidden.split(lower), forbidden.split(upper));
        let has_room = !affords(least, 1.0, lower.len());
        for (index, possible) in possible.iter_mut().enumerate() {
            *possible = !forbidden.listed[index] && (lower[index] > 0.0 || has_room && upper[index] > 0.0);
        }
        (forced == 0.0 && affords(most, 1.0, lower.len())).then_some(Support::Listed)
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        self.extent
    }
}
