//! Turning choices, whose names may be missing or repeated, into distinct actions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use rmdp_core::Names;

use crate::labels::integer;

/// Names, numbered in order of first appearance.
#[derive(Default)]
pub(super) struct Interned {
    names: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Interned {
    pub fn number(&mut self, name: &str) -> u32 {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            let number = self.names.len() as u32;
            self.names.push(name.to_owned());
            self.numbers.insert(name.to_owned(), number);
            number
        })
    }

    pub fn name(&self, number: u32) -> &str {
        &self.names[number as usize]
    }
}

/// The actions, and the action of each of `choices`, which are `(state, position, name)` in order.
///
/// A choice with no name goes by its position, and one that repeats a name adds its position to it.
pub(super) fn name_choices<'a>(
    choices: impl Iterator<Item = (u32, u32, Option<&'a str>)>,
) -> (Names, Vec<u32>) {
    let (mut names, mut actions) = (Interned::default(), Vec::new());
    let (mut last_offered_in, mut precedences) = (Vec::new(), HashSet::default());
    let mut previous = None;
    for (state, position, name) in choices {
        let mut action = match name {
            Some(name) => names.number(name),
            None => names.number(&position.to_string()),
        };
        while last_offered_in.get(action as usize) == Some(&state) {
            action = names.number(&format!("{}_{position}", names.name(action)));
        }
        last_offered_in.resize(names.names.len(), u32::MAX);
        last_offered_in[action as usize] = state;
        if let Some((_, before)) = previous.replace((state, action)).filter(|&(other, _)| other == state) {
            precedences.insert((before as usize, action as usize));
        }
        actions.push(action);
    }
    let mut names = names.names;
    let order = if names.iter().all(|name| integer(name).is_some()) {
        let mut order: Vec<_> = (0..names.len()).collect();
        order.sort_by_cached_key(|&action| integer(&names[action]));
        order
    } else {
        topological_order(names.len(), &precedences)
    };
    let mut ranks = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&action, rank)| ranks[action] = rank);
    actions.iter_mut().for_each(|action| *action = ranks[*action as usize]);
    let names: Vec<_> = order.iter().map(|&action| std::mem::take(&mut names[action])).collect();
    let numbered = names.iter().zip(0..).all(|(name, rank)| integer(name) == Some(rank));
    (if numbered { names.len().into() } else { names.into() }, actions)
}

/// A model lists each state's choices in the order of its actions. This order keeps the file's
/// positions if any does; ties and cycles go to the action that appeared first.
fn topological_order(count: usize, precedences: &HashSet<(usize, usize)>) -> Vec<usize> {
    let (mut followers, mut waiting) = (vec![Vec::new(); count], vec![0; count]);
    for &(before, after) in precedences {
        followers[before].push(after);
        waiting[after] += 1;
    }
    let mut queue: BinaryHeap<_> = (0..count).map(|action| Reverse((waiting[action] > 0, action))).collect();
    let (mut order, mut placed) = (Vec::new(), vec![false; count]);
    while let Some(Reverse((_, action))) = queue.pop() {
        if std::mem::replace(&mut placed[action], true) {
            continue;
        }
        order.push(action);
        for &after in &followers[action] {
            waiting[after] -= 1;
            if waiting[after] == 0 {
                queue.push(Reverse((false, after)));
            }
        }
    }
    order
}
