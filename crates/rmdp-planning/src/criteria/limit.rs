//! The limit method: discounted backups whose discount rises to 1.
//!
//! From `V₀ = 0`, with `γₜ = (t+1)/(t+2)`, it takes `Vₜ₊₁ = min over a of σ((1−γₜ) c + γₜ Vₜ)`. Support
//! functions scale, so `(t+1) Vₜ = Tᵗ0` is the `t`-step total cost, which is how it is computed here. `Vₜ`
//! tends to the gain like `1/t`.

use rmdp_core::Stop;

use super::bias;
use crate::bellman::{Freeze, Play};
use crate::error::PlanError;
use crate::game::Game;
use crate::iteration::Engine;
use crate::monitor::{Halt, Monitor};
use crate::solution::Solution;
use crate::span::{Span, magnitude};

/// The default tolerance, as a share of the size of the answer. It takes some 10⁴ sweeps.
const RELATIVE_TOLERANCE: f64 = 1e-4;
/// The bracket is first looked at after this many sweeps, and then each time that they have doubled.
const FIRST_CHECK: u64 = 128;

/// On a periodic or multichain model the bracket stays open, and the greedy policy need not settle. The
/// `exact` solve then supplies the policy, and the gains to measure `Vₜ` against.
pub(super) fn solve(
    engine: &mut Engine,
    game: &Game<'_>,
    monitor: &mut Monitor<'_, '_>,
    exact: impl Fn(&mut Monitor<'_, '_>) -> Result<Solution, PlanError>,
) -> Result<Solution, PlanError> {
    let (time_step, unleaky) = (game.time_step.unwrap_or(1.0), Game { leak: 0.0, ..*game });
    let (mut reference, mut last_width, mut accuracy) = (None::<Solution>, f64::INFINITY, 0.0);
    *engine = Engine::new(game);
    engine.bellman.eliminate_actions(game);
    let stop = loop {
        let Span { low, high } = engine.sweep(&unleaky, Play::Greedy, accuracy, Freeze::No)?.advantage;
        let (bracket, cost) =
            (Span { low: low / time_step, high: high / time_step }, engine.backups.cost_size / time_step);
        engine.advance(1.0);
        let sweeps = monitor.iterations + 1;
        monitor.estimate.clear();
        monitor.estimate.extend(
            (0..game.state_count()).map(|state| engine.values.get(state) / (sweeps + 1) as f64 / time_step),
        );
        let means = Span::of(monitor.estimate.iter().copied());
        game.report(&mut monitor.estimate);

        // A gain near 0 needs the costs for a scale, but a cost paid once is no measure of a gain.
        let gain = match &reference {
            Some(exact) => magnitude(&exact.values) - exact.error_bound.unwrap_or(0.0),
            None => bracket.middle().abs() - bracket.half_width(),
        };
        let tolerance = monitor
            .tolerance
            .unwrap_or(RELATIVE_TOLERANCE * if gain > 0.0 { cost.clamp(gain, 100.0 * gain) } else { cost });
        if sweeps >= FIRST_CHECK && sweeps.is_power_of_two() && reference.is_none() {
            if bracket.half_width() > (0.9 * last_width).max(0.25 * tolerance) {
                reference = Some(exact(&mut Monitor::new(None, u64::MAX, None))?);
            }
            last_width = bracket.half_width();
        }
        let error = match &reference {
            Some(exact) => {
                Span::of(monitor.estimate.iter().zip(&exact.values).map(|(a, b)| a - b)).magnitude()
                    + exact.error_bound.unwrap_or(f64::INFINITY)
            }
            None => (means.high - bracket.low).max(bracket.high - means.low),
        };
        (monitor.bound, monitor.fraction) =
            (Some(error * (1.0 + 4.0 * f64::EPSILON)), (tolerance / error).clamp(0.0, 1.0));
        if error <= tolerance {
            monitor.finish();
            break Stop::Converged;
        }
        if let Err(halt) = monitor.count(1.0) {
            break Halt::stop(Err(halt))?;
        }
        accuracy = RELATIVE_TOLERANCE * tolerance * time_step;
    };
    let own = || (engine.bellman.strategy.rule(game).into(), Some(bias::rough(engine, &unleaky, 0.0)));
    let (policy, bias) = reference.map_or_else(own, |exact| (exact.policy, exact.bias));
    Ok(Solution { bias, ..monitor.solution(policy, stop) })
}
