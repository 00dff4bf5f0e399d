//! Models and policies: building, refusing and storing them.

use ndarray::array;
use rmdp_core::sets::Interval;
use rmdp_core::{DecisionRule, Model, ModelBuilder, ModelError, Objective, Policy, PolicyError};

/// A model in which `home` has one action, from `(next state, probability, reward)`.
fn build(row: &[(usize, f64, f64)]) -> Result<Model, ModelError> {
    let mut builder = ModelBuilder::new(["home", "end"], ["go", "wait"], Objective::Maximize)?;
    for &(next, probability, reward) in row {
        builder.transition(0, 0, next, probability, reward)?;
    }
    builder.build()
}

#[test]
fn malformed_rows_are_refused_with_their_cause() {
    assert!(matches!(build(&[]), Err(ModelError::Empty)));
    assert!(matches!(build(&[(5, 1.0, 0.0)]), Err(ModelError::OutOfRange { index: 5, .. })));
    assert!(matches!(build(&[(0, -0.0005, 0.0)]), Err(ModelError::Probability { .. })));
    assert!(matches!(build(&[(0, 1.0, f64::NAN)]), Err(ModelError::Cost { .. })));
    let sum = build(&[(0, 0.6, 0.0), (1, 0.6, 0.0)]).unwrap_err().to_string();
    assert!(sum.contains("state 'home', action 'go'") && sum.contains("1.2"), "{sum}");
    let model = build(&[(0, 0.5, 0.0), (1, 0.5, 0.0)]).unwrap();
    let empty = Interval::new(&model, vec![0.0; 2], vec![0.2; 2]).unwrap_err().to_string();
    assert!(empty.contains("state 'home', action 'go'") && empty.contains("0.4"), "{empty}");
}

#[test]
fn only_equal_outcomes_merge_and_zeros_stay_listed() {
    let model = build(&[(1, 0.0, 1.0), (0, 0.25, 4.0), (0, 0.5, 8.0), (0, 0.25, 8.0)]).unwrap();
    assert_eq!(model.row(0).collect::<Vec<_>>(), [(0, 0.75, -8.0), (0, 0.25, -4.0), (1, 0.0, -1.0)]);
    assert!(model.is_terminal(1));
}

#[test]
fn a_row_of_zeros_in_an_array_is_a_missing_action() {
    let p = array![[[0.0, 0.0], [0.5, 0.5]], [[0.0, 1.0], [1.0, 0.0]]];
    let model =
        Model::from_arrays(p.view(), array![[1.0, 2.0], [3.0, 4.0]].view(), Objective::Minimize).unwrap();
    assert_eq!((model.pair(0, 0), model.pair(0, 1), model.expected_cost(0)), (None, Some(0), 2.0));
    assert!(Model::from_arrays(p.view(), array![[1.0]].view(), Objective::Minimize).is_err());
}

#[test]
fn a_stored_model_keeps_its_bits_and_is_validated_on_loading() {
    let model = build(&[(0, 0.333333, 0.1), (1, 0.666666, 1e-300)]).unwrap();
    let json = serde_json::to_string(&model).unwrap();
    assert_eq!(serde_json::from_str::<Model>(&json).unwrap(), model);
    let faults = [
        ("model-1", "model-0"),
        ("targets\":[0,1]", "targets\":[0,2]"),
        ("[0.3", "[0.9"),
        ("[0,2]", "[0,9]"),
    ];
    for (good, bad) in faults {
        assert!(serde_json::from_str::<Model>(&json.replace(good, bad)).is_err(), "{bad}");
    }
}

#[test]
fn a_rule_must_use_the_actions_that_states_offer() {
    let model = build(&[(1, 1.0, 0.0)]).unwrap();
    let check = |action| DecisionRule::deterministic([action, None]).check(&model);
    assert_eq!(check(Some(0)), Ok(()));
    assert!(matches!(check(Some(1)), Err(PolicyError::Unavailable { .. })));
    assert!(matches!(check(None), Err(PolicyError::Missing { .. })));
}

#[test]
fn a_stored_policy_keeps_its_bits_and_is_validated_on_loading() {
    let mixed = DecisionRule::randomized([vec![(1, 0.3), (0, 0.7)], vec![]]).unwrap();
    let policy = Policy::TimeDependent(vec![mixed, DecisionRule::deterministic([Some(1), None])]);
    let json = serde_json::to_string(&policy).unwrap();
    assert_eq!(serde_json::from_str::<Policy>(&json).unwrap(), policy);
    assert!(serde_json::from_str::<Policy>(&json.replace("0.7", "0.9")).is_err());
}
