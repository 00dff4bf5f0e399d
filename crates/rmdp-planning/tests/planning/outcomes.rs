//! Outcomes that share a next state, against models that send each through a twin of that state.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::*;
use rmdp_core::{Model, Objective, UncertaintySet};
use rmdp_planning::*;

use crate::support::*;

const COPIES: usize = 3;

/// A random model in which up to [`COPIES`] outcomes share a next state, and the same with each state
/// copied so that none do. Copy `k` of state `s` is `k·n + s`.
fn shared_and_twinned(seed: u64) -> [Model; 2] {
    let (base, mut rng) = (random_model(seed), ChaCha8Rng::seed_from_u64(seed));
    let states = base.state_count();
    let (mut shared, mut twinned) = (Vec::new(), Vec::new());
    for (state, pair) in (0..states).flat_map(|state| base.pairs(state).map(move |pair| (state, pair))) {
        for (next, p, cost) in base.row(pair) {
            for copy in 0..rng.random_range(1..=COPIES) {
                let (action, weight) = (base.action(pair), p * rng.random_range(0.1..1.0));
                let cost = cost.abs() + copy as f64 + rng.random_range(0.0..1.0);
                shared.push((state, action, next, weight, cost));
                let from = |own| (own * states + state, action, copy * states + next, weight, cost);
                twinned.extend((0..COPIES).map(from));
            }
        }
    }
    [model(states, shared), model(COPIES * states, twinned)]
}

/// The sets that stay on a row's outcomes, and know no distance between states.
fn listed_sets(model: &Model) -> Vec<Box<dyn UncertaintySet>> {
    let nominal = || model.parts().probabilities.iter();
    let (lower, upper) = nominal().map(|p| (0.6 * p, (1.3 * p + 0.02).min(1.0))).unzip();
    let squared = |pair| {
        let row = model.probabilities(pair);
        let sum: f64 = row.iter().map(|p| p * p).sum();
        row.iter().copied().chain(row.iter().map(move |p| p * p / sum))
    };
    let candidates = (0..model.pair_count()).flat_map(squared).collect();
    vec![
        Box::new(Nominal),
        Box::new(Contamination::new(0.15).unwrap().with_support(Support::Listed)),
        Box::new(TotalVariation::new(0.2).unwrap().with_support(Support::Listed)),
        Box::new(ChiSquare::new(0.4).unwrap()),
        Box::new(KullbackLeibler::new(0.3).unwrap()),
        Box::new(LInfinity::new(0.1).unwrap()),
        Box::new(Cvar::new(0.6).unwrap()),
        Box::new(Interval::new(model, lower, upper).unwrap()),
        Box::new(Scenarios::new(model, &vec![2; model.pair_count()], candidates).unwrap()),
        Box::new(SRectangular::total_variation(0.2, Support::Listed).unwrap()),
        Box::new(SRectangular::kullback_leibler(0.2).unwrap()),
        Box::new(SRectangular::chi_square(0.2).unwrap()),
    ]
}

/// Every criterion, with the last of `states` and its copies as the target.
fn criteria(states: usize, copies: usize) -> [Criterion; 6] {
    let target: Vec<_> = (1..=copies).map(|copy| copy * states - 1).collect();
    [
        Criterion::Discounted { discount: 0.9 },
        Criterion::FiniteHorizon { horizon: 4, discount: 1.0 },
        Criterion::AVERAGE,
        Criterion::Total,
        Criterion::Until { target: target.clone() },
        Criterion::Reach { target, avoid: Vec::new(), objective: Objective::Maximize, horizon: None },
    ]
}

#[test]
fn sending_an_outcome_through_a_twin_state_changes_no_value() {
    for seed in 0..25 {
        let [shared, twinned] = shared_and_twinned(seed);
        let states = shared.state_count();
        assert!(!twinned.shares_targets());
        for (index, (own, twin)) in listed_sets(&shared).iter().zip(listed_sets(&twinned)).enumerate() {
            for (criterion, same) in criteria(states, 1).into_iter().zip(criteria(states, COPIES)) {
                if criterion.is_stopping() && own.shared_budget().is_some() {
                    continue;
                }
                for nature in NATURES {
                    let solve = |model, set, criterion: &Criterion| {
                        let problem = Problem::new(model, set, criterion.clone()).unwrap();
                        Solver::new().solve(&problem.with_nature(nature)).unwrap().values
                    };
                    let (values, truth) =
                        (solve(&shared, &**own, &criterion), solve(&twinned, &*twin, &same));
                    let size =
                        truth.iter().filter(|value| value.is_finite()).fold(1.0, |a, b| b.abs().max(a));
                    let error = distance(&values, &truth[..states]);
                    assert!(error <= 1e-6 * size, "seed {seed}, set {index}, {criterion:?}: off by {error}");
                }
            }
        }
    }
}

#[test]
fn natures_model_keeps_the_outcomes_apart_and_attains_the_value() {
    for [model, _] in (0..25).map(shared_and_twinned) {
        for set in every_set(&model) {
            let criterion = Criterion::Discounted { discount: 0.9 };
            let problem = Problem::new(&model, &*set, criterion.clone()).unwrap();
            let solution = Solver::new().solve(&problem).unwrap();
            let worst = worst_case_model(&problem, &solution).unwrap();
            let played = Problem::new(&worst, &Nominal, criterion).unwrap().with_policy(&solution.policy);
            assert_covers(&solution, &Solver::new().solve(&played.unwrap()).unwrap().values, 1e-5);
            assert_covers(&solution, &iterate(&model, &*set, Nature::Adverse, 0.9, 400), 1e-9);
        }
    }
}

#[test]
fn wasserstein_measures_states_and_so_takes_each_at_its_mean_cost() {
    let model = model(2, [(0, 0, 1, 0.9, 0.0), (0, 0, 1, 0.1, 10.0)]);
    let set = Wasserstein::new(0.01, model.geometry().unwrap()).unwrap();
    let problem = Problem::new(&model, &set, Criterion::FiniteHorizon { horizon: 1, discount: 1.0 });
    assert_covers(&Solver::new().solve(&problem.unwrap()).unwrap(), &[1.0, 0.0], 0.0);
}
