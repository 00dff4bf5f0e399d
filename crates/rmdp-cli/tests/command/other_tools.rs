//! Files as PRISM and Storm really export them.

use serde_json::json;

use crate::Folder;
use crate::stopping::assert_encloses;

fn inputs() -> Folder {
    Folder::copy_of("inputs")
}

#[test]
fn a_chain_with_a_row_for_each_action_pays_what_prism_says() {
    assert_encloses(&inputs().json("solve two-actions.tra --until goal"), 5.0);
}

#[test]
fn reward_structures_in_no_order_are_chosen_by_name() {
    let command = "solve reward-order.drn --until goal --minimize";
    inputs().fails(1, command, &["'second', 'first'", "--rewards"]);
    assert_encloses(&inputs().json(&format!("{command} --rewards first")), 1.0);
    assert_eq!(inputs().json("info unnamed-reward.drn")["reward_structures"], json!(["time", "2"]));
}

#[test]
fn whatever_storm_exports_as_drn_opens() {
    let folder = inputs();
    assert_eq!(folder.json("info negated-label.drn")["labels"]["!(up)"], json!(["1"]));
    for name in ["placeholders.drn", "storm-archive.drn.gz", "storm-archive.drn.xz"] {
        assert_eq!(folder.json(&format!("info {name}"))["states"], 3, "{name}");
    }
}

#[test]
fn misplaced_rewards_stop_only_the_questions_that_need_them() {
    let folder = inputs();
    folder.write("late.drn", &folder.read("reward-order.drn").replace("[5, 1] init", "init [5, 1]"));
    assert_encloses(&folder.json("solve late.drn --reach goal --minimize"), 1.0);
    folder.fails(1, "solve late.drn --until goal --minimize --rewards first", &["follow its labels"]);
}

#[test]
fn several_initial_states_give_a_range() {
    let result = inputs().json("solve two-starts.drn --reach goal --minimize");
    let range: [f64; 2] = serde_json::from_value(result["initial_range"].clone()).unwrap();
    assert!((range[0] - 0.5).abs() < 1e-8 && range[1] == 1.0, "{range:?}");
}

#[test]
fn a_format_that_is_not_read_is_named_with_a_way_to_export_it() {
    let folder = inputs();
    folder.write("die.nm", "mdp\n\nmodule die\n  s : [0..1] init 0;\n  [] s=0 -> (s'=1);\nendmodule\n");
    folder.write("tiger.pomdp", "discount: 0.95\nvalues: reward\nstates: left right\nactions: listen\n");
    folder.fails(1, "info small.umb", &["UMB", "DRN"]);
    folder.fails(1, "info die.nm", &["PRISM language", "DRN"]);
    folder.fails(1, "info tiger.pomdp", &["Cassandra", "CSV"]);
}

#[test]
fn a_file_that_its_tool_would_reject_is_not_written() {
    let folder = Folder::with_model(crate::COSTS, "a,x,a,1,-1");
    folder.write("open.csv", "state,action,next_state,lower,upper,cost\na,x,a,0,1,0\na,x,b,0.5,1,0\n");
    folder.fails(1, "convert model.csv m.tra --to storm", &["negative"]);
    folder.fails(1, "convert model.csv m.pexp", &["negative"]);
    folder.fails(1, "convert open.csv m.tra --to storm", &["no intervals"]);
    folder.fails(1, "convert open.csv m.pexp", &["lower bound of 0"]);
}
