//! One minibatch's step.

use ndarray::{ArrayView1, s};
use rand::{Rng, RngExt};
use rmdp_core::UncertaintySet;
use rmdp_core::sets::RowBatch;

use super::perceptron::Activations;
use super::replay::View;
use super::{DeepQ, QUANTILES, least};
use crate::LearnError;

pub(super) const BATCH: usize = 64;
/// The share of the way to the trained network that the slow one moves in an update.
const FOLLOWING: f32 = 0.01;
/// A row for the set has the quantiles, and then the worst state.
const ROW: usize = QUANTILES + 1;

/// Room for an update, with nothing that the next one needs. The next states have one more row, for the worst state.
pub(super) struct Scratch {
    here: Activations,
    next: Activations,
    slow_next: Activations,
    slopes: Activations,
    gradient: Vec<f32>,
}

impl DeepQ {
    pub(super) fn scratch(&self) -> Scratch {
        let [here, next, slow_next, slopes] =
            [BATCH, BATCH + 1, BATCH + 1, BATCH].map(|rows| self.trained.activations(rows));
        Scratch { here, next, slow_next, slopes, gradient: vec![0.0; self.trained.parameters.len()] }
    }

    pub(super) fn update(
        &mut self,
        set: Option<&dyn UncertaintySet>,
        scratch: &mut Scratch,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let slots: [usize; BATCH] = std::array::from_fn(|_| rng.random_range(0..self.replay.len()));
        let (values, highest) = self.next_values(&slots, scratch)?;
        let Scratch { here, slopes, gradient, .. } = scratch;
        let steps = slots.map(|slot| self.replay.get(slot));
        for (step, row) in steps.iter().zip(here.inputs().rows_mut()) {
            self.scaling.write(step.observation, row);
        }
        self.trained.forward(here);
        let (outputs, errors) = (here.outputs(), slopes.outputs_mut());
        errors.fill(0.0);

        let (discount, unit) = (self.discount as f32, self.unit());
        let mut targets: [f32; BATCH] = std::array::from_fn(|i| steps[i].cost / unit + discount * values[i]);
        if let Some(set) = set {
            let mut outcomes = [[0.0; ROW]; BATCH];
            for (i, step) in steps.iter().enumerate() {
                let first = self.actions + step.action * QUANTILES;
                let (value, quantiles) =
                    (outputs[[i, step.action]], outputs.slice(s![i, first..first + QUANTILES]));
                for (k, offset) in quantiles.iter().enumerate() {
                    let level = (k as f32 + 0.5) / QUANTILES as f32;
                    errors[[i, first + k]] =
                        (f32::from(targets[i] < value + offset) - level) / QUANTILES as f32;
                    outcomes[i][k] = f64::from(value + offset);
                }
                outcomes[i][QUANTILES] = f64::from(step.cost / unit + discount * highest);
            }
            add_premiums(set, &outcomes, &mut targets)?;
        }
        for (i, step) in steps.iter().enumerate() {
            errors[[i, step.action]] = outputs[[i, step.action]] - targets[i];
        }
        self.trained.backward(here, slopes, gradient);
        self.adam.step(&mut self.trained.parameters, gradient, self.schedule.at(self.adam.steps));
        for (slow, trained) in self.slow.parameters.iter_mut().zip(&self.trained.parameters) {
            *slow += FOLLOWING * (trained - *slow);
        }
        Ok(())
    }

    /// The value of each step's next state, and that of the worst state, which one of them may become.
    fn next_values(
        &mut self,
        slots: &[usize; BATCH],
        scratch: &mut Scratch,
    ) -> Result<([f32; BATCH], f32), LearnError> {
        let Scratch { next, slow_next, .. } = scratch;
        let state = |row: usize| match (slots.get(row), &self.worst) {
            (None, Some(worst)) => (&worst.observation[..], &worst.allowed[..]),
            (slot, _) => {
                let step = self.replay.get(*slot.unwrap_or(&slots[0]));
                (step.next, step.allowed_next)
            }
        };
        for (row, inputs) in next.inputs().rows_mut().into_iter().enumerate() {
            self.scaling.write(state(row).0, inputs);
        }
        slow_next.inputs().assign(next.inputs());
        self.trained.forward(next);
        self.slow.forward(slow_next);
        let mut values = [0.0; BATCH + 1];
        for (row, value) in values.iter_mut().enumerate() {
            let outputs: ArrayView1<'_, f32> = next.outputs().row(row);
            if let Some(action) = least(outputs, state(row).1) {
                *value = (self.cost_of(slow_next.outputs()[[row, action]])? / f64::from(self.unit())) as f32;
            }
        }
        let worst =
            (0..BATCH).fold(BATCH, |worst, row| if values[row] > values[worst] { row } else { worst });
        let (observation, allowed) = state(worst);
        self.worst = Some(View { observation: observation.into(), allowed: allowed.into() });
        Ok((std::array::from_fn(|row| values[row]), values[worst]))
    }
}

/// Turns sampled outcomes into targets whose mean is the worst case around each row of quantiles.
///
/// The sample stands in for the quantiles' mean as far as nature leaves them their weight, so that what they miss of the
/// mean is made good.
fn add_premiums(
    set: &dyn UncertaintySet,
    outcomes: &[[f64; ROW]; BATCH],
    samples: &mut [f32; BATCH],
) -> Result<(), LearnError> {
    let nominal = [std::array::from_fn::<_, ROW, _>(|k| f64::from(k < QUANTILES) / QUANTILES as f64); BATCH];
    let (mut values, mut weights) = ([0.0; BATCH], [[0.0; ROW]; BATCH]);
    RowBatch { length: ROW, first: 0, nominal: nominal.as_flattened(), outcomes: outcomes.as_flattened() }
        .worst_cases(set, &mut values, weights.as_flattened_mut())
        .map_err(|_| LearnError::Diverged { what: "a quantile" })?;
    for (i, sample) in samples.iter_mut().enumerate() {
        let mean = outcomes[i][..QUANTILES].iter().sum::<f64>() / QUANTILES as f64;
        *sample = (values[i] + (1.0 - weights[i][QUANTILES]) * (f64::from(*sample) - mean)) as f32;
    }
    Ok(())
}
