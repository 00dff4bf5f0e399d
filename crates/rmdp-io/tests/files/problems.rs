use rmdp_core::DecisionRule;
use rmdp_io::{Columns, Error, FeatureFile, Trajectories, read_features, read_problem, read_trajectories};

use crate::{assert_refused, with_file};

const TRANSITIONS: &str = "state,action,next_state,cost,feature_a,Feature B\n\
    1,go,2,5,3,30\n0,go,1,4,2,20\n0,go,0,6,1,10\n0,rest,0,7,0,0\n";

const PROBLEM: &str = r#"{"states": 2, "actions": 1, "horizon": 3, "initial": [1, 0], "name": "ignored",
    "reference_policy": [[1], [1]], "support": [[[1, 1]], [[0, 1]]], "reward": [[[1, 2]], [[null, 3]]],
    "features": [[[[4], [5]]], [[null, [6]]]], "kappa_hat": [15], "beta": 0.5, "slack_norm": "l2"}"#;

fn features(text: &str) -> Result<FeatureFile, Error> {
    with_file(text, |path| read_features(path))
}

fn trajectories(log: &str, horizon: Option<usize>) -> Result<Trajectories, Error> {
    let model = features(TRANSITIONS).unwrap().model;
    let go = DecisionRule::deterministic([Some(0), Some(0), None]);
    with_file(log.replace(' ', "\n"), |path| {
        read_trajectories(path, &Columns::default(), &model, &go, horizon)
    })
}

#[test]
fn features_follow_the_models_order_whatever_the_files() {
    let file = features(&format!("{TRANSITIONS}0,go,1,4,2,20\n")).unwrap();
    assert_eq!(file.feature_names, ["feature_a", "Feature B"]);
    assert_eq!(file.features, [1.0, 10.0, 2.0, 20.0, 0.0, 0.0, 3.0, 30.0]);
    assert_eq!(file.model.row(0).collect::<Vec<_>>(), [(0, 0.5, 6.0), (1, 0.5, 4.0)]);
}

#[test]
fn missing_or_conflicting_features_are_refused() {
    assert_refused(features("state,action,next_state,cost\n0,a,0,1"), Some(1), "'feature'");
    assert_refused(features(&format!("{TRANSITIONS}0,go,1,4,2,21")), Some(6), "line 3 lists the same");
    assert_refused(features(&TRANSITIONS.replace("Feature B", "Feature A")), Some(1), "has both");
}

#[test]
fn a_problem_is_read_only_on_its_support() {
    let problem = with_file(PROBLEM, |path| read_problem(path)).unwrap();
    assert_eq!(problem.transitions.features, [4.0, 5.0, 6.0]);
    assert_eq!(problem.transitions.model.row(1).collect::<Vec<_>>(), [(1, 1.0, -3.0)]);
    assert_eq!((problem.lambda, problem.beta, problem.euclidean), (None, Some(0.5), true));
}

#[test]
fn a_bad_problem_is_refused_with_its_field_and_index() {
    for (good, bad, cause) in [
        ("[[0, 1]]]", "[[0, 0]]]", "support[1][0] allows no next state"),
        ("[[0, 1]]]", "[[0, 2]]]", "support[1][0][1] must be 0 or 1"),
        ("[null, 3]", "[null, \"x\"]", "reward[1][0][1] must be a finite number"),
        ("[6]", "[6, 7]", "features[1][0][1] has length 2, and needs 1"),
        ("[[1], [1]]", "[[1], [0.5]]", "reference_policy[1] sums to 0.5"),
        ("[1, 0]", "[2, -1]", "initial[1] must be a probability"),
        ("\"states\": 2", "\"states\": 4000000000", "initial has length 2"),
        ("\"horizon\": 3", "\"steps\": 3", "'horizon' is missing"),
        ("\"beta\"", "\"lambda\": 0, \"beta\"", "lambda must be a positive number"),
        ("l2", "l1", "slack_norm must be"),
        ("[15]", "[NaN]", "line 3"),
    ] {
        assert_refused(with_file(PROBLEM.replace(good, bad), |path| read_problem(path)), None, cause);
    }
}

#[test]
fn episodes_go_by_their_column_or_else_by_the_horizon() {
    let expected = [vec![(0, 0, 0), (0, 0, 1)], vec![(1, 0, 2)], vec![(0, 0, 1), (1, 0, 2)]];
    let mixed = "episode,state,action,next_state,cost a,0,go,0,0 b,1,go,2,0 c,0,go,1,0 a,0,go,1,0 c,1,go,2,0";
    assert_eq!(
        trajectories(mixed, None).unwrap(),
        Trajectories { episodes: expected.to_vec(), horizon: 2, ignored_columns: vec![] }
    );
    assert_refused(trajectories(mixed, Some(1)), Some(5), "more steps than the horizon");
    let plain = "state,action,next_state,cost 0,go,0,0 0,go,1,0 1,go,2,0 0,go,1,0 1,go,2,0";
    assert_eq!(trajectories(plain, Some(2)).unwrap().episodes, expected);
}

#[test]
fn an_impossible_log_is_refused_at_its_line() {
    for (row, cause) in [
        ("0,go,2,0,0", "outside the support"),
        ("0,rest,0,0,0", "reference policy never takes"),
        ("0,go,9,0,0", "no state '9'"),
        ("0,go,1,0,1", "marked terminated"),
        ("1,go,2,0,0", "line 2 led to '0'"),
        ("0,go,1,0,0", "stops after 2 of 3 steps"),
    ] {
        let log = format!("state,action,next_state,cost,terminated 0,go,0,0,0 {row}");
        assert_refused(trajectories(&log, Some(3)), Some(3), cause);
    }
}
