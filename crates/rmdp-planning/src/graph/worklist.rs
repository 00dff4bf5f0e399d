//! The states that a graph search has yet to look at again.

use std::collections::VecDeque;

use crate::game::Game;

/// A state with more outcomes than this waits until no other does. Otherwise a hub would be read again
/// for each of its successors.
const LONG_ROWS: usize = 256;

pub(super) struct Worklist {
    queues: [VecDeque<u32>; 2],
    queued: Vec<bool>,
}

impl Worklist {
    pub fn new(states: usize) -> Self {
        Self { queues: Default::default(), queued: vec![false; states] }
    }

    #[inline(always)]
    pub fn push(&mut self, game: &Game<'_>, state: usize) {
        if !std::mem::replace(&mut self.queued[state], true) {
            self.queues[usize::from(game.successors(state).len() > LONG_ROWS)].push_back(state as u32);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        let state = self.queues[0].pop_front().or_else(|| self.queues[1].pop_front())? as usize;
        self.queued[state] = false;
        Some(state)
    }
}
