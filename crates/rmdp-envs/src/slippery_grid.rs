//! A shortest-path problem that mixes slowly.

use rmdp_core::{Model, Objective};

use crate::EnvError;
use crate::lattice::Lattice;
use crate::limits::check_count;

const DEFAULT_SLIP: f64 = 0.2;

/// An open grid on which every step costs 1 until one terminal goal is reached.
///
/// States, actions, movement and distance are those of [`FrozenLake`](crate::FrozenLake), and
/// episodes start in the top left corner. Values spread by one cell a sweep, which makes a large
/// grid the hard counterpart of a [`Garnet`](crate::Garnet) model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlipperyGrid {
    lattice: Lattice,
    goal: usize,
}

impl SlipperyGrid {
    /// The grid with its goal in the bottom right corner and a slip rate of 0.2.
    ///
    /// # Errors
    /// If it has fewer than 2 cells or more than 2³² − 1.
    pub fn new(rows: usize, columns: usize) -> Result<Self, EnvError> {
        Ok(Self { lattice: Lattice::new(rows, columns, DEFAULT_SLIP)?, goal: rows * columns - 1 })
    }

    /// The same grid with its goal in this cell, counted from 0.
    ///
    /// # Errors
    /// If the cell is off the grid.
    pub fn with_goal(self, row: usize, column: usize) -> Result<Self, EnvError> {
        check_count("the goal's row", row, 0..=self.rows() - 1)?;
        check_count("the goal's column", column, 0..=self.columns() - 1)?;
        Ok(Self { goal: row * self.columns() + column, ..self })
    }

    /// The same grid, where a move goes sideways with probability `slip`.
    ///
    /// # Errors
    /// If `slip` lies outside `[0, 1]`.
    pub fn with_slip(self, slip: f64) -> Result<Self, EnvError> {
        Ok(Self { lattice: self.lattice.with_slip(slip)?, ..self })
    }

    /// The height of the grid.
    pub fn rows(&self) -> usize {
        self.lattice.rows
    }

    /// The width of the grid.
    pub fn columns(&self) -> usize {
        self.lattice.columns
    }

    /// The transition table. Moves of probability 0 are not listed.
    ///
    /// # Errors
    /// If it would not fit in memory.
    pub fn model(&self) -> Result<Model, EnvError> {
        self.lattice.model(0, Objective::Minimize, |state| state == self.goal, |_| 1.0)
    }
}
