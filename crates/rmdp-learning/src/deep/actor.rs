//! The actor's loss.

use super::agent::greedy;
use super::function::Pass;
use super::states::States;

/// Sets the slopes of `actor`, whose outputs are probabilities, to those of `π·Q / g − ln π(best)`, where `g` is the
/// minibatch's mean spread of `Q`.
///
/// The first term weighs each choice by what it costs. The second has a slope where the actor has all but dropped an
/// action that proves best, or where one ruinous action makes `g` large.
pub(super) fn set_slopes(actor: &mut Pass, action_values: &[f32], states: &States, actions: usize) {
    let rows = || action_values.chunks_exact(actions).zip(states.allowed.chunks_exact(actions));
    let spread = |(costs, allowed): (&[f32], &[bool])| {
        let open = costs.iter().zip(allowed).filter(|(_, allowed)| **allowed);
        let (least, most) =
            open.fold((f32::MAX, f32::MIN), |(least, most), (&q, _)| (least.min(q), most.max(q)));
        most - least
    };
    let scale = (rows().map(spread).sum::<f32>() / rows().len() as f32).max(f32::EPSILON);
    let own = actor.slopes.chunks_exact_mut(actions).zip(actor.outputs.chunks_exact(actions));
    for ((slopes, policy), (costs, allowed)) in own.zip(rows()) {
        let value: f32 = policy.iter().zip(costs).map(|(p, cost)| p * cost).sum();
        slopes.copy_from_slice(costs);
        greedy(slopes, allowed);
        for (slope, (p, cost)) in slopes.iter_mut().zip(policy.iter().zip(costs)) {
            *slope = p * (cost - value) / scale + (p - *slope);
        }
    }
}
