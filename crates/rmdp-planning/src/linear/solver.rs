//! Choosing among the methods for a slow chain, and keeping what one system teaches about the next.
//!
//! Iteration is tried until it has cost what elimination would, so neither choice loses more than half.

use rmdp_core::memory::ensure_fits;

use super::envelope::Envelope;
use super::gauss_seidel::GaussSeidel;
use super::multifrontal::Multifrontal;
use super::power;
use super::symbolic::Ordering;
use super::system::System;
use crate::span::magnitude;

/// About what finding an order costs, in passes over the system.
const ORDERING_PASSES: f64 = 150.0;
/// No solve takes more passes than this. An elimination that would is left to iteration, as is one that would not fit
/// in memory.
const MOST_PASSES: f64 = 20_000.0;
/// The multiplications in a front, and the entries of a factor, that take as long as one entry in a pass.
const MULTIPLICATIONS_PER_ENTRY: f64 = 8.0;
const FILL_PER_ENTRY: f64 = 0.25;
/// The factors of an earlier system serve for as long as each use leaves this share of the residual.
const STALE_CONTRACTION: f64 = 0.25;

/// A pattern that has grown to this many times the work of its first system is dropped.
const BLOAT: f64 = 8.0;

/// Iteration is tried again once elimination costs this many times the passes in which it last failed.
const RETRY: f64 = 3.0;

/// What solves the current system.
#[derive(Clone, Copy, Default, PartialEq)]
enum Method {
    #[default]
    Envelope,
    /// Iteration, alone or with the factors of an earlier system.
    Iterative,
    Multifrontal,
}

#[derive(Default)]
pub(crate) struct LinearSolver {
    pub system: System,
    method: Method,
    envelope: Envelope,
    iteration: Option<GaussSeidel>,
    /// What is known of systems of this many states.
    states: usize,
    is_wide: bool,
    futile_passes: f64,
    ordering: Option<Ordering>,
    factors: Option<Multifrontal>,
    /// The work done so far, in passes over the system.
    pub passes: f64,
}

impl LinearSolver {
    /// Gets ready for a new [`system`](Self::system).
    pub fn prepare(&mut self) {
        if std::mem::replace(&mut self.states, self.system.len()) != self.states {
            (self.is_wide, self.futile_passes, self.ordering, self.factors) = (false, 0.0, None, None);
        }
        self.is_wide = self.is_wide || !self.envelope.factorize(&self.system);
        self.passes += 4.0;
        (self.method, self.iteration) =
            (if self.is_wide { Method::Iterative } else { Method::Envelope }, None);
    }

    /// Whether the last solution was exact but for rounding.
    pub fn is_direct(&self) -> bool {
        self.method != Method::Iterative
    }

    /// Replaces `d` by the solution less a constant, which is returned, and is 0 unless the system is closed.
    /// An iteration aims for a residual of `target`.
    pub fn solve(&mut self, d: &mut [f64], target: f64) -> f64 {
        if let Some(constant) = (!self.is_direct()).then(|| self.refine(d, target)).flatten() {
            return constant;
        }
        let iterated = self.iterate_or_factorize(d, |solver, d, passes| {
            let Self { system, iteration, .. } = solver;
            iteration.get_or_insert_with(|| GaussSeidel::new(system)).solve(system, d, target, passes)
        });
        iterated.unwrap_or_else(|| match self.fronts() {
            Some((factors, ordering)) => factors.solve(ordering, d, self.system.is_closed),
            None => self.envelope.solve(d, self.system.is_closed),
        })
    }

    /// Replaces `d` by the solution of the transposed system, within `target` in the sum of its entries. False if
    /// the chain is too slow to iterate and too wide to eliminate.
    pub fn solve_transposed(&mut self, d: &mut [f64], target: f64) -> bool {
        let mut is_solved = false;
        let series = |solver: &mut Self, d: &mut [f64], passes: &mut f64| {
            is_solved = power::follow(&solver.system, d, target, passes);
            (0.0, is_solved)
        };
        if self.iterate_or_factorize(d, series).is_some() {
            return is_solved;
        }
        match self.fronts() {
            Some((factors, ordering)) => factors.solve_transposed(ordering, d),
            None => self.envelope.solve_transposed(d),
        }
        true
    }

    fn fronts(&self) -> Option<(&Multifrontal, &Ordering)> {
        self.factors.as_ref().zip(self.ordering.as_ref()).filter(|_| self.is_wide)
    }

    /// Gives the constant that `iterate` found, or `None` once the system has its own factors. `iterate` spends
    /// some of the passes that it is given, and says whether they sufficed.
    fn iterate_or_factorize(
        &mut self,
        d: &mut [f64],
        mut iterate: impl FnMut(&mut Self, &mut [f64], &mut f64) -> (f64, bool),
    ) -> Option<f64> {
        while !self.is_direct() {
            let cost = self
                .ordering
                .as_ref()
                .map_or(ORDERING_PASSES, |order| elimination_passes(order, &self.system));
            if cost > RETRY * self.futile_passes {
                let (rhs, mut left) = (d.to_vec(), cost.min(MOST_PASSES));
                let (constant, solved) = iterate(self, d, &mut left);
                self.passes += cost.min(MOST_PASSES) - left;
                if solved || cost > MOST_PASSES {
                    return Some(constant);
                }
                d.copy_from_slice(&rhs);
                self.futile_passes = cost;
            }
            self.passes += cost;
            let Self { system, ordering, factors, .. } = self;
            let factorize =
                |order| factors.get_or_insert_with(|| Multifrontal::new(order)).factorize(order, system);
            if ordering.as_ref().is_some_and(factorize) {
                self.method = Method::Multifrontal;
            } else {
                self.reorder();
            }
        }
        None
    }

    /// The pattern grows, so that it soon covers every policy's chain, unless those differ too much.
    fn reorder(&mut self) {
        let joint = Ordering::new(&self.system, self.ordering.as_ref());
        let is_bloated = joint.multiplications > BLOAT * joint.first_multiplications
            && elimination_passes(&joint, &self.system) > ORDERING_PASSES;
        (self.ordering, self.factors) =
            (Some(if is_bloated { Ordering::new(&self.system, None) } else { joint }), None);
    }

    /// Iterative refinement with the factors of an earlier system, if that converges fast.
    fn refine(&mut self, d: &mut [f64], target: f64) -> Option<f64> {
        let (system, factors, ordering) = (&self.system, self.factors.as_ref()?, self.ordering.as_ref()?);
        let (mut x, mut constant, mut residual) = (vec![0.0; d.len()], 0.0, d.to_vec());
        let mut size = magnitude(d);
        loop {
            constant += factors.solve(ordering, &mut residual, system.is_closed);
            x.iter_mut().zip(&residual).for_each(|(x, step)| *x += step);
            residual
                .iter_mut()
                .enumerate()
                .for_each(|(row, left)| *left = d[row] - system.apply(row, &x, constant));
            let left = residual.iter().map(|left| left.abs()).max_by(f64::total_cmp)?;
            if left <= target {
                d.copy_from_slice(&x);
                return Some(constant);
            }
            size = (left <= STALE_CONTRACTION * size).then_some(left)?;
        }
    }
}

/// What a factorisation costs in passes over `system`. Infinite if it would not fit in memory.
fn elimination_passes(ordering: &Ordering, system: &System) -> f64 {
    if ensure_fits("the factors", 48.0 * ordering.fill).is_err() {
        return f64::INFINITY;
    }
    (ordering.multiplications / MULTIPLICATIONS_PER_ENTRY + ordering.fill / FILL_PER_ENTRY)
        / system.size() as f64
}
