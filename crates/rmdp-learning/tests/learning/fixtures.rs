//! Models, sets and exact answers for the tests of the tabular value learners.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::{ChiSquare, Contamination, KullbackLeibler, TotalVariation, Wasserstein};
use rmdp_core::{DecisionRule, Model, ModelBuilder, Objective, Policy, UncertaintySet};
use rmdp_envs::Garnet;
use rmdp_planning::{Criterion, Problem, Solver};

pub const DISCOUNTED: Criterion = Criterion::Discounted { discount: 0.9 };

pub fn garnet(states: usize, actions: usize, successors: usize) -> Model {
    let garnet = Garnet::new(states, actions, successors).unwrap();
    garnet.model(&mut ChaCha8Rng::seed_from_u64(0)).unwrap().with_expected_costs()
}

/// `model` with its payoffs scaled, and only the states and actions that `keep` accepts.
pub fn variant(
    model: &Model,
    objective: Objective,
    scale: f64,
    keep: impl Fn(usize, usize) -> bool,
) -> Model {
    let mut builder = ModelBuilder::new(model.state_count(), model.actions().len(), objective).unwrap();
    for state in 0..model.state_count() {
        for pair in model.pairs(state).filter(|&pair| keep(state, model.action(pair))) {
            for (next, p, cost) in model.row(pair) {
                builder.transition(state, model.action(pair), next, p, scale * cost).unwrap();
            }
        }
    }
    builder.build().unwrap()
}

/// State 0 is terminal, and the others lack one action or none.
pub fn ragged(state: usize, action: usize) -> bool {
    state > 0 && action != state % 5
}

/// A model with one action, from `(state, next, probability, cost)`, that starts in state 0.
pub fn chain(states: usize, transitions: &[(usize, usize, f64, f64)]) -> Model {
    let mut builder = ModelBuilder::new(states, 1, Objective::Minimize).unwrap();
    for &(state, next, p, cost) in transitions {
        builder.transition(state, 0, next, p, cost).unwrap();
    }
    builder.initial_state(0);
    builder.build().unwrap()
}

pub fn sets(model: &Model) -> [Box<dyn UncertaintySet>; 5] {
    [
        Box::new(Contamination::new(0.2).unwrap()),
        Box::new(TotalVariation::new(0.2).unwrap()),
        Box::new(ChiSquare::new(0.2).unwrap()),
        Box::new(KullbackLeibler::new(0.2).unwrap()),
        Box::new(Wasserstein::new(0.2, model.geometry().unwrap()).unwrap()),
    ]
}

pub fn exact(
    model: &Model,
    set: &dyn UncertaintySet,
    criterion: Criterion,
    rule: Option<&DecisionRule>,
) -> Vec<f64> {
    let policy = rule.cloned().map(Policy::from);
    let problem = Problem::new(model, set, criterion).unwrap();
    let problem = policy.iter().fold(problem, |problem, policy| problem.with_policy(policy).unwrap());
    Solver::new().solve(&problem).unwrap().values
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// The largest error, as a share of the largest exact value.
pub fn relative_error(learned: &[f64], exact: &[f64]) -> f64 {
    distance(learned, exact) / distance(exact, &vec![0.0; exact.len()])
}
