//! Policy iteration for two players: sweep, freeze both players' choices, and evaluate the chain they leave.
//!
//! With one player the values improve in every round. With two, improving both at once (Pollatschek and
//! Avi-Itzhak) is usually as fast, but can cycle. So after some setbacks its steps are [damped](super::damping).
//! If that fails too, each policy is held until nature has finished its reply (Hoffman and Karp), and the
//! policies' worst-case values then fall monotonically.

use super::damping::Damping;
use super::engine::{Certificate, Engine, Residual, Snapshot};
use super::headway::{Crawl, Headway};
use super::{prioritized, tuning};
use crate::bellman::{Freeze, Play, Strategy};
use crate::game::Game;
use crate::linear::{Evaluator, Targets};
use crate::monitor::{Halt, Monitor};
use crate::span::{Span, magnitude};

/// Why policy iteration ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    /// The certificate has its answer. The last sweep is yet to be counted.
    Certified,
    /// The values are as near the fixed point as was asked, or as rounding allows.
    Settled,
    /// A brief run has had its turn, or the caller asked to take over.
    Paused,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// Until the strategies are worth a try: a model with several gains need not settle for that.
    Brief,
    Full,
}

/// Iterates on the engine's domain. When a whole model first proves slow, `takes_over` may pause the run.
pub(crate) fn policy_iteration(
    engine: &mut Engine,
    game: &Game<'_>,
    certificate: &mut dyn Certificate,
    monitor: &mut Monitor<'_, '_>,
    effort: Effort,
    takes_over: &mut dyn FnMut() -> bool,
) -> Result<End, Halt> {
    // Rows of `n` random weights shrink a residual by about `√(2/n)`, which serves until it is measured.
    let [length] = game.workers.max([game.chain_width()]);
    let is_large = length * game.state_count() as f64 > tuning::LARGE_CHAIN;
    let contraction = tuning::PLAIN_CONTRACTION[usize::from(is_large)];
    let was_fast = !engine.is_slow();
    engine.evaluator.foresee(game);
    let plain = !engine.is_slow() && !engine.is_warm && 1.5 * (2.0 / length).sqrt() < contraction;
    engine.evaluator.reset();
    let start = game
        .has_two_players()
        .then(|| (Snapshot::of(engine), engine.bellman.strategy.of(game, &engine.domain.states)));
    let mut iteration = Iteration {
        start,
        engine,
        game,
        certificate,
        monitor,
        takes_over,
        effort,
        phase: if plain { Phase::Plain(contraction) } else { Phase::SIMULTANEOUS },
        has_damped: false,
        may_hand_over: was_fast,
        slow_rounds: 0,
        lattice_rounds: 0,
        goal: 0.0,
        accuracy: 0.0,
        first: f64::INFINITY,
        least: f64::INFINITY,
        noise: 0.0,
    };
    if !(iteration.engine.is_warm || iteration.engine.is_given) && iteration.engine.domain.is_whole() {
        iteration.set_accuracy(Span::of_slice(iteration.engine.values.relative()).half_width());
    }
    iteration.run(Play::Greedy)
}

enum Phase {
    /// Sweeps alone, while each shrinks the residual by this factor.
    Plain(f64),
    /// Both players improve at once. `setbacks` counts the rounds since the `least` residual, and `best` has its values.
    Simultaneous {
        setbacks: u32,
        least: f64,
        best: Option<Snapshot>,
    },
    Damped(Damping),
    /// Nature finishes its reply before each change of policy.
    Alternating,
}

impl Phase {
    const SIMULTANEOUS: Self = Self::Simultaneous { setbacks: 0, least: f64::INFINITY, best: None };
}

struct Iteration<'a, 's, 'o> {
    engine: &'a mut Engine,
    game: &'a Game<'a>,
    certificate: &'a mut dyn Certificate,
    monitor: &'a mut Monitor<'s, 'o>,
    takes_over: &'a mut dyn FnMut() -> bool,
    effort: Effort,
    phase: Phase,
    has_damped: bool,
    /// Whether `takes_over` is yet to be asked.
    may_hand_over: bool,
    slow_rounds: u32,
    /// The rounds of a lattice's series, which has a limit of its own.
    lattice_rounds: u32,
    /// The values and the domain's strategy that two players began with.
    start: Option<(Snapshot, Strategy)>,
    /// The residual that the certificate asks for, and the error that the set may leave.
    goal: f64,
    accuracy: f64,
    /// The first residual of a greedy sweep, and the least.
    first: f64,
    least: f64,
    /// The residual at which nature's last reply stopped making headway, or 0 if it finished.
    noise: f64,
}

impl Iteration<'_, '_, '_> {
    /// Improves both players, or under [`Play::Held`] nature alone.
    fn run(&mut self, play: Play) -> Result<End, Halt> {
        let (mut headway, mut last, mut crawl) = (Headway::new(), f64::INFINITY, Crawl::default());
        for round in 0.. {
            if std::mem::take(&mut self.engine.is_warm) {
                let width = self.engine.sweep(self.game, Play::Held, 0.0, self.freeze())?.width(false);
                self.monitor.count(self.engine.share())?;
                if self.evaluate(play, width, false)? == Some(End::Paused) {
                    return Ok(End::Paused);
                }
            }
            let is_plain = matches!(self.phase, Phase::Plain(_));
            let residual = self.engine.sweep(
                self.game,
                play,
                self.accuracy,
                if is_plain { Freeze::No } else { self.freeze() },
            )?;
            let width = residual.width(self.certificate.ignores_constant());
            if play == Play::Greedy {
                let Some(goal) = self.certificate.review(self.game, self.engine, &residual, self.monitor)?
                else {
                    return Ok(End::Certified);
                };
                (self.goal, self.least) = (goal, self.least.min(width));
                self.first = if round == 0 { width } else { self.first };
            }
            self.monitor.count(self.engine.share())?;
            let floor = self.engine.evaluator.shortfall.max(std::mem::take(&mut self.noise));
            if width <= (self.goal / 4.0).max(2.0 * floor) && self.accuracy <= self.goal / 16.0 {
                return Ok(End::Settled);
            }
            if !headway.record(width, self.places(&residual, width)) {
                self.noise = width;
                return Ok(End::Settled);
            }
            let round = round - self.lattice_rounds.min(round);
            if self.effort == Effort::Brief
                && (width.max(last) <= residual.error || self.has_had_its_turn(round, width / last))
            {
                return Ok(End::Paused);
            }

            let surprise = if self.damping() > 0.0 { self.engine.surprises().half_width() } else { width };
            let crawls = crawl.record(surprise / last, || self.is_concentrated());
            let on_lattice = self.engine.domain.is_whole() && self.engine.evaluator.adapt(width > last);
            self.lattice_rounds += u32::from(on_lattice);
            let phase = std::mem::discriminant(&self.phase);
            let went_back = !on_lattice && self.change_phase(width, last);
            if on_lattice || phase != std::mem::discriminant(&self.phase) || self.damping() > 0.0 {
                headway = Headway::new();
            }
            last = if went_back { f64::INFINITY } else { width };
            self.set_accuracy(width);
            if is_plain {
                self.engine.advance(1.0);
            } else if !went_back && self.evaluate(play, width, crawls)? == Some(End::Paused) {
                return Ok(End::Paused);
            } else if round >= tuning::SHARED_AFTER && !self.has_damped {
                self.share_with_value_iteration(play)?;
            }
        }
        Ok(End::Paused)
    }

    fn hands_over(&mut self) -> bool {
        self.slow_rounds += u32::from(self.engine.is_slow());
        // With a discount, many models are solved in less time than a search of their graph would save.
        let is_due = self.slow_rounds > if self.game.discount < 1.0 { tuning::UNSEARCHED_ROUNDS } else { 0 };
        is_due && std::mem::take(&mut self.may_hand_over) && (self.takes_over)()
    }

    fn freeze(&self) -> Freeze {
        if self.engine.is_slow() { Freeze::Exact } else { Freeze::Packed }
    }

    fn damping(&self) -> f64 {
        if let Phase::Damped(damping) = &self.phase { damping.rate } else { 0.0 }
    }

    /// A residual that outlasts so many steps of value iteration is a difference in gain.
    fn has_had_its_turn(&self, round: u32, contraction: f64) -> bool {
        round >= tuning::BRIEF_ROUNDS
            || (f64::MIN_POSITIVE..tuning::BRIEF_DAMPING).contains(&self.damping()) && contraction > 0.5
    }

    /// Takes in the residual of a sweep and of the `last`. Says whether the values went back to earlier ones.
    fn change_phase(&mut self, width: f64, last: f64) -> bool {
        match &mut self.phase {
            Phase::Plain(contraction) if width >= *contraction * last => self.phase = Phase::SIMULTANEOUS,
            Phase::Simultaneous { setbacks, least, best } => {
                let may_damp = self.engine.is_slow() && !self.has_damped;
                let (is_first, is_headway) = (last.is_infinite(), width < tuning::HEADWAY * *least);
                // The first residual is that of a guess, which sets no mark for the chains.
                (*setbacks, *least) =
                    if is_headway && !is_first { (0, width) } else { (*setbacks + 1, *least) };
                if width <= self.least && (may_damp || is_first) {
                    *best = Some(Snapshot::of(self.engine));
                }
                if let Some(best) = best.take_if(|_| may_damp && *setbacks >= tuning::SETBACKS) {
                    best.restore(self.engine, |_| true);
                    (self.phase, self.has_damped) = (Phase::Damped(Damping::from(best)), true);
                    return true;
                } else if *setbacks >= tuning::SETBACKS && self.game.has_two_players() {
                    self.phase = Phase::Alternating;
                }
            }
            Phase::Damped(damping) if last.is_finite() => {
                let went_back = damping.adapt(self.engine, last, width);
                if damping.has_faded(self.game.leak) || damping.has_failed() && !self.game.has_two_players() {
                    self.phase = Phase::SIMULTANEOUS;
                } else if let Some((values, strategy)) = self.start.take_if(|_| damping.has_failed()) {
                    // The first policy is the one known to end, and its successors then end too.
                    values.restore(self.engine, |_| true);
                    self.engine.bellman.strategy.copy_for(self.game, &self.engine.domain.states, &strategy);
                    (self.phase, self.engine.is_warm) = (Phase::Alternating, true);
                    return true;
                }
                return went_back;
            }
            _ => {}
        }
        false
    }

    /// Where the residual is largest, unless that may be by chance.
    fn places(&self, residual: &Residual, width: f64) -> impl Iterator<Item = usize> + use<> {
        let Engine { domain, backups, residuals, .. } = &*self.engine;
        let stands_out = |&node: &usize| {
            let rounding =
                self.engine.rounding(self.game, domain.states[node] as usize, backups.errors[node]);
            let size = residuals[node].abs();
            // Evaluation carries the rounding of one state to the others.
            size > 0.5 * width
                && size.min(width) > self.goal.max(tuning::NEAR_ROUNDING * rounding).max(residual.error)
        };
        residual.worst.map(|node| Some(node).filter(stands_out)).into_iter().flatten()
    }

    /// Whether the surprises on a slow chain lie in a few states.
    fn is_concentrated(&self) -> bool {
        let engine = &*self.engine;
        engine.is_slow()
            && engine.surprised(engine.surprises().magnitude() / tuning::FEW as f64) * tuning::FEW
                <= engine.domain.len()
    }

    /// A set's reply must be exact where its chain is refined, and a rough one saves work elsewhere.
    fn set_accuracy(&mut self, width: f64) {
        let is_refined =
            self.engine.values.is_extended() || self.game.discount == 1.0 && self.engine.is_slow();
        self.accuracy = if is_refined {
            0.0
        } else {
            (self.goal / 16.0).max(tuning::SET_ACCURACY * width.min(self.least))
        };
    }

    fn targets(&self, width: f64) -> Targets {
        let width = width.min(self.least);
        let share = match matches!(self.phase, Phase::Alternating) || self.first.is_infinite() {
            true => tuning::REPLY_ACCURACY,
            false => 1.0_f64.min(width / self.first),
        };
        let rough = tuning::FORCING * width * share;
        let rough = if rough < tuning::NEARLY_THERE * self.goal { self.goal / 2.0 } else { rough };
        match self.damping() {
            0.0 => Targets { rough, fine: self.goal / 8.0, damping: 0.0 },
            damping => Targets { rough, fine: tuning::REPLY_ACCURACY * rough, damping },
        }
    }

    /// Moves the values to those of the last sweep's choices, which first spread if the run `crawls`.
    fn evaluate(&mut self, play: Play, width: f64, crawls: bool) -> Result<Option<End>, Halt> {
        let (game, targets) = (self.game, self.targets(width));
        if self.hands_over() {
            return Ok(Some(End::Paused));
        }
        let crawls = crawls && self.engine.backups.freeze == Freeze::Exact && game.generated.is_none();
        let before = crawls.then(|| Snapshot::of(self.engine));
        if let Some(before) = &before {
            self.engine.with_predecessors(game, |engine, predecessors| {
                prioritized::sweep(engine, game, predecessors, play, targets)
            });
            if !game.workers.is_alone() {
                before.restore(self.engine, |_| true);
            }
        }
        if self.engine.backups.freeze == Freeze::Packed {
            let Engine { values, backups, residuals, evaluator, .. } = &mut *self.engine;
            if !evaluator.evaluate_fast(
                game,
                (&mut backups.packed, backups.part_length),
                residuals,
                values,
                targets.rough,
            ) {
                if self.hands_over() {
                    return Ok(Some(End::Paused));
                }
                self.engine.sweep(game, Play::Held, self.accuracy, Freeze::Exact)?;
            }
        }
        let Engine { values, domain, backups, residuals, evaluator, .. } = &mut *self.engine;
        if backups.freeze == Freeze::Exact {
            backups.chain.gather(game.workers, &domain.states);
            if crawls {
                Evaluator::residual(game, &backups.chain, domain, values, residuals);
            }

            evaluator.evaluate(game, &backups.chain, domain, residuals, values, targets)?;
        }
        let is_coarse = |state| values.resolution(state) > targets.rough / 8.0;
        let is_coarse = match domain.is_whole() {
            true => f64::EPSILON * magnitude(values.relative()) > targets.rough / 8.0,
            false => domain.iter().any(is_coarse),
        };
        if is_coarse {
            values.extend_precision();
        }
        self.set_accuracy(width);
        let (is_outer, alternates) =
            (play == Play::Greedy && game.has_two_players(), matches!(self.phase, Phase::Alternating));
        if is_outer && alternates && self.run(Play::Held)? == End::Paused {
            return Ok(Some(End::Paused));
        }
        // Either of two strategies can be followed from any state, so the better value of the two is attainable.
        if let Some(before) = before.filter(|_| (!is_outer || alternates) && targets.damping == 0.0) {
            let side = if play == Play::Greedy && game.rule.is_none() { -1.0 } else { game.nature.sign() };
            before.restore(self.engine, |change| side * change < 0.0);
        }
        Ok(None)
    }

    /// Spends on plain sweeps what evaluation has spent since the last call, so that a run that makes little
    /// headway is never much slower than value iteration.
    fn share_with_value_iteration(&mut self, play: Play) -> Result<(), Halt> {
        let [pairs] =
            self.game.workers.max([self.game.model.pair_count() as f64 / self.game.state_count() as f64]);
        let sweeps = std::mem::take(&mut self.engine.evaluator.solver.passes) / (4.0 * pairs.max(1.0));
        for _ in 0..(sweeps as u32).min(tuning::SHARED_AFTER) {
            self.engine.sweep(self.game, play, self.accuracy, Freeze::No)?;
            self.engine.advance(1.0);
            self.monitor.count(self.engine.share())?;
        }
        Ok(())
    }
}
