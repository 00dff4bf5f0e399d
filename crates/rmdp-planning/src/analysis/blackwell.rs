//! How patient a discount must be for its policy to be average-optimal.
//!
//! There is a `δ < 1` such that every policy optimal for a discount above `δ` is average-optimal.
//! The check solves at `γ = 1 − 2⁻ᵏ`, measures each policy's robust gain against the optimum, and
//! bisects the last change. A grid is evidence, not proof: a policy may fail between its points or
//! beyond the last, and under a curved set the policy itself need not settle.

use std::ops::ControlFlow;

use rmdp_core::{Policy, Progress, Stop};

use super::compare::worse_choices;
use crate::criterion::Criterion;
use crate::error::PlanError;
use crate::iteration::Engine;
use crate::monitor::{Halt, RELATIVE_TOLERANCE};
use crate::problem::Problem;
use crate::solution::Solution;
use crate::solver::Solver;
use crate::span::magnitude;

/// The largest `k`. Values reach `2ᵏ` costs, and beyond this their rounding hides gaps in gain.
const LAST_POWER: i32 = 24;
/// The threshold is found to within this distance, and this share of its distance from 1.
const RESOLUTION: [f64; 2] = [1e-9, 1e-5];
/// The error allowed in a discounted solve: this share of the values, and at most this share of a step's payoff. The
/// default tolerance would let a nearly tied policy through.
const ACCURACY: [f64; 2] = [1e-10, 1e-6];
/// A tie between actions says nothing once the values' error exceeds this share of a step's payoff.
const TIE_RESOLUTION: f64 = 1e-4;

/// How far a policy's gain falls short of the optimum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GainGap {
    /// The largest shortfall over the states.
    pub size: f64,
    /// Whether that is within the error of the gains, or 10⁻⁸ of their size.
    pub average_optimal: bool,
}

/// A policy that was optimal for some discount.
#[derive(Clone, Debug, PartialEq)]
pub struct PolicyMet {
    /// The policy.
    pub policy: Policy,
    /// The least and the largest discount at which it was found.
    pub discounts: [f64; 2],
    /// Its shortfall in the long run.
    pub gap: GainGap,
}

/// The discounted optimum at one point of the grid.
#[derive(Clone, Debug, PartialEq)]
pub struct GridPoint {
    /// `γ`.
    pub discount: f64,
    /// `(1 − γ) V`, which tends to the gain.
    pub scaled_values: Vec<f64>,
    /// The shortfall of its policy in the long run.
    pub gap: GainGap,
}

/// What became of the problem's own policy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GivenPolicy {
    /// Its shortfall in the long run.
    pub gap: GainGap,
    /// The least point of the grid from which it stays discount-optimal, if it does.
    pub optimal_from: Option<f64>,
}

/// The result of [`blackwell`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Blackwell {
    /// The least discount above which every policy found is average-optimal. `None` if the policy
    /// for the largest discount is not, or the check stopped early.
    pub threshold: Option<f64>,
    /// The average-cost optimum.
    pub optimum: Solution,
    /// The grid, in rising order of discount.
    pub grid: Vec<GridPoint>,
    /// The policies met, in rising order of their least discount.
    pub policies: Vec<PolicyMet>,
    /// The verdict on the problem's policy, if it has one and the check finished.
    pub given: Option<GivenPolicy>,
    /// [`Stop::Converged`] if the check finished, and otherwise why a solve stopped.
    pub stop: Stop,
}

/// Finds the discount above which the optimal policies for `problem` are average-optimal, on the
/// grid `1 − 2⁻ᵏ` for `k` up to 24. That is evidence, not proof. If the problem fixes a policy, also
/// checks whether it stays optimal. `observer` sees every sweep of every solve.
///
/// # Errors
/// Unless the criterion is average cost and the model has no durations, or as [`Solver::solve`].
pub fn blackwell(
    problem: &Problem<'_>,
    observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
) -> Result<Blackwell, PlanError> {
    let mut kept = None;
    let problem = &problem.stored(&mut kept)?;
    if !matches!(problem.criterion, Criterion::Average { .. }) {
        return Err(PlanError::Unsupported("a Blackwell check needs the average-cost criterion"));
    }
    if problem.model.durations().is_some() {
        return Err(PlanError::Durations);
    }
    let (control, mut solver) =
        (Problem { policy: None, ..problem.clone() }, Solver::new().observer(observer));
    let mut averaging = None;
    let optimum = solver.resume(&control, &mut averaging)?;
    solver = solver.without_bias();
    let stop = optimum.stop;
    let report =
        Blackwell { threshold: None, optimum, grid: Vec::new(), policies: Vec::new(), given: None, stop };
    let mut search = Search { control, solver, report, discounting: None, averaging };
    match finished(stop).and_then(|()| search.run(problem.policy)) {
        Ok(()) => {}
        Err(Halt::Stopped(stop)) => search.report.stop = stop,
        Err(Halt::Failed(error)) => return Err(error),
    }
    search.report.policies.sort_by(|a, b| a.discounts[0].total_cmp(&b.discounts[0]));
    Ok(search.report)
}

fn finished(stop: Stop) -> Result<(), Halt> {
    if stop == Stop::Converged { Ok(()) } else { Err(Halt::Stopped(stop)) }
}

struct Search<'a, 's> {
    control: Problem<'a>,
    solver: Solver<'s>,
    report: Blackwell,
    /// What the last discounted solve left for the next, and likewise under average cost.
    discounting: Option<Engine>,
    averaging: Option<Engine>,
}

impl<'a> Search<'a, '_> {
    fn run(&mut self, given: Option<&Policy>) -> Result<(), Halt> {
        let mut optimal_from = None;
        for power in 0..=LAST_POWER {
            let discount = 1.0 - 0.5f64.powi(power);
            let (solution, gap) = self.solve_at(discount)?;
            let scaled_values: Vec<_> =
                solution.values.iter().map(|value| (1.0 - discount) * value).collect();
            if let Some(policy) = given {
                let (worse, stop) =
                    worse_choices(&self.discounted(discount), &solution, policy, None, &mut self.solver)?;
                finished(stop)?;
                let resolved = solution.error_bound <= Some(TIE_RESOLUTION * magnitude(&scaled_values));
                if worse.contains(&true) {
                    optimal_from = None;
                } else if resolved || *policy == solution.policy {
                    optimal_from.get_or_insert(discount);
                }
            }
            self.report.grid.push(GridPoint { discount, scaled_values, gap });
        }
        let threshold = self.threshold()?;
        if let Some(policy) = given {
            let gap = self.gap(policy)?;
            self.report.given =
                Some(GivenPolicy { gap, optimal_from: optimal_from.filter(|_| gap.average_optimal) });
        }
        self.report.threshold = threshold;
        Ok(())
    }

    fn threshold(&mut self) -> Result<Option<f64>, Halt> {
        let grid = &self.report.grid;
        let Some(last) = grid.iter().rposition(|point| !point.gap.average_optimal) else {
            return Ok(Some(0.0));
        };
        let Some(next) = grid.get(last + 1) else { return Ok(None) };
        let (mut low, mut high) = (grid[last].discount, next.discount);
        while high - low > RESOLUTION[0].min(RESOLUTION[1] * (1.0 - high)) {
            let middle = low.midpoint(high);
            *if self.solve_at(middle)?.1.average_optimal { &mut high } else { &mut low } = middle;
        }
        Ok(Some(if low == 0.0 { 0.0 } else { high }))
    }

    fn discounted(&self, discount: f64) -> Problem<'a> {
        Problem { criterion: Criterion::Discounted { discount }, ..self.control.clone() }
    }

    fn solve_at(&mut self, discount: f64) -> Result<(Solution, GainGap), Halt> {
        let Blackwell { optimum, grid, .. } = &self.report;
        // A gain of 0 says nothing of the payoffs' size.
        let has_gain = Some(magnitude(&optimum.values)) > optimum.error_bound;
        let step =
            magnitude(grid.last().filter(|_| !has_gain).map_or(&optimum.values, |last| &last.scaled_values));
        let tolerance = step * (ACCURACY[0] / (1.0 - discount)).min(ACCURACY[1]);
        self.solver.tolerance = Some(tolerance.max(f64::MIN_POSITIVE));
        let solution = self.solver.resume(&self.discounted(discount), &mut self.discounting)?;
        if solution.stop != Stop::Precision {
            finished(solution.stop)?;
        }
        if let Some(met) = self.report.policies.iter_mut().find(|met| met.policy == solution.policy) {
            met.discounts = [met.discounts[0].min(discount), met.discounts[1].max(discount)];
            return Ok((solution, met.gap));
        }
        let gap = self.gap(&solution.policy)?;
        self.report.policies.push(PolicyMet {
            policy: solution.policy.clone(),
            discounts: [discount; 2],
            gap,
        });
        Ok((solution, gap))
    }

    fn gap(&mut self, policy: &Policy) -> Result<GainGap, Halt> {
        self.solver.tolerance = None;
        let gains = self.solver.resume(&self.control.clone().with_policy(policy)?, &mut self.averaging)?;
        finished(gains.stop)?;
        let (optimum, objective) = (&self.report.optimum, self.control.model.objective());
        let shortfalls =
            gains.values.iter().zip(&optimum.values).map(|(gain, best)| objective.signed(gain - best));
        let size = shortfalls.fold(0.0, f64::max);
        // A bound that happens to be far tighter than asked must not move the threshold.
        let error: f64 = gains.error_bound.into_iter().chain(optimum.error_bound).sum();
        Ok(GainGap {
            size,
            average_optimal: size <= error.max(RELATIVE_TOLERANCE * magnitude(&optimum.values)),
        })
    }
}
