//! All that a fit needs to remember of a log.

use foldhash::HashMap;

use crate::payoffs::{Moments, Payoffs};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Transition {
    pub state: u32,
    pub action: u32,
    /// `None` only if the step is terminated, and the log does not say where.
    pub next: Option<u32>,
    pub terminated: bool,
}

impl Transition {
    pub fn arrival(self) -> Arrival {
        self.next.filter(|_| !self.terminated).map_or(Arrival::Terminated(self.next), Arrival::In)
    }
}

/// Where a logged step led.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arrival {
    /// To this state, from which play goes on.
    In(u32),
    /// To the end of the episode, in this state if it is known. Nothing more is paid.
    Terminated(Option<u32>),
}

impl Arrival {
    /// The state, if it is known.
    pub fn state(self) -> Option<u32> {
        match self {
            Self::In(next) => Some(next),
            Self::Terminated(next) => next,
        }
    }
}

/// A log's counts and payoffs, in memory linear in its distinct transitions.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    payoffs: HashMap<Transition, Payoffs>,
    range: Option<[f64; 2]>,
}

impl Tally {
    /// Counts one step. `payoff` is a cost or a reward, and `terminated` says that nothing more is
    /// paid after it.
    #[inline]
    pub fn record(&mut self, state: u32, action: u32, next: u32, payoff: f64, terminated: bool) {
        let arrival = if terminated { Arrival::Terminated(Some(next)) } else { Arrival::In(next) };
        self.record_many(state, action, arrival, payoff, 1);
    }

    /// Counts `count` steps that are all alike.
    #[inline]
    pub fn record_many(&mut self, state: u32, action: u32, arrival: Arrival, payoff: f64, count: u64) {
        if count == 0 {
            return;
        }
        let (next, terminated) = match arrival {
            Arrival::In(next) => (Some(next), false),
            Arrival::Terminated(next) => (next, true),
        };
        let payoffs = self.payoffs.entry(Transition { state, action, next, terminated }).or_default();
        payoffs.add(Moments { count, mean: payoff, squares: 0.0 });
        let [low, high] = self.range.unwrap_or([payoff; 2]);
        self.range = Some([low.min(payoff), high.max(payoff)]);
    }

    /// Replaces each state `s` by `states[s]`, and each action `a` by `actions[a]`.
    ///
    /// # Panics
    /// If a state or an action lies past its slice.
    pub fn renumber(&mut self, states: &[u32], actions: &[u32]) {
        let mut entries: Vec<_> = self.payoffs.drain().collect();
        entries.sort_unstable_by_key(|&(transition, _)| transition);
        for (Transition { state, action, next, terminated }, payoffs) in entries {
            let (state, action) = (states[state as usize], actions[action as usize]);
            let next = next.map(|next| states[next as usize]);
            self.payoffs.entry(Transition { state, action, next, terminated }).or_default().join(payoffs);
        }
    }

    /// The least and the largest payoff, unless there are no steps.
    pub(super) fn range(&self) -> Option<[f64; 2]> {
        self.range
    }

    /// The distinct transitions in order, so that sums over them do not depend on the hash.
    pub(super) fn entries(&self) -> Vec<(Transition, &Payoffs)> {
        let mut entries: Vec<_> =
            self.payoffs.iter().map(|(&transition, payoffs)| (transition, payoffs)).collect();
        entries.sort_unstable_by_key(|&(transition, _)| transition);
        entries
    }
}
