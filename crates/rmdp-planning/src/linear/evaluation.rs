//! Policy evaluation: moving the values to those of a frozen chain.

use super::LEAST_LEAK;
use super::chain::Chain;
use super::domain::Domain;
use super::jacobi::{PASSES, SLOW_MIXING, Series};
use super::packed::Packed;
use super::shape::Shape;
use super::solver::LinearSolver;
use crate::error::PlanError;
use crate::game::Game;
use crate::span::{Span, magnitude};
use crate::values::Values;

/// Solves that leave no smaller a residual than the least so far, before rounding is taken to be the cause.
const FUTILE_SOLVES: usize = 3;

/// A lattice is evaluated by this many terms of the series, and each setback halves them. After too many setbacks,
/// or once its rounds have cost what a few eliminations would, it is solved as any other slow chain.
const MOST_TERMS: usize = 128;
const MOST_HALVINGS: u32 = 6;
/// The rounds that cost as much, for each state along the side of a square lattice, and the fewest.
const ROUNDS_PER_SIDE: f64 = 0.3;
const FEWEST_ROUNDS: f64 = 24.0;

/// The residual that an estimate may leave, of payoffs of size 1.
const ROUGH: f64 = 0.1;

/// The residuals to aim for.
#[derive(Clone, Copy)]
pub(crate) struct Targets {
    /// Where each digit costs more work.
    pub rough: f64,
    /// Where the chain has been factorised.
    pub fine: f64,
    /// A leak towards the values that the evaluation starts from, or 0.
    pub damping: f64,
}

#[derive(Default)]
pub(crate) struct Evaluator {
    /// Whether the model has shown that it does not mix fast.
    pub is_slow: bool,
    pub shape: Shape,
    series: Series,
    /// How often the number of a lattice's terms has been halved.
    halvings: u32,
    rounds_left: u32,
    pub solver: LinearSolver,
    /// The residual that rounding left above the last target, or 0.
    pub shortfall: f64,
    /// The residual that the last evaluation left through its damping. Empty if it had none.
    pub withheld: Vec<f64>,
}

impl Evaluator {
    pub fn new(game: &Game<'_>) -> Self {
        Self { shape: Shape::of(game), ..Self::default() }
    }

    /// Passes over the series where the model's shape shows that it would be slow for `game`.
    pub fn foresee(&mut self, game: &Game<'_>) {
        self.is_slow |= self.shape == Shape::Local && game.discount.powi(PASSES as i32) > SLOW_MIXING;
        self.rounds_left = (ROUNDS_PER_SIDE * (game.state_count() as f64).sqrt()).max(FEWEST_ROUNDS) as u32;
    }

    /// Takes fewer of a lattice's terms after a setback, which damps the step, and more after headway. Says whether
    /// that is all that a setback calls for.
    pub fn adapt(&mut self, is_setback: bool) -> bool {
        if self.is_slow || !matches!(self.shape, Shape::Lattice(_)) {
            return false;
        }
        self.halvings = if is_setback { self.halvings + 1 } else { self.halvings.saturating_sub(1) };
        self.rounds_left = self.rounds_left.saturating_sub(1);
        self.is_slow = self.halvings > MOST_HALVINGS || self.rounds_left == 0;
        true
    }

    /// Forgets what the last evaluation left.
    pub fn reset(&mut self) {
        self.shortfall = 0.0;
        self.withheld.clear();
    }
    /// Evaluates a whole model's `chain`, whose residual is `d`, and says whether it mixed fast enough to finish.
    pub fn evaluate_fast(
        &mut self,
        game: &Game<'_>,
        chain: (&mut [Packed], usize),
        d: &[f64],
        values: &mut Values,
        target: f64,
    ) -> bool {
        let lattice = if let Shape::Lattice(offsets) = &self.shape { Some(&offsets[..]) } else { None };
        self.is_slow |= !self.series.correct(
            game,
            chain,
            lattice.map(|offsets| (offsets, MOST_TERMS >> self.halvings)),
            d,
            values,
            target,
        );
        self.reset();
        !self.is_slow
    }

    /// Evaluates `chain`, all of whose rows this process must have. `d` is its residual, and is used up.
    ///
    /// A solution in one double cannot show the small differences between large values. So it is refined:
    /// the residual is taken again from the differences, and solved for in turn.
    pub fn evaluate(
        &mut self,
        game: &Game<'_>,
        chain: &Chain,
        domain: &Domain,
        d: &mut [f64],
        values: &mut Values,
        targets: Targets,
    ) -> Result<(), PlanError> {
        let leak = game.leak.max(LEAST_LEAK) + targets.damping;
        self.reset();
        self.withheld.resize(if targets.damping > 0.0 { d.len() } else { 0 }, 0.0);
        self.solver.system.load(chain, domain, game.discount, leak);
        self.solver.prepare();
        let (mut least, mut futile) = (f64::INFINITY, 0);
        loop {
            let rounding = 4.0 * f64::EPSILON * magnitude(d) / leak;
            let constant = self.solver.solve(d, targets.rough);
            if !constant.is_finite() || d.iter().fold(false, |overflows, step| overflows | !step.is_finite())
            {
                return Err(PlanError::Overflow);
            }
            let target = if self.solver.is_direct() { targets.fine } else { targets.rough };
            if rounding > target {
                values.extend_precision();
            }
            add(domain, d, constant, values);
            self.withheld
                .iter_mut()
                .zip(&*d)
                .for_each(|(withheld, step)| *withheld += targets.damping * (step + constant));
            if rounding <= target {
                return Ok(());
            }
            let left = residual(game, chain, domain, values, &self.withheld, d);
            if left <= target {
                return Ok(());
            }
            (least, futile) = if left < 0.5 * least { (left, 0) } else { (least, futile + 1) };
            if futile == FUTILE_SOLVES || futile > 0 && !self.solver.is_direct() {
                self.shortfall = if self.solver.is_direct() { left } else { 0.0 };
                return Ok(());
            }
        }
    }

    /// Roughly the largest total of `payoffs`, each at most 1, until `chain` leaves the domain.
    pub fn largest_total(&mut self, chain: &Chain, domain: &Domain, payoffs: &[f64]) -> f64 {
        self.solver.system.load(chain, domain, 1.0, LEAST_LEAK);
        self.solver.prepare();
        let mut totals = payoffs.to_vec();
        self.solver.solve(&mut totals, ROUGH).abs() + magnitude(&totals)
    }

    /// Writes the residual of `chain` at `values` to `d`.
    pub fn residual(game: &Game<'_>, chain: &Chain, domain: &Domain, values: &Values, d: &mut Vec<f64>) {
        d.resize(domain.len(), 0.0);
        residual(game, chain, domain, values, &[], d);
    }
}

fn add(domain: &Domain, steps: &[f64], constant: f64, values: &mut Values) {
    domain.add(steps, 1.0, values);
    if domain.is_whole() {
        values.offset += constant;
        values.centre();
    } else if constant != 0.0 {
        domain.iter().for_each(|state| values.add(state, constant));
    }
    domain.copy_to_followers(values);
}

/// Writes to `d` the residual less what is `withheld`, and returns the most by which an entry exceeds its own rounding.
fn residual(
    game: &Game<'_>,
    chain: &Chain,
    domain: &Domain,
    values: &Values,
    withheld: &[f64],
    d: &mut [f64],
) -> f64 {
    let mut beyond = Span::EMPTY;
    for (node, (state, d)) in domain.iter().zip(d).enumerate() {
        if domain.is_pinned(node) {
            *d = 0.0;
            continue;
        }
        let (own, mut rise, mut size, mut moving) = (values.point(state), 0.0, 0.0, 0.0);
        for (target, weight) in chain.entries(node) {
            let gap = weight * values.point(target).minus(own);
            (rise, size) = (rise + gap, size + gap.abs());
            moving += if target == state { 0.0 } else { weight };
        }
        let (cost, leaked) =
            (chain.cost(node), game.leak * values.get(state) + withheld.get(node).unwrap_or(&0.0));
        *d = cost + game.discount * rise - leaked;
        let rounding =
            (chain.row(node).0.len() + 4) as f64 * f64::EPSILON * (cost.abs() + size + leaked.abs());
        beyond = beyond.including(d.abs() - rounding - 4.0 * moving * values.resolution(state));
    }
    beyond.high
}
