//! A first guess for models in which values spread slowly from a goal.
//!
//! Far from a goal, all actions tie until its pull arrives, and each round of policy iteration
//! carries that only a few states further. One pass in the manner of Dijkstra's algorithm carries
//! it everywhere. The result is only a proposal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rmdp_core::Model;

use crate::graph::Predecessors;

/// Orders as the float does.
fn key(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// A guess at the nominal optimum, no higher than `ceiling`, if the model has states that can stay
/// where they are for less.
///
/// States are settled from the cheapest up. An action is valued on its settled successors, as if
/// any other outcome left the agent where it was.
pub(crate) fn spread(model: &Model, discount: f64, ceiling: f64) -> Option<Vec<f64>> {
    let staying = |state: usize| {
        let loops = model.pairs(state).filter(|&pair| model.targets(pair) == [state as u32]);
        let costs =
            loops.map(|pair| model.expected_cost(pair)).chain(model.is_terminal(state).then_some(0.0));
        costs.map(|cost| cost / (1.0 - discount)).fold(ceiling, f64::min)
    };
    let mut values: Vec<f64> = (0..model.state_count()).map(staying).collect();
    let goals = values.iter().enumerate().filter(|&(_, &value)| value < ceiling);
    let mut queue: BinaryHeap<_> = goals.map(|(state, &value)| Reverse((key(value), state))).collect();
    queue.peek()?;
    let predecessors = Predecessors::new(model);

    let mut settled = vec![false; values.len()];
    // Bounds the work on long rows, which are read again for each successor that settles.
    let mut budget = 8 * model.transition_count();
    while let Some(Reverse((_, next))) = queue.pop() {
        if std::mem::replace(&mut settled[next], true) {
            continue;
        }
        for state in predecessors.of(next).filter(|&state| !settled[state]) {
            let before = values[state];
            for pair in model.pairs(state) {
                let (mut mass, mut onward) = (0.0, 0.0);
                for (&target, p) in model.targets(pair).iter().zip(model.probabilities(pair)) {
                    if settled[target as usize] {
                        (mass, onward) = (mass + p, onward + p * values[target as usize]);
                    }
                }
                // Waiting on a rare move would ignore where the likely ones lead.
                if mass >= 0.5 {
                    let value =
                        (model.expected_cost(pair) + discount * onward) / (1.0 - discount * (1.0 - mass));
                    values[state] = values[state].min(value);
                }
                let Some(rest) = budget.checked_sub(model.targets(pair).len()) else { return Some(values) };
                budget = rest;
            }
            if values[state] < before {
                queue.push(Reverse((key(values[state]), state)));
            }
        }
    }
    Some(values)
}
