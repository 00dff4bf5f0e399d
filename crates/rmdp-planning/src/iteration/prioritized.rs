//! Prioritized sweeping, which carries a better choice across the model in one pass.
//!
//! Far from a goal every action looks alike until its pull arrives, and a round of policy iteration carries
//! that only a few states further. Here states are backed up in place, the largest change first, as in
//! Dijkstra's algorithm. A state whose row sends the mass `a` to states that are done, and `b` to others,
//! changes by `d / (leak + max(a, b))`. That is exact for a walk on a line: the change carries on undiminished
//! if the walk drifts towards it, and otherwise fades by `a / b` a step.

use std::collections::BinaryHeap;

use super::engine::Engine;
use crate::bellman::{Frame, Operator, Play};
use crate::game::Game;
use crate::graph::Adjacency;
use crate::linear::{Rows, Targets};

/// Changes the values, and the rows of the last sweep's chain, wherever the residual is above its fine target.
pub(super) fn sweep(
    engine: &mut Engine,
    game: &Game<'_>,
    predecessors: &Adjacency,
    play: Play,
    Targets { fine: negligible, damping, .. }: Targets,
) {
    let leak = game.leak + damping;
    let nodes = engine.domain.len();
    // Each entry has the size of a change as bits, which order as positive floats do, and whether that is
    // more than a guess.
    let mut queue = BinaryHeap::new();
    for (node, state) in engine.domain.iter().enumerate().filter(|&(_, state)| game.workers.owns(state)) {
        let size = engine.surprise(node).abs();
        if size > negligible + engine.rounding(game, state, engine.backups.errors[node]) {
            let moving: f64 =
                engine.backups.chain.entries(node).filter(|&(next, _)| next != state).map(|(_, q)| q).sum();
            queue.push(((size / (leak + game.discount * moving)).to_bits(), true, node as u32));
        }
    }
    let (mut done, mut touches, mut row) = (vec![false; nodes], vec![0_u32; nodes], Rows::default());
    let frame = Frame::new(game, &engine.values, engine.domain.states[0] as usize);
    let operator = &Operator::in_place(game, &frame);
    while let Some((_, is_measured, node)) = queue.pop() {
        let (node, state) = (node as usize, engine.domain.states[node as usize] as usize);
        if done[node] {
            continue;
        }
        let backup = engine.bellman.back_up(operator, &engine.values, state, play, Some(&mut row));
        engine.backups.chain.replace(node, row.row(0), row.cost(0));
        // The backup's own value is stale where nature jumps to a state that has changed.
        let (mut masses, mut rise) = ([0.0; 2], 0.0);
        for (next, q) in engine.backups.chain.entries(node).filter(|&(next, _)| next != state) {
            masses[usize::from(engine.domain.node(next).is_none_or(|next| done[next]))] += q;
            rise += q * engine.values.point(next).minus(engine.values.point(state));
        }
        let d = row.cost(0) + game.discount * rise
            - game.leak * engine.values.get(state)
            - engine.evaluator.withheld.get(node).unwrap_or(&0.0);
        if d.abs() <= negligible + engine.rounding(game, state, backup.error) {
            continue;
        }
        let change = d / (leak + game.discount * masses[0].max(masses[1]));
        if !is_measured && queue.peek().is_some_and(|&(next, ..)| next > change.abs().to_bits()) {
            queue.push((change.abs().to_bits(), true, node as u32));
            continue;
        }
        done[node] = true;
        engine.values.add(state, change);
        for source in predecessors.of(state).iter().filter_map(|&source| engine.domain.node(source as usize))
        {
            touches[source] += 1;
            // A long row is not read again for each of its successors.
            if !done[source] && (touches[source] <= 4 || touches[source].is_power_of_two()) {
                queue.push((change.abs().to_bits(), false, source as u32));
            }
        }
    }
}
