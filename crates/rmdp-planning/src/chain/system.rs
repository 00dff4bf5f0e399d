//! The linear system of a slowly mixing chain.

use std::cell::OnceCell;

use super::elimination::Factors;
use super::{Chain, Rows, krylov, order};
use crate::vector::magnitude;

/// Gauss–Seidel passes between checks that they still pay.
const PASSES: usize = 40;
/// Passes before the first check. Values that drift along the flow settle only as they arrive.
const GRACE: usize = 200;
/// A system with no more entries than this is eliminated at once.
const SMALL: usize = 1000;
/// BiCGSTAB iterations before elimination is tried, and after it has failed.
const FIRST_TRY: usize = 50;
const LAST_TRY: usize = 1500;

/// What earlier chains of the same model have shown.
#[derive(Clone, Copy, Default)]
pub(super) struct Experience {
    /// Whether Gauss–Seidel has given up before.
    stalled: bool,
    /// Whether plays can be so long that a small residual hides a large error. Gauss–Seidel errs
    /// towards its guess, but BiCGSTAB anywhere, so it then comes last.
    pub wary: bool,
    elimination: Prospect,
}

/// What elimination is likely to cost.
#[derive(Clone, Copy, Default, PartialEq)]
enum Prospect {
    #[default]
    Untried,
    /// Less than trying to iterate.
    Cheap,
    Hopeless,
}

/// `x = d + γPx`, with states in the order of the flow and each self-loop solved for:
/// `xᵢ = dᵢ / outflowᵢ + Σ aᵢⱼ xⱼ`.
pub(super) struct System {
    pub order: Vec<u32>,
    /// `1 − γPᵢᵢ`, summed from its parts so that it does not cancel.
    outflows: Vec<f64>,
    /// `aᵢⱼ`.
    pub rows: Rows,
    /// `1 − Σ aᵢⱼ`, likewise.
    pub leaks: Vec<f64>,
    factors: OnceCell<Option<Factors>>,
}

impl System {
    /// In a `pinned` state, `x = d`. With no discount, every state must lead to one.
    pub fn new(chain: &Chain, discount: f64, pinned: impl Fn(usize) -> bool) -> Self {
        let order = order::along_the_flow(chain);
        let mut positions = vec![0; order.len()];
        (0..).zip(&order).for_each(|(position, &state)| positions[state as usize] = position);
        let (mut rows, mut outflows, mut leaks) = (Rows::new(), Vec::new(), Vec::new());
        rows.reserve(order.len(), chain.blocks.iter().map(Rows::entry_count).sum());
        for &state in &order {
            let discount = if pinned(state as usize) { 0.0 } else { discount };
            let others =
                chain.row(state as usize).filter(|&(target, _)| target != state as usize && discount > 0.0);
            let outflow = (1.0 - discount) + discount * others.clone().map(|(_, q)| q).sum::<f64>();
            others.for_each(|(target, q)| rows.push(positions[target], discount * q / outflow));
            rows.close();
            outflows.push(outflow);
            leaks.push((1.0 - discount) / outflow);
        }
        Self { order, outflows, rows, leaks, factors: OnceCell::new() }
    }

    /// An `x` whose residual is near `target`, or the best that a bounded effort finds.
    pub fn solve(
        &self,
        d: &[f64],
        guess: Option<&[f64]>,
        target: f64,
        experience: &mut Experience,
    ) -> Vec<f64> {
        // Scaled to size 1, so that squares neither overflow nor vanish.
        let scale = magnitude(d);
        if scale == 0.0 {
            return d.to_vec();
        }
        let entries = self.order.iter().zip(&self.outflows);
        let rhs: Vec<f64> = entries.map(|(&state, outflow)| d[state as usize] / scale / outflow).collect();
        let start = self.order.iter().map(|&state| guess.map_or(0.0, |guess| guess[state as usize] / scale));
        let x = self.solve_scaled(&rhs, start.collect(), target / scale, experience);
        let mut unscaled = vec![0.0; x.len()];
        self.order.iter().zip(x).for_each(|(&state, x)| unscaled[state as usize] = x * scale);
        // Scaling must not disturb a state that depends on no other.
        for ((&state, outflow), (targets, _)) in self.order.iter().zip(&self.outflows).zip(self.rows.iter()) {
            if targets.is_empty() {
                unscaled[state as usize] = d[state as usize] / outflow;
            }
        }
        unscaled
    }

    fn solve_scaled(
        &self,
        rhs: &[f64],
        mut x: Vec<f64>,
        target: f64,
        experience: &mut Experience,
    ) -> Vec<f64> {
        let direct = self.rows.entry_count() <= SMALL
            || experience.elimination == Prospect::Cheap
            || self.factors.get().is_some();
        if !direct
            && (self.gauss_seidel(rhs, &mut x, target, &mut experience.stalled)
                || (!experience.wary && krylov::improve(self, rhs, &mut x, target, FIRST_TRY)))
        {
            return x;
        }
        if experience.elimination != Prospect::Hopeless {
            if let Some(factors) = self.factors.get_or_init(|| Factors::new(self)) {
                let cheap = factors.work <= 4 * FIRST_TRY * self.rows.entry_count();
                experience.elimination = if cheap { Prospect::Cheap } else { Prospect::Untried };
                return factors.solve(rhs);
            }
            experience.elimination = Prospect::Hopeless;
        }
        krylov::improve(self, rhs, &mut x, target, LAST_TRY);
        x
    }

    /// Iterates for as long as that keeps halving the change, and says if it got to `target`.
    fn gauss_seidel(&self, rhs: &[f64], x: &mut [f64], target: f64, stalled: &mut bool) -> bool {
        self.pass(rhs, x);
        let mut checkpoint = self.pass(rhs, x);
        for pass in 1.. {
            let change = self.pass(rhs, x);
            if change <= target {
                return true;
            }
            if pass % PASSES == 0 {
                if (pass >= GRACE || *stalled) && change >= 0.25 * checkpoint {
                    break;
                }
                checkpoint = change;
            }
        }
        *stalled = true;
        false
    }

    /// One Gauss–Seidel pass in place. Returns the largest change, which bounds the residual.
    pub fn pass(&self, rhs: &[f64], x: &mut [f64]) -> f64 {
        let mut largest = 0.0;
        for (i, ((targets, weights), rhs)) in self.rows.iter().zip(rhs).enumerate() {
            // Slow chains mostly have short rows, which one running sum serves best.
            let new = targets
                .iter()
                .zip(weights)
                .fold(*rhs, |sum, (&target, weight)| sum + weight * x[target as usize]);
            let change = (new - std::mem::replace(&mut x[i], new)).abs();
            largest = if change > largest { change } else { largest };
        }
        largest
    }
}
