//! Blackwell thresholds against closed forms.

use std::ops::ControlFlow;

use rmdp_core::sets::{Contamination, Nominal};
use rmdp_core::{DecisionRule, Model, Policy, Stop, UncertaintySet};
use rmdp_planning::{Blackwell, Criterion, Problem, blackwell};

use crate::support::{distance, every_set, model, random_model};

fn check(model: &Model, set: &dyn UncertaintySet) -> Blackwell {
    blackwell(&Problem::new(model, set, Criterion::AVERAGE).unwrap(), |_| ControlFlow::Continue(())).unwrap()
}

/// Staying costs 1. Leaving is free, and the way back costs `back`.
fn detour(back: f64) -> Model {
    model(2, [(0, 0, 0, 1.0, 1.0), (0, 1, 1, 1.0, 0.0), (1, 0, 0, 1.0, back)])
}

#[test]
fn the_detour_stops_paying_at_the_discount_in_closed_form() {
    for (back, radius) in [(3.0, 0.0), (3.0, 0.2), (2.01, 0.0), (2.0001, 0.0), (7.0, 0.1)] {
        let threshold = check(&detour(back), &Contamination::new(radius).unwrap()).threshold.unwrap();
        assert!(
            (threshold - 1.0 / (back - 1.0) / (1.0 - radius)).abs() < 1e-8,
            "{back} {radius}: {threshold}"
        );
    }
    assert_eq!(check(&detour(1.5), &Nominal).threshold, Some(0.0));
}

#[test]
fn a_gain_that_shows_beyond_the_grid_has_no_threshold() {
    let late =
        |cost| check(&model(2, [(0, 0, 0, 1.0, 1.0), (0, 1, 1, 1.0, cost), (1, 0, 1, 1.0, 0.0)]), &Nominal);
    assert!((late(1e6).threshold.unwrap() - (1.0 - 1e-6)).abs() < 1e-10);
    assert_eq!((late(1e9).threshold, late(1e9).stop), (None, Stop::Converged));
}

#[test]
fn an_average_optimal_policy_need_not_stay_discount_optimal() {
    let model =
        model(3, [(0, 0, 1, 1.0, 1.0), (0, 1, 1, 1.0, 1.01), (1, 0, 1, 1.0, 1.0), (2, 0, 2, 1.0, 5.0)]);
    for (action, optimal_from) in [(0, Some(0.0)), (1, None)] {
        let policy = Policy::from(DecisionRule::deterministic([action, 0, 0].map(Some)));
        let problem =
            Problem::new(&model, &Nominal, Criterion::AVERAGE).unwrap().with_policy(&policy).unwrap();
        let given = blackwell(&problem, |_| ControlFlow::Continue(())).unwrap().given.unwrap();
        assert_eq!((given.gap.average_optimal, given.optimal_from), (true, optimal_from));
    }
}

#[test]
fn scaled_values_reach_the_gain_and_a_threshold_exists_on_random_models() {
    for seed in 0..6 {
        let model = random_model(seed);
        for (index, set) in every_set(&model).iter().enumerate() {
            let result = check(&model, &**set);
            assert!(
                result.threshold.is_some(),
                "seed {seed}, set {index}: {:?} {:?}",
                result.stop,
                result.policies
            );
            let error = distance(&result.grid.last().unwrap().scaled_values, &result.optimum.values);
            assert!(error < 1e-3, "seed {seed}, set {index}: {error}");
        }
    }
}
