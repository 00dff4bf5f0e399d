//! Random models, every set, and a plain Bellman operator to check the tuned one against.

use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::*;
use rmdp_core::{DecisionRule, Model, ModelBuilder, Objective, UncertaintySet};
use rmdp_planning::{Nature, Solution};

pub const NATURES: [Nature; 2] = [Nature::Adverse, Nature::Helpful];

/// A model from `(state, action, next state, probability, cost)`.
pub fn model(states: usize, transitions: impl IntoIterator<Item = (usize, usize, usize, f64, f64)>) -> Model {
    let transitions: Vec<_> = transitions.into_iter().collect();
    let actions = transitions.iter().fold(4, |actions, row| actions.max(row.1 + 1));
    let mut builder = ModelBuilder::new(states, actions, Objective::Minimize).unwrap();
    for (state, action, next, p, cost) in transitions {
        builder.transition(state, action, next, p, cost).unwrap();
    }
    builder.normalize();
    builder.build().unwrap()
}

/// A small cost model with ragged actions, listed zeros, ties, and for some seeds terminal states
/// and costs that depend on the successor. Its sparse rows often leave it periodic or multichain.
pub fn random_model(seed: u64) -> Model {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let states = rng.random_range(2..8);
    let (terminals, repriced, widest) =
        (rng.random_bool(0.4), rng.random_bool(0.5), rng.random_range(1..=states));
    let mut transitions = Vec::new();
    for state in 0..states {
        let actions = if state > 0 && terminals && rng.random_bool(0.3) { 0 } else { rng.random_range(1..4) };
        for action in 0..actions {
            let (cost, width) = (f64::from(rng.random_range(-3..6)), rng.random_range(1..=widest));
            for (i, next) in sample(&mut rng, states, width).into_iter().enumerate() {
                let weight =
                    if i > 0 && rng.random_bool(0.15) { 0.0 } else { f64::from(rng.random_range(1..10)) };
                let extra = if repriced { rng.random_range(-2.0..2.0) } else { 0.0 };
                transitions.push((state, action, next, weight, cost + extra));
            }
        }
    }
    model(states, transitions)
}

/// One set of each kind for `model`, among them intervals that exclude the nominal row.
pub fn every_set(model: &Model) -> Vec<Box<dyn UncertaintySet>> {
    let uniform = (0..model.pair_count()).flat_map(|pair| {
        let len = model.targets(pair).len();
        vec![1.0 / len as f64; len]
    });
    let (lower, upper) = uniform.map(|p| (0.7 * p, (1.4 * p).min(1.0))).unzip();
    let radii: Vec<f64> = (0..model.pair_count()).map(|pair| (pair % 4) as f64 / 10.0).collect();
    vec![
        Box::new(Nominal),
        Box::new(Contamination::new(0.15).unwrap()),
        Box::new(TotalVariation::new(radii).unwrap()),
        Box::new(TotalVariation::new(0.2).unwrap().with_support(Support::Listed)),
        Box::new(ChiSquare::new(0.4).unwrap()),
        Box::new(KullbackLeibler::new(0.3).unwrap()),
        Box::new(Wasserstein::new(0.4, model.geometry().unwrap()).unwrap()),
        Box::new(LInfinity::new(0.1).unwrap()),
        Box::new(Cvar::new(0.6).unwrap()),
        Box::new(Interval::new(model, lower, upper).unwrap()),
    ]
}

/// `σ(c + γV)` for each of `pairs`, from a cold start.
pub fn action_values(
    model: &Model,
    set: &dyn UncertaintySet,
    nature: Nature,
    discount: f64,
    values: &[f64],
    pairs: std::ops::Range<usize>,
) -> Vec<f64> {
    let sign = if nature == Nature::Adverse { 1.0 } else { -1.0 };
    let continuation: Vec<f64> = values.iter().map(|value| sign * discount * value).collect();
    let sweep = Sweep::new(set, &continuation, model.longest_row());
    let action_value = |pair| {
        let expected = model.expected_cost(pair);
        let outcomes: Vec<f64> =
            model.row(pair).map(|(next, _, cost)| continuation[next] + sign * (cost - expected)).collect();
        let row = sweep.row(pair, model.targets(pair), model.probabilities(pair), &outcomes);
        expected + sign * set.support(&row, &mut Scratch::default(), None).value
    };
    pairs.map(action_value).collect()
}

/// `TV` by its definition: every action, nothing skipped.
pub fn backup(
    model: &Model,
    set: &dyn UncertaintySet,
    nature: Nature,
    discount: f64,
    values: &[f64],
) -> Vec<f64> {
    let all = action_values(model, set, nature, discount, values, 0..model.pair_count());
    (0..model.state_count())
        .map(|state| all[model.pairs(state)].iter().copied().reduce(f64::min).unwrap_or(0.0))
        .collect()
}

/// `Tⁿ0`.
pub fn iterate(
    model: &Model,
    set: &dyn UncertaintySet,
    nature: Nature,
    discount: f64,
    steps: usize,
) -> Vec<f64> {
    (0..steps).fold(vec![0.0; model.state_count()], |values, _| backup(model, set, nature, discount, &values))
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| if a == b { 0.0 } else { (a - b).abs() }).max_by(f64::total_cmp).unwrap()
}

/// Asserts that the solution's bound covers its distance from `truth`, itself good to `slack`.
#[track_caller]
pub fn assert_covers(solution: &Solution, truth: &[f64], slack: f64) {
    let (error, bound) = (distance(&solution.values, truth), solution.error_bound.unwrap());
    assert!(
        error <= bound + slack,
        "error {error:e}, bound {bound:e}: {:?} against {truth:?}",
        solution.values
    );
}

/// Every deterministic rule of a small model.
pub fn every_rule(model: &Model) -> Vec<DecisionRule> {
    let rules = (0..model.state_count()).fold(vec![Vec::new()], |rules: Vec<Vec<Option<usize>>>, state| {
        let mut choices: Vec<_> = model.pairs(state).map(|pair| Some(model.action(pair))).collect();
        choices.resize(choices.len().max(1), None);
        rules
            .iter()
            .flat_map(|rule| choices.iter().map(move |&choice| [&rule[..], &[choice]].concat()))
            .collect()
    });
    rules.into_iter().map(DecisionRule::deterministic).collect()
}
