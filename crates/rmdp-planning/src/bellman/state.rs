//! The backup of one state: its best action, or a mixture of actions.

use rmdp_core::sets::{Distribution, Move};

use super::elimination::Level;
use super::pair::{Estimate, Loaded, Mode, Operator, Workspace};
use crate::linear::Rows;
use crate::values::Values;

/// Weights that move by less than this do not count as a change of policy.
const STEADY: f64 = 1e-6;

/// How the agent acts, unless the game gives it a rule.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Play {
    /// It takes the best action.
    Greedy,
    /// It keeps its current strategy.
    Held,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Backup {
    pub advantage: f64,
    /// How far that may be from the exact advantage, of the best action or of the one chosen.
    pub error: f64,
    /// The mean size of the costs that are paid.
    pub cost_size: f64,
    pub switched: bool,
}

/// What is remembered of one state's pairs. A slice that the game has no use for is empty.
pub(super) struct Memory<'m> {
    pub choice: &'m mut u32,
    pub weights: &'m mut [f64],
    pub warm_starts: &'m mut [f32],
    pub bounds: &'m mut [f64],
    pub level: Level,
}

/// The row of the frozen chain that a backup leaves, if one is wanted.
pub(super) struct Frozen<'r> {
    pub rows: Option<&'r mut Rows>,
    pub slot: usize,
    pub cost: f64,
}

/// One state's backup in progress.
pub(super) struct StateBackup<'a, 'm> {
    pub operator: &'a Operator<'a>,
    pub values: &'a Values,
    pub state: usize,
    pub memory: Memory<'m>,
    pub work: &'m mut Workspace,
    pub frozen: Frozen<'m>,
}

impl StateBackup<'_, '_> {
    #[inline(always)]
    pub fn run(mut self, play: Play) -> Backup {
        let (game, state) = (self.operator.game, self.state);
        let backup = match game.rule {
            _ if game.pairs(state).is_empty() => None,
            _ if self.operator.shared_budget.is_some() => self.s_rectangular(play),
            Some(_) => self.given(),
            None => self.best_action(play),
        };
        if let Some(rows) = self.frozen.rows {
            if backup.is_none() {
                rows.push(state as u32, 1.0);
            }
            rows.close(self.frozen.slot, backup.map_or(0.0, |_| self.frozen.cost + game.step_cost));
        }
        backup.unwrap_or_default()
    }

    /// The incumbent goes first. Another action replaces it only if it is better by more than their
    /// errors, so that rounding cannot make a policy flicker.
    #[inline(always)]
    fn best_action(&mut self, play: Play) -> Option<Backup> {
        let (operator, game, pairs) =
            (self.operator, self.operator.game, self.operator.game.pairs(self.state));
        let held = pairs.start + *self.memory.choice as usize;
        let incumbent =
            if game.allows(held) { held } else { pairs.clone().find(|&pair| game.allows(pair))? };
        // A bound already leans to its side, and must be the least of all.
        let doubt = if let Mode::Bound(_) = operator.mode { 0.0 } else { 1.0 };
        let (mut winner, mut best) = (incumbent, self.evaluate(incumbent));
        std::mem::swap(&mut self.work.reply, &mut self.work.best_reply);
        // No pair so far is truly worth less than this.
        let mut least = best.value - doubt * best.error;
        for pair in if play == Play::Greedy { pairs.clone() } else { 0..0 } {
            if pair == incumbent || !self.may_beat(pair, least) {
                continue;
            }
            let rival = self.evaluate(pair);
            least = least.min(rival.value - doubt * rival.error);
            if rival.value + doubt * rival.error < best.value - doubt * best.error {
                (winner, best) = (pair, rival);
                std::mem::swap(&mut self.work.reply, &mut self.work.best_reply);
            }
        }
        *self.memory.choice = (winner - pairs.start) as u32;
        let cost_size = self.frozen.add(operator, self.state, winner, 1.0, &self.work.best_reply);
        Some(Backup {
            advantage: best.value,
            error: best.error.max(best.value - least),
            cost_size,
            switched: winner != held,
        })
    }

    /// Whether `pair` may be worth less than `least`, by its remembered bound and then by its nominal row.
    #[inline(always)]
    fn may_beat(&mut self, pair: usize, least: f64) -> bool {
        let (operator, index) = (self.operator, pair - self.operator.game.model.pairs(self.state).start);
        let remembered =
            self.memory.bounds.get(index).map(|bound| bound + self.rise() - self.memory.level.rounding);
        if remembered >= Some(least) || !operator.game.allows(pair) {
            return false;
        }
        if !operator.nominal_is_lower_bound || operator.is_nominal {
            return true;
        }
        let nominal = operator.nominal(self.values, self.state, pair);
        self.remember(pair, nominal);
        nominal.lower() < least
    }

    /// What turns a remembered bound into one on the advantage.
    #[inline(always)]
    fn rise(&self) -> f64 {
        self.memory.level.rise - self.operator.game.discount * self.values.relative()[self.state]
    }

    #[inline(always)]
    fn remember(&mut self, pair: usize, advantage: Estimate) {
        let bound = advantage.lower() - self.rise() - self.memory.level.rounding;
        if let Some(own) = self.memory.bounds.get_mut(pair - self.operator.game.model.pairs(self.state).start)
        {
            *own = bound;
        }
    }

    /// The advantage of `pair`, from its warm start.
    #[inline(always)]
    fn evaluate(&mut self, pair: usize) -> Estimate {
        let unused = &mut 0.0;
        let index = pair - self.operator.game.model.pairs(self.state).start;
        let warm_start = self.memory.warm_starts.get_mut(index).unwrap_or(unused);
        self.work.scratch.warm_start = f64::from(*warm_start);
        let estimate =
            self.operator.pair(self.values, self.state, pair, self.work, self.frozen.rows.is_some());
        *warm_start = self.work.scratch.warm_start as f32;
        self.remember(pair, estimate);
        estimate
    }

    /// The pairs that the game's rule plays, each with its share of the time.
    fn shares(&self) -> impl Iterator<Item = (usize, f64)> + Clone + use<'_> {
        rule_shares(self.operator, self.state)
    }

    fn given(&mut self) -> Option<Backup> {
        let (operator, state) = (self.operator, self.state);
        let (mut total, mut size, mut count) = (Backup::default(), 0.0, 0);
        for (pair, share) in rule_shares(operator, state) {
            let estimate = self.evaluate(pair);
            total.advantage += share * estimate.value;
            total.error += share * estimate.error;
            total.cost_size += self.frozen.add(operator, state, pair, share, &self.work.reply);
            (size, count) = (size + share * estimate.value.abs(), count + 1);
        }
        let rounding = if count > 1 { f64::from(count + 2) * f64::EPSILON * size } else { 0.0 };
        total.error += rounding;
        total.advantage += if let Mode::Bound(side) = operator.mode { side * rounding } else { 0.0 };
        (count > 0).then_some(total)
    }

    /// An action whose nominal value is above the state's needs no budget and gets no weight. So the actions
    /// of the last sweep are tried first, and then those that could lower the result.
    fn s_rectangular(&mut self, play: Play) -> Option<Backup> {
        let (operator, state, pairs) = (self.operator, self.state, self.operator.game.pairs(self.state));
        let greedy = play == Play::Greedy && operator.game.rule.is_none();
        let held = pairs.clone().zip(self.memory.weights.iter().copied()).filter(|&(_, weight)| weight > 0.0);
        let played: Vec<_> =
            if operator.game.rule.is_some() { self.shares().collect() } else { held.collect() };
        self.work.move_count = 0;
        let mut loaded = played
            .iter()
            .fold(Loaded::NONE, |loaded, &(pair, weight)| loaded.covering(self.offer(pair, weight)));
        played.first()?;
        let mut estimate =
            operator.mix(self.values, state, &mut self.work.moves[..played.len()], loaded, greedy);
        for pair in if greedy { pairs.clone() } else { 0..0 } {
            if self.memory.weights[pair - pairs.start] == 0.0 && self.may_beat(pair, estimate.lower()) {
                loaded = loaded.covering(self.offer(pair, 0.0));
            }
        }
        let moves = &mut self.work.moves[..self.work.move_count];
        if moves.len() > played.len() {
            estimate = operator.mix(self.values, state, moves, loaded, true);
        }
        let mut backup = Backup { advantage: estimate.value, error: estimate.error, ..Backup::default() };
        for action in moves.iter() {
            self.memory.warm_starts[action.pair - pairs.start] = action.warm_start as f32;
            if greedy {
                let old =
                    std::mem::replace(&mut self.memory.weights[action.pair - pairs.start], action.weight);
                backup.switched |= (old - action.weight).abs() > STEADY;
            }
            if action.weight > 0.0 {
                backup.cost_size +=
                    self.frozen.add(operator, state, action.pair, action.weight, &action.reply);
            }
        }
        Some(backup)
    }

    /// Puts one more pair in play.
    fn offer(&mut self, pair: usize, weight: f64) -> Loaded {
        let Workspace { moves, move_count, .. } = &mut *self.work;
        moves.resize_with(moves.len().max(*move_count + 1), Move::default);
        let action = &mut moves[*move_count];
        *move_count += 1;
        (action.pair, action.weight) = (pair, weight);
        action.warm_start =
            f64::from(self.memory.warm_starts[pair - self.operator.game.model.pairs(self.state).start]);
        self.operator.load_move(self.values, self.state, action)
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

impl Frozen<'_> {
    /// Adds `pair` with its `share` of the time and nature's `reply`. Returns its part of the size of the costs.
    #[inline(always)]
    fn add(
        &mut self,
        operator: &Operator<'_>,
        state: usize,
        pair: usize,
        share: f64,
        reply: &Distribution,
    ) -> f64 {
        let (game, model) = (operator.game, operator.game.model);
        let weight = share * game.rate(pair);
        if let Some(rows) = &mut self.rows {
            let mut cost = game.expected_cost(pair);
            if operator.is_nominal {
                rows.add(weight, model.targets(pair), model.probabilities(pair));
            } else {
                rows.add(weight, model.targets(pair), &reply.listed);
                reply.unlisted.iter().for_each(|&(target, q)| rows.push(target, weight * q));
                if let Some(costs) = game.transition_costs(pair) {
                    let listed: f64 = costs.iter().zip(&reply.listed).map(|(cost, q)| q * cost).sum();
                    cost = reply.unlisted.iter().fold(listed, |sum, &(_, q)| sum + q * cost);
                }
            }
            if weight < share {
                rows.push(state as u32, share - weight);
            }
            self.cost += weight * cost;
        }
        weight * game.cost_size(pair)
    }
}
