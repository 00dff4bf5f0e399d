//! What the command writes, and what it refuses to overwrite.

use std::fs::File;

use serde_json::{Value, json};

use crate::{COSTS, Folder, assert_values, values};

const SETS: [&str; 7] =
    ["contamination:0.15", "tv:0.2", "chi2:0.4", "kl:0.3", "wasserstein:0.7", "linf:0.1", "cvar:0.6"];

#[test]
fn evaluating_the_written_policy_gives_the_solved_value() {
    let folder = Folder::new();
    for criterion in ["--discount 0.9", "--horizon 7"] {
        for set in SETS {
            let solved = folder.json(&format!("solve ragged.csv {criterion} --set {set} --out policy.csv"));
            let evaluated =
                folder.json(&format!("evaluate ragged.csv {criterion} --set {set} --policy policy.csv"));
            assert_values(&evaluated, &values(&solved));
            assert_eq!(evaluated["policy"], solved["policy"]);
        }
    }
}

#[test]
fn the_policy_earns_its_robust_value_on_the_worst_case_model() {
    let folder = Folder::new();
    let models = SETS.map(|set| format!("ragged.csv --set {set}"));
    for model in models.iter().map(String::as_str).chain(["interval.csv", "frozenlake --set kl:0.1"]) {
        let solved =
            folder.json(&format!("solve {model} --discount 0.9 --out policy.csv --worst-case worst.csv"));
        assert_values(
            &folder.json("evaluate worst.csv --discount 0.9 --policy policy.csv"),
            &values(&solved),
        );
    }
}

#[test]
fn a_randomised_policy_is_printed_with_its_probabilities() {
    let folder = Folder::with_model(COSTS, "0,a,1,1,4 0,b,1,1,8");
    folder.write("policy.csv", "state,action,probability\n0,a,0.25\n0,b,0.75\n");
    let result = folder.json("evaluate model.csv --policy policy.csv --discount 0.9");
    assert_values(&result, &[7.0, 0.0]);
    assert_eq!(result["policy"], json!([{"a": 0.25, "b": 0.75}, null]));
}

#[test]
fn a_converted_model_keeps_its_values_and_its_set() {
    let folder = Folder::new();
    for model in ["interval.csv", "garnet:20x3x4 --seed 5"] {
        folder.text(&format!("convert {model} copy.csv.gz"));
        folder.write("copy.csv", &folder.text("convert copy.csv.gz -"));
        let input = File::open(folder.path("copy.csv")).unwrap();
        let output = folder.command("solve - --discount 0.9 --json").stdin(input).output().unwrap();
        let copied: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_values(&copied, &values(&folder.json(&format!("solve {model} --discount 0.9"))));
    }
}

#[test]
fn a_file_wins_over_the_built_in_of_its_name() {
    let folder = Folder::new();
    folder.write("inventory", &format!("{COSTS}\n0,0,0,1,2\n"));
    assert_values(&folder.json("solve inventory --from csv --horizon 1"), &[2.0]);
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let folder = Folder::new();
    let inputs = || [folder.read("garnet.csv"), folder.read("garnet-policy.csv")];
    let before = inputs();
    for command in [
        "solve garnet.csv --discount 0.9 --out ./garnet.csv",
        "solve garnet.csv --discount 0.9 --out new.csv --worst-case ./new.csv",
        "evaluate garnet.csv --discount 0.9 --policy garnet-policy.csv --worst-case garnet-policy.csv",
        "convert garnet.csv garnet.csv",
    ] {
        folder.fails(2, command, &["overwrite"]);
    }
    assert_eq!(inputs(), before);
}

#[test]
fn a_missing_folder_is_reported_before_anything_is_written() {
    let folder = Folder::new();
    folder.fails(1, "solve garnet.csv --discount 0.9 --out new.csv --plot absent/a.svg", &["absent/a.svg"]);
    assert!(!folder.path("new.csv").exists());
}

#[test]
fn names_stay_text_on_the_terminal_and_in_a_plot() {
    let folder = Folder::with_model(COSTS, "<b>&,\u{1b}[2J,typo\u{7}x,1,1");
    let summary = folder.text("solve model.csv --discount 0.9 --plot plot.svg");
    assert!(summary.contains(r"terminal  typo\u{7}x") && summary.contains(r"\u{1b}[2J"), "{summary}");
    let plot = folder.read("plot.svg");
    assert!(plot.contains("&lt;b&gt;&amp;") && !plot.contains("<b>"));
    assert!(!(summary + &plot).contains(['\u{1b}', '\u{7}']));
}

#[test]
fn a_lake_is_drawn_with_one_arrow_for_each_tile_of_ice() {
    let folder = Folder::new();
    folder.text("solve frozenlake:4x4 --discount 0.9 --plot lake.svg");
    let plot = folder.read("lake.svg");
    assert_eq!((plot.matches("<polygon").count(), plot.matches("hole").count()), (11, 4));
}
