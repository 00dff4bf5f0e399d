//! `ensemble`.

use serde_json::json;

use super::*;

const SCENARIOS: &str = "state,action,idoutcome,next_state,probability,cost";

fn with_policy(header: &str, rows: &str) -> Folder {
    let folder = Folder::with_model(header, rows);
    folder.write("policy.csv", "state,action\na,go\nb,go\n");
    folder
}

#[test]
fn whole_scenarios_are_not_mixed_pair_by_pair() {
    // Each expert thinks that one of the two steps is dear.
    let folder = with_policy(SCENARIOS, "a,go,ann,b,1,5 a,go,bob,b,1,0 b,go,ann,end,1,0 b,go,bob,end,1,3");
    let found =
        folder.json("ensemble model.csv --policy policy.csv --total --initial a --quantiles 0,0.25,1");
    assert_values(&found, &[5.0, 3.0]);
    assert_eq!(found["models"], json!(["ann", "bob"]));
    let figures = [&found["mean"], &found["quantiles"][1][1]].map(|figure| figure.as_f64().unwrap());
    assert!((figures[0] - 4.0).abs() < 1e-7 && (figures[1] - 3.5).abs() < 1e-7);
    assert_values(&folder.json("evaluate model.csv --policy policy.csv --total"), &[8.0, 3.0, 0.0]);
}

#[test]
fn files_may_order_their_states_differently() {
    let folder = with_policy(COSTS, "a,go,b,1,1 b,go,b,1,0");
    folder.write("other.csv", &format!("{COSTS}\nb,stop,b,1,0\nb,go,b,1,2\na,go,b,1,1\n"));
    assert_values(
        &folder.json("ensemble model.csv other.csv --policy policy.csv --discount 0.5 --initial a"),
        &[1.0, 3.0],
    );
    folder.write("other.csv", &format!("{REWARDS}\na,go,b,1,1\nb,go,b,1,2\n"));
    folder.fails(
        1,
        "ensemble model.csv other.csv --policy policy.csv --discount 0.5",
        &["other.csv", "rewards"],
    );
}

#[test]
fn scenarios_that_some_pair_lacks_are_refused() {
    let folder = with_policy(SCENARIOS, "a,go,0,b,1,5 a,go,1,b,1,0 b,go,1,end,1,0 b,go,2,end,1,3");
    folder.fails(1, "ensemble model.csv --policy policy.csv --total", &["state 'a'", "2 of the 3 scenarios"]);
}
