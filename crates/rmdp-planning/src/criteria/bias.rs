//! The bias `h` that goes with a gain `g`: `g + h = c + Ph` on the chain of the policy and nature's replies.
//! It is not certified, and NaN where a double cannot hold it.
//!
//! With several recurrent classes, each has a constant of its own. The leaky values tend to `g / leak + h`, where `h`
//! has a long-run mean of 0 in every class (Puterman, *Markov Decision Processes*, section 8.2.2). So with those
//! constants, nature's replies to the leaky values are its best replies to `h` too.

use rmdp_core::DecisionRule;

use crate::bellman::{Freeze, Play};
use crate::criterion::Offset;
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::{Adjacency, Components};
use crate::iteration::{Effort, Engine, Goal, policy_iteration};
use crate::linear::{Evaluator, Targets};
use crate::monitor::{Halt, Monitor};
use crate::values::Values;

/// The share of a step's cost that a bias may owe to the leak, or to the solver.
const ACCURACY: f64 = 1e-10;
/// A bias of over this many steps' costs is too near what the least leak leaves to be told from it.
const LONGEST: f64 = 1e100;
/// The leak at which nature chooses among replies of equal gain, and the most sweeps for that. A smaller one would
/// leave the bias in the rounding of `g / leak`.
const CHOOSING_LEAK: f64 = 1e-10;
const CHOOSING_SWEEPS: u64 = 20;
/// That leak is too large for a chain whose gains it moves by this share of a step's cost.
const LEAKED_GAIN: f64 = 1e-6;

/// The bias of `rule`, whose `gains` are in the model's own sign. If the last sweep `certified` one gain, the
/// engine's values are the bias already, up to a constant for each recurrent class. It is left with values to which
/// nature's replies attain the gains, and the bias too unless the chain is extremely slow.
pub(super) fn of(
    engine: &mut Engine,
    game: &Game<'_>,
    rule: &DecisionRule,
    gains: &[f64],
    certified: bool,
) -> Result<Vec<f64>, PlanError> {
    if certified && !engine.evaluator.is_slow {
        return Ok(read(engine, game, |_| true));
    }
    let held = &Game { rule: Some(rule), ..*game };
    if !(certified && engine.backups.freeze == Freeze::Exact) {
        engine.bellman.adapt(game);
        engine.sweep(held, Play::Held, 0.0, Freeze::Exact)?;
    }
    let mut classes = recurrent_classes(engine, game);
    if certified && classes.len() == 1 {
        return Ok(read(engine, game, |_| true));
    }
    let (mut kept, cost_size) = (engine.values.clone(), engine.backups.cost_size);
    if !game.is_nominal() {
        // The gains can be certified before nature has chosen among the replies that keep them.
        let (leaky, goal) = (&Game { leak: CHOOSING_LEAK, ..*held }, &mut Goal(CHOOSING_LEAK * cost_size));
        let monitor = &mut Monitor::new(None, CHOOSING_SWEEPS, None);
        engine.bellman.adapt(game);
        engine.values = vec![0.0; gains.len()].into();
        let _ = evaluate(engine, leaky, ACCURACY * cost_size);
        if let Err(Halt::Failed(error)) =
            policy_iteration(engine, leaky, goal, monitor, Effort::Full, &mut || false)
        {
            return Err(error);
        }
        engine.sweep(leaky, Play::Held, 0.0, Freeze::Exact)?;
        classes = recurrent_classes(engine, game);
        let moved = |state| CHOOSING_LEAK * engine.values.get(state) - gain_per_step(game, gains[state]);
        if (0..gains.len()).all(|state| moved(state).abs() <= LEAKED_GAIN * cost_size) {
            kept.clone_from(&engine.values);
        }
    }
    let is_solved = solve_chain(engine, game, gains, &classes).is_ok();
    engine.domain.pinned.clear();
    let bias = read(engine, game, |bias| is_solved && bias.abs() <= LONGEST * cost_size);
    engine.values = kept;
    Ok(bias)
}

/// A reported gain as the cost of one step of `game`.
fn gain_per_step(game: &Game<'_>, gain: f64) -> f64 {
    game.time_step.unwrap_or(1.0) * game.model.objective().signed(gain)
}

/// Those of the last sweep's chain.
fn recurrent_classes(Engine { backups, domain, .. }: &mut Engine, game: &Game<'_>) -> Vec<Vec<usize>> {
    backups.chain.gather(game.workers, &domain.states);
    let positive =
        |state| backups.chain.entries(state).filter(|&(_, q)| q > 0.0).map(|(next, _)| next as u32);
    Components::closed(&(0..domain.len()).map(positive).collect::<Adjacency>())
}

/// Leaves the bias of the last sweep's chain as the engine's values.
fn solve_chain(
    engine: &mut Engine,
    game: &Game<'_>,
    gains: &[f64],
    classes: &[Vec<usize>],
) -> Result<(), PlanError> {
    let (states, rough) = (0..gains.len(), ACCURACY * engine.backups.cost_size);
    let costs: Vec<f64> = states.clone().map(|state| engine.backups.chain.cost(state)).collect();
    let mut leaky_values = |costs: &[f64]| {
        costs.iter().enumerate().for_each(|(state, &cost)| engine.backups.chain.set_cost(state, cost));
        engine.values = vec![0.0; costs.len()].into();
        evaluate(engine, game, rough).map(|()| std::mem::take(&mut engine.values))
    };
    let mut bias = vec![0.0; gains.len()];
    if classes.iter().any(|class| class.len() > 1) {
        // The leaky values are right within each class, up to a constant.
        let leaky = leaky_values(&costs)?;
        for class in classes {
            class.iter().for_each(|&state| bias[state] = leaky.point(state).minus(leaky.point(class[0])));
        }
        if classes.len() > 1 {
            let means = leaky_values(&bias)?;
            classes.iter().flatten().for_each(|&state| bias[state] -= game.leak * means.get(state));
        }
    }

    // The other states pay until they get to a class.
    engine.values = Values::from(bias);
    engine.domain.pinned.resize(gains.len(), false);
    classes.iter().flatten().for_each(|&state| engine.domain.pinned[state] = true);
    for state in states {
        engine.backups.chain.set_cost(state, costs[state] - gain_per_step(game, gains[state]));
    }
    evaluate(engine, &Game { leak: 0.0, ..*game }, rough)
}

/// Moves the values to those of the last sweep's chain, to a residual of `accuracy`.
fn evaluate(engine: &mut Engine, game: &Game<'_>, accuracy: f64) -> Result<(), PlanError> {
    let Engine { values, domain, backups, residuals, evaluator, .. } = engine;
    Evaluator::residual(game, &backups.chain, domain, values, residuals);
    let fine = if game.leak > 0.0 { accuracy } else { f64::INFINITY };
    evaluator.evaluate(
        game,
        &backups.chain,
        domain,
        residuals,
        values,
        Targets { rough: accuracy, fine, damping: 0.0 },
    )
}

/// The bias as far as a run that was cut short knows it.
pub(super) fn rough(engine: &Engine, game: &Game<'_>, cost_size: f64) -> Vec<f64> {
    read(engine, game, |bias| game.leak * bias.abs() <= ACCURACY * cost_size)
}

/// The engine's values in the model's own sign, measured from the state that is nearest 0.
fn read(engine: &Engine, game: &Game<'_>, is_known: impl Fn(f64) -> bool) -> Vec<f64> {
    let values = &engine.values;
    let nearest = (0..game.state_count())
        .min_by(|&a, &b| values.relative()[a].abs().total_cmp(&values.relative()[b].abs()));
    let origin = values.point(nearest.unwrap_or(0));
    let bias = (0..game.state_count()).map(|state| values.point(state).minus(origin));
    bias.map(|bias| if is_known(bias) { game.model.objective().signed(bias) } else { f64::NAN }).collect()
}

/// Takes the `offset` from every entry.
pub(super) fn measure_from(offset: Offset, bias: &mut [f64]) {
    let base = match offset {
        Offset::State(state) => bias[state],
        Offset::Mean => bias.iter().map(|value| value / bias.len() as f64).sum(),
    };
    bias.iter_mut().for_each(|value| *value -= base);
}
