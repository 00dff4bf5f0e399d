use rmdp_core::sets::*;
use rmdp_core::{DecisionRule, Model, Policy, UncertaintySet};
use rmdp_planning::*;

use crate::support::*;

fn problem<'a>(model: &'a Model, set: &'a dyn UncertaintySet) -> Problem<'a> {
    Problem::new(model, set, Criterion::AVERAGE).unwrap()
}

#[track_caller]
fn converge(problem: &Problem<'_>) -> Solution {
    let solution = Solver::new().max_iterations(2000).solve(problem).unwrap();
    assert_eq!(solution.stop, Stop::Converged, "{solution:?}");
    solution
}

#[test]
fn nominal_gains_are_the_least_over_all_policies() {
    for model in (0..300).map(random_model) {
        let gains = every_rule(&model).into_iter().map(|rule| exact::long_run(&model, &rule).unwrap().gains);
        let least = gains.reduce(|a, b| a.iter().zip(b).map(|(a, b)| a.min(b)).collect()).unwrap();
        for method in [Method::RelativeValueIteration, Method::ValueIteration, Method::PolicyIteration] {
            let solution = Solver::new().method(method).solve(&problem(&model, &Nominal)).unwrap();
            assert!(solution.converged());
            assert!(distance(&solution.values, &least) <= solution.error_bound.unwrap() + 1e-13);
        }
    }
}

#[test]
fn robust_gains_are_attained_and_are_the_limit_of_discounted_values() {
    for seed in 0..600 {
        let model = random_model(seed);
        for (index, set) in every_set(&model).iter().enumerate() {
            for nature in NATURES {
                let case = format!("seed {seed}, set {index}, {nature:?}");
                let average = problem(&model, &**set).with_nature(nature);
                let solution = Solver::new().max_iterations(2000).solve(&average).unwrap();
                assert!(solution.converged(), "{case}: {solution:?}");
                let attained = converge(&average.clone().with_policy(&solution.policy).unwrap());
                assert!(distance(&attained.values, &solution.values) < 1e-6, "{case}");

                let worst = worst_case_model(&average, &solution).unwrap();
                let exported = exact::long_run(&worst, solution.policy.rule(0).unwrap()).unwrap();
                assert!(distance(&exported.gains, &solution.values) < 1e-6, "{case}");

                // (1 − γ)V differs from the gain by about (1 − γ) times the bias.
                let near_one =
                    Problem::new(&model, &**set, Criterion::Discounted { discount: 1.0 - 1e-7 }).unwrap();
                let discounted = Solver::new().tolerance(100.0).solve(&near_one.with_nature(nature)).unwrap();
                let scaled: Vec<f64> = discounted.values.iter().map(|value| value * 1e-7).collect();
                let bias = solution.bias.iter().flatten().fold(0.0, |size: f64, bias| size.max(bias.abs()));
                assert!(
                    distance(&scaled, &solution.values) < 2e-5 + 1e-6 * bias,
                    "{case}: {scaled:?}, {solution:?}"
                );
            }
        }
    }
}

#[test]
fn an_unfinished_run_has_a_bound_that_covers_the_error() {
    for model in (0..60).map(random_model) {
        for set in every_set(&model) {
            let truth = converge(&problem(&model, &*set)).values;
            for method in [Method::RelativeValueIteration, Method::PolicyIteration, Method::Limit] {
                for sweeps in [1, 2, 3, 30] {
                    let solution = Solver::new()
                        .method(method)
                        .max_iterations(sweeps)
                        .solve(&problem(&model, &*set))
                        .unwrap();
                    if !solution.converged() {
                        assert_covers(&solution, &truth, 1e-7);
                    }
                }
            }
        }
    }
}

#[test]
fn the_limit_method_reaches_its_tolerance_with_an_optimal_policy() {
    for model in (0..25).map(random_model) {
        let set = TotalVariation::new(0.1).unwrap().with_support(Support::Listed);
        let problem = problem(&model, &set);
        let (limit, truth) =
            (Solver::new().method(Method::Limit).solve(&problem).unwrap(), converge(&problem));
        assert!(limit.converged());
        assert!(distance(&limit.values, &truth.values) <= limit.error_bound.unwrap() + 1e-7);
        assert!(
            distance(&converge(&problem.with_policy(&limit.policy).unwrap()).values, &truth.values) < 2e-3
        );
    }
}

#[test]
fn a_gain_that_shows_late_is_found() {
    for price in [1e6, 1e12] {
        let model = model(2, [(0, 0, 0, 1.0, 1.0), (0, 1, 1, 1.0, price), (1, 0, 1, 1.0, 0.0)]);
        for method in [Method::RelativeValueIteration, Method::ValueIteration] {
            let solution = Solver::new().method(method).solve(&problem(&model, &Nominal)).unwrap();
            assert_eq!(
                (solution.converged(), solution.policy.action(0), solution.values),
                (true, Some(1), vec![0.0; 2])
            );
        }
    }
}

#[test]
fn the_slowest_leak_decides_the_gain() {
    let loops = [(1, 0, 1, 1.0, 5.0), (2, 0, 2, 1.0, 1.0)];
    let start = [
        (0, 0, 0, 1.0, 0.0),
        (0, 0, 1, 1e-12, 0.0),
        (0, 1, 0, 1.0, 9.0),
        (0, 1, 1, 1e-9, 9.0),
        (0, 1, 2, 1e-9, 9.0),
    ];
    let solution = converge(&problem(&model(3, start.into_iter().chain(loops)), &Nominal));
    assert_eq!(solution.policy.action(0), Some(1));
    assert!(distance(&solution.values, &[3.0, 5.0, 1.0]) < 1e-9);
}

#[test]
fn a_radius_that_exactly_removes_an_exit_closes_the_class() {
    let model = model(2, [(0, 0, 0, 0.7, 1.0), (0, 0, 1, 0.3, 1.0), (1, 0, 1, 1.0, 0.0)]);
    for (radius, gain) in [(0.3, 1.0), (0.299, 0.0)] {
        let set = TotalVariation::new(radius).unwrap().with_support(Support::Listed);
        assert!(distance(&converge(&problem(&model, &set)).values, &[gain, 0.0]) < 1e-9);
    }
}

#[test]
fn a_long_queue_has_its_textbook_mean_length() {
    let step =
        |s: usize| [(s, 0, s.saturating_sub(1), 0.51, s as f64), (s, 0, (s + 1).min(1999), 0.49, s as f64)];
    let solution = converge(&problem(&model(2000, (0..2000).flat_map(step)), &Nominal));
    assert!((solution.values[0] - 0.49 / 0.02).abs() < 1e-6 && solution.iterations < 20);
}

#[test]
fn the_offset_fixes_the_constant_in_the_bias() {
    let model = model(2, [(0, 0, 1, 1.0, 0.0), (1, 0, 0, 1.0, 2.0)]);
    for (offset, bias) in [(Offset::State(1), [-1.0, 0.0]), (Offset::Mean, [-0.5, 0.5])] {
        let solution = converge(&Problem::new(&model, &Nominal, Criterion::Average { offset }).unwrap());
        assert_covers(&solution, &[1.0, 1.0], 0.0);
        assert!(distance(&solution.bias.unwrap(), &bias) < 1e-9);
    }
}

#[test]
fn the_dense_solve_gives_the_closed_forms() {
    // State 0 falls into a two-state class three times in four, and otherwise ends.
    let rows = [
        (0, 0, 1, 3.0, 1.0),
        (0, 0, 3, 1.0, 1.0),
        (1, 0, 2, 1.0, 6.0),
        (2, 0, 1, 1.0, 0.0),
        (2, 0, 2, 1.0, 0.0),
    ];
    let model = model(4, rows);
    let policy = Policy::from(DecisionRule::uniform(&model));
    let exact = exact::long_run(&model, policy.rule(0).unwrap()).unwrap();
    assert!(distance(&exact.gains, &[1.5, 2.0, 2.0, 0.0]) < 1e-14);
    assert!(distance(&exact.bias, &[1.5, 8.0 / 3.0, -4.0 / 3.0, 0.0]) < 1e-14);
    assert!(distance(&exact.stationary, &[0.0, 2.75 / 12.0, 5.5 / 12.0, 1.25 / 4.0]) < 1e-14);
    assert!(
        distance(&converge(&problem(&model, &Nominal).with_policy(&policy).unwrap()).values, &exact.gains)
            < 1e-12
    );
}

#[test]
fn a_queue_whose_cheapest_service_cannot_keep_up_has_the_gain_of_a_short_one() {
    let queue = |states: usize| {
        let services = [(0, 0.1, 0.0), (1, 0.3, 50.0), (2, 0.5, 300.0)];
        let rows = (0..states).flat_map(|s| services.map(|service| (s, service))).flat_map(
            |(s, (action, rate, price))| {
                let moves = [((s + 1).min(states - 1), 0.25), (s.saturating_sub(1), rate), (s, 0.75 - rate)];
                moves.map(|(next, p)| (s, action, next, p, price + 0.1 * s as f64))
            },
        );
        model(states, rows)
    };
    // Far states are never visited, so the length of the queue does not matter.
    for set in [&Nominal as &dyn UncertaintySet, &KullbackLeibler::new(0.001).unwrap()] {
        let gains = [1000, 3000].map(|states| converge(&problem(&queue(states), set)).values[0]);
        assert!((gains[0] - gains[1]).abs() < 1e-6, "{gains:?}");
    }
    assert!((converge(&problem(&queue(500), &Nominal)).values[0] - 38.43215).abs() < 1e-5);
}

#[test]
fn the_bias_solves_the_robust_equation_whatever_the_classes() {
    for seed in 0..1000 {
        let model = random_model(seed);
        for (index, set) in every_set(&model).iter().enumerate() {
            for nature in NATURES {
                let solution = converge(&problem(&model, &**set).with_nature(nature));
                let case = format!("seed {seed}, set {index}, {nature:?}: {solution:?}");
                let (gains, bias) = (&solution.values, solution.bias.as_ref().unwrap());
                let level = |gain: f64| gains.iter().find(|other| (gain - **other).abs() < 1e-6).unwrap();
                // With a large weight on the gains nature ranks by them first. Two weights let their term cancel.
                let [once, twice] = [1e10, 2e10].map(|weight| {
                    let ranked: Vec<f64> =
                        gains.iter().zip(bias).map(|(&g, h)| weight * level(g) + h).collect();
                    action_values(&model, &**set, nature, 1.0, &ranked, 0..model.pair_count())
                });
                let size = bias.iter().fold(1.0, |size: f64, bias| size.max(bias.abs()));
                for state in 0..model.state_count() {
                    for (pair, _) in solution.policy.rule(0).unwrap().pairs(&model, state) {
                        let residual = 2.0 * once[pair] - twice[pair] - gains[state] - bias[state];
                        assert!(residual.abs() < 1e-4 * size, "{residual} in state {state} of {case}");
                    }
                }
            }
        }
    }
}
