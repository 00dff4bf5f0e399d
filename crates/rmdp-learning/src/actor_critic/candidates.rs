//! The states over which nature chooses.

use rand::{Rng, RngExt};
use rmdp_core::memory::ensure_fits;
use rmdp_core::simulator::{GenerativeModel, Tabular};
use serde::{Deserialize, Serialize};

use crate::LearnError;

const RESERVOIR_SIZE: usize = 256;

/// A full reservoir takes in one of this many visited states.
const ADMISSION_ODDS: u32 = 64;

/// The states to which nature may send an [`ActorCritic`](crate::ActorCritic), and in which it
/// restarts the simulator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidates<State> {
    /// Those that are not terminal.
    pub(super) live: Vec<State>,
    /// How many terminal ones follow them in the numbering.
    pub(super) terminal: usize,
    reservoir: bool,
}

impl Candidates<usize> {
    /// Every state of a finite simulator, which gives the planner's objective.
    ///
    /// # Errors
    /// If all are terminal, or they do not fit in memory.
    pub fn all(simulator: &impl Tabular) -> Result<Self, LearnError> {
        let count = simulator.state_count();
        ensure_fits("the list of states", 32.0 * count as f64)?;
        let live: Vec<usize> = (0..count).filter(|state| simulator.actions(state).len() > 0).collect();
        if live.is_empty() {
            return Err(LearnError::Simulator("has no state with an action".into()));
        }
        Ok(Self { terminal: count - live.len(), live, reservoir: false })
    }
}

impl<State: Clone> Candidates<State> {
    /// A changing sample of 256 recently visited states, and a terminal one once an episode has
    /// ended. Nature is confined to them, so the worst case is underestimated.
    pub fn reservoir() -> Self {
        Self { live: Vec::new(), terminal: 0, reservoir: true }
    }

    /// Shows a reservoir a visited state, `None` if terminal. Returns the slot that it took.
    pub(super) fn offer(&mut self, state: Option<&State>, rng: &mut impl Rng) -> Option<usize> {
        if !self.reservoir {
            return None;
        }
        match state {
            None => self.terminal = 1,
            Some(state) if self.live.len() < RESERVOIR_SIZE => self.live.push(state.clone()),
            Some(state) if rng.random_ratio(1, ADMISSION_ODDS) => {
                let slot = rng.random_range(0..self.live.len());
                self.live[slot] = state.clone();
                return Some(slot);
            }
            Some(_) => {}
        }
        None
    }

    /// A uniform draw of a live state, unless there is none yet.
    pub(super) fn uniform(&self, rng: &mut impl Rng) -> Option<State> {
        (!self.live.is_empty()).then(|| self.live[rng.random_range(0..self.live.len())].clone())
    }

    /// A draw from `ρ`. A reservoir shares it equally with the simulator's own start.
    pub(super) fn start(&self, simulator: &impl GenerativeModel<State = State>, rng: &mut impl Rng) -> State {
        let listed = if self.reservoir && rng.random() { None } else { self.uniform(rng) };
        listed.unwrap_or_else(|| simulator.start(rng))
    }
}
