//! The latest steps, from which minibatches are drawn.

use serde::{Deserialize, Serialize};

/// A state as the learner sees it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct View {
    pub observation: Vec<f32>,
    /// Whether each action may be played. None may in a terminal state.
    pub allowed: Vec<bool>,
}

/// A step that was kept.
pub(super) struct Transition<'a> {
    pub observation: &'a [f32],
    pub action: usize,
    pub cost: f32,
    pub next: &'a [f32],
    pub allowed_next: &'a [bool],
}

/// A ring of steps. Each one's numbers lie together, since steps are read at random.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Replay {
    capacity: usize,
    inputs: usize,
    actions: usize,
    /// For each step, its action, its cost and its two observations.
    numbers: Vec<f32>,
    allowed: Vec<bool>,
    pub added: u64,
}

impl Replay {
    pub fn new(capacity: usize, inputs: usize, actions: usize) -> Self {
        Self { capacity, inputs, actions, numbers: Vec::new(), allowed: Vec::new(), added: 0 }
    }

    pub fn len(&self) -> usize {
        self.added.min(self.capacity as u64) as usize
    }

    fn width(&self) -> usize {
        2 + 2 * self.inputs
    }

    /// Whether it holds whole steps of this shape.
    pub fn fits(&self, inputs: usize, actions: usize) -> bool {
        self.capacity > 0
            && [self.inputs, self.actions] == [inputs, actions]
            && [self.numbers.len(), self.allowed.len()]
                == [self.width(), actions].map(|each| each * self.len())
    }

    pub fn add(&mut self, from: &View, action: usize, cost: f32, to: &View) {
        let (slot, width) = ((self.added % self.capacity as u64) as usize, self.width());
        self.added += 1;
        self.numbers.resize(self.len() * width, 0.0);
        self.allowed.resize(self.len() * self.actions, false);
        let numbers = [&[action as f32, cost], &from.observation[..], &to.observation];
        self.numbers[slot * width..]
            .iter_mut()
            .zip(numbers.into_iter().flatten())
            .for_each(|(kept, new)| *kept = *new);
        self.allowed[slot * self.actions..][..self.actions].copy_from_slice(&to.allowed);
    }

    pub fn get(&self, slot: usize) -> Transition<'_> {
        let numbers = &self.numbers[slot * self.width()..][..self.width()];
        let (observation, next) = numbers[2..].split_at(self.inputs);
        let allowed_next = &self.allowed[slot * self.actions..][..self.actions];
        Transition {
            observation,
            action: (numbers[0] as usize).min(self.actions - 1),
            cost: numbers[1],
            next,
            allowed_next,
        }
    }
}
