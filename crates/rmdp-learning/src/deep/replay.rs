//! The latest steps, from which minibatches are drawn.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::states::States;

pub(super) const BATCH: usize = 64;
const MOST_STEPS: usize = 1 << 18;
/// Long observations get fewer steps, so that they take at most 256 MB.
const MOST_NUMBERS: usize = 1 << 25;

/// What happened between two states.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Move {
    pub action: u32,
    pub scenario: u32,
    pub cost: f32,
}

/// Some steps of a trajectory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Steps {
    pub from: States,
    pub moves: Vec<Move>,
    pub to: States,
}

/// A ring of steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Replay {
    steps: Steps,
    pub added: u64,
}

fn capacity((inputs, actions): (usize, usize)) -> usize {
    (MOST_NUMBERS / (inputs + actions / 4)).clamp(BATCH, MOST_STEPS)
}

impl Replay {
    /// Whether it holds whole steps of this shape.
    pub fn fits(&self, shape: (usize, usize)) -> bool {
        let (Steps { from, moves, to }, count) =
            (&self.steps, self.added.min(capacity(shape) as u64) as usize);
        moves.len() == count && from.holds(count, shape) && to.holds(count, shape)
    }

    pub fn add(&mut self, from: &States, made: Move, to: &States) {
        let slot = (self.added % capacity((from.observations.len(), from.allowed.len())) as u64) as usize;
        self.added += 1;
        self.steps.from.set(slot, from);
        self.steps.to.set(slot, to);
        match self.steps.moves.get_mut(slot) {
            Some(old) => *old = made,
            None => self.steps.moves.push(made),
        }
    }

    pub fn draw(&self, batch: &mut Steps, shape: (usize, usize), rng: &mut impl Rng) {
        let slots: [usize; BATCH] = std::array::from_fn(|_| rng.random_range(0..self.steps.moves.len()));
        batch.moves.clear();
        batch.moves.extend(slots.map(|slot| self.steps.moves[slot]));
        for (drawn, kept) in [(&mut batch.from, &self.steps.from), (&mut batch.to, &self.steps.to)] {
            drawn.clear();
            slots.iter().for_each(|&slot| drawn.push(kept, slot, shape));
        }
    }
}
