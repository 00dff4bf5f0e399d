//! A bound from one side on a total cost, where only the player who is after that side still chooses.
//!
//! If `TU ≤ U`, the expected cost so far plus `U` can only fall along a play, so `U` bounds the total of
//! every play that ends. A play that does not end stays in an end component, where `U` must also cover what
//! staying is worth. A lower bound is the mirror image.
//!
//! `U` is the value of a chain with a little slack in every row. A row that breaks the inequality takes the
//! place of its state's, until none does. Within an end component there is no room for slack, so its states
//! share one value, between whose copies a step changes nothing even in floating point.

use rmdp_core::sets::Support;

use crate::bellman::{Frame, Freeze, Mode, Operator, Play};
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::{Components, EndComponents};
use crate::iteration::{Engine, Headway};
use crate::linear::{Chain, Evaluator, Rows, Targets};
use crate::monitor::{Halt, Monitor};
use crate::span::Span;
use crate::values::{Point, Values};

/// A row's slack is this many times its rounding, which covers that of the chain's solution too.
const SLACK: f64 = 4.0;
/// A row that breaks the inequality by more than this many times its slack shows that the values are yet to
/// settle, and so says nothing of their rounding.
const UNSETTLED: f64 = 64.0;
/// Values within this many times the slack of a limit are moved to it. Nearer than that, a player could
/// linger for the slack at less than it loses.
const MARGIN: f64 = 1024.0;
/// Backups of a state on its own, before it is treated as any other component.
const NEWTON_STEPS: usize = 8;

/// How the free player leaves a state or an end component, in the bound.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    /// It stays for ever, or the state is not the one that its end component is left from.
    None,
    /// By the pair with this index among the state's.
    By(u32),
}

pub(super) struct Enclosure<'a> {
    /// Its values are the bound. They start as a guess, and must be right outside the components.
    pub engine: &'a mut Engine,
    pub game: &'a Game<'a>,
    /// +1 for an upper bound, and −1 for a lower one.
    pub side: f64,
    /// The game and the values for which the first rows are the best.
    pub guide: (&'a Game<'a>, &'a Values),
    pub ends: &'a EndComponents,
    /// What staying in each end component for ever is worth.
    pub rests: &'a [f64],
    /// What the slack beyond rounding may add up to, along a play through all components.
    pub allowance: f64,
    pub exits: Vec<Exit>,
}

/// The chain of one component, with a node for each end component and each other state.
struct Quotient {
    chain: Chain,
    /// The state that each node's row comes from, and the index of its pair there.
    sources: Vec<Option<(u32, u32)>>,
    /// The value that no state can pass, if there is one.
    limit: Option<Point>,
    at_limit: Vec<bool>,
    /// The slack of a move, beyond what rounding needs.
    slack: f64,
}

impl Enclosure<'_> {
    /// Bounds all of `components`. False if rounding defeats the search, or a play can go on for ever at a gain.
    pub fn run(&mut self, components: &Components, monitor: &mut Monitor<'_, '_>) -> Result<bool, Halt> {
        let (mut row, listed) = (Rows::default(), Game { support: Support::Listed, ..*self.game });
        let can_be_alone = self.game.support == Support::Listed && self.game.workers.is_alone();
        self.engine.values.extend_precision();
        let frame = Frame::new(&listed, &self.engine.values, 0);
        let operator = &Operator::new(&listed, &frame, Mode::Bound(self.side));
        for members in components.members.iter() {
            if can_be_alone
                && members.len() == 1
                && self.enclose_state(operator, members[0] as usize, &mut row)
            {
                monitor.count(1.0 / self.game.state_count() as f64)?;
            } else if !self.enclose_component(members, &components.ids, monitor)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What staying in the end component of `state` is worth, if it has one that the free player may stay in.
    fn rest(&self, state: usize) -> Option<f64> {
        self.ends.of(state).map(|end| self.rests[end]).filter(|rest| rest.is_finite())
    }

    /// Bounds one state whose successors are done, and says whether that succeeded.
    fn enclose_state(&mut self, operator: &Operator<'_>, state: usize, row: &mut Rows) -> bool {
        if let Some(rest) = self.rest(state) {
            self.engine.values.set(state, Point(rest, 0.0));
        }
        let Engine { bellman, values, .. } = &mut *self.engine;
        let loops = self.game.may_stay(state);
        for _ in 0..NEWTON_STEPS {
            let (backup, moving) = bellman.back_up_moving(operator, values, state, loops, row);
            let (breach, rounding) =
                (self.side * backup.advantage, backup.error + values.resolution(state) * moving);
            if breach <= 0.0 && (self.ends.of(state).is_some() || breach >= -SLACK * rounding) {
                return true;
            }
            // A step that is far larger than the differences that it leaves has rounding of its own size.
            let is_large = backup.advantage.abs() > UNSETTLED * SLACK * rounding;
            let lean = if loops && is_large { -backup.error } else { rounding };
            let change = (backup.advantage + self.side * lean) / moving;
            if !change.is_finite() {
                return false;
            }
            values.add(state, change);
            self.exits[state] = Exit::By(bellman.strategy.choices[state]);
            if !loops && backup.error <= self.allowance / self.game.state_count() as f64 {
                return true;
            }
        }
        false
    }

    fn enclose_component(
        &mut self,
        members: &[u32],
        ids: &[u32],
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<bool, Halt> {
        let ends = self.ends;
        self.engine.domain.select(members, |state| {
            ends.of(state as usize).map_or(state, |end| ends.components.members.of(end)[0])
        });
        let mut quotient = self.first_rows(members, self.limit(members, ids))?;
        let (mut headway, share) = (Headway::new(), members.len() as f64 / self.game.state_count() as f64);
        let holds = loop {
            match self
                .evaluate(&mut quotient)
                .and_then(|()| self.repair(members, &mut quotient, headway.setbacks))
            {
                Err(PlanError::Overflow) => break false,
                Err(error) => return Err(error.into()),
                Ok(None) => break true,
                Ok(Some((breach, place))) if !headway.record(breach, place) => break false,
                Ok(_) => monitor.count(share)?,
            }
        };
        for &(state, choice) in quotient.sources.iter().flatten() {
            self.exits[state as usize] = Exit::By(choice);
        }
        if let Some(limit) = quotient.limit.filter(|_| !holds) {
            members.iter().for_each(|&state| self.engine.values.set(state as usize, limit));
        }
        monitor.count(share)?;
        Ok(holds || quotient.limit.is_some())
    }

    /// If no step within the component gains the free player anything, no value can pass the best way to end.
    fn limit(&self, members: &[u32], ids: &[u32]) -> Option<Point> {
        let (game, values, side) = (self.game, &self.engine.values, self.side);
        let states = || members.iter().map(|&state| state as usize);
        let pairs = || states().flat_map(|state| game.playable(state));
        let (first, jumps) = (members[0] as usize, game.support == Support::Full);
        let gains = |pair: usize| {
            game.outcomes(pair).any(|(next, cost)| (jumps || ids[next] == ids[first]) && side * cost > 0.0)
        };
        if game.has_costs && pairs().any(gains) {
            return None;
        }
        let everywhere = (0..if jumps || !game.workers.is_alone() { game.state_count() } else { 0 })
            .map(|next| (next, 0.0));
        let outside = pairs()
            .flat_map(|pair| game.outcomes(pair))
            .chain(everywhere)
            .filter(|&(next, _)| ids[next] != ids[first] && !game.blocks(first, next));
        let ending = |(next, cost): (usize, f64)| match values.point(next) {
            value if cost == 0.0 => value,
            value => Point(Point(value.rounded(side), 0.0).plus(cost).rounded(side), 0.0),
        };
        let endings =
            outside.map(ending).chain(states().filter_map(|state| Some(Point(self.rest(state)?, 0.0))));
        endings.reduce(|best, next| if side * next.minus(best) > 0.0 { next } else { best })
    }

    /// The rows that are best for the guide. An end component is left from its best member that does leave.
    fn first_rows(&mut self, members: &[u32], limit: Option<Point>) -> Result<Quotient, PlanError> {
        let (guide_game, guide) = self.guide;
        let Engine { bellman, backups, domain, .. } = &mut *self.engine;
        bellman.sweep(
            guide_game,
            guide,
            members,
            (Play::Held, Mode::Estimate(0.0)),
            Freeze::Exact,
            backups,
        )?;
        backups.chain.gather(self.game.workers, members);
        let nodes = domain.len();
        domain.pinned.resize(nodes, true);
        let mut quotient = Quotient {
            chain: Chain::default(),
            sources: vec![None; nodes],
            limit,
            at_limit: vec![false; nodes],
            slack: 0.0,
        };
        quotient.chain.reset(nodes, nodes.next_power_of_two(), 0.0);
        for (index, state) in members.iter().map(|&state| state as usize).enumerate() {
            let node = self.node(state);
            let is_better = |(other, _): (u32, u32)| {
                self.side * guide.point(state).minus(guide.point(other as usize)) > 0.0
            };
            if self.leaving(index, node) > 0.0 && quotient.sources[node].is_none_or(is_better) {
                let cost = if self.game.has_costs { self.engine.backups.chain.cost(index) } else { 0.0 };
                let rounding = if self.game.has_costs { self.engine.backups.errors[index] } else { 0.0 };
                self.adopt(&mut quotient, (index, state), cost + self.side * SLACK * rounding);
            }
        }
        self.add_slack(&mut quotient, members.len() as f64 / self.game.state_count() as f64);
        for node in 0..nodes {
            let state = self.engine.domain.states[node] as usize;
            let guess = self.engine.values.point(state);
            let start = self
                .rest(state)
                .filter(|_| quotient.sources[node].is_none())
                .map_or(guess, |rest| Point(rest, 0.0));
            self.engine.values.set(state, start);
            if limit.is_some_and(|limit| self.side * limit.minus(start) <= MARGIN * quotient.slack) {
                self.pin_at_limit(&mut quotient, node);
            }
        }
        self.engine.domain.copy_to_followers(&mut self.engine.values);
        Ok(quotient)
    }

    /// Spreads this `share` of the allowance over the moves of the chain's longest play.
    fn add_slack(&mut self, quotient: &mut Quotient, share: f64) {
        let Engine { domain, evaluator, .. } = &mut *self.engine;
        let leaving = |node| {
            let elsewhere = quotient.chain.entries(node).filter(|&(next, _)| domain.node(next) != Some(node));
            if domain.is_pinned(node) { 0.0 } else { elsewhere.map(|(_, q)| q).sum() }
        };
        let moves: Vec<f64> = (0..domain.len()).map(leaving).collect();
        quotient.slack =
            self.allowance * share / evaluator.largest_total(&quotient.chain, domain, &moves).max(1.0);
        for (node, moves) in moves.into_iter().enumerate() {
            quotient.chain.set_cost(node, quotient.chain.cost(node) + self.side * quotient.slack * moves);
        }
    }

    fn node(&self, state: usize) -> usize {
        self.engine.domain.node(state).expect("the state is in the component")
    }

    /// The probability with which the last sweep's row `index` leaves `node`.
    fn leaving(&self, index: usize, node: usize) -> f64 {
        let Engine { backups, domain, .. } = &*self.engine;
        backups
            .chain
            .entries(index)
            .filter(|&(next, _)| domain.node(next) != Some(node))
            .map(|(_, q)| q)
            .sum()
    }

    /// Gives a state's node the row that the last sweep left for it, at this cost and the slack of its moves.
    fn adopt(&mut self, quotient: &mut Quotient, (index, state): (usize, usize), cost: f64) {
        let node = self.node(state);
        let cost = cost + self.side * quotient.slack * self.leaving(index, node);
        quotient.chain.replace(node, self.engine.backups.chain.row(index), cost);
        quotient.sources[node] = Some((state as u32, self.engine.bellman.strategy.choices[state]));
        self.engine.domain.pinned[node] = false;
    }

    fn pin(&mut self, node: usize, value: Point) {
        self.engine.values.set(self.engine.domain.states[node] as usize, value);
        self.engine.domain.pinned[node] = true;
    }

    fn pin_at_limit(&mut self, quotient: &mut Quotient, node: usize) {
        quotient.limit.into_iter().for_each(|limit| self.pin(node, limit));
        quotient.at_limit[node] = true;
    }

    /// Moves the bound to the value of the chain, within the limit.
    fn evaluate(&mut self, quotient: &mut Quotient) -> Result<(), PlanError> {
        loop {
            let Engine { values, domain, residuals, evaluator, .. } = &mut *self.engine;
            Evaluator::residual(self.game, &quotient.chain, domain, values, residuals);
            let targets = Targets { rough: quotient.slack / 8.0, fine: 0.0, damping: 0.0 };
            evaluator.evaluate(self.game, &quotient.chain, domain, residuals, values, targets)?;
            let Some(limit) = quotient.limit else { return Ok(()) };
            // The states that pass the limit furthest drag the others with them, so they are pinned first.
            let beyond: Vec<f64> =
                domain.iter().map(|state| self.side * values.point(state).minus(limit)).collect();
            let (furthest, margin) = (Span::of(beyond.iter().copied()).high, MARGIN * quotient.slack);
            let threshold = if furthest > margin { furthest / UNSETTLED } else { -margin };
            if furthest <= 0.0 {
                return Ok(());
            }
            let pinned: Vec<_> = (0..beyond.len())
                .filter(|&node| !quotient.at_limit[node] && beyond[node] >= threshold)
                .collect();
            if pinned.is_empty() {
                return Ok(());
            }
            pinned.into_iter().for_each(|node| self.pin_at_limit(quotient, node));
            self.engine.domain.copy_to_followers(&mut self.engine.values);
        }
    }

    /// Checks every row, and gives each node the one that breaks the inequality most. Returns the largest breach,
    /// if there is one, with its node unless it is of the size of rounding.
    fn repair(
        &mut self,
        members: &[u32],
        quotient: &mut Quotient,
        setbacks: u32,
    ) -> Result<Option<(f64, Option<usize>)>, PlanError> {
        let Engine { bellman, backups, values, domain, .. } = &mut *self.engine;
        bellman.sweep(
            self.game,
            values,
            members,
            (Play::Greedy, Mode::Bound(self.side)),
            Freeze::Exact,
            backups,
        )?;
        backups.chain.gather(self.game.workers, members);
        let (mut breaches, mut worst) = (vec![0.0; domain.len()], None);
        let mut report = |breach: f64, place| {
            worst = worst.filter(|&(largest, _)| largest >= breach).or(Some((breach, place)))
        };
        for (index, state) in members.iter().map(|&state| state as usize).enumerate() {
            let (node, breach) = (self.node(state), self.side * self.engine.backups.advantages[index]);
            if breach > breaches[node] && !quotient.at_limit[node] {
                breaches[node] = breach;
                let rounding = self.engine.backups.errors[index]
                    + self.engine.values.resolution(state) * self.leaving(index, node);
                let slack = SLACK * rounding * f64::from(setbacks).exp2();
                let is_settled = breach <= UNSETTLED * (slack + quotient.slack);
                let cost =
                    self.engine.backups.chain.cost(index) + if is_settled { self.side * slack } else { 0.0 };
                self.adopt(quotient, (index, state), cost);
                report(breach, Some(node).filter(|_| !is_settled));
            }
        }
        for node in 0..breaches.len() {
            let state = self.engine.domain.states[node] as usize;
            let Some(rest) = self.rest(state).map(|rest| Point(rest, 0.0)) else { continue };
            let breach = self.side * rest.minus(self.engine.values.point(state));
            if breach > 0.0 {
                self.pin(node, rest);
                quotient.sources[node] = None;
                report(breach, Some(node));
            }
        }
        self.engine.domain.copy_to_followers(&mut self.engine.values);
        Ok(worst)
    }
}
