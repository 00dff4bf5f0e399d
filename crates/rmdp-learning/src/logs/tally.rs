//! All that a fit needs to remember of a log.

use foldhash::HashMap;

/// The count, mean and spread of some numbers, updated without cancellation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    pub count: u64,
    pub mean: f64,
    /// `Σ (x − mean)²`.
    pub squares: f64,
}

impl Moments {
    #[inline]
    pub fn join(self, other: Self) -> Self {
        if self.count == 0 {
            return other;
        }
        let count = self.count + other.count;
        let (gap, share) = (other.mean - self.mean, other.count as f64 / count as f64);
        let squares = self.squares + other.squares + gap * gap * share * self.count as f64;
        Self { count, mean: self.mean + gap * share, squares }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Transition {
    pub state: u32,
    pub action: u32,
    pub next: u32,
    pub terminated: bool,
}

/// A log's counts and payoffs, in memory linear in its distinct transitions.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    payoffs: HashMap<Transition, Moments>,
    range: Option<[f64; 2]>,
}

impl Tally {
    /// Counts one step. `payoff` is a cost or a reward, and `terminated` says that nothing more is
    /// paid after it.
    #[inline]
    pub fn record(&mut self, state: u32, action: u32, next: u32, payoff: f64, terminated: bool) {
        let moments = self.payoffs.entry(Transition { state, action, next, terminated }).or_default();
        *moments = moments.join(Moments { count: 1, mean: payoff, squares: 0.0 });
        let [low, high] = self.range.unwrap_or([payoff; 2]);
        self.range = Some([low.min(payoff), high.max(payoff)]);
    }

    /// Replaces each state `s` by `states[s]`, and each action `a` by `actions[a]`.
    ///
    /// # Panics
    /// If a state or an action lies past its slice.
    pub fn renumber(&mut self, states: &[u32], actions: &[u32]) {
        let entries = self.entries();
        self.payoffs.clear();
        for (Transition { state, action, next, terminated }, moments) in entries {
            let (state, action, next) =
                (states[state as usize], actions[action as usize], states[next as usize]);
            let merged = self.payoffs.entry(Transition { state, action, next, terminated }).or_default();
            *merged = merged.join(moments);
        }
    }

    /// The least and the largest payoff, unless there are no steps.
    pub(super) fn range(&self) -> Option<[f64; 2]> {
        self.range
    }

    /// The distinct transitions in order, so that sums over them do not depend on the hash.
    pub(super) fn entries(&self) -> Vec<(Transition, Moments)> {
        let mut entries: Vec<_> =
            self.payoffs.iter().map(|(&transition, &moments)| (transition, moments)).collect();
        entries.sort_unstable_by_key(|&(transition, _)| transition);
        entries
    }
}
