use std::ops::ControlFlow;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::*;
use rmdp_core::{DecisionRule, Model, Policy, UncertaintySet};
use rmdp_planning::*;

use crate::support::*;

fn problem<'a>(model: &'a Model, set: &'a dyn UncertaintySet, discount: f64) -> Problem<'a> {
    Problem::new(model, set, Criterion::Discounted { discount }).unwrap()
}

#[track_caller]
fn converge(problem: &Problem<'_>) -> Solution {
    let solution = Solver::new().max_iterations(500).solve(problem).unwrap();
    assert_eq!(solution.stop, Stop::Converged, "bound {:?}", solution.error_bound);
    solution
}

#[test]
fn the_bound_covers_the_error_and_the_policy_after_any_number_of_sweeps() {
    for model in (0..40).map(random_model) {
        for (set, nature) in every_set(&model).iter().flat_map(|set| NATURES.map(|nature| (set, nature))) {
            let truth = iterate(&model, &**set, nature, 0.8, 170);
            let problem = problem(&model, &**set, 0.8).with_nature(nature);
            for method in [Method::PolicyIteration, Method::ValueIteration] {
                for sweeps in [1, 2, 5, 1000] {
                    let solution =
                        Solver::new().method(method).max_iterations(sweeps).solve(&problem).unwrap();
                    assert!(solution.converged() || sweeps < 1000);
                    assert_covers(&solution, &truth, 1e-12);
                    let attained = converge(&problem.clone().with_policy(&solution.policy).unwrap());
                    assert_covers(&solution, &attained.values, attained.error_bound.unwrap());
                }
            }
        }
    }
}

#[test]
fn a_policy_has_its_worst_case_value_in_the_exported_model() {
    for model in (100..160).map(random_model) {
        let uniform = Policy::from(DecisionRule::uniform(&model));
        for (set, nature) in every_set(&model).iter().flat_map(|set| NATURES.map(|nature| (set, nature))) {
            let control = problem(&model, &**set, 0.95).with_nature(nature);
            for problem in [control.clone().with_policy(&uniform).unwrap(), control] {
                let solution = converge(&problem);
                let worst = worst_case_model(&problem, &solution).unwrap();
                let exact = exact::discounted_values(&worst, solution.policy.rule(0).unwrap(), 0.95).unwrap();
                assert_covers(&solution, &exact, 1e-11);
            }
        }
    }
}

#[test]
fn policy_iteration_converges_quickly_at_a_discount_near_one() {
    for model in (200..500).map(random_model) {
        for (set, nature) in every_set(&model).iter().flat_map(|set| NATURES.map(|nature| (set, nature))) {
            let solution = converge(&problem(&model, &**set, 0.9999).with_nature(nature));
            let again = backup(&model, &**set, nature, 0.9999, &solution.values);
            assert_covers(&solution, &again, solution.error_bound.unwrap());
        }
    }
}

#[test]
fn rescaling_the_costs_rescales_the_values() {
    let base = random_model(7);
    for scale in [1e-300, 1e300] {
        let pairs =
            (0..base.state_count()).flat_map(|state| base.pairs(state).map(move |pair| (state, pair)));
        let rows = pairs.flat_map(|(state, pair)| {
            let action = base.action(pair);
            base.row(pair).map(move |(next, p, cost)| (state, action, next, p, cost * scale))
        });
        let scaled = model(base.state_count(), rows);
        for set in every_set(&base) {
            let truth: Vec<f64> =
                iterate(&base, &*set, Nature::Adverse, 0.8, 170).iter().map(|v| v * scale).collect();
            let solution = converge(&problem(&scaled, &*set, 0.8));
            assert_covers(&solution, &truth, 1e-12 * scale);
            assert!(solution.error_bound.unwrap() < 1e-6 * scale);
        }
    }
}

/// `blocks` random models side by side, none of which leads to another.
fn separate_blocks(blocks: usize, size: usize) -> Model {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let pairs = (0..blocks * size).flat_map(|state| (0..24).map(move |i| (state, i / 8)));
    let rows = pairs.map(|(state, action)| {
        (state, action, state / size * size + rng.random_range(0..size), rng.random(), rng.random())
    });
    model(blocks * size, rows)
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let model = separate_blocks(1, 6000);
    for set in every_set(&model) {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| converge(&problem(&model, &*set, 0.99)))
        });
        assert_eq!(one, three);
    }
}

#[test]
fn slowly_mixing_models_take_few_sweeps() {
    let ring = model(5000, (0..5000).map(|s| (s, 0, (s + 1) % 5000, 1.0, (s % 17) as f64)));
    let steps =
        |s: usize| [(s, 0, s.saturating_sub(1), 1.0, s as f64), (s, 0, (s + 1).min(2999), 1.0, s as f64)];
    let walk = model(3000, (0..3000).flat_map(steps));
    for model in [ring, walk, separate_blocks(3, 1000)] {
        let set = KullbackLeibler::new(0.001).unwrap();
        let solution = converge(&problem(&model, &set, 0.99999));
        assert!(solution.iterations < 40, "{} sweeps", solution.iterations);
    }
}

#[test]
fn an_unused_penalty_does_not_loosen_the_tolerance() {
    let model = model(2, [(0, 0, 1, 1.0, 1.0), (0, 1, 0, 1.0, 1e15), (1, 0, 0, 1.0, 2.0)]);
    let solution = converge(&problem(&model, &Nominal, 0.5));
    assert_covers(&solution, &[8.0 / 3.0, 10.0 / 3.0], 0.0);
    assert!(solution.error_bound.unwrap() < 1e-7);
}

#[test]
fn a_tolerance_below_rounding_ends_with_that_reason() {
    let (model, set) = (random_model(3), KullbackLeibler::new(0.1).unwrap());
    for method in [Method::PolicyIteration, Method::ValueIteration] {
        let solution =
            Solver::new().method(method).tolerance(1e-30).solve(&problem(&model, &set, 0.9)).unwrap();
        assert_eq!(solution.stop, Stop::Precision);
        assert!(solution.error_bound.unwrap() < 1e-10);
    }
}

#[test]
fn an_interrupted_run_keeps_its_bound() {
    let model = model(2, [(0, 0, 0, 1.0, 1.0), (1, 0, 1, 1.0, 3.0)]);
    let mut solver = Solver::new().observer(|_| ControlFlow::Break(()));
    let solution = solver.solve(&problem(&model, &Nominal, 0.5)).unwrap();
    assert_eq!((solution.stop, solution.iterations), (Stop::Interrupted, 1));
    assert_covers(&solution, &[2.0, 6.0], 0.0);
}

#[test]
fn values_past_double_precision_are_an_error() {
    let model = model(1, [(0, 0, 0, 1.0, 1e308)]);
    assert_eq!(Solver::new().solve(&problem(&model, &Nominal, 0.99)), Err(PlanError::Overflow));
}

#[test]
fn nature_may_improve_one_state_a_sweep() {
    // Nature can keep all of a row's mass on either side, and learns which from the far end.
    let step = |s: usize| [(s, 0, s.saturating_sub(1), 0.5, 0.0), (s, 0, (s + 1).min(200), 0.5, 0.0)];
    let model = model(201, (0..200).flat_map(step).chain([(200, 0, 200, 1.0, 1.0)]));
    let set = TotalVariation::new(0.6).unwrap().with_support(Support::Listed);
    let solution = Solver::new().solve(&problem(&model, &set, 0.999)).unwrap();
    let truth: Vec<f64> = (0..=200).map(|s| 0.999_f64.powi(200 - s) / 0.001).collect();
    assert!(solution.converged());
    assert_covers(&solution, &truth, 1e-9);
}

#[test]
fn probabilities_and_costs_out_of_natures_reach_do_no_harm() {
    let model = model(3, [(0, 0, 0, 1.0, 1.0), (0, 0, 1, 5e-17, 0.0), (0, 0, 2, 0.0, 1e15)]);
    let solution = converge(&problem(&model, &ChiSquare::new(1.0).unwrap(), 0.9999));
    assert_covers(&solution, &[1.0 / (1.0 - 0.9999), 0.0, 0.0], 0.0);
}
