//! Bounds on a game without a discount, from each player's best response to the other's strategy.
//!
//! Fix the strategies of those who minimise, and the best that the others can do against them is an upper
//! bound. That is a problem with one player, who ends up in some end component. Staying there is worth a
//! known amount or, under average cost, a gain that a bracket bounds. Getting there is a total that an
//! [`Enclosure`] bounds. Fixing those who maximise gives the lower bound.

use rmdp_core::DecisionRule;
use rmdp_core::sets::{Distribution, Nominal, Support};

use super::enclosure::{Enclosure, Exit};
use crate::bellman::{Frame, Mode, Operator, Play, Strategy};
use crate::criterion::Nature;
use crate::error::PlanError;
use crate::game::{Game, Restriction};
use crate::graph::{Adjacency, Attractor, Components, EndComponents, Goal, NO_COMPONENT, UNRANKED};
use crate::iteration::{Certificate, Effort, Engine, Residual, policy_iteration};
use crate::monitor::{Halt, Monitor};
use crate::nature;
use crate::span::Span;
use crate::values::Values;

/// What a play that never ends is worth.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Endless {
    /// Its long-run cost per step, which is found with this leak.
    Gain(f64),
    /// Its costs and this much more: 0, or an infinity.
    Total(f64),
}

pub(crate) struct Question<'a> {
    pub game: &'a Game<'a>,
    /// The strongly connected components of the states whose values are open.
    pub components: &'a Components,
    pub endless: Endless,
    /// The error that is wanted of the result, and the share of it that goes to slack.
    pub tolerance: f64,
    pub slack: f64,
    pub effort: Effort,
}

/// The best bounds so far on each state's cost. They cover the optimum, and the worst case of `rule`.
pub(crate) struct Bounds {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    pub rule: DecisionRule,
}

impl Bounds {
    /// The midpoints, which are NaN where a side is open.
    pub fn middle(&self) -> Vec<f64> {
        let middle = |(&low, &high): (&f64, &f64)| {
            if low == high {
                low
            } else if (high - low).is_finite() {
                low.midpoint(high)
            } else {
                f64::NAN
            }
        };
        self.lower.iter().zip(&self.upper).map(middle).collect()
    }

    /// How far the midpoints may be from the truth.
    pub fn error(&self) -> f64 {
        gap(&self.lower, &self.upper)
    }

    /// Tightens the bounds with the engine's strategy, and nature's replies to its values.
    pub fn tighten(
        &mut self,
        engine: &mut Engine,
        question: &Question<'_>,
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<(), Halt> {
        let (game, guide, strategy) = (question.game, engine.values.clone(), engine.bellman.strategy.clone());
        engine.bellman.adapt(game);
        let result = self
            .tighten_with(engine, question, (&guide, &strategy), &mut |_, _, _| (), monitor)
            .and_then(|()| self.head_for_extreme_gain(engine, question, &guide, -1.0, monitor))
            .and_then(|()| self.head_for_extreme_gain(engine, question, &guide, 1.0, monitor));
        (engine.values, engine.bellman.strategy) = (guide, strategy);
        engine.select_all();
        result
    }

    /// Tries strategies that make for the states of least gain, or for a `side` of +1 the greatest. A way
    /// there can be sure and yet so slow that no leak shows it.
    fn head_for_extreme_gain(
        &mut self,
        engine: &mut Engine,
        question: &Question<'_>,
        guide: &Values,
        side: f64,
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<(), Halt> {
        let &Question { game, endless, tolerance, .. } = question;
        let is_searchable = game.workers.is_alone() && game.set.shared_budget().is_none();
        if !matches!(endless, Endless::Gain(_)) || !is_searchable || self.error() <= tolerance {
            return Ok(());
        }
        let (sure, possible) =
            if side > 0.0 { (&self.lower, &self.upper) } else { (&self.upper, &self.lower) };
        let extreme = Span::of(possible.iter().map(|gain| side * gain)).high;
        let target: Vec<bool> = sure.iter().map(|gain| extreme - side * gain <= 2.0 * tolerance).collect();
        let (agent_helps, nature_helps) = (side < 0.0, side * game.nature.sign() > 0.0);
        let goal = Goal { target: &target, avoid: &[], agent_helps, nature_helps, idling: false };
        let ways = Attractor::new(game, engine.predecessors(game), goal);
        let is_on_the_way = |state: usize| !target[state] && ways.ranks[state] != UNRANKED;
        if !(0..target.len()).any(is_on_the_way) {
            return Ok(());
        }
        let mut strategy = Strategy::like(game, &self.rule);
        for state in (0..target.len()).filter(|&state| agent_helps && is_on_the_way(state)) {
            strategy.choices[state] = ways.choices[state];
        }
        ways.steer_nature(game, nature_helps, is_on_the_way, |overrule| {
            self.tighten_with(engine, question, (guide, &strategy), overrule, monitor)
        })
    }

    fn tighten_with(
        &mut self,
        engine: &mut Engine,
        question: &Question<'_>,
        (guide, strategy): (&Values, &Strategy),
        overrule: &mut dyn FnMut(usize, usize, &mut Distribution),
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<(), Halt> {
        let game = question.game;
        let Some(member) = question.components.members.iter().next().map(|members| members[0] as usize)
        else {
            return Ok(());
        };
        // The leak tells which of the guide's differences are those of another gain.
        let leaky =
            &Game { leak: if let Endless::Gain(leak) = question.endless { leak } else { 0.0 }, ..*game };
        let replies = (!game.is_nominal())
            .then(|| nature::replies(leaky, &mut engine.bellman, guide, member, overrule))
            .transpose()?;
        let row_error = ROW_ERROR * game.model.longest_row() as f64;
        let fixed =
            replies.as_ref().map_or(*game, |model| Game { set: &Nominal, row_error, ..game.on(model) });
        let (above, below) = if game.nature == Nature::Adverse { (game, &fixed) } else { (&fixed, game) };

        engine.bellman.strategy.clone_from(strategy);
        let response = Response::new(engine, question, below, -1.0, guide, monitor)?;
        if let Some(response) = &response {
            self.lower
                .iter_mut()
                .zip(&response.values)
                .for_each(|(best, &new)| *best = if new > *best { new } else { *best });
        }
        // The agent's best response to nature's replies may do better than its own proposal.
        for is_proposal in [true, false] {
            let rule = match &response {
                _ if is_proposal => strategy.rule(game),
                Some(response) if game.rule.is_none() && game.workers.is_alone() => response.rule(below),
                _ => break,
            };
            if let Some(Response { mut values, .. }) =
                Response::new(engine, question, &Game { rule: Some(&rule), ..*above }, 1.0, guide, monitor)?
            {
                values
                    .iter_mut()
                    .zip(&self.upper)
                    .filter(|(value, _)| value.is_nan())
                    .for_each(|(value, &settled)| *value = settled);
                if gap(&self.lower, &values) <= self.error() {
                    (self.upper, self.rule) = (values, rule);
                }
            }
            if self.error() <= question.tolerance {
                break;
            }
        }
        Ok(())
    }
}

/// How far a probability of nature's reply may be from that of a member of its set, for each outcome of its row.
const ROW_ERROR: f64 = f64::EPSILON;

/// Half the largest distance between the bounds, and the rounding of their midpoint.
fn gap(lower: &[f64], upper: &[f64]) -> f64 {
    let open = lower.iter().zip(upper).filter(|(low, high)| low != high);
    let size = |low: &f64, high: &f64| low.abs().max(high.abs()).max(2.0 * f64::MIN_POSITIVE);
    open.map(|(low, high)| (0.5 * high - 0.5 * low).abs() + f64::EPSILON * size(low, high))
        .fold(Span::of([0.0]), Span::including)
        .high
}

/// The best that the free player can do.
struct Response {
    /// A bound on it, or NaN for a state whose value is settled.
    values: Vec<f64>,
    ends: EndComponents,
    exits: Vec<Exit>,
    /// The agent's choices where it does not leave.
    choices: Vec<u32>,
}

impl Response {
    /// `side` is +1 if the free player maximises. `None` if no bound was found.
    fn new(
        engine: &mut Engine,
        question: &Question<'_>,
        game: &Game<'_>,
        side: f64,
        guide: &Values,
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<Option<Self>, Halt> {
        let (components, held) = (question.components, engine.bellman.strategy.choices.clone());
        let must_end = question.endless == Endless::Total(side * f64::INFINITY);
        let ends =
            EndComponents::new(game, components, matches!(question.endless, Endless::Total(_)) && !must_end);
        if must_end && ends.components.members.len() > 0 {
            return Ok(None);
        }
        engine.values.clone_from(guide);
        let (rests, total) = match question.endless {
            Endless::Total(rest) => (vec![rest; ends.components.members.len()], *game),
            Endless::Gain(leak) => {
                let gains = gains(engine, &Game { leak, ..*game }, &ends, side, question, monitor)?;
                let least = gains.iter().copied().reduce(|a, b| if side * a < side * b { a } else { b });
                engine.values = vec![least.unwrap_or(0.0); game.state_count()].into();
                (gains, Game { has_costs: false, time_step: None, ..*game })
            }
        };
        let choices = std::mem::replace(&mut engine.bellman.strategy.choices, held);
        let exits = vec![Exit::None; game.state_count()];
        let mut enclosure = Enclosure {
            engine,
            game: &total,
            side,
            guide: (game, guide),
            ends: &ends,
            rests: &rests,
            allowance: question.slack * question.tolerance,
            exits,
        };
        let (holds, exits) = (enclosure.run(components, monitor)?, enclosure.exits);
        // Every gain is a mean of those of the end components.
        let range =
            if let Endless::Gain(_) = question.endless { Span::of(rests.iter().copied()) } else { Span::ALL };
        let value = |state: usize| {
            if components.ids[state] == NO_COMPONENT {
                f64::NAN
            } else {
                engine.values.point(state).rounded(side).max(range.low).min(range.high)
            }
        };
        Ok(holds.then(|| Self { values: (0..game.state_count()).map(value).collect(), ends, exits, choices }))
    }

    /// The agent's policy: within an end component it makes for the exit, or stays if there is none.
    fn rule(&self, game: &Game<'_>) -> DecisionRule {
        let Self { ends, exits, .. } = self;
        let restriction = Some(Restriction { classes: &ends.components.ids, pairs: &ends.stays });
        let target: Vec<bool> = exits.iter().map(|&exit| exit != Exit::None).collect();
        let goal = Goal { target: &target, avoid: &[], agent_helps: true, nature_helps: true, idling: false };
        let predecessors = Adjacency::reversed(game.state_count(), |state| game.successors(state));
        let ways = Attractor::new(&Game { restriction, ..*game }, &predecessors, goal);
        let is_left =
            |end: usize| ends.components.members.of(end).iter().any(|&member| target[member as usize]);
        let left: Vec<bool> = (0..ends.components.members.len()).map(is_left).collect();
        let choice = |state: usize| match (exits[state], ends.of(state)) {
            (Exit::By(choice), _) => choice,
            (_, Some(end)) if left[end] => ways.choices[state],
            (_, Some(_))
                if game
                    .pairs(state)
                    .nth(self.choices[state] as usize)
                    .is_some_and(|pair| !ends.stays[pair]) =>
            {
                game.pairs(state).position(|pair| ends.stays[pair]).unwrap_or(0) as u32
            }
            _ => self.choices[state],
        };

        Strategy::pure(game, (0..game.state_count()).map(choice).collect()).rule(game)
    }
}

/// For each end component, a bound on the best gain that the free player can get by staying in it.
fn gains(
    engine: &mut Engine,
    game: &Game<'_>,
    ends: &EndComponents,
    side: f64,
    &Question { tolerance, effort, .. }: &Question<'_>,
    monitor: &mut Monitor<'_, '_>,
) -> Result<Vec<f64>, Halt> {
    let time_step = game.time_step.unwrap_or(1.0);
    let restriction = Some(Restriction { classes: &ends.components.ids, pairs: &ends.stays });
    let listed = Game { restriction, support: Support::Listed, ..*game };
    engine.values.extend_precision();
    let mut gains = Vec::with_capacity(ends.components.members.len());
    for (id, members) in (0..).zip(ends.components.members.iter()) {
        let game = if ends.jumping == Some(id) { Game { restriction, ..*game } } else { listed };
        let mut bracket = GainBracket { span: Span::ALL, goal: tolerance * time_step / 4.0 };
        if let (&[state], true) = (members, game.workers.is_alone()) {
            let frame = Frame::new(&game, &engine.values, state as usize);
            let operator = Operator::new(&game, &frame, Mode::Estimate(0.0));
            let backup =
                engine.bellman.back_up(&operator, &engine.values, state as usize, Play::Greedy, None);
            bracket.span =
                Span { low: backup.advantage - backup.error, high: backup.advantage + backup.error };
        } else {
            engine.select(members);
            policy_iteration(engine, &game, &mut bracket, monitor, effort, &mut || false)?;
        }
        // No gain lies outside the range of the costs, which a terminal state has none of.
        let costs = Game { time_step: None, ..game }.cost_range(members.iter().map(|&state| state as usize));
        let costs = if game.time_step.is_none() && costs.low <= costs.high { costs } else { bracket.span };
        gains.push(
            if side > 0.0 { bracket.span.high.min(costs.high) } else { bracket.span.low.max(costs.low) }
                / time_step,
        );
    }
    Ok(gains)
}

/// The narrowest bracket so far on the gain of an end component.
struct GainBracket {
    span: Span,
    goal: f64,
}

impl Certificate for GainBracket {
    fn review(
        &mut self,
        _: &Game<'_>,
        _: &Engine,
        residual: &Residual,
        _: &mut Monitor<'_, '_>,
    ) -> Result<Option<f64>, PlanError> {
        self.span = Span {
            low: self.span.low.max(residual.advantage.low),
            high: self.span.high.min(residual.advantage.high),
        };
        Ok((residual.advantage.half_width() > self.goal).then_some(self.goal))
    }
}
