//! A grid on which one number describes the dynamics of every cell.

use rmdp_core::{DecisionRule, Model, ModelBuilder, Objective};

use crate::featured::tabulate;
use crate::limits::{check_builder_fits, check_count, check_probability};
use crate::{EnvError, FeaturedModel};

const MOVES: [&str; 4] = ["left", "down", "right", "up"];

/// The gridworld of Tirinzoni, Chen, Petrik and Ziebart (NeurIPS 2018).
///
/// The state is `row × size + column`. Episodes start in the top left corner, and each step earns
/// minus the Manhattan distance from the next state to the bottom right one. With probability
/// `noise` a move takes a uniformly drawn direction, which may be the intended one. Walls block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gridworld {
    /// The number of cells along a side: 8 by default.
    pub size: usize,
    /// The chance of a random direction: 0.3.
    pub noise: f64,
}

impl Default for Gridworld {
    fn default() -> Self {
        Self { size: 8, noise: 0.3 }
    }
}

impl Gridworld {
    /// The transition table. Every pair lists the outcomes of all four moves.
    ///
    /// # Errors
    /// If the size is below 2 or more than memory holds, or `noise` is not a probability.
    pub fn model(&self) -> Result<Model, EnvError> {
        check_count("the size", self.size, 2..=usize::from(u16::MAX))?;
        check_probability("noise", self.noise)?;
        let cells = self.size * self.size;
        check_builder_fits("a gridworld of this size", 16.0 * cells as f64)?;

        let mut builder = ModelBuilder::new(cells, MOVES, Objective::Maximize)?;
        builder.initial_state(0);
        for cell in 0..cells {
            for action in 0..MOVES.len() {
                for direction in 0..MOVES.len() {
                    let next = self.neighbour(cell, direction);
                    let intended = if direction == action { 1.0 - self.noise } else { 0.0 };
                    let distance = 2 * (self.size - 1) - next / self.size - next % self.size;
                    builder.transition(
                        cell,
                        action,
                        next,
                        intended + self.noise / 4.0,
                        -(distance as f64),
                    )?;
                }
            }
        }
        Ok(builder.build()?)
    }

    /// The model with a uniform reference policy, a horizon of `2 size − 1`, and one feature: 1 if
    /// the move led where it was meant to, and else 0.
    ///
    /// # Errors
    /// As [`model`](Self::model).
    pub fn featured(&self) -> Result<FeaturedModel, EnvError> {
        let model = self.model()?;
        Ok(FeaturedModel {
            feature_names: vec!["intended".into()],
            features: tabulate(&model, |cell, action, next| {
                [f64::from(next == self.neighbour(cell, action))]
            }),
            reference: DecisionRule::uniform(&model),
            horizon: 2 * self.size - 1,
            model,
        })
    }

    fn neighbour(&self, cell: usize, direction: usize) -> usize {
        let (row, column, last) = (cell / self.size, cell % self.size, self.size - 1);
        let (row, column) = [
            (row, column.saturating_sub(1)),
            (last.min(row + 1), column),
            (row, last.min(column + 1)),
            (row.saturating_sub(1), column),
        ][direction];
        row * self.size + column
    }
}
