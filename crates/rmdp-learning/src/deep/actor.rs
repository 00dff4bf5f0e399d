//! The actor's loss.

use super::agent::softmax;
use super::function::Pass;
use super::states::States;

/// The temperature, as a share of a state's spread of action values.
const TEMPERATURE: f32 = 0.05;

/// Sets the slopes of `actor`, whose outputs are probabilities, to those of the cross-entropy from the improved policy
/// `q ∝ exp(−Q / τ)`.
///
/// Unlike the policy gradient, they do not vanish where the actor has all but dropped an action that proves best.
pub(super) fn set_slopes(actor: &mut Pass, action_values: &[f32], states: &States, actions: usize) {
    let rows = (actor.slopes.chunks_exact_mut(actions).zip(actor.outputs.chunks_exact(actions)))
        .zip(action_values.chunks_exact(actions).zip(states.allowed.chunks_exact(actions)));
    for ((slopes, policy), (costs, allowed)) in rows {
        let open = costs.iter().zip(allowed).filter(|(_, allowed)| **allowed);
        let (least, most) =
            open.fold((f32::MAX, f32::MIN), |(least, most), (&q, _)| (least.min(q), most.max(q)));
        let temperature = (TEMPERATURE * (most - least)).max(f32::MIN_POSITIVE);
        slopes.iter_mut().zip(costs).for_each(|(logit, cost)| *logit = (least - cost) / temperature);
        softmax(slopes, allowed);
        slopes.iter_mut().zip(policy).for_each(|(improved, p)| *improved = p - *improved);
    }
}
