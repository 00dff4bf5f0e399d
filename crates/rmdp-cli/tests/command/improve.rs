//! `improve`, and the options that `fit` shares with it.

use serde_json::json;

use super::*;

const LOG: &str = "state,action,next_state,cost";

/// A folder with the inventory's rule of ordering up to 6, and any amount one step in five, and a log of it.
fn inventory(rows: usize) -> Folder {
    let folder = Folder::new();
    let rule = (0..17_usize).flat_map(|stock| {
        let orders = (17 - stock).min(9);
        let share =
            move |order| 0.2 / orders as f64 + 0.8 * f64::from(order == 6_usize.saturating_sub(stock));
        (0..orders).map(move |order| format!("{stock},{order},{}\n", share(order)))
    });
    folder.write("rule.csv", &format!("state,action,probability\n{}", rule.collect::<String>()));
    folder.text(&format!("simulate inventory --policy rule.csv --samples {rows} --horizon 50 --out log.csv"));
    folder
}

fn number(result: &Value, key: &str) -> f64 {
    result[key].as_f64().unwrap()
}

fn true_cost(folder: &Folder, policy: &str) -> f64 {
    number(&folder.json(&format!("evaluate inventory --policy {policy} --discount 0.95")), "initial_value")
}

#[test]
fn a_long_log_gives_a_policy_that_can_be_deployed_with_figures_that_hold() {
    let folder = inventory(30_000);
    let found = folder.json(
        "improve log.csv --discount 0.95 --baseline rule.csv --known-payoffs --out new.csv --plot new.svg",
    );
    let (cost, [low, high]) =
        (true_cost(&folder, "new.csv"), [0, 1].map(|end| found["interval"][end].as_f64().unwrap()));
    assert!(
        found["better"] == true
            && cost < 200.0
            && low < cost
            && cost < high
            && cost < number(&found, "guarantee")
    );
    assert!((number(&found, "baseline_estimate") - 725.0).abs() < 50.0);
    assert_eq!(
        (&found["departures"][0]["state"], &found["departures"][0]["action"]),
        (&json!("0"), &json!("8"))
    );
    assert_eq!((&found["initial"], &found["episodes"]), (&json!([["0", 1.0]]), &json!(600)));
    assert!(folder.read("new.svg").contains("0: 8 ("));

    let again =
        folder.json("improve log.csv --discount 0.95 --baseline rule.csv --known-payoffs --threads 1");
    assert_eq!(again, found);
    let judged = folder.json("improve log.csv --discount 0.95 --policy rule.csv");
    assert!(judged["judged_samples"] == 30_000 && (number(&judged, "estimate") - 725.0).abs() < 40.0);
}

#[test]
fn a_very_short_log_keeps_the_baseline_and_gives_no_interval() {
    let folder = inventory(4);
    let found = folder.json("improve log.csv --discount 0.95 --baseline rule.csv --out new.csv");
    assert!(
        found["better"] == false
            && found["estimate"].is_null()
            && found["interval"].is_null()
            && found["withheld"].is_string()
    );
    assert!((true_cost(&folder, "new.csv") - true_cost(&folder, "rule.csv")).abs() < 1e-6);
    assert!(folder.text("improve log.csv --discount 0.95").contains("none, since"));
}

#[test]
fn counts_of_rewards_take_a_start_and_terminal_values() {
    let folder = Folder::new();
    folder.write("log.csv", "state,action,next_state,reward,count\na,stay,a,1,5e7\na,stay,a,3,5e7\na,go,b,0,1e8\nb,stay,b,0,1e8\n");
    folder.write("end.csv", "state,value\nb,10\n");
    let found =
        folder.json("improve log.csv --horizon 3 --initial a --terminal-values end.csv --out new.csv");
    assert!(
        (number(&found, "estimate") - 14.0).abs() < 1e-2
            && (13.9..14.0).contains(&number(&found, "guarantee")),
        "{found}"
    );
    assert!(folder.read("new.csv").contains("a,stay,1\n") && folder.read("new.csv").contains("a,go,2\n"));
}

#[test]
fn a_state_that_is_never_left_gets_the_placeholder() {
    let folder = Folder::with_model(COSTS, "a,go,b,1,1 b,rest,b,1,2 b,work,b,1,3");
    folder.write("log.csv", &format!("{LOG}\na,go,b,1\n"));
    assert_eq!(
        folder.json("improve log.csv --discount 0.5 --out new.csv")["policy"],
        json!(["go", "(unknown)"])
    );
    assert_values(&folder.json("evaluate model.csv --policy new.csv --discount 0.5"), &[4.0, 6.0]);
}

#[test]
fn a_faulty_log_is_refused_with_its_line() {
    let folder = Folder::new();
    folder.write("rule.csv", "state,action\na,go\n");
    let cases = [
        (
            format!("{LOG}\na,go,a,1\n\na,stop,a,1\n"),
            "--baseline rule.csv",
            "line 4: --baseline never takes action 'stop' in state 'a'",
        ),
        (
            format!("{LOG}\na,go,b,1\nb,go,a,1\n"),
            "--baseline rule.csv",
            "line 3: --baseline gives no action for state 'b'",
        ),
        (
            format!("{LOG}\na,go,b,1\nb,go,a,1\n"),
            "--policy rule.csv",
            "line 3: --policy gives no action for state 'b'",
        ),
        (format!("{LOG},count\na,go,a,1,2\na,go,b,1,-2\n"), "", "line 3: the 'count' column holds '-2'"),
        (format!("{LOG},count\na,go,a,1,0\n"), "", "line 2: the log ends here, with no rows that count"),
        (
            "state,action,cost,episode\na,go,1,0\na,go,1,1\n".into(),
            "",
            "line 3: the log ends here, with no step",
        ),
        (format!("{LOG}\na,go,a,7\n"), "--cost-range 0,5", "line 2: 7 lies outside"),
    ];
    for (log, options, cause) in cases {
        folder.write("log.csv", &log);
        folder.fails(1, &format!("improve log.csv --discount 0.9 {options}"), &[cause]);
    }
    folder.fails(1, "improve log.csv --total", &["no step as terminated"]);
    folder.fails(2, "improve log.csv --reach a", &["--reach does not apply"]);
    folder.fails(2, "improve log.csv --average --confidence 95", &["confidence"]);
    folder.fails(2, "improve log.csv --average --baseline rule.csv --out rule.csv", &["overwrite"]);
}

#[test]
fn a_short_fit_takes_the_action_logged_most_and_can_evaluate_its_baseline() {
    let folder = inventory(100);
    for options in ["", "--set interval"] {
        folder.text(&format!("fit log.csv --baseline rule.csv {options} --out fitted.csv"));
        let promise = folder.json("solve fitted.csv --discount 0.95 --out new.csv");
        assert!(promise["policy"][0] == "6" && true_cost(&folder, "new.csv") < 1000.0);
        assert!(values(&folder.json("evaluate fitted.csv --policy rule.csv --discount 0.95"))[0] > 725.0);
    }
}

#[test]
fn known_payoffs_take_the_margin_off_a_pair_that_has_one() {
    let folder = Folder::new();
    folder.write("log.csv", &format!("{LOG},count\na,go,a,1,5\na,go,b,1,5\nb,go,a,9,1\n"));
    for (options, bound) in [("", 9.0), ("--known-payoffs", 1.0)] {
        let pairs = &folder.json(&format!("fit log.csv {options}"))["pairs"];
        assert_eq!(
            pairs.as_array().unwrap().iter().find(|pair| pair["state"] == "a").unwrap()["bound"],
            bound
        );
    }
}
