//! Where a step may lead: the successors that the user lists, and the states that end an episode.

use std::collections::{BTreeMap, BTreeSet};

use rmdp_core::Names;

use super::tally::Transition;

/// Possible successors as `(state, action, next state)`, where no action stands for every action.
/// A pair that is not mentioned may lead to any state.
pub type Successors = Vec<(u32, Option<u32>, u32)>;

/// The log's states, followed if need be by one more, in which episodes end.
///
/// A state that is flagged on every arrival, and never left, is terminal itself. Any other keeps
/// its value, and flagged arrivals in it go to the added state. So do endings whose state is unknown.
pub(super) struct Support {
    pub states: Names,
    flagged: Vec<bool>,
    goes_on: Vec<bool>,
    /// Whether some episode ends in a state that is not known, so that any pair might end one.
    ends_unseen: bool,
    listed: BTreeMap<(u32, Option<u32>), Vec<u32>>,
}

impl Support {
    pub fn new(states: &Names, seen: impl Iterator<Item = Transition>, successors: &Successors) -> Self {
        let (mut flagged, mut goes_on) = (vec![false; states.len()], vec![false; states.len()]);
        let mut ends_unseen = false;
        for Transition { state, next, terminated, .. } in seen {
            goes_on[state as usize] = true;
            match next {
                Some(next) => (if terminated { &mut flagged } else { &mut goes_on })[next as usize] = true,
                None => ends_unseen = true,
            }
        }
        let mut listed: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &(state, action, next) in successors {
            listed.entry((state, action)).or_default().push(next);
        }
        let mut states = states.clone();
        if ends_unseen || flagged.iter().zip(&goes_on).any(|(&flagged, &goes_on)| flagged && goes_on) {
            let mut names: Vec<String> = states.iter().map(Into::into).collect();
            let mut end = "(terminated)".to_owned();
            while names.contains(&end) {
                end = format!("({end})");
            }
            names.push(end);
            states = names.into();
        }
        Self { states, flagged, goes_on, ends_unseen, listed }
    }

    pub fn is_terminal(&self, state: usize) -> bool {
        state == self.flagged.len() || self.flagged[state] && !self.goes_on[state]
    }

    /// The model's state for an arrival in `next`.
    pub fn target(&self, next: Option<u32>, terminated: bool) -> u32 {
        next.filter(|&next| !(terminated && self.goes_on[next as usize])).unwrap_or(self.flagged.len() as u32)
    }

    /// The possible successors of a pair, unless every state is one.
    pub fn of(&self, state: u32, action: u32) -> Option<BTreeSet<u32>> {
        let listed = [None, Some(action)].into_iter().filter_map(|action| self.listed.get(&(state, action)));
        let arrivals =
            listed.flatten().flat_map(|&next| [next, self.target(Some(next), self.flagged[next as usize])]);
        let mut targets = Some(arrivals.collect::<BTreeSet<_>>()).filter(|targets| !targets.is_empty())?;
        targets.extend(self.ends_unseen.then(|| self.target(None, true)));
        Some(targets)
    }
}
