//! Policy iteration for states that differ in gain.
//!
//! It solves the optimality equations
//!
//! ```text
//! g = min over a of σ(g)        g + h = min of σ(c + h) over the choices that attain the first
//! ```
//!
//! by evaluating the frozen chain exactly, and letting nature finish its reply before each change
//! of policy.

use std::ops::ControlFlow;

use rmdp_core::Stop;
use rmdp_core::sets::Support;

use crate::bellman::{Play, Preference, Ranked, Step, report};
use crate::chain::Chain;
use crate::run::Run;
use crate::vector::{Span, magnitude, merge_close, remove_offset};
use crate::{PlanError, Problem, Solver};

/// Sweeps in which nothing improves, before rounding is taken to be the cause.
const STALLED_SWEEPS: usize = 60;
/// The most sweeps that nature gets for its reply to one policy.
const REPLY_SWEEPS: u32 = 20;

const WARM_START_DISCOUNT: f64 = 1.0 - 1e-7;
const WARM_START_SWEEPS: u64 = 500;

/// The current solution of the equations.
struct Iterate {
    gains: Vec<f64>,
    steps: Vec<Step>,
    /// The size of the costs behind the gains.
    size: f64,
    /// Gains closer than this share of `size` count as equal.
    resolution: f64,
}

/// Starts from a discounted solution. A poor policy can make a queue drift to two far ends at
/// once, and then has a bias past double precision; a discount keeps every value in range.
fn warm_start(run: &mut Run<'_>, solver: &mut Solver<'_>) -> Option<Stop> {
    let (mut discounted, mut early) = (Run::new(run.problem, WARM_START_DISCOUNT), None);
    let mut inner = Solver::new().max_iterations(WARM_START_SWEEPS).observer(|_| {
        run.iteration += 1;
        early = run.poll(solver, 0.25);
        if early.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    inner.relative_tolerance = 1e-6;
    let solved = discounted.close_bracket(&mut inner).is_ok();
    drop(inner);
    if solved && early.is_none() {
        run.bellman.choose(&discounted.bellman.rule());
        run.values = discounted.values;
    }
    early
}

pub(super) fn iterate(run: &mut Run<'_>, solver: &mut Solver<'_>) -> Result<Stop, PlanError> {
    if let Some(stop) = run.bound.and_then(|_| warm_start(run, solver)) {
        return Ok(stop);
    }
    run.bound = None;
    let (problem, model) = (run.problem, run.problem.model);
    let states = model.state_count();

    let mut chain = run.bellman.chain();
    let mut now = Iterate {
        gains: vec![0.0; states],
        steps: vec![Step::default(); states],
        size: 0.0,
        resolution: 1e-14,
    };
    let (mut held, mut stalled, mut record) = (0, 0, [f64::INFINITY; 3]);

    let stop = loop {
        run.iteration += 1;
        let play = if held > 0 { Play::Incumbent } else { Play::of(problem, 0) };
        Ranked::with(problem, &now.gains, &run.values, |ranked| {
            let preference = Preference::Clear { gain: 4.0 * now.resolution * now.size, bias: 0.0 };
            run.bellman.apply_ranked(ranked, preference, play, &[], &mut now.steps, &mut chain);
        });
        let tolerance = solver.tolerance_for(magnitude(&now.gains));
        let settled = now.is_settled(0.25 * tolerance);
        report(problem, &now.gains, 0.0, &mut run.estimate);
        let early = run.poll(solver, 0.5);
        if settled && held == 0 {
            let cost = Span::of(now.steps.iter().map(|step| step.cost)).magnitude();
            let met = now.residual() <= solver.tolerance_for(magnitude(&now.gains).max(cost));
            break if met { Stop::Converged } else { Stop::Precision };
        }
        if let Some(stop) =
            early.or((stalled >= STALLED_SWEEPS + states.min(1000)).then_some(Stop::Precision))
        {
            break stop;
        }
        if held == 0 {
            // Each policy lowers some gain or, failing that, some bias. The last entry covers the
            // sweeps that only refine.
            let sign = if problem.policy.is_some() { -problem.nature.sign() } else { 1.0 };
            let marks =
                [sign * now.gains.iter().sum::<f64>(), sign * run.values.iter().sum::<f64>(), now.residual()];
            let moved = marks.iter().zip(&record).position(|(new, old)| *new < old - 1e-12 * new.abs());
            stalled = if moved.is_some() { 0 } else { stalled + 1 };
            // The first sweep's gains are a guess, and set no record.
            if let Some(first) = moved.filter(|_| now.size > 0.0) {
                record[first..].copy_from_slice(&marks[first..]);
            }
            // Gains that differ only by a solver's noise can keep both players dithering.
            now.resolution = (now.resolution * if stalled > 2 { 3.0 } else { 1.0 }).min(1e-9);
        }
        held = if problem.has_two_players() && !settled && held < REPLY_SWEEPS { held + 1 } else { 0 };
        if !settled && !now.evaluate(&mut chain, &mut run.values) {
            break Stop::Precision;
        }
    };
    certify(run, &now.gains, stop, solver)?;
    Ok(stop)
}

impl Iterate {
    /// How far the bias equation is from holding, in the states whose step keeps their gain. A
    /// step that spreads over several gains is taken finitely often, so it cannot affect one.
    fn residual(&self) -> f64 {
        let level = self.steps.iter().zip(&self.gains).filter(|(step, _)| step.leaving == 0.0);
        level.map(|(step, gain)| (step.excess - gain).abs() + step.noise).fold(0.0, f64::max)
    }

    /// Whether both equations hold, to `tolerance` or to rounding.
    fn is_settled(&self, tolerance: f64) -> bool {
        let resolution = 4.0 * self.resolution * self.size;
        self.steps.iter().zip(&self.gains).all(|(step, gain)| {
            let noise = if step.leaving == 0.0 { 4.0 * step.noise } else { 1e8 * step.noise };
            step.drift.abs() <= resolution * step.leaving
                && (step.excess - gain).abs() <= tolerance.max(noise + resolution)
        })
    }

    /// Replaces the gains and `bias` by those of the frozen chain, if they are within range.
    fn evaluate(&mut self, chain: &mut Chain, bias: &mut [f64]) -> bool {
        // Solving for a correction keeps each class's level, which ties need in order not to
        // cycle. But a passing slow leak leaves a bias too large to correct.
        let cost = Span::of(self.steps.iter().map(|step| step.cost)).magnitude();
        let afresh = self.size == 0.0 || magnitude(bias) > 1e6 * cost;
        let costs: Vec<f64> =
            self.steps.iter().map(|step| if afresh { step.cost } else { step.excess }).collect();
        let solved = chain.gain_and_bias(&costs);
        if !solved.bias.iter().chain(&solved.gains).all(|x| x.abs() < f64::MAX / 64.0) {
            return false;
        }
        bias.iter_mut().zip(solved.bias).for_each(|(bias, x)| *bias = if afresh { x } else { *bias + x });
        remove_offset(bias);

        self.size = solved.recurrent_cost.max(1e-3 * cost);
        self.gains = solved.gains;
        merge_close(&mut self.gains, self.resolution * self.size);
        true
    }
}

/// Records the result, with the bound that one ordinary sweep gives.
///
/// The bracket holds within any closed set of states, so it is tight if no row joins two gains.
/// Otherwise a converged run has no bound, and any other gets the bracket of the whole model.
fn certify(run: &mut Run<'_>, gains: &[f64], stop: Stop, solver: &Solver<'_>) -> Result<(), PlanError> {
    run.record(gains, 0.0, None);
    let closed = run.problem.peers.all(levels_are_closed(run.problem, gains));
    if stop == Stop::Converged && !closed {
        return Ok(());
    }
    let mut next = vec![0.0; gains.len()];
    let residual = run.bellman.apply(&run.values, &mut next, Play::of(run.problem, 0), None)?;
    let whole = Span::of(gains.iter().copied());
    let gap = match closed {
        true => {
            Span::of(next.iter().zip(&run.values).zip(gains).map(|((next, value), gain)| next - value - gain))
                .magnitude()
        }
        false => (whole.high - residual.span.low).max(residual.span.high - whole.low),
    };
    // No gain lies outside the range of the costs, however large the bias.
    let (problem, model) = (run.problem, run.problem.model);
    let costs = |pair| model.row(pair).map(move |(.., cost)| problem.share(pair) * cost);
    let costs = Span::of((0..model.pair_count()).flat_map(costs)).including(0.0);
    let costs = run.problem.peers.cover(costs);
    let bound =
        (gap + 2.0 * residual.noise).min((whole.high - costs.low).max(costs.high - whole.low).next_up());
    if stop != Stop::Converged || bound <= solver.tolerance_for(whole.magnitude().max(residual.cost)) {
        run.record(gains, 0.0, Some(bound));
    }
    Ok(())
}

/// Whether no move that either player can make changes the gain.
fn levels_are_closed(problem: &Problem<'_>, gains: &[f64]) -> bool {
    let model = problem.model;
    if problem.set.confinement() == Support::Full {
        return gains.iter().all(|&gain| gain == gains[0]);
    }
    let stays =
        |state: usize, pair| model.targets(pair).iter().all(|&next| gains[next as usize] == gains[state]);
    (0..model.state_count()).all(|state| match Play::of(problem, 0) {
        Play::Rule(rule) => rule.pairs(model, state).all(|(pair, _)| stays(state, pair)),
        _ => model.pairs(state).all(|pair| stays(state, pair)),
    })
}
