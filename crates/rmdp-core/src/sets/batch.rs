//! The worst cases of many rows that belong to no model.

use super::{Distribution, Precision, Row, Scratch, SetError, Tiles, UncertaintySet};
use crate::model::SUM_TOLERANCE;

/// Rows of one length, end to end, as a learner's minibatch has them. Nature keeps to each row's own outcomes.
///
/// ```
/// use rmdp_core::sets::{RowBatch, TotalVariation};
///
/// let batch = RowBatch { length: 2, first: 0, nominal: &[0.5, 0.5, 1.0, 0.0], outcomes: &[0.0, 8.0, 4.0, 0.0] };
/// let (mut values, mut weights) = ([0.0; 2], [0.0; 4]);
/// batch.worst_cases(&TotalVariation::new(0.25)?, &mut values, &mut weights)?;
/// assert_eq!((values, weights), ([6.0, 4.0], [0.25, 0.75, 1.0, 0.0]));
/// # Ok::<(), rmdp_core::sets::SetError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RowBatch<'a> {
    /// The outcomes in a row.
    pub length: usize,
    /// The number of the first row, where these are part of a larger batch. A row's number is its pair for the set.
    pub first: usize,
    /// The probabilities. Each row is rescaled to sum to exactly 1.
    pub nominal: &'a [f64],
    /// What nature maximises.
    pub outcomes: &'a [f64],
}

impl RowBatch<'_> {
    /// Writes each row's largest expected outcome over `set` to `values`, and the distribution that attains it to
    /// `weights`. The set must need only a row, and any radii for each pair must cover the rows.
    ///
    /// # Errors
    /// If a row is not a distribution, or an outcome is not finite.
    ///
    /// # Panics
    /// If the rows are empty, or the slices do not have one entry for each row or outcome.
    pub fn worst_cases(
        &self,
        set: &dyn UncertaintySet,
        values: &mut [f64],
        weights: &mut [f64],
    ) -> Result<(), SetError> {
        let (length, size) = (self.length, values.len() * self.length);
        assert!(length > 0 && [self.nominal.len(), self.outcomes.len(), weights.len()] == [size; 3]);
        let (mut tiles, tiled) = (Tiles::default(), set.tiled().filter(|_| length <= Tiles::LONGEST_ROW));
        let (mut scratch, mut reply) = (Scratch::default(), Distribution::default());
        let targets: Vec<u32> = (0..length as u32).collect();
        let parts = values.chunks_mut(Tiles::ROWS).zip(weights.chunks_mut(Tiles::ROWS * length));
        for (start, (values, weights)) in (0..).step_by(Tiles::ROWS).zip(parts) {
            let outcomes = |row: usize| &self.outcomes[(start + row) * length..][..length];
            for (row, weights) in weights.chunks_mut(length).enumerate() {
                self.rescale(start + row, weights)?;
                (tiles.pairs[row], tiles.warm_starts[row]) = (self.first + start + row, f32::NAN);
            }
            if let Some(tiled) = tiled {
                let row = |row: usize| (&weights[row * length..][..length], outcomes(row).iter().copied());
                tiles.load(Precision::Double, (values.len(), length), row);
                tiles.maximize(tiled, 0.0);
            }
            for (row, (value, weights)) in values.iter_mut().zip(weights.chunks_mut(length)).enumerate() {
                if tiled.is_some() {
                    *value = tiles.values[row];
                    tiles.reply(row, weights.iter_mut(), |weight, q| *weight = q);
                } else {
                    let mut own = Row::new(&targets, weights, outcomes(row));
                    (own.pair, scratch.warm_start) = (tiles.pairs[row], f64::NAN);
                    *value = set.support(&own, &mut scratch, Some(&mut reply)).value;
                    weights.copy_from_slice(&reply.listed);
                }
            }
        }
        Ok(())
    }

    /// Checks `row`, and writes its probabilities to `weights`.
    #[inline]
    fn rescale(&self, row: usize, weights: &mut [f64]) -> Result<(), SetError> {
        let [nominal, outcomes] =
            [self.nominal, self.outcomes].map(|all| &all[row * self.length..][..self.length]);
        let (sum, refuse) =
            (nominal.iter().sum::<f64>(), |cause| Err(SetError::Row { row: self.first + row, cause }));
        // Rows from a network come in single precision.
        let is_one =
            (sum - 1.0).abs() <= SUM_TOLERANCE + (self.length as f64).sqrt() * f64::from(f32::EPSILON);
        if !is_one || nominal.iter().fold(false, |is_negative, &p| is_negative | (p < 0.0)) {
            return refuse("the probabilities must be from 0 up, and sum to 1");
        }
        // The difference of any two must be finite too.
        if !outcomes.iter().fold(true, |is_finite, z| is_finite & (2.0 * z).is_finite()) {
            return refuse("the outcomes must be finite");
        }
        weights.iter_mut().zip(nominal).for_each(|(weight, p)| *weight = p / sum);
        Ok(())
    }
}
