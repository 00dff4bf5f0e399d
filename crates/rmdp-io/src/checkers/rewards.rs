//! A file's reward structures, and the choice among them.

use std::ops::Range;

use crate::error::{Fault, quoted};

/// A step pays the reward of its state plus that of its transition. A part is `None` if no file gives it.
#[derive(Default)]
pub(super) struct Structure {
    pub name: Option<String>,
    pub states: Option<Vec<(usize, f64)>>,
    /// Rows of the closed draft, and what each of them pays.
    pub transitions: Option<Vec<(Range<usize>, f64)>>,
    /// Why the file leaves these rewards in doubt, if it does.
    pub doubt: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    State,
    Transition,
}

impl Structure {
    pub fn has(&self, part: Part) -> bool {
        match part {
            Part::State => self.states.is_some(),
            Part::Transition => self.transitions.is_some(),
        }
    }
}

pub(super) fn names(structures: &[Structure]) -> Vec<String> {
    let name =
        |(structure, number): (&Structure, usize)| structure.name.clone().unwrap_or(number.to_string());
    structures.iter().zip(1..).map(name).collect()
}

/// The parts of structures that make up the payoffs.
#[derive(Default)]
pub(super) struct Choice {
    parts: Vec<(usize, Part)>,
    /// What was chosen, with names in place of numbers.
    pub names: Vec<String>,
    /// Why nothing could be.
    pub doubt: Option<String>,
}

fn find(names: &[String], wish: &str) -> Option<usize> {
    let by_number = || wish.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < names.len());
    names.iter().position(|name| name == wish).or_else(by_number)
}

/// The reward of each state and of each row, summed over the chosen structures.
pub(super) fn sum(
    structures: &[Structure],
    choice: &Choice,
    states: usize,
    rows: usize,
) -> (Vec<f64>, Vec<f64>) {
    let (mut of_states, mut of_rows) = (vec![0.0; states], vec![0.0; rows]);
    for &(index, part) in &choice.parts {
        let Structure { states, transitions, .. } = &structures[index];
        match part {
            Part::State => states.iter().flatten().for_each(|&(state, reward)| of_states[state] += reward),
            Part::Transition => {
                for (rows, reward) in transitions.iter().flatten() {
                    of_rows[rows.clone()].iter_mut().for_each(|sum| *sum += reward);
                }
            }
        }
    }
    (of_states, of_rows)
}

/// Chooses the `wanted` structures. With none wanted it takes the first, if that is the only one or
/// they are `ordered` as in their source.
pub(super) fn choose(structures: &[Structure], wanted: &[String], ordered: bool) -> Result<Choice, Fault> {
    let (names, whole) = (names(structures), |index| vec![(index, Part::State), (index, Part::Transition)]);
    let in_doubt = |doubt| Ok(Choice { doubt: Some(doubt), ..Choice::default() });
    if wanted.is_empty() && names.len() > 1 && !ordered {
        let cause = "the model has several reward structures, in no meaningful order";
        return in_doubt(format!("{cause}: {}", listed(&names)));
    }
    let wanted = if wanted.is_empty() { &names[..names.len().min(1)] } else { wanted };
    let mut chosen = Vec::new();
    for wish in wanted {
        let single = |suffix, part| {
            let index = find(&names, wish.strip_suffix(suffix)?)?;
            structures[index].has(part).then(|| vec![(index, part)])
        };
        let parts = find(&names, wish).map(whole);
        let parts =
            parts.or_else(|| single(".state", Part::State)).or_else(|| single(".trans", Part::Transition));
        let parts = parts.ok_or_else(|| unknown(wish, &names))?;
        if parts.iter().any(|part| chosen.contains(part)) {
            return Err(Fault::whole(format!("the rewards {} are chosen twice", quoted(wish))));
        }
        chosen.extend(parts);
    }
    if let Some(doubt) = chosen.iter().find_map(|&(index, _)| structures[index].doubt.clone()) {
        return in_doubt(doubt);
    }
    let names =
        wanted.iter().map(|wish| find(&names, wish).map_or(wish, |index| &names[index]).clone()).collect();
    Ok(Choice { parts: chosen, names, doubt: None })
}

fn listed(names: &[String]) -> String {
    names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ")
}

fn unknown(wish: &str, names: &[String]) -> Fault {
    let known = if names.is_empty() { "none".to_owned() } else { listed(names) };
    Fault::whole(format!("there is no reward structure {}; the model has {known}", quoted(wish)))
}
