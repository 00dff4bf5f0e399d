//! An order of states in which Gauss–Seidel follows the flow of probability.

use super::Chain;

/// The states by the length of their likeliest path, each after its likeliest successor.
///
/// Following each state's likeliest successor gives a forest with a cycle at each root. States are
/// sorted by their depth in it, so one pass carries values all the way up from the roots.
pub(super) fn along_the_flow(chain: &Chain) -> Vec<u32> {
    const UNSEEN: u32 = u32::MAX;
    let likeliest = |state| {
        let others = chain.row(state).filter(|&(target, _)| target != state);
        others
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map_or(state, |(target, _)| target)
    };
    let mut depths = vec![UNSEEN; chain.states];
    let mut path = Vec::new();
    for start in 0..chain.states {
        let mut state = start;
        while depths[state] == UNSEEN {
            depths[state] = 0;
            path.push(state);
            state = likeliest(state);
        }
        let mut depth = depths[state];
        while let Some(state) = path.pop() {
            depth = depth.saturating_add(1).min(UNSEEN - 1);
            depths[state] = depth;
        }
    }
    // A counting sort, which keeps neighbours in the model next to each other within a depth.
    let mut starts = vec![0_u32; chain.states + 2];
    depths.iter().for_each(|&depth| starts[depth as usize + 1] += 1);
    (1..starts.len()).for_each(|depth| starts[depth] += starts[depth - 1]);
    let mut order = vec![0; chain.states];
    for (state, &depth) in (0..).zip(&depths) {
        order[starts[depth as usize] as usize] = state;
        starts[depth as usize] += 1;
    }
    order
}
