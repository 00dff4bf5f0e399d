//! Every state's outcome, for a nature that can jump to any of them.

use rmdp_core::sets::Support;

use crate::game::Game;
use crate::span::Span;
use crate::values::{Point, Values};

/// Empty where nature keeps to a row's listed outcomes. Those are then measured from the state that is backed
/// up, so that rounding follows local differences.
#[derive(Default)]
pub(crate) struct Frame {
    /// The value of nature's favourite state, which all outcomes are measured from.
    pub(super) origin: Option<Point>,
    /// In the sign that nature maximises.
    pub(super) outcomes: Vec<f64>,
}

impl Frame {
    /// The frame for the states that share the class of `member`.
    pub fn new(game: &Game<'_>, values: &Values, member: usize) -> Self {
        if game.support == Support::Listed {
            return Self::default();
        }
        let (sign, all) = (game.nature.sign(), 0..game.state_count());
        let class = || all.clone().filter(|&state| !game.blocks(member, state));
        let better = |best: Point, next: Point| if sign * next.minus(best) > 0.0 { next } else { best };
        let origin = match game.restriction {
            None => values.point(values.favourite(sign)),
            Some(_) => class().map(|state| values.point(state)).fold(values.point(member), better),
        };
        let scale = sign * game.discount;
        let mut outcomes: Vec<f64> = match values.is_extended() {
            true => all.clone().map(|state| scale * values.point(state).minus(origin)).collect(),
            false => values.relative().iter().map(|value| scale * (value - origin.0)).collect(),
        };
        if game.restriction.is_some() {
            let repriced =
                class().filter(|_| game.has_transition_costs()).flat_map(|state| game.playable(state));
            let costs = repriced.map(|pair| game.model.cost_size(pair).largest).fold(0.0, f64::max);
            let spread = Span::of(class().map(|state| outcomes[state])).magnitude() + costs;
            // Below every other outcome, so that nature does not jump there.
            let low = -4.0 * spread.max(f64::MIN_POSITIVE.sqrt());
            all.clone().filter(|&state| game.blocks(member, state)).for_each(|state| outcomes[state] = low);
        }
        Self { origin: Some(origin), outcomes }
    }
}
