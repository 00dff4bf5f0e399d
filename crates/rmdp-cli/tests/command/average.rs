//! `--average`: gains, biases and the files that go with them.

use serde_json::{Value, json};

use crate::{COSTS, Folder, REWARDS, assert_values, error, values};

#[test]
fn a_periodic_model_has_one_gain_and_a_bias_from_the_chosen_offset() {
    let folder = Folder::with_model(REWARDS, "low,a,high,1,0 high,a,low,1,2");
    for (offset, truth) in [("", [0.0, 1.0]), ("--offset high", [-1.0, 0.0]), ("--offset mean", [-0.5, 0.5])]
    {
        let result = folder.json(&format!("solve model.csv --average {offset}"));
        assert_values(&result, &[1.0, 1.0]);
        assert!(error(&json!({"value": result["bias"]}), &truth) < 1e-6, "{result}");
        let [low, high]: [f64; 2] = serde_json::from_value(result["gain_bounds"].clone()).unwrap();
        assert!(low <= 1.0 && 1.0 <= high && high - low < 1e-7);
    }
    assert!(folder.text("solve model.csv --average").contains("bias"));
    folder.fails(2, "solve model.csv --average --offset middle", &["--offset", "middle"]);
}

#[test]
fn separate_loops_keep_their_own_gains() {
    let folder = Folder::with_model(REWARDS, "0,a,0,1,1 1,a,1,1,3");
    assert_values(&folder.json("solve model.csv --average"), &[1.0, 3.0]);
}

#[test]
fn a_large_cost_paid_once_is_worth_a_lower_gain() {
    let folder = Folder::with_model(COSTS, "0,stay,0,1,1 0,leave,1,1,1000000 1,stay,1,1,0");
    let result = folder.json("solve model.csv --average");
    assert!(error(&result, &[0.0, 0.0]) < 1e-9);
    assert_eq!(result["policy"][0], "leave");
}

#[test]
fn the_policy_has_its_gain_under_the_set_and_in_the_worst_case_model() {
    let folder = Folder::new();
    let solved = folder.json("solve garnet.csv --average --set kl:0.1 --out p.csv --worst-case w.csv");
    for model in ["garnet.csv --set kl:0.1", "w.csv"] {
        assert_values(&folder.json(&format!("evaluate {model} --policy p.csv --average")), &values(&solved));
    }
}

#[test]
fn a_trace_has_a_row_for_each_iteration_and_ends_at_the_result() {
    let folder = Folder::new();
    for criterion in
        ["--average", "--average --method limit --tolerance 0.1", "--discount 0.9", "--horizon 4"]
    {
        let result = folder.json(&format!("solve garnet.csv {criterion} --trace trace.csv"));
        let trace = folder.read("trace.csv");
        let last: Value = format!("[{}]", trace.lines().last().unwrap()).parse().unwrap();
        let (least, largest) =
            values(&result).iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        assert_eq!(result["iterations"], trace.lines().count() - 1);
        assert_eq!(last, json!([result["iterations"], least, largest, result["error_bound"]]));
    }
}

#[test]
fn slow_and_forking_models_have_certified_gains() {
    let folder = Folder::with_model(COSTS, "0,pay,1,1,100 0,free,2,1,0 1,stay,1,1,1 2,stay,2,1,3");
    for (model, truth) in [
        ("model.csv", vec![1.0, 1.0, 3.0]),
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/inputs/slow-pair.csv"), vec![0.25; 2]),
        ("grid:60x60 --set tv:0.1", vec![0.0; 3600]),
    ] {
        let result = folder.json(&format!("solve {model} --average"));
        assert!(error(&result, &truth) < 1e-8 && result["error_bound"].as_f64().unwrap() < 1e-8, "{model}");
    }
}
