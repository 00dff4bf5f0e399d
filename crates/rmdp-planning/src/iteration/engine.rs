//! The state of a solve, which every method moves on, and which the next solve can start from.

use crate::bellman::{Backups, Bellman, Freeze, Mode, Play, Strategy};
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::Adjacency;
use crate::linear::{Domain, Evaluator};
use crate::monitor::Monitor;
use crate::span::Span;
use crate::values::{Point, Values};

pub(crate) struct Engine {
    pub values: Values,
    pub bellman: Bellman,
    pub domain: Domain,
    /// The last sweep of the domain, and its residual `d = TV − V`.
    pub backups: Backups,
    pub residuals: Vec<f64>,
    pub evaluator: Evaluator,
    /// Whether the agent's strategy is worth evaluating before it is improved.
    pub is_warm: bool,
    /// Whether the values came from the caller, and may be so near the answer that a rough sweep would spoil them.
    pub is_given: bool,
    predecessors: Option<Adjacency>,
}

/// What a sweep learned. The first two spans hold the exact numbers, whatever the rounding.
#[derive(Clone, Copy)]
pub(crate) struct Residual {
    /// The extremes of the advantage, and of `d`, which is that less `leak · V`.
    pub advantage: Span,
    pub span: Span,
    /// The most by which an entry of `d` may be off.
    pub error: f64,
    /// The extremes of the part of `d` that rounding cannot explain.
    pub excess: Span,
    /// The positions of those extremes in the domain.
    pub worst: [usize; 2],
}

impl Residual {
    const NONE: Self =
        Self { advantage: Span::EMPTY, span: Span::EMPTY, error: 0.0, excess: Span::EMPTY, worst: [0; 2] };

    fn join(self, later: Self) -> Self {
        let lowest = if later.excess.low < self.excess.low { later } else { self };
        let highest = if later.excess.high > self.excess.high { later } else { self };
        Self {
            advantage: self.advantage.join(later.advantage),
            span: self.span.join(later.span),
            error: self.error.max(later.error),
            excess: self.excess.join(later.excess),
            worst: [lowest.worst[0], highest.worst[1]],
        }
    }
    /// How far the values are from the fixed point, or from one `up_to_constant`.
    pub fn width(&self, up_to_constant: bool) -> f64 {
        let width =
            if up_to_constant { self.excess.half_width() } else { self.excess.high.max(-self.excess.low) };
        width.max(0.0)
    }
}

/// Judges the greedy sweeps of a run.
pub(crate) trait Certificate {
    /// The residual to aim for, or `None` if the run has its answer.
    fn review(
        &mut self,
        game: &Game<'_>,
        engine: &Engine,
        residual: &Residual,
        monitor: &mut Monitor<'_, '_>,
    ) -> Result<Option<f64>, PlanError>;

    /// Whether values that are all off by the same amount will do.
    fn ignores_constant(&self) -> bool {
        true
    }
}

/// Asks only that the residual be this small.
pub(crate) struct Goal(pub f64);

impl Certificate for Goal {
    fn review(
        &mut self,
        _: &Game<'_>,
        _: &Engine,
        _: &Residual,
        _: &mut Monitor<'_, '_>,
    ) -> Result<Option<f64>, PlanError> {
        Ok(Some(self.0))
    }

    fn ignores_constant(&self) -> bool {
        false
    }
}

impl Engine {
    /// Starts from values of 0, on all states.
    pub fn new(game: &Game<'_>) -> Self {
        Self {
            values: vec![0.0; game.state_count()].into(),
            bellman: Bellman::new(game, Strategy::myopic(game)),
            domain: Domain::whole(game.state_count()),
            backups: Backups::default(),
            residuals: Vec::new(),
            evaluator: Evaluator::new(game),
            is_warm: false,
            is_given: false,
            predecessors: None,
        }
    }

    pub fn select(&mut self, states: &[u32]) {
        self.domain.select(states, |state| state);
    }

    pub fn select_all(&mut self) {
        if !self.domain.is_whole() {
            self.domain = Domain::whole(self.values.relative().len());
        }
    }

    /// For each state, those that list it as a successor under any action.
    pub fn predecessors(&mut self, game: &Game<'_>) -> &Adjacency {
        let free = Game { rule: None, ..*game };
        self.predecessors
            .get_or_insert_with(|| Adjacency::reversed(free.state_count(), |state| free.successors(state)))
    }

    /// Lends out the [predecessors](Self::predecessors) beside the engine itself.
    pub fn with_predecessors<T>(
        &mut self,
        game: &Game<'_>,
        work: impl FnOnce(&mut Self, &Adjacency) -> T,
    ) -> T {
        self.predecessors(game);
        let predecessors = self.predecessors.take().unwrap_or_default();
        let result = work(self, &predecessors);
        self.predecessors = Some(predecessors);
        result
    }

    /// Whether evaluation needs more than the series that suits a whole model that mixes fast.
    pub fn is_slow(&self) -> bool {
        self.evaluator.is_slow || !self.domain.is_whole()
    }

    /// The part of a residual that the last evaluation did not leave on purpose, unless rounding explains it.
    #[inline(always)]
    pub fn surprise(&self, node: usize) -> f64 {
        let surprise = self.residuals[node] - self.evaluator.withheld.get(node).unwrap_or(&0.0);
        if surprise.abs() > 2.0 * self.backups.errors[node] { surprise } else { 0.0 }
    }

    /// The number of states with a surprise above `size`.
    pub fn surprised(&self, size: f64) -> usize {
        (0..self.domain.len()).filter(|&node| self.surprise(node).abs() > size).count()
    }

    pub fn surprises(&self) -> Span {
        Span::of((0..self.domain.len()).map(|node| self.surprise(node)))
    }

    /// The share of the model's states that the domain has.
    pub fn share(&self) -> f64 {
        self.domain.len() as f64 / self.values.relative().len() as f64
    }

    /// How much of a residual in `state` rounding can explain, given the `error` of its backup.
    #[inline(always)]
    pub fn rounding(&self, game: &Game<'_>, state: usize, error: f64) -> f64 {
        let high = self.values.relative()[state];
        self.rounding_at(error + leak_error(game, self.values.offset, high), high)
    }

    /// The same, given the `doubt` in the residual and the state's own value.
    #[inline(always)]
    fn rounding_at(&self, doubt: f64, high: f64) -> f64 {
        2.0 * doubt + 4.0 * f64::EPSILON * f64::EPSILON * f64::from(self.values.is_extended()) * high.abs()
    }

    /// Backs up the domain, where a set may leave the error `accuracy`.
    pub fn sweep(
        &mut self,
        game: &Game<'_>,
        play: Play,
        accuracy: f64,
        freeze: Freeze,
    ) -> Result<Residual, PlanError> {
        let how = (play, Mode::Estimate(accuracy));
        self.bellman.sweep(game, &self.values, &self.domain.states, how, freeze, &mut self.backups)?;
        let (mut residuals, length) = (std::mem::take(&mut self.residuals), self.backups.part_length);
        residuals.resize(self.domain.len(), 0.0);
        let parts = residuals.chunks_mut(length).enumerate().collect();
        let parts =
            game.workers.map(parts, |(index, residuals)| self.measure(game, index * length, residuals));
        let mut found = parts.into_iter().fold(Residual::NONE, Residual::join);
        self.residuals = residuals;
        if found.span.magnitude() > 0.0 {
            // Each product that underflows loses up to the least double.
            let underflow = (game.model.longest_row() + 8) as f64 * 0.0_f64.next_up();
            (found.advantage, found.span) =
                (found.advantage.widened(underflow), found.span.widened(underflow));
        }
        if found.span.half_width().is_finite() { Ok(found) } else { Err(PlanError::Overflow) }
    }

    /// Writes the `residuals` of the last sweep from the node `first` on, a strip at a time so that they vectorise.
    fn measure(&self, game: &Game<'_>, first: usize, residuals: &mut [f64]) -> Residual {
        const STRIP: usize = 128;
        let (mut found, mut high, mut sides) = (Residual::NONE, [0.0; STRIP], [[0.0; STRIP]; 7]);
        let Values { offset, .. } = self.values;
        for (first, residuals) in (first..).step_by(STRIP).zip(residuals.chunks_mut(STRIP)) {
            let (length, nodes) = (residuals.len().min(STRIP), first..first + residuals.len());
            let states = &self.domain.states[nodes.clone()];
            high.iter_mut()
                .zip(states)
                .for_each(|(own, &state)| *own = self.values.relative()[state as usize]);
            let (advantages, errors) = (&self.backups.advantages[nodes.clone()], &self.backups.errors[nodes]);
            let (advantages, errors) = (&advantages[..length], &errors[..length]);
            for node in 0..length {
                let (advantage, error) = (advantages[node], errors[node]);
                let d = advantage - game.leak * (offset + high[node]);
                let doubt = error + leak_error(game, offset, high[node]);
                let rounding = self.rounding_at(doubt, high[node]);
                residuals[node] = d;
                let own = [
                    advantage - error,
                    advantage + error,
                    d - doubt,
                    d + doubt,
                    d + rounding,
                    d - rounding,
                    doubt,
                ];
                sides.iter_mut().zip(own).for_each(|(side, own)| side[node] = own);
            }
            let [a, b, c, d, e, f, doubts] = sides.each_ref().map(|side| Span::of_slice(&side[..length]));
            let mut own = Residual {
                advantage: a.join(b),
                span: c.join(d),
                error: doubts.high,
                excess: Span { low: e.low, high: f.high },
                worst: [0; 2],
            };
            let place = |side: usize, extreme: f64| {
                first + sides[side].iter().position(|&x| x == extreme).unwrap_or(0)
            };
            own.worst[0] = if e.low < found.excess.low { place(4, e.low) } else { 0 };
            own.worst[1] = if f.high > found.excess.high { place(5, f.high) } else { 0 };
            found = found.join(own);
        }
        found
    }

    /// Takes this share of a step of value iteration, from the last sweep.
    pub fn advance(&mut self, share: f64) {
        self.domain.add(&self.residuals, share, &mut self.values);
        if self.domain.is_whole() {
            self.values.centre();
        }
    }
}

/// The values of the domain at some time.
pub(super) struct Snapshot {
    offset: f64,
    points: Vec<Point>,
}

impl Snapshot {
    pub fn of(Engine { values, domain, .. }: &Engine) -> Self {
        Self {
            offset: values.offset,
            points: domain.states.iter().map(|&state| values.point(state as usize)).collect(),
        }
    }

    /// Goes back in the states whose change since then `is_unwanted`.
    pub fn restore(&self, Engine { values, domain, .. }: &mut Engine, is_unwanted: impl Fn(f64) -> bool) {
        for (state, point) in domain.iter().zip(&self.points) {
            let before = point.plus(self.offset).plus(-values.offset);
            if is_unwanted(values.point(state).minus(before)) {
                values.set(state, before);
            }
        }
    }
}

/// The rounding in `leak · V(s)`, and in taking it from an advantage of about that size.
#[inline(always)]
fn leak_error(game: &Game<'_>, offset: f64, high: f64) -> f64 {
    3.0 * f64::EPSILON * game.leak * (offset.abs() + high.abs())
}
