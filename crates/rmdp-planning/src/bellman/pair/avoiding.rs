//! Keeping nature off the outcomes that are blocked, or that belong to another gain.

use rmdp_core::sets::{Distribution, Worst};

use super::{Operator, Workspace};
use crate::span::Span;
use crate::values::Values;

/// An outcome that nature must avoid is put below the others by their spread times one of these: the
/// first that makes nature avoid it. Any penalty bounds what nature can get by avoiding it.
pub(super) const PENALTIES: [f64; 5] = [1.0, 1e3, 1e6, 1e9, 1e12];

/// An outcome that is this many steps' costs below the others is taken to have another gain.
const FAR: f64 = 1e9;

impl Operator<'_> {
    /// The level below which outcomes belong to another gain, if some do. Their rounding would drown the rest,
    /// although nature may well avoid them.
    #[inline(always)]
    pub(in crate::bellman) fn far_below(
        &self,
        values: &Values,
        (state, pair): (usize, usize),
        size: f64,
        top: impl FnOnce() -> f64,
    ) -> Option<f64> {
        self.may_have_far(values).then_some(())?;
        let near = self.game.cost_size(pair).max(self.game.leak * values.get(state).abs());
        (near > 0.0 && size > FAR * near).then_some(())?;
        let floor = -FAR * near.max(top());
        (-size < floor).then_some(floor)
    }

    #[inline(always)]
    pub(in crate::bellman) fn may_have_far(&self, values: &Values) -> bool {
        values.is_extended() && self.origin.is_none() && self.game.discount == 1.0
    }

    /// Nature's best while it keeps off what it must avoid, and off the outcomes below `floor`. Also gives the size
    /// of the outcomes, and whether it does keep off.
    pub(super) fn avoiding(
        &self,
        state: usize,
        pair: usize,
        floor: f64,
        work: &mut Workspace,
    ) -> (Worst, f64, bool) {
        self.mark(state, pair, floor, &work.outcomes, &mut work.avoided);
        let Workspace { scratch, outcomes, avoided, reply, .. } = work;
        if let Some(worst) =
            self.game.set.support_avoiding(&self.row(pair, outcomes), avoided, scratch, reply)
        {
            return (worst, self.penalize(pair, 0.0, avoided, outcomes), true);
        }
        let (mut result, lowest) = ((Worst::exact(0.0), 0.0, false), Span::of(outcomes.iter().copied()).low);
        for penalty in PENALTIES {
            let size = self.penalize(pair, penalty, &work.avoided, &mut work.outcomes);
            // Only a penalty that raises the far outcomes bounds what nature can get.
            if size > -floor {
                break;
            }
            let worst = self.support(pair, work, true);
            let left = unblock(&work.avoided, &mut work.reply);
            result = (
                Worst { error: worst.error + left * lowest.abs(), ..worst },
                size,
                left <= f64::EPSILON * f64::EPSILON,
            );
            if result.2 {
                break;
            }
        }
        result
    }

    pub(super) fn mark(
        &self,
        state: usize,
        pair: usize,
        floor: f64,
        outcomes: &[f64],
        avoided: &mut Vec<bool>,
    ) {
        let row = self.game.rows.targets(pair).iter().zip(outcomes);
        avoided.clear();
        avoided.extend(
            row.map(|(&target, &outcome)| outcome < floor || self.game.blocks(state, target as usize)),
        );
    }

    #[inline(always)]
    pub(in crate::bellman) fn has_blocked(&self, state: usize, pair: usize) -> bool {
        self.game.restriction.is_some()
            && self.game.outcomes(pair).any(|(target, _)| self.game.blocks(state, target))
    }

    /// Puts the `avoided` outcomes just below the others, and returns the size of them all.
    pub(super) fn penalize(&self, pair: usize, penalty: f64, avoided: &[bool], outcomes: &mut [f64]) -> f64 {
        let open = outcomes.iter().zip(avoided).filter(|&(_, &avoided)| !avoided);
        let span = Span::of(open.map(|(&outcome, _)| outcome)).including(0.0);
        let low = span.low - penalty * span.magnitude().max(f64::MIN_POSITIVE.sqrt());
        for (index, &target) in
            self.game.rows.targets(pair).iter().enumerate().filter(|&(index, _)| avoided[index])
        {
            let unlisted = self.everywhere.get(target as usize).copied();
            outcomes[index] = unlisted.map_or(low, |own| if penalty > 1.0 { own.min(low) } else { own });
        }
        Span::of(outcomes.iter().copied()).magnitude()
    }
}

/// Takes from `reply` the mass that it leaves on the `avoided` outcomes, and returns it.
pub(super) fn unblock(avoided: &[bool], reply: &mut Distribution) -> f64 {
    reply
        .listed
        .iter_mut()
        .zip(avoided)
        .filter(|&(_, &avoided)| avoided)
        .map(|(q, _)| std::mem::take(q))
        .sum()
}
