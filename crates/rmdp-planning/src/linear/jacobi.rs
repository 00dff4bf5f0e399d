//! The series `d + γPd + (γP)²d + …`, which converges fast up to a constant if the chain mixes fast.

use rmdp_core::kernel::gather_dot;

use super::chain::Chain;
use crate::game::Game;
use crate::span::Span;
use crate::values::Values;

/// The series is given up when [`PASSES`] terms leave more than this share of the residual.
const SLOW_MIXING: f64 = 0.6;
const PASSES: usize = 3;

/// Adds the series to the values of a whole model, and says whether a term came within `target` of a
/// constant. If not, `d` is the residual that is left.
pub(super) fn correct(
    game: &Game<'_>,
    chain: &Chain,
    d: &mut Vec<f64>,
    values: &mut Values,
    target: f64,
) -> bool {
    let (mut next, mut sum) = (vec![0.0; d.len()], vec![0.0; d.len()]);
    let mut span = Span::of(d.iter().copied());
    let mut checkpoint = span.half_width();
    let (mut passes, target) = (0, target.max(f64::EPSILON * span.magnitude()));
    let converged = loop {
        // The series of a constant is known.
        let middle = span.middle();
        values.offset += middle / game.leak;
        if passes > 0 && span.half_width() <= target {
            sum.iter_mut().zip(&*d).for_each(|(sum, term)| *sum += term - middle);
            break true;
        }
        if passes > 0
            && passes % PASSES == 0
            && span.half_width() >= SLOW_MIXING * std::mem::replace(&mut checkpoint, span.half_width())
        {
            d.iter_mut().for_each(|term| *term -= middle);
            break false;
        }
        let length = chain.part_length();
        let parts =
            chain.parts.iter().zip(next.chunks_mut(length)).zip(sum.chunks_mut(length).zip(d.chunks(length)));
        let spans = game.workers.map(parts.collect(), |((rows, next), (sum, own))| {
            sum.iter_mut().zip(own).for_each(|(sum, term)| *sum += term - middle);
            Span::of(next.iter_mut().enumerate().map(|(slot, next)| {
                let (targets, weights) = rows.row(slot);
                *next = game.discount * (gather_dot(targets, weights, d) - middle);
                *next
            }))
        });
        span = spans.into_iter().fold(Span::EMPTY, Span::join);
        if !game.workers.is_alone() {
            game.workers.share(0..next.len(), &mut next);
            span = Span::of(next.iter().copied());
        }
        std::mem::swap(d, &mut next);
        passes += 1;
    };
    sum.into_iter().enumerate().for_each(|(state, step)| values.add(state, step));
    converged
}
