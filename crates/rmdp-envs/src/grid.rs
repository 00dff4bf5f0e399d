//! Continuous states as the cells of a grid, for tabular learners.

use rand::Rng;
use rmdp_core::Objective;
use rmdp_core::simulator::{Environment, Features, Resumable, Simulator, Step, Tabular};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_COUNT, check_count, check_product};
use crate::{EnvError, Region};

/// Equal cells over a box, numbered with the last axis running fastest. As [`Features`], it gives
/// the indicator of the cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid<const N: usize> {
    region: Region<N>,
    counts: Vec<usize>,
}

impl<const N: usize> Grid<N> {
    /// Cuts each axis of `region` into its count of cells.
    ///
    /// # Errors
    /// If a count is 0, or there are too many cells to number.
    pub fn new(region: Region<N>, counts: [usize; N]) -> Result<Self, EnvError> {
        counts.iter().try_for_each(|&count| check_count("cells on an axis", count, 1..=MAX_COUNT))?;
        check_product("cells", counts)?;
        Ok(Self { region, counts: counts.into() })
    }

    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        self.counts.iter().product()
    }

    /// The cell of `state`. The outer cells reach to infinity.
    #[inline]
    pub fn cell(&self, state: &[f64; N]) -> usize {
        let axes = self.region.unit(state).into_iter().zip(&self.counts);
        axes.fold(0, |cell, (unit, &count)| cell * count + ((unit * count as f64) as usize).min(count - 1))
    }
}

impl<const N: usize> Features<[f64; N]> for Grid<N> {
    fn dimension(&self) -> usize {
        self.cell_count()
    }

    fn write(&self, state: &[f64; N], out: &mut Vec<(usize, f64)>) {
        out.clear();
        out.push((self.cell(state), 1.0));
    }
}

/// An environment seen through a [`Grid`]. The dynamics stay continuous, so cells are not Markov.
///
/// The states are the cells, which offer every action, and then one terminal state, to which every
/// terminating step leads: a cell can hold both live and terminal points.
#[derive(Clone, Debug)]
pub struct Discretised<E, const N: usize> {
    environment: E,
    grid: Grid<N>,
    terminal: usize,
}

impl<E, const N: usize> Discretised<E, N> {
    /// Observes `environment`, whose live states must offer every action, through `grid`.
    pub fn new(environment: E, grid: Grid<N>) -> Self {
        Self { environment, terminal: grid.cell_count(), grid }
    }
}

impl<E: Simulator, const N: usize> Simulator for Discretised<E, N> {
    type State = usize;

    fn action_count(&self) -> usize {
        self.environment.action_count()
    }

    #[inline]
    fn actions(&self, state: &usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        0..if *state == self.terminal { 0 } else { self.action_count() }
    }

    fn objective(&self) -> Objective {
        self.environment.objective()
    }
}

impl<E: Simulator, const N: usize> Tabular for Discretised<E, N> {
    fn state_count(&self) -> usize {
        self.terminal + 1
    }
}

impl<E: Environment<State = [f64; N]>, const N: usize> Environment for Discretised<E, N> {
    fn reset(&mut self, rng: &mut impl Rng) -> usize {
        self.grid.cell(&self.environment.reset(rng))
    }

    #[inline]
    fn step(&mut self, action: usize, rng: &mut impl Rng) -> Step<usize> {
        let Step { next, cost, terminated, truncated } = self.environment.step(action, rng);
        let next = if terminated { self.terminal } else { self.grid.cell(&next) };
        Step { next, cost, terminated, truncated }
    }
}

impl<E: Resumable, const N: usize> Resumable for Discretised<E, N> {
    type Position = E::Position;

    fn position(&self) -> E::Position {
        self.environment.position()
    }

    fn resume(&mut self, position: E::Position) {
        self.environment.resume(position);
    }
}
