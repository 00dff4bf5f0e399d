//! The advantage of a state's pairs together, where they share one budget.

use rmdp_core::sets::{Move, SRectangular};

use super::avoiding::{PENALTIES, unblock};
use super::{Estimate, Loaded, Mode, Operator, rounding};
use crate::values::Values;

impl Operator<'_> {
    /// Fills in a move of an s-rectangular state.
    pub(in crate::bellman) fn load_move(&self, values: &Values, state: usize, action: &mut Move) -> Loaded {
        let mut loaded = self.load(values, state, action.pair, &mut action.outcomes);
        if self.has_blocked(state, action.pair) {
            let mut avoided = Vec::new();
            self.mark(state, action.pair, f64::NEG_INFINITY, &action.outcomes, &mut avoided);
            loaded.size =
                self.penalize(action.pair, PENALTIES[1], &avoided, &mut action.outcomes).max(loaded.size);
        }
        action.scale = self.game.rate(action.pair);
        action.cost = self.sign * action.scale * loaded.constant;
        loaded
    }

    /// The advantage of loaded `moves` under one budget, with the best weights if `greedy` and otherwise their own.
    /// `loaded` covers the largest of them.
    pub(in crate::bellman) fn mix(
        &self,
        values: &Values,
        state: usize,
        moves: &mut [Move],
        loaded: Loaded,
        greedy: bool,
    ) -> Estimate {
        let Some(set) = self.shared_budget else { return Estimate::default() };
        let solve = if greedy { SRectangular::minimax } else { SRectangular::maximize };
        let worst = solve(set, &self.game.rows, &self.sweep, moves, self.accuracy());
        let len = moves.iter().map(|action| action.outcomes.len()).max().unwrap_or(0)
            + set.summed_terms(moves, greedy);
        let mut total = Estimate {
            value: self.sign * worst.value,
            error: worst.error + rounding(len as f64) * (loaded.size + loaded.constant.abs()),
        };
        for action in moves.iter_mut().filter(|action| self.has_blocked(state, action.pair)) {
            let mut avoided = Vec::new();
            self.mark(state, action.pair, f64::NEG_INFINITY, &action.outcomes, &mut avoided);
            unblock(&avoided, &mut action.reply);
        }
        if let Mode::Bound(side) = self.mode {
            let bounds = moves.iter().map(|action| {
                (action.weight, self.bound(values, state, action.pair, &action.reply, 0.0, loaded.size))
            });
            if bounds.into_iter().all(|(weight, bound)| weight == 0.0 || bound.error == 0.0) {
                total = Estimate::default();
            }
            total.value += side * total.error;
        }
        Estimate { value: total.value + self.game.step_cost, ..total }
    }
}
