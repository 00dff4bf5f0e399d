//! The series `d + γPd + (γP)²d + …`, which converges fast up to a constant if the chain mixes fast.

use rmdp_core::kernel::{extremes, vectorized};
use rmdp_core::sets::Support;

use super::packed::Packed;
use crate::game::Game;
use crate::span::Span;
use crate::values::Values;

/// The series is given up when [`PASSES`] terms leave more than this share of the residual.
pub(super) const SLOW_MIXING: f64 = 0.6;
pub(super) const PASSES: usize = 3;
/// A lattice's terms are measured this far apart.
const LATTICE_STRIDE: usize = 8;
/// The share of the residual that single precision cannot take out.
const RESOLUTION: f64 = 1e-7;

/// The terms of the series, in single precision and in units of the first one's half-width.
#[derive(Default)]
pub(super) struct Series {
    term: Vec<f32>,
    next: Vec<f32>,
    sum: Vec<f32>,
}

impl Series {
    /// Adds the series for the residual `d` to the values of a whole model, whose chain comes in `parts` of this
    /// `length`. Says whether that served: a term came within `target` of a constant, or the chain is a `lattice`
    /// with these offsets. Its terms are so cheap that a fixed number of them is taken, as in modified policy iteration.
    pub fn correct(
        &mut self,
        game: &Game<'_>,
        (parts, length): (&mut [Packed], usize),
        lattice: Option<(&[isize], usize)>,
        d: &[f64],
        values: &mut Values,
        target: f64,
    ) -> bool {
        let (Self { term, next, sum }, first) = (self, Span::of_slice(d));
        let (unit, states) = (first.half_width().max(f64::MIN_POSITIVE), d.len());
        let target = (target.max(f64::EPSILON * first.magnitude()) / unit).max(RESOLUTION);
        for numbers in [&mut *term, &mut *next, &mut *sum] {
            numbers.resize(states.next_multiple_of(Packed::LANES), 0.0);
        }
        sum.fill(0.0);
        term.iter_mut().zip(d).for_each(|(term, d)| *term = ((d - first.middle()) * unit.recip()) as f32);
        // The series of a constant is known, so each term's is taken out.
        let (mut middle, mut constant, mut checkpoint, mut converged) = (0.0_f32, 0.0, 1.0, false);
        if let Some((offsets, _)) = lattice {
            let hub = (game.support == Support::Full).then(|| values.favourite(game.nature.sign()) as u32);
            game.workers.map(parts.iter_mut().enumerate().collect(), |(index, part)| {
                part.use_diagonals(index * length, offsets, hub)
            });
        }
        // To give up would take another sweep, and generating its rows costs as much as many terms.
        let per_state = game.model.transition_count() as f64 / game.state_count() as f64;
        let [patience] = game.workers.max([game.generated.map_or(0.0, |_| per_state / game.chain_width())]);
        let patience = PASSES.max(patience as usize);
        for passes in 1.. {
            let is_measured = lattice.is_none() || passes % LATTICE_STRIDE == 0;
            let chunks = parts.iter().zip(next.chunks_mut(length).zip(sum.chunks_mut(length)));
            let spans = game.workers.map(chunks.enumerate().collect(), |(index, (part, (next, sum)))| {
                part.rises(term, index * length, next);
                let (discount, own) = (game.discount as f32, &term[index * length..]);
                vectorized(
                    #[inline(always)]
                    || {
                        for ((next, sum), own) in next.iter_mut().zip(sum).zip(own) {
                            (*next, *sum) = (discount * (*next + (own - middle)), *sum + (own - middle));
                        }
                    },
                );
                span_of(&next[..if is_measured { length.min(states - index * length) } else { 0 }])
            });
            if !is_measured {
                std::mem::swap(term, next);
                middle = 0.0;
                continue;
            }
            let mut span = spans.into_iter().fold(Span::EMPTY, Span::join);
            if !game.workers.is_alone() {
                let mut shared: Vec<f64> = next[..states].iter().map(|&term| term.into()).collect();
                game.workers.share(0..states, &mut shared);
                next.iter_mut().zip(shared).for_each(|(term, shared)| *term = shared as f32);
                span = span_of(&next[..states]);
            }
            std::mem::swap(term, next);
            (middle, converged) = (span.middle() as f32, span.half_width() <= target);
            constant += f64::from(middle);
            if let Some((_, terms)) = lattice {
                converged |= passes >= terms;
            } else if passes % patience == 0
                && span.half_width() >= SLOW_MIXING * std::mem::replace(&mut checkpoint, span.half_width())
            {
                break;
            }
            if converged {
                break;
            }
        }
        values.offset += (first.middle() + unit * constant) / game.leak;
        values.add_all(sum.iter().zip(&*term).map(|(sum, term)| unit * f64::from(sum + (term - middle))));
        converged
    }
}

fn span_of(terms: &[f32]) -> Span {
    let [low, high] = extremes(terms).map(f64::from);
    Span { low, high }
}
