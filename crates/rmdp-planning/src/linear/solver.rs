//! Choosing among the methods for a slow chain, and keeping what one system teaches about the next.
//!
//! Iteration is tried until it has cost what elimination would, so neither choice loses more than half.

use rmdp_core::memory::ensure_fits;

use super::envelope::Envelope;
use super::gauss_seidel::GaussSeidel;
use super::multifrontal::Multifrontal;
use super::symbolic::Ordering;
use super::system::System;
use crate::span::magnitude;

/// About what finding an order costs, in passes over the system.
const ORDERING_PASSES: f64 = 150.0;
/// The passes allowed where the factors would not fit in memory.
const MOST_PASSES: f64 = 20_000.0;
/// The multiplications in a front, and the entries of a factor, that take as long as one entry in a pass.
const MULTIPLICATIONS_PER_ENTRY: f64 = 8.0;
const FILL_PER_ENTRY: f64 = 0.25;
/// The factors of an earlier system serve for as long as each use leaves this share of the residual.
const STALE_CONTRACTION: f64 = 0.25;

/// A pattern that has grown to this many times the work of its first system is dropped.
const BLOAT: f64 = 8.0;

#[derive(Default)]
enum Method {
    #[default]
    Envelope,
    Iterative(GaussSeidel),
    /// The multifrontal factors of an earlier system.
    Stale,
    Multifrontal,
}

#[derive(Default)]
pub(crate) struct LinearSolver {
    pub system: System,
    method: Method,
    envelope: Envelope,
    /// What is known of systems of this many states.
    states: usize,
    is_wide: bool,
    ordering: Option<Ordering>,
    factors: Option<Multifrontal>,
    /// The work done so far, in passes over the system.
    pub passes: f64,
}

impl LinearSolver {
    /// Gets ready for a new [`system`](Self::system).
    pub fn prepare(&mut self) {
        if std::mem::replace(&mut self.states, self.system.len()) != self.states {
            (self.is_wide, self.ordering, self.factors) = (false, None, None);
        }
        self.is_wide = self.is_wide || !self.envelope.factorize(&self.system);
        self.passes += 4.0;
        self.method = match &self.factors {
            _ if !self.is_wide => Method::Envelope,
            Some(_) => Method::Stale,
            None => Method::Iterative(GaussSeidel::new(&self.system)),
        };
    }

    /// Whether the last solution was exact but for rounding.
    pub fn is_direct(&self) -> bool {
        matches!(self.method, Method::Envelope | Method::Multifrontal)
    }

    /// Replaces `d` by the solution less a constant, which is returned, and is 0 unless the system is closed.
    /// An iteration aims for a residual of `target`.
    pub fn solve(&mut self, d: &mut [f64], target: f64) -> f64 {
        let (system, mut spent) = (&self.system, 0.0);
        if let Method::Iterative(iteration) = &self.method {
            let rhs = d.to_vec();
            loop {
                let allowed = self
                    .ordering
                    .as_ref()
                    .map_or(ORDERING_PASSES, |ordering| elimination_passes(ordering, system));
                let mut left = allowed.min(MOST_PASSES);
                if allowed <= spent {
                    break;
                }
                let (constant, solved) = iteration.solve(system, d, target, &mut left);
                spent = allowed.min(MOST_PASSES);
                self.passes += spent - left;
                if solved || allowed.is_infinite() {
                    return constant;
                }
                d.copy_from_slice(&rhs);
                if self.ordering.is_some() {
                    break;
                }
                self.ordering = Some(Ordering::new(system, None));
            }
            self.factorize();
        }
        if let Method::Stale = self.method {
            if let Some(constant) = self.refine(d, target) {
                return constant;
            }
            self.factorize();
        }
        match self.factors.as_ref().zip(self.ordering.as_ref()).filter(|_| self.is_wide) {
            Some((factors, ordering)) => factors.solve(ordering, d, self.system.is_closed),
            None => self.envelope.solve(d, self.system.is_closed),
        }
    }

    /// Replaces `d` by the solution of the transposed system, within `target` in the sum of its entries.
    pub fn solve_transposed(&mut self, d: &mut [f64], target: f64) {
        if let Method::Iterative(_) = self.method {
            let system = &self.system;
            if transposed_series(system, d, target, ORDERING_PASSES) {
                return;
            }
            let passes =
                elimination_passes(self.ordering.get_or_insert_with(|| Ordering::new(system, None)), system);
            if transposed_series(system, d, target, passes) {
                return;
            }
        }
        if !self.is_direct() {
            self.factorize();
        }
        match self.factors.as_ref().zip(self.ordering.as_ref()).filter(|_| self.is_wide) {
            Some((factors, ordering)) => factors.solve_transposed(ordering, d),
            None => self.envelope.solve_transposed(d),
        }
    }

    fn factorize(&mut self) {
        self.method = Method::Multifrontal;
        loop {
            if let Some(ordering) = &self.ordering {
                self.passes += elimination_passes(ordering, &self.system).min(MOST_PASSES);
                if self
                    .factors
                    .get_or_insert_with(|| Multifrontal::new(ordering))
                    .factorize(ordering, &self.system)
                {
                    return;
                }
            }
            // The pattern grows, so that it soon covers every policy's chain, unless they differ too much.
            let joint = Ordering::new(&self.system, self.ordering.as_ref());
            let is_bloated = joint.multiplications > BLOAT * joint.first_multiplications
                && elimination_passes(&joint, &self.system) > ORDERING_PASSES;
            (self.ordering, self.factors) =
                (Some(if is_bloated { Ordering::new(&self.system, None) } else { joint }), None);
        }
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

/// Follows the mass `d` along the chain until no more than `target` is left, unless that takes over `passes`.
fn transposed_series(system: &System, d: &mut [f64], target: f64, passes: f64) -> bool {
    let (mut mass, mut visits) = (d.to_vec(), vec![0.0; d.len()]);
    for _ in 0..passes as u64 {
        for state in 0..d.len() {
            let stay = std::mem::take(&mut mass[state])
                / (system.leaks[state] + system.row(state).1.iter().sum::<f64>());
            visits[state] += stay;
            system.entries(state).for_each(|(target, weight)| mass[target] += weight * stay);
        }
        if mass.iter().map(|mass| mass.abs()).sum::<f64>() <= target {
            d.copy_from_slice(&visits);
            return true;
        }
    }
    false
}
