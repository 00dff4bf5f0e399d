//! `--reach`, `--until` and `--total`, on models with answers in closed form.

use serde_json::{Value, json};

use crate::{COSTS, Folder, REWARDS};

const INTERVALS: &str = "state,action,next_state,lower,upper";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

/// The first state's bounds hold the truth, and are close together.
#[track_caller]
pub fn assert_encloses(result: &Value, truth: f64) {
    let [lower, value, upper] = ["lower", "value", "upper"].map(|key| number(&result[key][0]));
    assert!(lower <= truth && truth <= upper && lower <= value && value <= upper, "{truth}: {result}");
    assert!(lower == upper || upper - lower <= 1e-7 * truth.abs().max(1.0), "{result}");
}

#[test]
fn totals_are_undiscounted_and_may_be_negative() {
    let result = Folder::with_model(REWARDS, "0,a,1,1,-1").json("solve model.csv --total");
    assert_encloses(&result, -1.0);
    assert_eq!(result["value"][1], 0.0);
    let folder = Folder::with_model(REWARDS, "0,a,0,0.5,-2 0,a,1,0.5,-2");
    assert_encloses(&folder.json("solve model.csv --total"), -4.0);
}

#[test]
fn a_tie_goes_to_the_action_that_makes_progress_whatever_the_payoff_column() {
    for header in [COSTS, REWARDS] {
        let folder = Folder::with_model(header, "start,stay,start,1,0 start,go,goal,1,5");
        for (direction, truth, action) in [("--maximize", 1.0, "go"), ("--minimize", 0.0, "stay")] {
            let result = folder.json(&format!("solve model.csv --reach goal {direction}"));
            assert_encloses(&result, truth);
            assert_eq!(result["policy"][0], action);
            assert!(number(&result["lower"][0]) >= 0.0 && number(&result["upper"][0]) <= 1.0);
        }
    }
}

#[test]
fn an_endless_loop_is_infinite_in_every_kind_of_output() {
    let folder = Folder::with_model(REWARDS, "0,exit,1,1,1 0,loop,0,1,1");
    let result = folder.json("solve model.csv --until 1 --plot plot.svg");
    assert_encloses(&result, f64::INFINITY);
    assert_eq!((&result["value"], &result["policy"][0]), (&json!(["inf", 0.0]), &json!("loop")));
    assert!(folder.read("plot.svg").contains("Infinite values"));
    assert!(folder.text("solve model.csv --until 1").contains("inf  loop"));
    let compared = folder.json("compare model.csv --until 1 --set tv --radii 0,0.1 --plot plot.svg");
    assert_eq!(compared["radii"][1]["robust_policy"]["worst_case"]["overall"], "inf");
    assert!(folder.read("plot.svg").contains("infinite values not drawn"));
    assert_eq!(Folder::with_model(REWARDS, "0,a,0,1,-1").json("solve model.csv --total")["value"][0], "-inf");
}

#[test]
fn a_step_bound_counts_transitions() {
    let folder = Folder::with_model(INTERVALS, "start,a,goal,0.2,0.6 start,a,sink,0.4,0.8");
    for (options, truth) in [("0", 0.0), ("1", 0.2), ("1 --optimistic", 0.6)] {
        let command = format!("solve model.csv --reach goal --maximize --horizon {options}");
        assert_encloses(&folder.json(&command), truth);
    }
}

#[test]
fn a_slow_leak_is_followed_to_its_end_and_a_chain_needs_no_direction() {
    let rows = "start,a,goal,1e-7 start,a,sink,1e-7 start,a,start,0.9999998";
    let folder = Folder::with_model("state,action,next_state,probability", rows);
    assert_encloses(&folder.json("solve model.csv --reach goal"), 0.5);
    folder.fails(2, "solve model.csv --reach goal --set tv:0.1", &["--minimize or --maximize"]);
    folder.fails(1, "solve model.csv --total", &["cost"]);
}

#[test]
fn an_edge_vanishes_only_if_the_others_can_take_its_mass() {
    for (stay, nature, truth) in [(1.0, "", 0.0), (1.0, "--optimistic", 1.0), (0.9, "", 1.0)] {
        let folder = Folder::with_model(INTERVALS, &format!("start,a,goal,0,0.5 start,a,start,0.5,{stay}"));
        assert_encloses(&folder.json(&format!("solve model.csv --reach goal --maximize {nature}")), truth);
    }
}

#[test]
fn a_lakes_goal_is_reached_with_the_known_chance() {
    let folder = Folder::new();
    let solve = |options| folder.json(&format!("solve --reach goal --maximize {options}"));
    assert_encloses(&solve("frozenlake:4x4"), 14.0 / 17.0);
    assert!((number(&solve("frozenlake:4x4 --horizon 100")["initial_value"]) - 0.744190).abs() < 5e-7);
    assert_encloses(&solve("frozenlake:SG,slip=0.2 --horizon 1"), 0.8);
    assert_encloses(&folder.json("solve grid:3x4,slip=0 --until goal"), 5.0);
    assert_encloses(&folder.json("solve frozenlake:SH/HG --reach goal,hole --minimize"), 1.0);
}

#[test]
fn a_written_policy_attains_its_probability() {
    let folder = Folder::new();
    for horizon in ["", "--horizon 20"] {
        let problem = format!("frozenlake --reach goal --maximize --set kl:0.01 {horizon}");
        let solved = folder.json(&format!("solve {problem} --out policy.csv"));
        let evaluated = folder.json(&format!("evaluate {problem} --policy policy.csv"));
        assert!((number(&solved["initial_value"]) - number(&evaluated["initial_value"])).abs() < 2e-8);
    }
}

#[test]
fn an_action_left_open_is_the_worst_for_the_probability() {
    let folder = Folder::with_model(COSTS, "0,good,1,0.9,0 0,good,2,0.1,0 0,bad,1,0.4,0 0,bad,2,0.6,0");
    folder.write("policy.csv", &format!("state,action\n0,{}\n", rmdp::learning::UNKNOWN_ACTION));
    let command = "evaluate model.csv --policy policy.csv --reach 1 --set tv:0.05";
    assert_encloses(&folder.json(&format!("{command} --maximize")), 0.35);
    assert_encloses(&folder.json(&format!("{command} --minimize")), 0.95);
}

#[test]
fn avoided_states_end_a_play_and_support_is_listed_by_default() {
    let folder = Folder::with_model(COSTS, "0,a,1,0.25,1 0,a,2,0.75,1 1,a,2,1,1 3,a,3,1,1");
    let command = "solve model.csv --reach 2 --maximize";
    assert_encloses(&folder.json(&format!("{command} --avoid 1,3")), 0.75);
    assert_encloses(&folder.json(&format!("{command} --set tv:0.125")), 1.0);
    assert_encloses(&folder.json(&format!("{command} --set tv:0.25 --support full")), 0.5 + 0.25 * 0.75);
    let compared = folder.json("compare model.csv --reach 2 --maximize --set tv --radii 0,0.25");
    assert_eq!(compared["radii"][1]["robust_policy"]["worst_case"]["value"][0], 1.0);
}

#[test]
fn options_that_do_not_fit_a_stopping_criterion_are_named() {
    for (options, cause) in [
        ("--reach goal", "--minimize or --maximize"),
        ("--reach gaol --maximize", "'gaol'; the labels are goal, hole, init"),
        ("--reach goal --maximize --discount 0.9", "--discount"),
        ("--reach goal --maximize --rewards time", "--rewards"),
        ("--reach goal --maximize --expected-costs", "--expected-costs"),
        ("--until goal --avoid hole", "--avoid"),
        ("--until goal --total", "one criterion"),
        ("--total --horizon 3", "--horizon"),
        ("--total --method vi", "policy-iteration"),
        ("--total --set tv:0.1 --rectangular s", "--rectangular"),
    ] {
        Folder::new().fails(2, &format!("solve frozenlake {options}"), &[cause]);
    }
}

#[test]
fn natures_model_gives_the_policy_its_worst_case() {
    let rows = "0,wait,0,0.9,1 0,wait,goal,0.1,1 0,dash,goal,0.7,2 0,dash,trap,0.3,2 trap,stay,trap,1,1";
    let folder = Folder::with_model(COSTS, rows);
    for (criterion, radius, truth) in [
        ("--reach goal --maximize", 0.1, 0.6),
        ("--reach goal --maximize", 0.05, 1.0),
        ("--until goal", 0.05, 20.0),
        ("--total", 0.05, 20.0),
    ] {
        let outputs = "--out policy.csv --worst-case worst.csv";
        assert_encloses(
            &folder.json(&format!("solve model.csv {criterion} --set tv:{radius} {outputs}")),
            truth,
        );
        let exported = folder.json(&format!("evaluate worst.csv {criterion} --policy policy.csv"));
        assert!((number(&exported["value"][0]) - truth).abs() < 1e-8, "{criterion}: {exported}");
    }
}

#[test]
fn a_total_that_was_cut_short_has_no_value() {
    let folder = Folder::with_model(COSTS, "0,a,1,0.5,1 0,a,end,0.5,1 1,a,0,1,1");
    let output = folder.exits(3, "solve model.csv --total --max-iterations 1 --json");
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&result["value"], &result["error_bound"]), (&json!([null, null, 0.0]), &Value::Null));
}
