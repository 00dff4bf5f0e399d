//! The worst-case return of a given policy, by cutting planes.
//!
//! With the policy frozen and no entropy, `G` is concave and its maximum is the worst-case return.
//! A pass at `ωⱼ` gives the lower bound `G(ωⱼ)` and the cut `G(ω) ≤ ρⱼ + ω·(κⱼ − κ̂) − pen(ω)`. The
//! next `ω` maximises the cuts in a box around the best one so far, which keeps it from leaping
//! about. The box widens whenever it holds nothing better, until it covers the cap.

use std::ops::ControlFlow;

use microlp::{ComparisonOp, OptimizationDirection};
use rmdp_core::Stop;

use super::problem::{CAP, Point};
use super::slack::norm;
use super::{BeliefPolicy, Error, Problem, Slack};

/// How a policy fares against the worst dynamics, without entropy and in the model's own sign.
///
/// For a policy on a grid, nature also sees the policy's random jumps, which errs on the safe side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorstCase {
    /// Under any dynamics in the set, the expected total payoff is at least this good. Once
    /// converged, it is the worst case itself, to the solver's tolerance.
    pub bound: f64,
    /// The worst case over all dynamics on the support. Where `bound` is no better, the data add
    /// nothing to the guarantee.
    pub support_only: f64,
    /// Why the bound was not improved further.
    pub stop: Stop,
}

/// Starts from 0 and `guess`, and reports the bound after every pass.
pub(super) fn cutting_planes(
    problem: &Problem<'_>,
    policy: &BeliefPolicy,
    guess: &[f64],
    tolerance: f64,
    max_iterations: u64,
    mut report: impl FnMut(f64) -> ControlFlow<()>,
) -> Result<WorstCase, Error> {
    let setting = problem.setting;
    let evaluate = |omega: &[f64]| problem.evaluate(omega, 0.0, Some(policy)).map(|(point, _)| point);
    // A small λ inflates the units, but must not loosen a bound that has no entropy in it.
    let rewards = setting.range(|i| setting.rewards[i]);
    let accuracy =
        setting.horizon as f64 * (tolerance * 2.0 * rewards.half_width()).max(1e-12 * rewards.magnitude());
    let mut cuts = vec![evaluate(&vec![0.0; guess.len()])?];
    let (mut best, mut radius, mut omega) = (0, 1.0, guess.to_vec());
    let stop = 'search: loop {
        cuts.push(evaluate(&omega)?);
        let latest = cuts.len() - 1;
        if cuts[latest].value > cuts[best].value {
            (best, radius) = (latest, 2.0 * radius);
        } else {
            radius *= 0.8;
        }
        if report(setting.payoff(cuts[best].value)).is_break() {
            break Stop::Interrupted;
        }
        omega = loop {
            radius = f64::clamp(radius, CAP.recip(), 2.0 * CAP);
            match maximise_cuts(problem, &cuts, &cuts[best], radius) {
                Some((omega, gain)) if gain > accuracy && cuts.iter().all(|cut| cut.omega != omega) => {
                    break omega;
                }
                Some(_) if radius < 2.0 * CAP => radius *= 10.0,
                Some((_, gain)) if gain <= accuracy => break 'search Stop::Converged,
                _ => break 'search Stop::Precision,
            }
        };
        if latest as u64 > max_iterations {
            break Stop::IterationLimit;
        }
    };
    Ok(WorstCase {
        bound: setting.payoff(cuts[best].value),
        support_only: setting.payoff(cuts[0].value),
        stop,
    })
}

/// The maximiser of the cuts within `radius` units of `centre`, and how much they let it gain.
/// `None` if rounding defeats the linear program.
fn maximise_cuts(
    problem: &Problem<'_>,
    cuts: &[Point],
    centre: &Point,
    radius: f64,
) -> Option<(Vec<f64>, f64)> {
    let Problem { units, reward_unit, statistics, .. } = problem;
    let mut program = microlp::Problem::new(OptimizationDirection::Maximize);
    let scaled: Vec<_> = (centre.omega.iter().zip(units))
        .map(|(x, unit)| program.add_var(0.0, ((x / unit - radius).max(-CAP), (x / unit + radius).min(CAP))))
        .collect();
    // The terms of `ω·slope`, in units of reward.
    let linear = |slope: &[f64]| -> Vec<_> {
        let terms =
            scaled.iter().zip(slope).zip(units).map(|((&x, slope), unit)| (x, slope * unit / reward_unit));
        terms.filter(|&(_, coefficient)| coefficient != 0.0).collect()
    };

    // Each term of the penalty is the largest of some linear functions.
    for slopes in penalty_terms(&statistics.slack, cuts) {
        let term = program.add_var(-1.0, (0.0, f64::INFINITY));
        for slope in slopes {
            program.add_constraint(linear(&slope).into_iter().chain([(term, -1.0)]), ComparisonOp::Le, 0.0);
        }
    }
    let height = program.add_var(1.0, (-1.0, f64::INFINITY));
    for cut in cuts {
        let terms = linear(&cut.residual).into_iter().chain([(height, -1.0)]);
        program.add_constraint(terms, ComparisonOp::Ge, (centre.value - cut.reward) / reward_unit);
    }
    let solution = program.solve().ok()?.into_solution().ok()?;
    let omega = scaled.iter().zip(units).map(|(&x, unit)| solution[x] * unit).collect();
    Some((omega, solution.objective() * reward_unit))
}

/// The slopes of each term of the penalty: exact for a box, and tangents at the cuts for a ball.
fn penalty_terms(slack: &Slack, cuts: &[Point]) -> Vec<Vec<Vec<f64>>> {
    let dimension = cuts[0].omega.len();
    let both_ways = |feature: usize, radius: f64| {
        [radius, -radius]
            .map(|slope| (0..dimension).map(|i| if i == feature { slope } else { 0.0 }).collect())
    };
    match *slack {
        Slack::Exact => Vec::new(),
        Slack::Box(ref radii) => {
            radii.iter().enumerate().map(|(i, &radius)| both_ways(i, radius).into()).collect()
        }
        Slack::Ball(radius) => {
            let tangents = cuts.iter().filter_map(|Point { omega, .. }| {
                let length = norm(omega);
                (length > 0.0).then(|| omega.iter().map(|x| radius * x / length).collect())
            });
            vec![(0..dimension).flat_map(|i| both_ways(i, radius)).chain(tangents).collect()]
        }
    }
}
