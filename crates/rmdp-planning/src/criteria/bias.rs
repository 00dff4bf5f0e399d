//! The bias `h` that goes with a gain `g`: `g + h = c + Ph` on the chain of the policy and nature's replies.
//! It is not certified, and NaN where a double cannot hold it.

use rmdp_core::DecisionRule;

use crate::bellman::{Freeze, Play};
use crate::criterion::Offset;
use crate::error::PlanError;
use crate::game::Game;
use crate::graph::{Adjacency, Components};
use crate::iteration::Engine;
use crate::linear::{Evaluator, Targets};
use crate::values::Point;

/// The share of a step's cost that a bias may owe to the leak, or to the solver.
const ACCURACY: f64 = 1e-10;
/// A bias of over this many steps' costs is too near what the least leak leaves to be told from it.
const LONGEST: f64 = 1e100;

/// The bias of `rule`, whose `gains` are in the model's own sign. If the last sweep `certified` one gain, the
/// engine's values are the bias already, up to a constant for each recurrent class.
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
    if !(certified && engine.backups.freeze == Freeze::Exact) {
        engine.bellman.adapt(game);
        engine.sweep(&Game { rule: Some(rule), ..*game }, Play::Held, 0.0, Freeze::Exact)?;
    }
    let Engine { values, domain, backups, residuals, evaluator, .. } = &mut *engine;
    let chain = &mut backups.chain;
    chain.gather(game.workers, &domain.states);
    let positive = |state| chain.entries(state).filter(|&(_, q)| q > 0.0).map(|(next, _)| next as u32);
    let classes = Components::closed(&(0..domain.len()).map(positive).collect::<Adjacency>());
    if certified && classes.len() == 1 {
        return Ok(read(engine, game, |_| true));
    }

    // The leaky values are right within each recurrent class. The other states then pay until they get there.
    let (kept, cost_size) = (values.clone(), backups.cost_size);
    let (rough, time_step) = (ACCURACY * cost_size, game.time_step.unwrap_or(1.0));
    Evaluator::residual(game, chain, domain, values, residuals);
    let mut solved = evaluator.evaluate(
        game,
        chain,
        domain,
        residuals,
        values,
        Targets { rough, fine: 0.0, damping: 0.0 },
    );
    let leaky = std::mem::replace(values, vec![0.0; domain.len()].into());
    domain.pinned.resize(domain.len(), false);
    for class in &classes {
        for &state in class {
            values.set(state, Point(leaky.point(state).minus(leaky.point(class[0])), 0.0));
            domain.pinned[state] = true;
        }
    }
    for (state, &gain) in gains.iter().enumerate() {
        chain.set_cost(state, chain.cost(state) - time_step * game.model.objective().signed(gain));
    }
    let exact = Game { leak: 0.0, ..*game };
    Evaluator::residual(&exact, chain, domain, values, residuals);
    solved = solved.and(evaluator.evaluate(
        &exact,
        chain,
        domain,
        residuals,
        values,
        Targets { rough, fine: f64::INFINITY, damping: 0.0 },
    ));
    domain.pinned.clear();
    let bias = read(engine, game, |bias| solved.is_ok() && bias.abs() <= LONGEST * cost_size);
    engine.values = kept;
    Ok(bias)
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
