//! `fit` and `simulate`, and evaluating what they lead to.

use serde_json::json;

use super::*;

const LOG: &str = "state,action,next_state,cost,terminated";

fn with_log(header: &str, rows: &str) -> Folder {
    let folder = Folder::new();
    folder.write("log.csv", &format!("{header}\n{}\n", rows.trim().replace(' ', "\n")));
    folder
}

#[test]
fn fifty_thousand_visits_a_pair_promise_within_15_percent_of_the_truth() {
    let folder = Folder::new();
    // One-step episodes start uniformly, so the 15 pairs share the steps evenly.
    folder.text("simulate small.csv --samples 750000 --horizon 1 --out log.csv");
    let best = values(&folder.json("solve small.csv --discount 0.9"));
    for options in ["", "--set interval", "--successors small.csv"] {
        folder.text(&format!("fit log.csv {options} --out fitted.csv"));
        let promise = values(&folder.json("solve fitted.csv --discount 0.9 --out policy.csv"));
        let actual = values(&folder.json("evaluate small.csv --policy policy.csv --discount 0.9"));
        for ((promise, actual), best) in promise.iter().zip(actual).zip(&best) {
            println!("{options}: {:.4}", promise / best);
            assert!(actual <= *promise && *promise <= 1.15 * best);
        }
    }
}

#[test]
fn a_state_never_left_pays_the_worst_for_ever_and_a_flagged_one_nothing() {
    let folder = with_log(LOG, "a,go,b,1,false a,stop,c,4,TRUE");
    let fit = folder.json("fit log.csv --out fitted.csv");
    assert_eq!((&fit["never_left"], &fit["terminal"]), (&json!(["b"]), &json!(["c"])));
    let result = folder.json("solve fitted.csv --discount 0.5");
    assert_values(&result, &[8.0, 8.0, 0.0]);
    assert_eq!(result["policy"][1], "(unknown)");
}

#[test]
fn a_state_never_left_earns_nothing_where_all_rewards_are_positive() {
    let folder = with_log("state,action,next_state,reward", "a,go,a,3 a,go,b,2");
    folder.text("fit log.csv --out fitted.csv");
    assert_values(&folder.json("solve fitted.csv --discount 0.5"), &[2.0, 0.0]);
}

#[test]
fn a_state_flagged_only_sometimes_keeps_its_value() {
    let folder = with_log(LOG, &"a,go,a,1,0 a,go,a,1,1 ".repeat(5000));
    let radius = folder.json("fit log.csv --out fitted.csv")["pairs"][0]["radius"].as_f64().unwrap();
    assert!((radius - ((2.0 * 4.0 * 1e4 * 10_001.0 / 0.05f64).ln() / 2e4).sqrt()).abs() < 1e-12);
    assert_values(
        &folder.json("solve fitted.csv --discount 0.9"),
        &[1.0 / (1.0 - 0.9 * (0.5 + radius)), 0.0],
    );
}

#[test]
fn equal_costs_still_get_a_margin_and_one_successor_no_radius() {
    let folder = with_log(LOG, &"0,go,0.0,1,0 ".repeat(1000));
    let pair = &folder.json("fit log.csv --cost-range -1,9")["pairs"][0];
    let margin = 7.0 * 10.0 * (2.0 * 4.0 * 1000.0 * 1001.0 / 0.05f64).ln() / (3.0 * 999.0);
    assert_eq!((&pair["visits"], &pair["radius"]), (&json!(1000), &json!(0.0)));
    assert!((pair["bound"].as_f64().unwrap() - 1.0 - margin).abs() < 1e-12);
}

#[test]
fn the_placeholder_is_evaluated_as_the_worst_action_under_every_criterion() {
    // In b the cheap action leads to the dear state, and is the worst unless it is the last.
    let rows = "a,stay,a,1,5 a,go,b,1,4 b,cheap,a,1,1 b,dear,b,1,2 c,wait,c,0.5,0 c,wait,b,0.5,0";
    let folder = Folder::with_model(COSTS, rows);
    folder.write("open.csv", "state,action\na,go\nb,(unknown)\nc,wait\n");
    folder.write("worst.csv", "state,action\na,go\nb,cheap\nc,wait\n");
    for options in ["--discount 0.9", "--discount 0.9 --set tv:0.1", "--average"] {
        let [open, worst] = ["open", "worst"]
            .map(|policy| folder.json(&format!("evaluate model.csv --policy {policy}.csv {options}")));
        assert_values(&open, &values(&worst));
        assert_eq!(open["policy"], worst["policy"]);
    }
    assert_values(&folder.json("evaluate model.csv --policy open.csv --horizon 2"), &[6.0, 5.0, 1.0]);
    folder.write(
        "timed.csv",
        "state,action,step\na,stay,0\nb,(unknown),0\nc,wait,0\na,stay,1\nb,cheap,1\nc,wait,1\n",
    );
    assert_values(&folder.json("evaluate model.csv --policy timed.csv --horizon 2"), &[10.0, 6.0, 0.5]);
}

#[test]
fn a_log_that_contradicts_an_option_or_is_ambiguous_is_refused() {
    let folder = with_log(LOG, "a,go,a,1,0 a,go,b,7,maybe");
    folder.fails(1, "fit log.csv", &["line 3", "'maybe'"]);
    folder.fails(1, "fit log.csv --cost-range 2,9", &["line 2", "range of payoffs, 2 to 9"]);
    folder.fails(2, "fit log.csv --confidence 95", &["confidence"]);
    folder.write("log.csv", "state,action,next_state,cost\na,go,b,1\n");
    folder.write("possible.csv", "state,next_state\na,a\n");
    folder.fails(1, "fit log.csv --successors possible.csv", &["'b'", "not a listed successor"]);
    folder.write("log.csv", "state,action,next_state,cost,done\na,go,b,1,1\n");
    folder.fails(1, "fit log.csv", &["'done'", "terminated"]);
}

#[test]
fn a_simulated_log_follows_the_policy_and_flags_only_true_ends() {
    let folder = Folder::with_model(REWARDS, "a,stay,a,1,2 a,go,b,1,3");
    let log = |action: &str| {
        folder.write("policy.csv", &format!("state,action\na,{action}\n"));
        folder.text("simulate model.csv --policy policy.csv --episodes 2 --horizon 2 --out -")
    };
    assert_eq!(log("go"), "state,action,next_state,reward,terminated,episode\na,go,b,3,1,0\na,go,b,3,1,1\n");
    assert!(
        log("stay").ends_with("episode\na,stay,a,2,0,0\na,stay,a,2,0,0\na,stay,a,2,0,1\na,stay,a,2,0,1\n")
    );
    folder.fails(2, "simulate model.csv --episodes 2 --out log.csv", &["--samples"]);
}

#[test]
fn a_fitted_set_covers_unseen_successors_under_reachability_too() {
    let folder = Folder::new();
    folder.write("log.csv", "state,action,next_state,cost\na,go,g,1\nb,go,pit,1\n");
    folder.text("fit log.csv --out fitted.csv");
    assert_eq!(folder.json("solve fitted.csv --reach g --maximize")["value"][0], 0.0);
}

#[test]
fn a_short_log_is_called_short_and_its_plain_estimate_pays_the_mean() {
    let folder = with_log(LOG, "a,go,a,1,0 a,go,a,2,0 a,go,end,6,1");
    assert!(folder.text("fit log.csv --plain plain.csv").contains("The log is short"));
    // Three steps of mean cost 3 are expected.
    assert_values(&folder.json("solve plain.csv --total"), &[9.0, 0.0]);
}

#[test]
fn a_model_and_a_log_are_not_taken_for_each_other() {
    let folder = with_log(LOG, "a,go,a,1,0");
    folder.fails(1, "fit small.csv", &["is a model"]);
    folder.fails(1, "solve log.csv --discount 0.9", &["`fit`"]);
    let propensities = with_log("state,action,next_state,cost,probability", "a,go,a,1,0.5 a,go,a,1,0.5");
    assert_eq!(propensities.json("fit log.csv")["samples"], 2);
}

#[test]
fn a_wide_cost_range_leaves_the_mean_whole() {
    let folder = with_log(LOG, "a,go,a,0.25,0");
    let report = folder.json("fit log.csv --cost-range 0,1e30 --plain plain.csv");
    assert_eq!(report["pairs"][0]["mean"], 0.25);
    assert_eq!(values(&folder.json("solve plain.csv --discount 0")), [0.25]);
}

#[test]
fn an_action_typed_in_two_ways_is_refused() {
    with_log(LOG, "a,run,a,1,0 a,RUN,a,1,0").fails(1, "fit log.csv", &["'run' and 'RUN'"]);
}
