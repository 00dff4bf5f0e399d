//! `blackwell` and `compare`.

use serde_json::json;

use crate::{COSTS, Folder, REWARDS};

#[test]
fn the_threshold_is_the_same_for_costs_and_for_rewards() {
    for (back, set, truth) in
        [(3.0, "nominal", 0.5), (3.0, "contamination:0.2", 0.625), (2.01, "nominal", 1.0 / 1.01)]
    {
        for (header, sign) in [(COSTS, ""), (REWARDS, "-")] {
            let folder = Folder::with_model(
                header,
                &format!("0,stay,0,1,{sign}1 0,leave,1,1,0 1,back,0,1,{sign}{back}"),
            );
            folder.write("policy.csv", "state,action\n0,leave\n1,back\n");
            let result = folder.json(&format!("blackwell model.csv --set {set} --policy policy.csv"));
            assert!((result["threshold"].as_f64().unwrap() - truth).abs() < 1e-8, "{result}");
            assert_eq!(result["given_policy"]["average_optimal"], false);
        }
    }
}

#[test]
fn a_threshold_beyond_the_grid_is_said_to_be_missing() {
    let folder = Folder::with_model(COSTS, "0,stay,0,1,1 0,leave,1,1,1e9");
    assert!(String::from_utf8(folder.exits(3, "blackwell model.csv").stdout).unwrap().contains("NOT FOUND"));
}

#[test]
fn a_comparison_prices_the_sure_reward_against_the_gamble() {
    let folder = Folder::with_model(REWARDS, "0,sure,1,1,0.4 0,gamble,1,0.5,0 0,gamble,2,0.5,1");
    let result = folder.json("compare model.csv --discount 0.9 --set tv --radii 0,0.2 --support listed");
    assert_eq!([0, 1].map(|row| &result["radii"][row]["differing"]), [&json!([]), &json!(["0"])]);
    for (policy, worst, nominal) in [("robust_policy", 0.4, 0.4), ("nominal_policy", 0.3, 0.5)] {
        for (case, truth) in [("worst_case", worst), ("nominal", nominal)] {
            assert!(
                (result["radii"][1][policy][case]["overall"].as_f64().unwrap() - truth / 3.0).abs() < 1e-7
            );
        }
    }
}

#[test]
fn a_comparison_exits_3_if_a_solve_falls_short_and_2_for_a_bad_radius() {
    let folder = Folder::new();
    folder.exits(3, "compare garnet.csv --discount 0.9 --set tv --radii 0,0.1 --max-iterations 1");
    folder.fails(2, "compare absent.csv --average --set tv --radii 0,-0.1", &["-0.1"]);
    folder.fails(2, "compare absent.csv --average --set tv:0.1 --radii 0", &["--set"]);
}
