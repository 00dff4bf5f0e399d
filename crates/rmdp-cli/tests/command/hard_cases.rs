//! Small models with answers in closed form, of kinds that solvers often get wrong.

use serde_json::json;

use crate::{COSTS, Folder, REWARDS, assert_values};

#[test]
fn separate_loops_keep_their_own_values() {
    let folder = Folder::with_model(REWARDS, "0,a,0,1,1 1,a,1,1,1.001");
    assert_values(&folder.json("solve model.csv --discount 0.9"), &[10.0, 10.01]);
}

#[test]
fn values_with_no_spread_are_summed_to_the_end() {
    assert_values(&Folder::with_model(REWARDS, "0,a,0,1,1").json("solve model.csv --discount 0.9"), &[10.0]);
}

#[test]
fn a_missing_action_is_not_a_free_one() {
    let folder = Folder::with_model(REWARDS, "0,a,0,1,-1 1,a,0,1,0 1,b,1,1,1");
    assert_values(&folder.json("solve model.csv --discount 0.9"), &[-10.0, 10.0]);
}

#[test]
fn a_ring_of_a_million_states_is_solved_on_full_support() {
    const STATES: usize = 1_000_000;
    let rows: String = (0..STATES).map(|state| format!("{state},0,{},1,1 ", (state + 1) % STATES)).collect();
    let result = Folder::with_model(REWARDS, &rows).json("solve model.csv --discount 0.9 --set tv:0.1");
    assert_values(&result, &vec![10.0; STATES]);
}

#[test]
fn nature_reaches_a_successor_listed_with_probability_zero() {
    let folder = Folder::with_model(REWARDS, "0,a,0,1,1 0,a,1,0,1");
    for set in ["tv:0.1", "l1:0.2"] {
        let result = folder.json(&format!("solve model.csv --discount 0.9 --set {set} --support listed"));
        assert_values(&result, &[1.0 / 0.19, 0.0]);
        assert_eq!(result["policy"], json!(["a", null]));
    }
}

#[test]
fn a_helpful_nature_favours_the_gamble_unless_costs_are_averaged() {
    let folder = Folder::with_model(COSTS, "0,sure,1,1,1 0,gamble,1,0.5,0 0,gamble,2,0.5,3");
    let command = "solve model.csv --discount 0.9 --set tv:0.3 --support listed --optimistic";
    let result = folder.json(command);
    assert_values(&result, &[0.6, 0.0, 0.0]);
    assert_eq!(result["policy"][0], "gamble");
    assert_values(&folder.json(&format!("{command} --expected-costs")), &[1.0, 0.0, 0.0]);
}

#[test]
fn a_horizon_is_undiscounted_unless_a_discount_is_given() {
    let folder = Folder::with_model(REWARDS, "0,a,0,1,2");
    assert_values(&folder.json("solve model.csv --horizon 3"), &[6.0]);
    assert_values(&folder.json("solve model.csv --horizon 3 --discount 0.5"), &[3.5]);
}

#[test]
fn the_best_action_depends_on_the_steps_left() {
    let folder = Folder::with_model(REWARDS, "0,route,1,1,0 1,route,2,1,1 0,gamble,2,0.5,1 0,gamble,3,0.5,0");
    for (horizon, action, value) in [(1, "gamble", 0.5), (2, "route", 1.0)] {
        let result = folder.json(&format!("solve model.csv --horizon {horizon}"));
        assert_values(&result, &[value, 1.0, 0.0, 0.0]);
        assert_eq!(result["policy"][0], action);
    }
}

#[test]
fn a_lake_is_crossed_in_time_with_the_known_chance() {
    let chance = |command| Folder::new().json(command)["initial_value"].as_f64().unwrap();
    assert!((chance("solve frozenlake:4x4 --horizon 100") - 0.744190).abs() < 5e-7);
    assert!((chance("solve frozenlake:SG,slip=0.2 --horizon 1") - 0.8).abs() < 1e-12);
}

#[test]
fn coordinates_set_the_price_of_moving_mass_between_named_states() {
    let folder = Folder::with_model(COSTS, "start,go,near,1,0 start,go,far,0,1");
    let command = "solve model.csv --horizon 1 --set wasserstein:1";
    folder.fails(2, command, &["--coordinates"]);
    folder.write("points.csv", "state,x,y\nstart,9,9\nnear,0,0\nfar,3,4\n");
    assert_values(&folder.json(&format!("{command} --coordinates points.csv")), &[0.2, 0.0, 0.0]);
}

#[test]
fn a_file_is_solved_with_its_own_set_unless_another_is_named() {
    let folder = Folder::with_model(&format!("{COSTS},tv_radius"), "0,a,1,0.5,0,0.2 0,a,2,0.5,1,0.2");
    for (set, value) in [("", 0.7), ("--set nominal", 0.5), ("--set tv:0.1", 0.6)] {
        assert_values(&folder.json(&format!("solve model.csv --horizon 1 {set}")), &[value, 0.0, 0.0]);
    }
}
