//! The outer loop, the worst case and the policy that comes out.

use std::ops::ControlFlow;

use rmdp_core::simulator::{Episodes, Sampler};
use rmdp_core::{Model, Objective, Stop};
use rmdp_planning::policy_conditioned::BeliefPolicy;

use super::{Beliefs, Case, Error, Slack, Solver, assert_close, rng};

#[test]
fn the_objective_bounds_the_worst_case_which_bounds_the_truth() {
    for seed in 0..24 {
        let (dimension, horizon) = (1 + seed as usize % 4, 4);
        let mut case = Case::random(seed, 4, 3, dimension, horizon);
        case.beliefs = if seed < 12 { Beliefs::Exact } else { Beliefs::Grid(7) };
        case.statistics.slack =
            [Slack::Exact, Slack::Box(vec![0.05; dimension]), Slack::Ball(0.05)][seed as usize % 3].clone();
        let solution = case.solve();
        let worst = solution.worst_case;
        assert_eq!((solution.stop, worst.stop), (Stop::Converged, Stop::Converged), "seed {seed}");
        assert!(solution.value <= worst.bound && worst.support_only <= worst.bound);
        assert!(worst.bound <= solution.policy.expected_return(&case.model, &case.start).unwrap());
        assert!(worst.bound - solution.value <= 2.0 * horizon as f64 * 3.0_f64.ln() / case.lambda);
        let allowed = if seed % 3 == 0 { 0.0 } else { 0.05 };
        assert!(solution.residual.iter().all(|r| r.abs() <= allowed + 1e-5));
        let again = case.with_problem(|problem| Solver::new().worst_case(problem, &solution.policy));
        assert_close(again.unwrap().bound, worst.bound, 1e-5);
    }
}

#[test]
fn the_optimum_never_rises_with_the_slack_nor_falls_with_lambda() {
    for mut case in (0..5).map(|seed| Case::random(seed, 3, 2, 2, 3)) {
        let by_lambda = [0.3, 1.0, 5.0, 50.0].map(|lambda| Case { lambda, ..case.clone() }.solve().value);
        assert!(by_lambda.is_sorted(), "{by_lambda:?}");
        let nested =
            [Slack::Exact, Slack::Ball(0.1), Slack::Box(vec![0.1; 2]), Slack::Ball(0.3), Slack::Ball(9.0)];
        let by_slack = nested.map(|slack| {
            case.statistics.slack = slack;
            case.solve().value
        });
        assert!(by_slack.is_sorted_by(|a, b| a + 1e-9 >= *b), "{by_slack:?}");
        let unconstrained = case.solve();
        assert_eq!(unconstrained.multipliers, [0.0; 2]);
        assert_eq!(unconstrained.worst_case.bound, unconstrained.worst_case.support_only);
    }
}

#[test]
fn costs_give_the_same_policy_and_opposite_values() {
    let mut case = Case::random(0, 3, 2, 2, 3);
    let (rewards, mut parts) = (case.solve(), case.model.into_parts());
    parts.objective = Objective::Minimize;
    case.model = Model::try_from(parts).unwrap();
    let costs = case.solve();
    assert_eq!((costs.value, costs.worst_case.bound), (-rewards.value, -rewards.worst_case.bound));
    assert_eq!(costs.policy, rewards.policy);
}

#[test]
fn the_units_of_a_feature_change_nothing() {
    let mut case = Case::random(0, 3, 2, 2, 3);
    let plain = case.solve();
    for values in [&mut case.features, &mut case.statistics.mean] {
        values.iter_mut().zip([1e-8, 1e9].iter().cycle()).for_each(|(x, unit)| *x *= unit);
    }
    let rescaled = case.solve();
    assert_close(rescaled.value, plain.value, 1e-8);
    assert_close(rescaled.worst_case.bound, plain.worst_case.bound, 1e-5);
}

#[test]
fn an_interrupted_run_returns_valid_bounds() {
    let (case, mut calls) = (Case::random(0, 4, 3, 2, 4), 0);
    let solver = Solver::new().observer(|_| {
        calls += 1;
        if calls == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let solution = case.solve_with(solver).unwrap();
    assert_eq!((calls, solution.stop), (3, Stop::Interrupted));
    let full = case.with_problem(|problem| Solver::new().worst_case(problem, &solution.policy)).unwrap();
    assert!(solution.value <= solution.worst_case.bound && solution.worst_case.bound <= full.bound);
}

#[test]
fn simulated_episodes_average_the_exact_return() {
    for beliefs in [Beliefs::Exact, Beliefs::Grid(2)] {
        let mut case = Case { beliefs, ..Case::random(3, 4, 3, 2, 5) };
        case.model = case.model.with_start(0.into()).unwrap();
        let policy = case.dual(&[4.0, -6.0]).policy;
        let (mut simulator, mut rng) = (Episodes::new(Sampler::new(&case.model)), rng(0));
        let returns: Vec<f64> = (0..40_000).map(|_| policy.run(&mut simulator, &mut rng).unwrap()).collect();
        let mean = returns.iter().sum::<f64>() / 4e4;
        let standard_error = returns.iter().map(|x| (x - mean).powi(2)).sum::<f64>().sqrt() / 4e4;
        assert_close(mean, policy.expected_return(&case.model, &case.start).unwrap(), 4.0 * standard_error);
    }
}

#[test]
fn a_saved_policy_loads_unchanged_and_a_damaged_one_is_refused() {
    let policy = Case::random(0, 3, 2, 2, 3).dual(&[1.0, 1.0]).policy;
    let text = serde_json::to_string(&policy).unwrap();
    assert_eq!(serde_json::from_str::<BeliefPolicy>(&text).unwrap(), policy);
    for (from, to) in [("policy-1", "policy-2"), ("\"choices\":[[", "\"choices\":[[0,"), ("[[1.0]", "[[]")] {
        assert!(serde_json::from_str::<BeliefPolicy>(&text.replace(from, to)).is_err(), "{to}");
    }
    let other =
        Case::random(1, 3, 2, 2, 3).with_problem(|problem| Solver::new().worst_case(problem, &policy));
    assert!(matches!(other, Err(Error::Mismatch(_))));
}
