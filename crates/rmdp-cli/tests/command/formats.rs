//! Other tools' files through `solve`, `convert` and `info`.

use serde_json::json;

use crate::stopping::assert_encloses;
use crate::{Folder, error, values};

/// Trying succeeds with a chance from 1/4 to 1/2, and the detour crashes half the time.
const COURIER: &str = "\
@type: MDP
@value_type: double-interval
@parameters

@reward_models
time fuel
@nr_states
3
@nr_choices
4
@model
state 0 [1, 0] init
\taction try [0, 3]
\t\t0 : [0.5, 0.75]
\t\t1 : [0.25, 0.5]
\taction detour [0, 1]
\t\t1 : [0.375, 0.5]
\t\t2 : [0.5, 0.625]
state 1 [0, 0] goal
\taction try [0, 0]
\t\t1 : [1, 1]
state 2 [0, 0] crash
\taction try [0, 0]
\t\t2 : [1, 1]
";

fn courier() -> Folder {
    let folder = Folder::new();
    folder.write("courier.drn", COURIER);
    folder
}

#[test]
fn reward_structures_are_chosen_added_and_named() {
    let (folder, command) = (courier(), "solve courier.drn --until goal");
    folder.fails(2, &format!("{command} --rewards time"), &["--minimize or --maximize"]);
    for (choice, name, truth) in [
        ("--rewards time", "time", 4.0),
        ("--rewards 2", "fuel", 12.0),
        ("--rewards time,fuel", "time + fuel", 16.0),
    ] {
        let command = format!("{command} --minimize {choice}");
        assert_encloses(&folder.json(&command), truth);
        assert!(folder.text(&command).contains(&format!("rewards   {name}\n")));
    }
}

#[test]
fn a_conversion_keeps_labels_sets_and_rewards() {
    for copy in ["copy.drn", "copy.tra", "copy.pexp", "copy.npz"] {
        let folder = courier();
        folder.text(&format!("convert courier.drn --rewards fuel {copy}"));
        assert_encloses(&folder.json(&format!("solve {copy} --until goal --minimize")), 12.0);
        assert_encloses(&folder.json(&format!("solve {copy} --reach crash --maximize --optimistic")), 0.625);
    }
}

#[test]
fn formats_without_labels_keep_the_set() {
    let folder = courier();
    folder.text("convert courier.drn --rewards time --minimize copy.csv");
    assert_encloses(&folder.json("solve copy.csv --until 1"), 4.0);
    folder.write("free.drn", &COURIER.replace("[1, 0] init", "[0, 0] init"));
    folder.text("convert free.drn --rewards time copy.bmdp");
    assert_encloses(&folder.json("solve copy.bmdp --reach goal --minimize --optimistic"), 0.375);
}

#[test]
fn array_layouts_keep_the_nominal_answer() {
    let folder = Folder::new();
    folder.write("full.csv", "state,action,next_state,probability,reward\n0,0,0,0.5,1\n0,0,1,0.5,1\n0,1,0,1,0.5\n1,0,0,1,3\n1,1,1,1,2\n");
    let truth = values(&folder.json("solve full.csv --discount 0.9"));
    for layout in ["mdptoolbox", "quantecon"] {
        folder.text(&format!("convert full.csv copy.npz --to {layout}"));
        let result = folder.json(&format!("solve copy.npz --from {layout} --discount 0.9"));
        assert!(error(&result, &truth) < 1e-6, "{layout}: {result}");
    }
}

#[test]
fn info_reports_what_a_file_holds() {
    let expected = json!({
        "states": 3, "actions": 2, "pairs": 4, "transitions": 6, "terminals": [], "initial_state": "0",
        "labels": {"crash": ["2"], "goal": ["1"], "init": ["0"]},
        "reward_structures": ["time", "fuel"], "rewards": ["fuel"],
        "set": "interval", "direction": null, "cost_range": [0.0, 3.0],
        "initial": {"0": 1.0}, "ignored_columns": [], "duration_range": null, "last_step": null,
        "unusable_rewards": null,
    });
    assert_eq!(courier().json("info courier.drn --rewards fuel"), expected);
    let summary = Folder::new().text("info frozenlake");
    assert!(summary.contains("hole (4 states)") && summary.contains("from 0 to 1; maximize"), "{summary}");
}

#[test]
fn a_table_is_not_given_a_direction_that_the_model_lacks() {
    let folder = Folder::new();
    folder.text("convert small.csv small.drn");
    folder.fails(1, "convert small.drn back.csv", &["needs a direction"]);
}
