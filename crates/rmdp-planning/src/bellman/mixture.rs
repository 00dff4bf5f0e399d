//! The backup of a state that mixes its actions: by a given randomized rule, or under an s-rectangular set.

use rmdp_core::sets::Move;

use super::block::{Backup, Block, Outputs, Play};

use super::pair::{Loaded, Mode, Operator, Workspace};

/// Weights that move by less than this do not count as a change of policy.
const STEADY: f64 = 1e-6;

impl Block<'_, '_> {
    pub(super) fn mixtures(
        &mut self,
        states: &[u32],
        play: Play,
        Outputs { advantages, errors, summary }: Outputs<'_>,
    ) {
        for (index, &state) in states.iter().enumerate() {
            let backup = self.mixture(self.first_slot + index, state as usize, play);
            (advantages[index], errors[index]) = (backup.advantage, backup.error);
            summary.cost_size = summary.cost_size.max(backup.cost_size);
            summary.switched |= backup.switched;
        }
    }

    /// Backs up `state`, whose row goes to `slot`.
    fn mixture(&mut self, slot: usize, state: usize, play: Play) -> Backup {
        let game = self.operator.game;
        let found = match self.operator.shared_budget {
            _ if game.pairs(state).is_empty() => None,
            Some(_) => self.s_rectangular(state, play),
            None => self.given(state),
        };
        match found {
            Some((_, cost)) => self.frozen.close(slot, cost + game.step_cost),
            None => self.frozen.stay(slot, state),
        }
        found.map_or_else(Backup::default, |(backup, _)| backup)
    }

    /// The backup under the game's rule, and the cost of its row.
    fn given(&mut self, state: usize) -> Option<(Backup, f64)> {
        let (operator, game) = (self.operator, self.operator.game);
        let (mut total, mut cost, mut size, mut count) = (Backup::default(), 0.0, 0.0, 0_u32);
        for (pair, share) in rule_shares(operator, state) {
            let estimate = self.memory.evaluate(
                operator,
                self.values,
                (state, pair),
                self.work,
                self.frozen.is_wanted(),
            );
            total.advantage += share * estimate.value;
            total.error += share * estimate.error;
            total.cost_size += share * game.rate(pair) * game.cost_size(pair);
            cost += match operator.is_nominal {
                true => self.frozen.add(game, state, pair, share, game.rows.probabilities(pair)),
                false => self.frozen.add(game, state, pair, share, &self.work.reply),
            };
            (size, count) = (size + share * estimate.value.abs(), count + 1);
        }
        self.work.rows_read += u64::from(count);
        let rounding = if count > 1 { f64::from(count + 2) * f64::EPSILON * size } else { 0.0 };
        total.error += rounding;
        total.advantage += if let Mode::Bound(side) = operator.mode { side * rounding } else { 0.0 };
        (count > 0).then_some((total, cost))
    }

    /// An action whose nominal value is above the state's needs no budget and gets no weight. So the actions
    /// of the last sweep are tried first, and then those that could lower the result.
    fn s_rectangular(&mut self, state: usize, play: Play) -> Option<(Backup, f64)> {
        let (operator, game, values) = (self.operator, self.operator.game, self.values);
        let greedy = play == Play::Greedy && game.rule.is_none();
        let held = game
            .pairs(state)
            .map(|pair| (pair, *self.memory.weight(pair)))
            .filter(|&(_, weight)| weight > 0.0);
        let played: Vec<_> =
            if game.rule.is_some() { rule_shares(operator, state).collect() } else { held.collect() };
        self.work.move_count = 0;
        let mut loaded = played
            .iter()
            .fold(Loaded::NONE, |loaded, &(pair, weight)| loaded.covering(self.offer(state, pair, weight)));
        played.first()?;
        let mut estimate = operator.mix(values, state, &mut self.work.moves[..played.len()], loaded, greedy);
        for pair in game.pairs(state).filter(|&pair| greedy && game.allows(pair)) {
            if *self.memory.weight(pair) == 0.0
                && self.memory.may_beat(operator, values, state, pair, estimate.lower())
            {
                loaded = loaded.covering(self.offer(state, pair, 0.0));
            }
        }
        let moves = &mut self.work.moves[..self.work.move_count];
        if moves.len() > played.len() {
            estimate = operator.mix(values, state, moves, loaded, true);
        }
        let (mut backup, mut cost) =
            (Backup { advantage: estimate.value, error: estimate.error, ..Backup::default() }, 0.0);
        for action in moves.iter() {
            *self.memory.warm_start(action.pair) = action.warm_start as f32;
            if greedy {
                let old = std::mem::replace(self.memory.weight(action.pair), action.weight);
                backup.switched |= (old - action.weight).abs() > STEADY;
            }
            if action.weight > 0.0 {
                backup.cost_size += action.weight * game.rate(action.pair) * game.cost_size(action.pair);
                cost += self.frozen.add(game, state, action.pair, action.weight, &action.reply);
            }
        }
        Some((backup, cost))
    }

    /// Puts one more pair in play.
    fn offer(&mut self, state: usize, pair: usize, weight: f64) -> Loaded {
        let Workspace { moves, move_count, rows_read, .. } = &mut *self.work;
        moves.resize_with(moves.len().max(*move_count + 1), Move::default);
        let action = &mut moves[*move_count];
        (*move_count, *rows_read) = (*move_count + 1, *rows_read + 1);
        (action.pair, action.weight, action.warm_start) =
            (pair, weight, f64::from(*self.memory.warm_start(pair)));
        self.operator.load_move(self.values, state, action)
    }
}

/// A policy that draws an action at each decision spends time on it in proportion to `π τ`.
fn rule_shares<'a>(
    operator: &Operator<'a>,
    state: usize,
) -> impl Iterator<Item = (usize, f64)> + Clone + use<'a> {
    let game = operator.game;
    let times = game
        .rule
        .into_iter()
        .flat_map(move |rule| rule.pairs(game.model, state))
        .map(|(pair, p)| (pair, p / game.rate(pair)));
    let total = game.time_step.map_or(1.0, |_| times.clone().map(|(_, time)| time).sum());
    times.map(move |(pair, time)| (pair, time / total))
}
