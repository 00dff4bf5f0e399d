//! Random sparse models.

use std::ops::Range;

use rand::{Rng, RngExt};
use rand_distr::Exp1;
use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Costs, Parts, Timing};
use rmdp_core::{Model, Objective};

use crate::EnvError;
use crate::limits::{MAX_COUNT, check_count};

/// A family of random models in which every pair has the same number of successors.
///
/// Independently for each pair, the successors are a uniformly random subset of the states, their
/// probabilities are uniform on the simplex (a flat Dirichlet), and the cost is uniform on
/// `[0, 1)`. Every state offers every action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Garnet {
    states: usize,
    actions: usize,
    successors: usize,
}

impl Garnet {
    /// The family with these numbers of states, actions, and successors of each pair.
    ///
    /// # Errors
    /// If a number is 0 or past 2³² − 1, or there are more successors than states.
    pub fn new(states: usize, actions: usize, successors: usize) -> Result<Self, EnvError> {
        check_count("the number of states", states, 1..=MAX_COUNT)?;
        check_count("the number of actions", actions, 1..=MAX_COUNT)?;
        check_count("the number of successors", successors, 1..=states)?;
        Ok(Self { states, actions, successors })
    }

    /// Draws a model, in `O(k log k)` time for each row of `k` successors.
    ///
    /// # Errors
    /// If it would not fit in memory.
    pub fn model(&self, rng: &mut (impl Rng + ?Sized)) -> Result<Model, EnvError> {
        self.rows_of(0..self.states, rng)
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.states
    }

    /// The model that [`model`](Self::model) would draw, with rows for the states `kept` only. The
    /// rows of earlier states are drawn and dropped, so they take time but no memory.
    ///
    /// # Errors
    /// If `kept` holds none of the states, or its rows would not fit in memory.
    pub fn rows_of(&self, kept: Range<usize>, rng: &mut (impl Rng + ?Sized)) -> Result<Model, EnvError> {
        let Self { states, actions, successors } = *self;
        let end = kept.end.min(states);
        let start = kept.start.min(end);
        let state_bytes = actions as f64 * (20.0 + 12.0 * successors as f64);
        ensure_fits("this Garnet model", 9.0 * states as f64 + (end - start) as f64 * state_bytes)?;

        let mut taken = vec![false; states];
        let mut draw_row = |targets: &mut [u32], probabilities: &mut [f64]| -> f64 {
            draw_subset(targets, &mut taken, rng);
            draw_flat_dirichlet(probabilities, rng);
            rng.random()
        };
        let mut dropped = (vec![0; successors], vec![0.0; successors]);
        for _ in 0..start * actions {
            draw_row(&mut dropped.0, &mut dropped.1);
        }
        let pairs = (end - start) * actions;
        let mut targets = vec![0; pairs * successors];
        let mut probabilities = vec![0.0; pairs * successors];
        let rows = targets.chunks_exact_mut(successors).zip(probabilities.chunks_exact_mut(successors));
        let costs = rows.map(|(targets, probabilities)| draw_row(targets, probabilities)).collect();
        let parts = Parts {
            states: states.into(),
            actions: actions.into(),
            pair_starts: (0..=states).map(|state| (state.clamp(start, end) - start) * actions).collect(),
            pair_actions: (0..pairs).map(|pair| (pair % actions) as u32).collect(),
            row_starts: (0..=pairs).map(|pair| pair * successors).collect(),
            targets,
            probabilities,
            costs: Costs::PerPair(costs),
            objective: Objective::Minimize,
            timing: Timing::Stationary,
            start: None,
            geometry: None,
        };
        Ok(parts.try_into()?)
    }
}

/// Fills `subset` with distinct ascending indices of `taken`, which is all false before and after.
///
/// Floyd's algorithm: one draw for each element, however dense the subset. It is written out
/// because `rand`'s sampler allocates on every call.
fn draw_subset(subset: &mut [u32], taken: &mut [bool], rng: &mut (impl Rng + ?Sized)) {
    let newest = (taken.len() - subset.len()) as u32..taken.len() as u32;
    for (element, newest) in subset.iter_mut().zip(newest) {
        let drawn = rng.random_range(0..=newest);
        *element = if taken[drawn as usize] { newest } else { drawn };
        taken[*element as usize] = true;
    }
    subset.iter().for_each(|&element| taken[element as usize] = false);
    subset.sort_unstable();
}

/// Independent exponentials, divided by their sum, are uniform on the simplex.
fn draw_flat_dirichlet(probabilities: &mut [f64], rng: &mut (impl Rng + ?Sized)) {
    probabilities.fill_with(|| rng.sample(Exp1));
    let sum: f64 = probabilities.iter().sum();
    probabilities.iter_mut().for_each(|p| *p /= sum);
}
