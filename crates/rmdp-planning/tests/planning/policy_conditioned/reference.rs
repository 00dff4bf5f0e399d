//! Instances solved by enumerating every history-dependent policy, each against a conic program.

use rmdp_core::{DecisionRule, ModelBuilder, Objective};
use rmdp_planning::Stop;
use rmdp_planning::policy_conditioned::{Error, Method, Slack, Solver, Statistics};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Beliefs, Case, Problem, assert_close, rng};

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn assert_matches(found: &[f64], expected: &Value, tolerance: f64) {
    let expected: Vec<f64> = read(expected);
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(&found, expected)| assert_close(found, expected, tolerance));
}

fn instances() -> Vec<(Value, Case)> {
    let instances: Vec<Value> = serde_json::from_str(include_str!("reference.json")).unwrap();
    instances.into_iter().map(|instance| (instance.clone(), case(&instance))).collect()
}

fn case(instance: &Value) -> Case {
    let [states, actions, horizon] =
        ["states", "actions", "horizon"].map(|key| read::<usize>(&instance[key]));
    let mut builder = ModelBuilder::new(states, actions, Objective::Maximize).unwrap();
    let mut features = Vec::new();
    for (s, a, next) in
        (0..states * actions * states).map(|i| (i / states / actions, i / states % actions, i % states))
    {
        if instance["support"][s][a][next] == 1 {
            builder.normalize().transition(s, a, next, 1.0, read(&instance["reward"][s][a][next])).unwrap();
            features.extend(read::<Vec<f64>>(&instance["features"][s][a][next]));
        }
    }
    let rows = read::<Vec<Vec<f64>>>(&instance["reference_policy"]).into_iter();
    let (mean, beta): (Vec<f64>, f64) = (read(&instance["kappa_hat"]), read(&instance["beta"]));
    let slack = match instance["slack_norm"].as_str() {
        _ if beta == 0.0 => Slack::Exact,
        Some("l2") => Slack::Ball(beta),
        _ => Slack::Box(vec![beta; mean.len()]),
    };
    Case {
        model: builder.build().unwrap(),
        features,
        start: read(&instance["initial"]),
        reference: DecisionRule::randomized(rows.map(|row| row.into_iter().enumerate().collect())).unwrap(),
        horizon,
        statistics: Statistics { mean, slack },
        lambda: read(&instance["lambda"]),
        beliefs: Beliefs::Automatic,
    }
}

#[test]
fn the_game_matches_at_given_multipliers() {
    for (instance, case) in instances() {
        for point in instance["at_omega"].as_array().unwrap() {
            let dual = case.dual(&read::<Vec<f64>>(&point["omega"]));
            assert_close(dual.game_value, read(&point["game_value"]), 1e-8);
            assert_close(dual.value, read(&point["dual_value"]), 1e-8);
            assert_close(dual.expected_return, read(&point["return"]), 1e-8);
            assert_matches(&dual.features, &point["kappa"], 1e-8);
        }
    }
}

#[test]
fn every_seed_finds_the_global_optimum_its_policy_and_its_worst_case() {
    for (instance, case) in instances() {
        let (optimum, setting) = (&instance["optimum"], case.setting());
        let problem = Problem::new(&setting, case.statistics.clone(), case.lambda, case.beliefs).unwrap();
        for seed in 0..20 {
            let solution = Solver::new().solve(&problem, &mut rng(seed)).unwrap();
            assert_eq!((solution.stop, solution.worst_case.stop), (Stop::Converged, Stop::Converged));
            assert_close(solution.value, read(&optimum["value"]), 1e-5);
            assert_close(solution.worst_case.bound, read(&optimum["worst_case_return"]), 1e-5);
            assert_matches(&solution.multipliers, &optimum["omega"], 1e-2);
            let kappa = solution.residual.iter().zip(&case.statistics.mean).map(|(r, mean)| r + mean);
            assert_matches(&kappa.collect::<Vec<_>>(), &optimum["kappa"], 1e-3);
            for (history, action) in optimum["policy"].as_object().unwrap() {
                let (mut tracker, mut chosen) = (solution.policy.start(), None);
                for state in history.split(' ').step_by(2) {
                    chosen = tracker.act(state.parse().unwrap(), &mut rng(0));
                }
                assert_eq!(chosen, Some(read(action)), "after {history}");
            }
        }
    }
}

#[test]
fn the_published_gradient_step_ends_on_the_lower_peak() {
    let (instance, case) = instances().pop().unwrap();
    let solution = case.solve_with(Solver::new().method(Method::GradientStep { step: 0.05 })).unwrap();
    assert_close(solution.value, read(&instance["lower_local_maximum"]["value"]), 1e-5);
    assert_matches(&solution.multipliers, &instance["lower_local_maximum"]["omega"], 1e-2);
}

#[test]
fn unattainable_statistics_are_an_error_and_barely_attainable_ones_are_not() {
    let (instance, mut case) = instances().remove(0);
    case.statistics.mean = read(&instance["infeasible_kappa_hat"]);
    assert!(matches!(case.solve_with(Solver::new()), Err(Error::EmptySet { .. })));
    // The attainable statistics run from 0 to 2.
    for (mean, attainable) in [(-1e-4, false), (0.0, true), (2.0, true), (2.0001, false)] {
        case.statistics = Statistics { mean: vec![mean], slack: Slack::Exact };
        match case.solve_with(Solver::new()) {
            Ok(solution) => assert!(attainable && solution.residual[0].abs() < 1e-5),
            Err(error) => assert!(!attainable && matches!(error, Error::EmptySet { .. })),
        }
    }
}
