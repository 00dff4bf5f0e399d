//! The problem that is solved is the one that was written: its outcomes, its time and its start.

use serde_json::{Value, json};

use crate::{COSTS, Folder, REWARDS, assert_values, values};

fn inputs() -> Folder {
    Folder::copy_of("inputs")
}

#[track_caller]
fn assert_near(value: &Value, truth: f64) {
    assert!((value.as_f64().unwrap() - truth).abs() < 1e-6, "{value} is not {truth}");
}

#[test]
fn nature_makes_a_rare_loss_likelier_though_it_leads_to_the_same_state() {
    let folder = inputs();
    let result = folder.json("solve gamble.csv --average --set kl:0.1");
    assert_values(&result, &[2.0]);
    assert_eq!(result["policy"], json!(["insure"]));
    folder.write("policy.csv", "state,action\ns,gamble\n");
    assert_near(
        &folder.json("evaluate gamble.csv --policy policy.csv --average --set kl:0.1")["value"][0],
        8.051452,
    );

    assert_eq!(folder.json("solve bet.csv --horizon 1 --set cvar:0.5")["policy"][0], "safe");
    folder.write("policy.csv", "state,action\ntable,bet\n");
    assert_values(
        &folder.json("evaluate bet.csv --policy policy.csv --horizon 1 --set cvar:0.5"),
        &[-0.8, 0.0],
    );
}

#[test]
fn lost_sales_are_outcomes_of_their_own() {
    // Poisson demand of mean 5, up to 20. A unit left over costs 1, and one that is short 19.
    let weights: Vec<f64> =
        (0..=20).map(|demand| (1..=demand).map(|k| 5.0 / f64::from(k)).product()).collect();
    let mut rows = String::new();
    for (stock, supply) in (0..16).flat_map(|stock| (stock..16).map(move |supply: usize| (stock, supply))) {
        for (demand, weight) in weights.iter().enumerate() {
            let (left, short) = (supply.saturating_sub(demand), demand.saturating_sub(supply));
            rows += &format!("{stock},{},{left},{weight},{} ", supply - stock, left + 19 * short);
        }
    }
    let folder = Folder::with_model(COSTS, &rows);
    for (radius, gain) in [(0.2, 10.609848), (0.05, 7.513584)] {
        assert_near(
            &folder.json(&format!("solve model.csv --normalize --average --set kl:{radius}"))["value"][0],
            gain,
        );
    }
}

#[test]
fn outcomes_survive_every_format_or_are_refused() {
    let folder = inputs();
    for copy in ["copy.csv", "copy.npz"] {
        folder.text(&format!("convert gamble.csv {copy}"));
        assert_values(&folder.json(&format!("solve {copy} --average --set kl:0.1")), &[2.0]);
    }
    for copy in
        ["m.drn", "m.tra", "m.pexp", "m.tra --to storm", "m.npz --to mdptoolbox", "m.npz --to quantecon"]
    {
        folder.fails(1, &format!("convert gamble.csv {copy}"), &["'gamble'"]);
    }
    folder.text("simulate gamble.csv --samples 2000 --out log.csv");
    assert!(folder.read("log.csv").contains(",100,") && !folder.read("log.csv").contains(",1,0,"));
}

#[test]
fn scenarios_may_differ_in_cost() {
    for (set, action, gain) in [("", "divert", 4.0), ("--set nominal", "serve", 3.5)] {
        let result = inputs().json(&format!("solve scenario-costs.csv --average {set}"));
        assert_values(&result, &[gain]);
        assert_eq!(result["policy"][0], action);
    }
}

#[test]
fn rows_hold_at_their_step() {
    let folder = inputs();
    assert_values(&folder.json("solve ageing.csv --horizon 3"), &[2.09, 0.0]);
    folder.fails(1, "solve ageing-by-age.csv --horizon 3 --normalize", &["'age'", "--columns", "--ignore"]);
    assert_values(&folder.json("solve ageing-by-age.csv --horizon 3 --columns step=age"), &[2.09, 0.0]);
    folder.fails(1, "solve ageing.csv --horizon 4", &["step 3"]);
    folder.fails(2, "solve ageing.csv --discount 0.9", &["horizon"]);
    for copy in ["copy.csv", "copy.npz"] {
        folder.text(&format!("convert ageing.csv {copy}"));
        assert_values(&folder.json(&format!("solve {copy} --horizon 3")), &[2.09, 0.0]);
    }
}

#[test]
fn steps_that_do_not_cover_the_horizon_are_refused_or_give_no_value() {
    let stepped = |rows| Folder::with_model(&format!("step,{REWARDS}"), rows);
    stepped("1,a,live,a,1,1 2,a,live,a,1,1 ,a,stop,b,1,0.5").fails(
        1,
        "solve model.csv --horizon 2",
        &["from 0"],
    );
    let partial = stepped(",a,go,a,0.5,1 0,a,go,b,0.5,1 ,a,stop,b,1,0");
    partial.fails(1, "solve model.csv --horizon 2", &["do not sum to 1"]);
    let result =
        stepped("0,young,go,old,1,1 1,old,go,dead,1,2").json("solve model.csv --horizon 2 --initial young");
    assert_eq!(result["value"], json!([3.0, null, 0.0]));
}

#[test]
fn rows_of_different_episodes_are_not_joined_into_a_step() {
    let log =
        |header: &str, rows| Folder::with_model(&format!("{header},state,action,reward,terminals"), rows);
    let interleaved = log("patient_id", "7,well,x,1,0 8,sick,x,0,0 7,well,x,1,1 8,sick,x,0,1");
    interleaved.fails(1, "fit model.csv", &["line 3", "--columns episode=patient_id"]);
    assert_eq!(interleaved.json("fit model.csv --columns episode=patient_id")["samples"], 4);
    log("step", "1,b,x,0,0 0,a,x,0,1").fails(1, "fit model.csv", &["'step' falls"]);
    assert_eq!(log("row_id,t", "1,0,a,x,0,0 2,1,b,x,0,1 3,0,a,x,0,1").json("fit model.csv")["samples"], 3);
}

#[test]
fn the_twin_of_a_terminated_state_lies_where_that_state_does() {
    let folder = Folder::with_model(&format!("{COSTS},terminated"), "0,x,1,1,0,1 1,x,1,1,4,0");
    folder.write("points.csv", "state,x\n0,0\n1,1\n");
    for points in ["", "--coordinates points.csv"] {
        // Nature moves the mass from the twin to state 1 for free.
        let result = folder.json(&format!("solve model.csv --horizon 2 --set wasserstein:0.1 {points}"));
        assert_values(&result, &[4.0, 8.0, 0.0]);
    }
}

#[test]
fn terminal_values_are_paid_at_the_horizon() {
    let folder = inputs();
    folder.write("salvage.csv", "state,value\nwell,10\n");
    // 0.38 survive all three steps.
    assert_values(&folder.json("solve ageing.csv --horizon 3 --terminal-values salvage.csv"), &[5.89, 0.0]);
    folder.write("by-age.csv", "state,age,value\nwell,3,10\n");
    folder.fails(1, "solve ageing.csv --horizon 3 --terminal-values by-age.csv", &["'age'"]);
    folder.fails(2, "solve gamble.csv --discount 0.9 --terminal-values salvage.csv", &["--horizon"]);
}

#[test]
fn normalizing_does_not_mix_the_groups_of_an_unused_column() {
    let folder = inputs();
    folder.write("bands.csv", &folder.read("ageing-by-age.csv").replace("age,", "band,"));
    folder.fails(1, "solve bands.csv --horizon 3 --normalize", &["'band'", "each sum to 1"]);
    assert_values(&folder.json("solve bands.csv --horizon 3 --normalize --ignore band"), &[1.734375, 0.0]);
}

#[test]
fn average_cost_is_per_unit_of_time() {
    let folder = inputs();
    let result = folder.json("solve durations.csv --average");
    assert_values(&result, &[3.0]);
    assert!(result["policy"][0] == "small" && crate::bound(&result) < 1e-7);
    folder.fails(2, "solve durations.csv --discount 0.9", &["duration"]);
    folder.fails(1, "convert durations.csv copy.drn", &["duration"]);
}

#[test]
fn a_column_that_suggests_a_meaning_is_used_or_refused() {
    let folder = inputs();
    folder.fails(1, "solve discounts.csv --discount 0.9", &["'discount'", "--ignore discount"]);
    folder.fails(1, "solve ci-bounds.csv --discount 0.9", &["--columns lower=ci_lower,upper=ci_upper"]);
    let bounded = folder.json("solve ci-bounds.csv --discount 0.9 --columns lower=ci_lower,upper=ci_upper");
    assert_near(&bounded["value"][0], 9.589041);
    folder.fails(1, "solve thousands.csv --discount 0.9", &["1.500", "ambiguous"]);
}

#[test]
fn other_columns_are_ignored_and_listed() {
    let folder = Folder::with_model(&format!("{COSTS},source,row_id"), "a,x,a,1,2,survey,17");
    assert_eq!(folder.json("solve model.csv --average")["ignored_columns"], json!(["source", "row_id"]));
    assert!(folder.text("solve model.csv --average").contains("row_id"));
}

#[test]
fn nothing_is_paid_after_a_terminated_outcome() {
    assert_eq!(inputs().json("solve terminated.csv --discount 0.9")["states"][0], "a");
    assert_values(&inputs().json("solve terminated.csv --discount 0.9"), &[1.0, 50.0, 0.0]);
}

#[test]
fn counts_are_shares_in_a_model_and_steps_in_a_log() {
    let folder = inputs();
    assert_eq!(folder.json("fit counts.csv --plain plain.csv")["samples"], 200);
    for model in ["counts.csv", "plain.csv"] {
        assert_values(&folder.json(&format!("solve {model} --reach b --maximize --horizon 1")), &[0.01, 1.0]);
    }
}

#[test]
fn logs_in_the_style_of_offline_reinforcement_learning_are_read() {
    let folder = inputs();
    folder.text("fit terminals-log.csv --plain plain.csv");
    assert_near(&values(&folder.json("solve plain.csv --discount 0.99"))[0].into(), 0.99);
    assert_eq!(folder.json("fit offline-rl-log.csv")["samples"], 3);
}

#[test]
fn a_start_gives_every_summary_its_one_number() {
    let folder = Folder::with_model(REWARDS, "a,x,a,1,1 b,x,b,1,3");
    folder.write("start.csv", "state,probability\na,0.25\nb,0.75\n");
    assert_near(&folder.json("solve model.csv --average --initial b")["initial_value"], 3.0);
    assert_near(&folder.json("solve model.csv --average --initial start.csv")["initial_value"], 2.5);
    let compared = folder.json("compare model.csv --average --set kl --radii 0.1 --initial start.csv");
    assert_near(&compared["radii"][0]["robust_policy"]["nominal"]["overall"], 2.5);
    let learned =
        folder.json("learn model.csv --algorithm q --discount 0.5 --samples 100 --initial start.csv");
    assert_near(&learned["exact_value"], 5.0);
    for copy in ["copy.csv", "copy.npz"] {
        folder.text(&format!("convert model.csv --initial start.csv {copy}"));
        assert_near(&folder.json(&format!("solve {copy} --average"))["initial_value"], 2.5);
    }
    folder.fails(1, "convert model.csv --initial start.csv copy.drn", &["start would change"]);
}

#[test]
fn a_conversion_keeps_the_geometry_or_its_ids_are_no_distances() {
    let (folder, question) = (inputs(), "--discount 0.9 --set wasserstein:0.3");
    let truth = values(&folder.json(&format!("solve grid:4x4 {question}")));
    for copy in ["g.csv", "g.npz"] {
        folder.text(&format!("convert grid:4x4 {copy}"));
        assert_values(&folder.json(&format!("solve {copy} {question}")), &truth);
    }
    folder.text("convert grid:4x4 g.drn");
    folder.fails(2, &format!("solve g.drn --minimize {question}"), &["--coordinates"]);
}

#[test]
fn no_output_replaces_a_companion_that_was_read() {
    let folder = Folder::with_model(COSTS, "a,x,b,1,1 a,y,a,1,2 b,x,a,1,3");
    folder.text("convert model.csv m.tra");
    let costs = folder.read("m.trew");
    for out in ["--out m.trew", "--trace m.lab"] {
        folder.fails(2, &format!("solve m.tra --minimize --discount 0.9 {out}"), &["would overwrite"]);
    }
    assert_eq!(folder.read("m.trew"), costs);
}
