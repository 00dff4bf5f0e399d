//! One process's share of a model that several solve together.

use std::ops::Range;

use rmdp_core::Model;
use rmdp_core::sets::{CarriedSet, Interval, Scenarios};

const STILL_VALID: &str = "whole rows of a valid model and set are valid";

/// One of `count` consecutive ranges of states, each with about the same number of transitions.
///
/// A share of a model has all its states and actions, and the rows of that range. A model needs a
/// row, so a share that has none of its own holds those of one other state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Which of them, from 0.
    pub index: usize,
    /// How many there are.
    pub count: usize,
}

impl Share {
    /// This share's states, given each state's number of `transitions`.
    pub fn states(self, transitions: impl ExactSizeIterator<Item = usize> + Clone) -> Range<usize> {
        let total = transitions.clone().sum::<usize>() as u128;
        // A state goes to the share in which the middle of its transitions lies.
        let start = |index: usize| {
            let mut before = 0;
            let first = transitions.clone().position(|own| {
                let twice_middle = (2 * before + own) as u128;
                before += own;
                twice_middle * self.count as u128 >= 2 * total * index as u128
            });
            first.filter(|_| index < self.count).unwrap_or(transitions.len())
        };
        start(self.index)..start(self.index + 1)
    }

    /// The share's states, and the states whose rows it holds.
    pub(crate) fn states_and_held(self, transitions: &[usize]) -> (Range<usize>, Range<usize>) {
        let states = self.states(transitions.iter().copied());
        let has_rows = |&count: &usize| count > 0;
        match transitions.iter().position(has_rows) {
            Some(first) if !transitions[states.clone()].iter().any(has_rows) => (states, first..first + 1),
            _ => (states.clone(), states),
        }
    }

    /// This share of a whole model and of its set, and its states.
    ///
    /// # Panics
    /// If the set was made for another model.
    pub fn cut(self, model: &Model, set: Option<&CarriedSet>) -> (Model, Option<CarriedSet>, Range<usize>) {
        let whole = model.parts();
        let first_row = |state: usize| whole.row_starts[whole.pair_starts[state]];
        let transitions: Vec<_> = (0..model.state_count()).map(|s| first_row(s + 1) - first_row(s)).collect();
        let (states, held) = self.states_and_held(&transitions);
        let pairs = whole.pair_starts[held.start]..whole.pair_starts[held.end];
        let rows = first_row(held.start)..first_row(held.end);

        let model = Model::try_from(model.select(&pairs.clone().collect::<Vec<_>>())).expect(STILL_VALID);
        let set = set.map(|set| cut_set(set, &model, pairs, rows));
        (model, set, states)
    }
}

/// The set for `share`, which has these `pairs` and `rows` of the model that `set` is for.
fn cut_set(set: &CarriedSet, share: &Model, pairs: Range<usize>, rows: Range<usize>) -> CarriedSet {
    match set {
        CarriedSet::Radii { family, radii } => {
            CarriedSet::Radii { family: *family, radii: radii[pairs].to_vec() }
        }
        CarriedSet::Interval(interval) => {
            let [lower, upper] = [interval.lower(), interval.upper()].map(|all| all[rows.clone()].to_vec());
            CarriedSet::Interval(Interval::new(share, lower, upper).expect(STILL_VALID))
        }
        CarriedSet::Scenarios(scenarios) => {
            let counts: Vec<_> = pairs.clone().map(|pair| scenarios.candidates(pair).len()).collect();
            let candidates = pairs.flat_map(|pair| scenarios.candidates(pair)).flatten().copied().collect();
            CarriedSet::Scenarios(Scenarios::new(share, &counts, candidates).expect(STILL_VALID))
        }
    }
}
