//! Names that a spreadsheet or a typist has split in two, such as `worn` and `Worn`.

use foldhash::HashMap;
use rmdp_core::Names;

use crate::error::{Fault, quoted};
use crate::labels::spelt_alike;

/// Refuses two states spelt alike of which only one is left, or entered, and two actions spelt alike
/// that one state offers. Either would pass for a model, and give a wrong answer.
///
/// Each of the `runs` is a line, a state, an action, and some of that pair's successors.
pub(super) fn check<'a>(
    runs: impl Iterator<Item = (u64, usize, usize, &'a [u32])>,
    states: &Names,
    actions: &Names,
) -> Result<(), Fault> {
    let (state_groups, action_groups) = (spelt_alike(states), spelt_alike(actions));
    if state_groups.is_empty() && action_groups.is_empty() {
        return Ok(());
    }
    let first_alike: HashMap<usize, usize> =
        action_groups.iter().flat_map(|group| group.iter().map(|&action| (action, group[0]))).collect();
    let mut offered = HashMap::default();
    // The first line of a pair that leaves each state, and of one that enters it.
    let mut lines = vec![[None; 2]; states.len()];
    for (line, state, action, targets) in runs {
        lines[state][0].get_or_insert(line);
        targets.iter().for_each(|&target| _ = lines[target as usize][1].get_or_insert(line));
        let Some(&first) = first_alike.get(&action) else { continue };
        let other = *offered.entry((state, first)).or_insert(action);
        if other != action {
            return Err(fault(line, actions, [action, other], "one state has both"));
        }
    }
    let role = |state: usize| lines[state].map(|line| line.is_some());
    for group in state_groups {
        let Some(&other) = group.iter().find(|&&other| role(other) != role(group[0])) else { continue };
        let pair = if role(other) == [true; 2] { [group[0], other] } else { [other, group[0]] };
        let (line, complaint) = match lines[pair[0]] {
            [Some(line), _] => (line, "no row leads to the first"),
            [None, line] => (line.unwrap_or(1), "the first, which this pair leads to, has no rows"),
        };
        return Err(fault(line, states, pair, complaint));
    }
    Ok(())
}

fn fault(line: u64, names: &Names, pair: [usize; 2], complaint: &str) -> Fault {
    let [first, second] = pair.map(|index| quoted(&names.get(index)));
    let advice = "spell them alike, or rename one if they really are two";
    Fault::at(
        line,
        format!(
            "{first} and {second} differ only in letter case, spaces or a full stop, and {complaint}: {advice}"
        ),
    )
}
