//! Slippery movement on a rectangle of cells, which the lake and the grid share.

use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Costs, Geometry, Metric, Parts, Timing};
use rmdp_core::{Model, Objective};

use crate::EnvError;
use crate::limits::{MAX_COUNT, check_count, check_probability};

/// Each is a quarter turn from the one before.
const DIRECTIONS: [&str; 4] = ["left", "down", "right", "up"];

/// A cell's offset and point (24), and four rows of offset, action and cost summary (36) with three
/// transitions (20) each.
const BYTES_PER_CELL: f64 = 24.0 + 4.0 * (36.0 + 3.0 * 20.0);

/// Cells numbered row by row. A move turns to either side with probability `slip / 2`, and one
/// into a wall stays put.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub rows: usize,
    pub columns: usize,
    slip: f64,
}

impl Lattice {
    pub fn new(rows: usize, columns: usize, slip: f64) -> Result<Self, EnvError> {
        check_count("the number of cells", rows.saturating_mul(columns), 2..=MAX_COUNT)?;
        check_probability("slip", slip)?;
        Ok(Self { rows, columns, slip })
    }

    pub fn with_slip(self, slip: f64) -> Result<Self, EnvError> {
        Self::new(self.rows, self.columns, slip)
    }

    /// The model in which a step pays `payoff` of the cell that it ends in.
    pub fn model(
        &self,
        start: usize,
        objective: Objective,
        is_terminal: impl Fn(usize) -> bool,
        payoff: impl Fn(usize) -> f64,
    ) -> Result<Model, EnvError> {
        let cells = self.rows * self.columns;
        ensure_fits("a grid of this size", cells as f64 * BYTES_PER_CELL)?;

        let pairs = DIRECTIONS.len() * cells;
        let mut pair_starts = Vec::with_capacity(cells + 1);
        let mut pair_actions = Vec::with_capacity(pairs);
        let mut row_starts = Vec::with_capacity(pairs + 1);
        let mut targets = Vec::with_capacity(3 * pairs);
        let mut probabilities = Vec::with_capacity(3 * pairs);
        for cell in 0..cells {
            pair_starts.push(pair_actions.len());
            if is_terminal(cell) {
                continue;
            }
            for direction in 0..DIRECTIONS.len() {
                pair_actions.push(direction as u32);
                row_starts.push(targets.len());
                for landings in self.moves(cell, direction).chunk_by(|a, b| a.0 == b.0) {
                    let probability: f64 = landings.iter().map(|landing| landing.1).sum();
                    if probability > 0.0 {
                        targets.push(landings[0].0 as u32);
                        probabilities.push(probability);
                    }
                }
            }
        }
        pair_starts.push(pair_actions.len());
        row_starts.push(targets.len());

        let costs = targets.iter().map(|&cell| objective.signed(payoff(cell as usize))).collect();
        let parts = Parts {
            states: cells.into(),
            actions: DIRECTIONS.into(),
            pair_starts,
            pair_actions,
            row_starts,
            targets,
            probabilities,
            costs: Costs::PerTransition(costs),
            objective,
            timing: Timing::Stationary,
            start: Some(start.into()),
            geometry: Some(self.geometry()?),
        };
        Ok(parts.try_into()?)
    }

    /// The three ways that a move can go, as `(next cell, probability)` in ascending order of cell.
    fn moves(&self, cell: usize, direction: usize) -> [(usize, f64); 3] {
        let turns = [(0, 1.0 - self.slip), (1, self.slip / 2.0), (3, self.slip / 2.0)];
        let mut moves =
            turns.map(|(turn, p)| (self.neighbour(cell, (direction + turn) % DIRECTIONS.len()), p));
        moves.sort_by_key(|&(next, _)| next);
        moves
    }

    fn neighbour(&self, cell: usize, direction: usize) -> usize {
        let (row, column) = (cell / self.columns, cell % self.columns);
        match direction {
            0 if column > 0 => cell - 1,
            1 if row + 1 < self.rows => cell + self.columns,
            2 if column + 1 < self.columns => cell + 1,
            3 if row > 0 => cell - self.columns,
            _ => cell,
        }
    }

    /// The points `(row, column)`, so that the distance between two cells counts moves.
    fn geometry(&self) -> Result<Geometry, EnvError> {
        let point = |cell| [(cell / self.columns) as f64, (cell % self.columns) as f64];
        let coordinates = (0..self.rows * self.columns).flat_map(point).collect();
        Ok(Geometry::new(2, coordinates, Metric::Manhattan)?)
    }
}
