//! What nature can do with one pair, as its set says.

use rmdp_core::sets::{Forbidden, Support, Sweep};

use crate::game::Game;

pub(crate) struct Moves<'a> {
    pub game: &'a Game<'a>,
    is_nominal: bool,
    sweep: Sweep<'a>,
    zeros: &'a [f64],
    forbidden: Vec<bool>,
    possible: Vec<bool>,
}

impl Moves<'_> {
    pub fn with<T>(game: &Game<'_>, work: impl FnOnce(&mut Moves<'_>) -> T) -> T {
        let (states, longest) =
            (if game.support == Support::Full { game.state_count() } else { 0 }, game.model.longest_row());
        let zeros = vec![0.0; states.max(longest)];
        let sweep = Sweep::new(game.set, &zeros[..states], longest);
        let (forbidden, possible) = Default::default();
        work(&mut Moves { game, is_nominal: game.is_nominal(), sweep, zeros: &zeros, forbidden, possible })
    }

    /// Whether nature can give no probability to the outcomes of `pair` whose next state and cost
    /// `forbids` names. [`Support::Full`] says that it can then also jump to unlisted states.
    #[inline]
    pub fn avoid(&mut self, pair: usize, forbids: impl Fn(usize, f64) -> bool) -> Option<Support> {
        let game = self.game;
        if self.is_nominal {
            let mut outcomes = game.outcomes(pair).zip(game.rows.probabilities(pair));
            return (!outcomes.any(|((target, cost), &p)| p > 0.0 && forbids(target, cost)))
                .then_some(Support::Listed);
        }
        self.forbidden.clear();
        self.forbidden.extend(game.outcomes(pair).map(|(target, cost)| forbids(target, cost)));
        self.ask(pair, &|state| forbids(state, game.expected_cost(pair)))
    }

    /// Whether nature can keep to the listed outcomes of `pair` that are not `forbidden`, and to `unlisted`.
    pub fn avoid_outcomes(
        &mut self,
        pair: usize,
        forbidden: impl Iterator<Item = bool>,
        unlisted: &[(u32, f64)],
    ) -> bool {
        self.forbidden.clear();
        self.forbidden.extend(forbidden);
        self.ask(pair, &|state| unlisted.iter().all(|&(used, _)| used as usize != state)).is_some()
    }

    fn ask(&mut self, pair: usize, unlisted: &dyn Fn(usize) -> bool) -> Option<Support> {
        let (model, len) = (self.game.model, self.forbidden.len());
        self.possible.resize(len, false);
        let row = self.sweep.row(pair, model.targets(pair), model.probabilities(pair), &self.zeros[..len]);
        self.game.set.avoid(&row, &Forbidden { listed: &self.forbidden, unlisted }, &mut self.possible)
    }

    /// Whether nature can bring about the listed outcome `index` of `pair`, while it avoids what it was
    /// last asked to.
    #[inline]
    pub fn is_possible(&self, pair: usize, index: usize) -> bool {
        if self.is_nominal { self.game.rows.probabilities(pair)[index] > 0.0 } else { self.possible[index] }
    }

    /// The next state and the cost of each such outcome.
    #[inline]
    pub fn possible(&self, pair: usize) -> impl Iterator<Item = (usize, f64)> {
        let outcomes = self.game.outcomes(pair).enumerate();
        outcomes.filter_map(move |(index, outcome)| self.is_possible(pair, index).then_some(outcome))
    }
}
