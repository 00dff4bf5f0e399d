//! The states that are being solved for. The values of all others stay as they are.

use crate::values::Values;

const OUTSIDE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Domain {
    /// A state for each unknown, ascending.
    pub states: Vec<u32>,
    /// Each state's unknown.
    nodes: Vec<u32>,
    /// The states that share another's unknown, and so its value.
    pub followers: Vec<u32>,
    /// Whether each unknown is held where it is. Empty if none is.
    pub pinned: Vec<bool>,
}

impl Domain {
    pub fn whole(states: usize) -> Self {
        let all: Vec<u32> = (0..states as u32).collect();
        Self { states: all.clone(), nodes: all, ..Self::default() }
    }

    /// Changes to the ascending `states`, in a time that follows their number. A state shares the unknown
    /// of its `leader`, which must be itself or come before it.
    pub fn select(&mut self, states: &[u32], leader: impl Fn(u32) -> u32) {
        self.states
            .drain(..)
            .chain(self.followers.drain(..))
            .for_each(|state| self.nodes[state as usize] = OUTSIDE);
        self.pinned.clear();
        for &state in states {
            if leader(state) == state {
                self.nodes[state as usize] = self.states.len() as u32;
                self.states.push(state);
            } else {
                self.nodes[state as usize] = self.nodes[leader(state) as usize];
                self.followers.push(state);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn is_whole(&self) -> bool {
        self.states.len() == self.nodes.len() && self.pinned.is_empty()
    }

    #[inline(always)]
    pub fn is_pinned(&self, node: usize) -> bool {
        self.pinned.get(node) == Some(&true)
    }

    #[inline(always)]
    pub fn node(&self, state: usize) -> Option<usize> {
        Some(self.nodes[state]).filter(|&node| node != OUTSIDE).map(|node| node as usize)
    }

    /// Adds this `share` of its step to the value of each unknown's state.
    pub fn add(&self, steps: &[f64], share: f64, values: &mut Values) {
        if self.states.len() == self.nodes.len() {
            values.add_all(steps.iter().map(|step| share * step));
        } else {
            self.iter().zip(steps).for_each(|(state, step)| values.add(state, share * step));
        }
    }

    /// Gives each follower the value of its leader.
    pub fn copy_to_followers(&self, values: &mut Values) {
        for follower in self.followers.iter().map(|&state| state as usize) {
            values.set(follower, values.point(self.states[self.nodes[follower] as usize] as usize));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.states.iter().map(|&state| state as usize)
    }
}
