//! A shared Kullback–Leibler or chi-square budget, by Newton's method with two-sided bounds.
//!
//! Give each action a point on its frontier, with value `μₐ`, divergence `dₐ` and slope `βₐ`. The
//! policy `π ∝ β` can be held to at most `Σ πₐ μₐ + (R − Σ dₐ) / Σ βₐ`, by weak duality. And the
//! points themselves, drawn towards the nominal rows until they fit the budget, are a choice that
//! nature can make. The searches end when those two bounds meet.

use super::Move;
use super::frontier::{Curve, Frontier};
use crate::model::RowView;
use crate::sets::Worst;

/// Enough steps to bisect down to rounding.
const STEPS: usize = 200;
/// At this slope, a frontier is within rounding of its end.
const STEEPEST: f64 = 1e20;

/// Searches `(0, STEEPEST]` for a root by safeguarded Newton steps. `probe` gives `None` to stop,
/// or whether the root lies above the argument, and Newton's estimate of it.
#[inline]
fn search(mut at: f64, mut probe: impl FnMut(f64) -> Option<(bool, f64)>) {
    let (mut low, mut high) = (0.0, f64::INFINITY);
    for step in 0..STEPS {
        let Some((above, newton)) = probe(at) else { return };
        (low, high) = if above { (at, high) } else { (low, at) };
        if high <= low * (1.0 + 4.0 * f64::EPSILON) || low >= STEEPEST * STEEPEST {
            return;
        }
        let (floor, ceiling) = (low.max(at / 1e3), high.min(at * 1e3));
        let trusted = newton > floor && newton < ceiling && (step < 8 || step % 3 != 0);
        at = if trusted { newton } else { (floor * ceiling).sqrt() };
    }
}

/// Starts every curve. Returns the widest span, and the rounding in an action's value.
fn start(rows: &RowView<'_>, moves: &mut [Move]) -> (f64, f64) {
    moves.iter_mut().fold((0.0, 0.0), |(widest, rounding): (f64, f64), action| {
        let len = action.outcomes.len() as f64;
        let curve = Curve::start(action, rows);
        (
            widest.max(curve.span),
            rounding.max(f64::EPSILON * (2.0 * curve.top.abs() + (len + 8.0) * curve.span)),
        )
    })
}

fn spent(moves: &[Move]) -> f64 {
    moves.iter().map(|action| action.curve.point.divergence).sum()
}

/// An action's value once all the points are drawn in to `share` of their divergence.
fn affordable(curve: &Curve, share: f64) -> f64 {
    curve.level(curve.mean + share * (curve.point.value - curve.mean))
}

fn finish(
    radius: f64,
    rows: &RowView<'_>,
    moves: &mut [Move],
    lower: f64,
    upper: f64,
    rounding: f64,
) -> Worst {
    let share = (radius / spent(moves)).min(1.0);
    for action in moves {
        action.curve.reply(rows.probabilities(action.pair), share, &mut action.reply);
        action.warm_start = action.curve.point.slope;
    }
    Worst { value: 0.5 * lower + 0.5 * upper, error: 0.5 * (upper - lower).abs() + 2.0 * rounding }
}

/// Moves an action to where its value is `target`, within `tolerance`.
#[inline]
fn lift<F: Frontier>(action: &mut Move, rows: &RowView<'_>, target: f64, tolerance: f64) {
    let (curve, nominal) = (&mut action.curve, rows.probabilities(action.pair));
    if target <= curve.level(curve.mean) {
        return curve.rest();
    }
    if target >= curve.top {
        return F::saturate(curve, nominal);
    }
    let (goal, tolerance) =
        ((target - curve.top) / curve.span, (tolerance / curve.span).max(2.0 * f64::EPSILON));
    let newton = |curve: &Curve| curve.point.slope + (goal - curve.point.value) / curve.point.response;
    let guess = Some(newton(curve)).filter(|slope| (f64::MIN_POSITIVE..STEEPEST).contains(slope));
    // Outcomes that fill their span have a variance of about a twelfth.
    search(guess.unwrap_or(12.0 * (goal - curve.mean).max(f64::EPSILON)), |slope| {
        F::move_to(curve, nominal, slope);
        ((goal - curve.point.value).abs() > tolerance).then(|| (curve.point.value < goal, newton(curve)))
    });
}

/// Sets the weights to `π ∝ β`, and returns the most that nature can get against them.
fn dual_bound(radius: f64, moves: &mut [Move], widest: f64) -> Option<f64> {
    let beta =
        |curve: &Curve| if curve.point.slope > 0.0 { curve.point.slope * (widest / curve.span) } else { 0.0 };
    let total = Some(moves.iter().map(|action| beta(&action.curve)).sum::<f64>())
        .filter(|&t| t > 0.0 && t.is_finite())?;
    moves.iter_mut().for_each(|action| action.weight = beta(&action.curve) / total);
    let mean: f64 =
        moves.iter().map(|action| action.weight * action.curve.level(action.curve.point.value)).sum();
    Some(mean + widest * ((radius - spent(moves)) / total))
}

pub(super) fn minimax<F: Frontier>(
    radius: f64,
    rows: &RowView<'_>,
    moves: &mut [Move],
    accuracy: f64,
) -> Worst {
    let (widest, rounding) = start(rows, moves);
    let tolerance = accuracy.max(rounding);
    let capping =
        (0..moves.len()).min_by(|&a, &b| moves[a].curve.top.total_cmp(&moves[b].curve.top)).unwrap_or(0);
    let cap = moves[capping].curve.top;
    let feasible = |moves: &[Move]| {
        let share = (radius / spent(moves)).min(1.0);
        moves.iter().map(|action| affordable(&action.curve, share)).fold(f64::INFINITY, f64::min)
    };
    // The value lies in [low, high]. These steer the search; the result rests on the last points.
    let (mut low, mut high) = (feasible(moves), cap);
    for action in moves.iter_mut().filter(|action| action.curve.span > 0.0) {
        if (f64::MIN_POSITIVE..STEEPEST).contains(&action.warm_start) {
            F::move_to(&mut action.curve, rows.probabilities(action.pair), action.warm_start);
        }
    }
    let (mut step, mut tried_cap) = (0, false);
    loop {
        let lower = feasible(moves);
        let upper = dual_bound(radius, moves, widest).filter(|&upper| upper < cap);
        if upper.unwrap_or(cap) - lower <= 2.0 * tolerance || step == STEPS {
            if upper.is_none() {
                moves
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, action)| action.weight = f64::from(index == capping));
            }
            return finish(radius, rows, moves, lower, upper.unwrap_or(cap), rounding);
        }
        // The dual bound is Newton's step for `Σ rₐ(u) = R`, which is convex in `u`.
        let newton = upper.filter(|&upper| upper <= high + tolerance && (step < 10 || step % 2 == 0));
        (low, high) = (low.max(lower), high.min(upper.unwrap_or(cap)));
        let target = match newton {
            Some(upper) => upper,
            None if step == 0 => (low + 0.4 * radius.sqrt() * widest).min(0.5 * low + 0.5 * high),
            None if !std::mem::replace(&mut tried_cap, true) && high == cap => cap,
            None => 0.5 * low + 0.5 * high,
        };
        // Far from the answer, a rough point gives as good a step as an exact one.
        let gap = high - low;
        let slack = (0.25 * tolerance).max(gap * (0.01 * gap / widest).min(0.01));
        moves.iter_mut().for_each(|action| lift::<F>(action, rows, target, slack));
        if spent(moves) > radius {
            high = high.min(target + slack);
        }
        step += 1;
    }
}

pub(super) fn maximize<F: Frontier>(
    radius: f64,
    rows: &RowView<'_>,
    moves: &mut [Move],
    accuracy: f64,
) -> Worst {
    let (_, rounding) = start(rows, moves);
    let stake = |action: &Move| action.weight * action.curve.span;
    let mean = |moves: &[Move], share| {
        moves.iter().map(|action| action.weight * affordable(&action.curve, share)).sum()
    };
    let cap: f64 = moves.iter().map(|action| action.weight * action.curve.top).sum();
    let Some(lead) =
        moves.iter().max_by(|a, b| stake(a).total_cmp(&stake(b))).filter(|lead| stake(lead) > 0.0)
    else {
        return finish(radius, rows, moves, cap, cap, rounding);
    };
    // At the optimum the slopes are in proportion to the stakes. `at` is the largest.
    let (largest, warm_start) = (stake(lead), lead.warm_start);
    let guess =
        if (f64::MIN_POSITIVE..STEEPEST).contains(&warm_start) { warm_start } else { 5.0 * radius.sqrt() };
    let (mut lower, mut upper) = (f64::NEG_INFINITY, cap);
    search(guess.min(STEEPEST), |at| {
        let mut growth = 0.0;
        for action in moves.iter_mut().filter(|action| stake(action) > 0.0) {
            let (ratio, curve) = (stake(action) / largest, &mut action.curve);
            F::move_to(curve, rows.probabilities(action.pair), at * ratio);
            growth += ratio * curve.point.slope * curve.point.response;
        }
        let spent = spent(moves);
        lower = mean(moves, (radius / spent).min(1.0));
        upper = cap.min(mean(moves, 1.0) + largest * ((radius - spent) / at));
        let newton = at + 2.0 * ((radius * spent).sqrt() - spent) / growth;
        (upper - lower > 2.0 * accuracy.max(rounding)).then_some((spent < radius, newton))
    });
    finish(radius, rows, moves, lower, upper, rounding)
}
