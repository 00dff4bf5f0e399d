//! The formats of PRISM, Storm and bmdp-tool.

use std::fs;

use rmdp_core::Objective;
use rmdp_core::sets::CarriedSet;
use rmdp_io::{Error, Format, ModelFile, ReadOptions, read_model, write_model};
use tempfile::TempDir;

use crate::{HEADER, assert_refused, read};

const TRA: &str = "# Transitions (MDP)\n3 3 4\n0 0 2 3/4 try\n0 0 1 .25 try\n0 1 0 1 wait\n1 0 0 1\n";
const LAB: &str = "0=\"init\" 1=\"deadlock\" 2=\"home\"\n0: 2\n1: 0\n2: 0 2\n";
const DRN: &str = "// a comment\n@type: MDP\n@parameters\n\n@reward_models\nfuel time\n@nr_states\n2\n@model\n\
    state 0 [1, 2] init \"far away\"\n action go [10, 20]\n  0 : [0.1, 0.4]\n  1 : [0.6, 0.9]\n action go\n  0 : 1\n\
    state 1 goal [0, 0]\n action __NOLABEL__ [[3, 3], [0, 0]]\n  1 : 0.5\n  1 : 1/2";
const BMDP: &str = "3\n2\n1\n2\n0 1 0 1 1\n0 0 1 0 0.5 0 0 2 0.5 1\n1 0 1 1 1\n1 1 0 1 1\n2 0 0 1 1";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// Reads the first of `files`.
fn load(files: &[(&str, &str)], rewards: &[&str]) -> Result<ModelFile, Error> {
    let options =
        ReadOptions { rewards: rewards.iter().map(|&name| name.into()).collect(), ..Default::default() };
    read_model(&folder(files).path().join(files[0].0), &options)
}

fn listing(folder: &TempDir) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn costs(file: &ModelFile) -> Vec<f64> {
    (0..file.model.pair_count()).map(|pair| file.model.expected_cost(pair)).collect()
}

fn actions(file: &ModelFile) -> Vec<String> {
    let model = &file.model;
    (0..model.pair_count()).map(|pair| model.actions().get(model.action(pair)).into()).collect()
}

fn written_and_read(file: &ModelFile, name: &str, format: Format) -> Result<ModelFile, Error> {
    let folder = folder(&[]);
    let path = folder.path().join(name);
    write_model(&path, file, Some(format)).inspect_err(|_| assert!(listing(&folder).is_empty()))?;
    Ok(read_model(&path, &ReadOptions::default()).unwrap())
}

#[test]
fn prism_files_give_rows_labels_and_initial_states_with_any_line_ending() {
    let file = load(&[("m.tra", TRA), ("m.lab", LAB)], &[]).unwrap();
    assert_eq!(file.model.probabilities(0), [0.25, 0.75]);
    assert_eq!(actions(&file), ["try", "wait", "0"]);
    assert_eq!((&file.labels["init"], &file.labels["home"]), (&vec![1, 2], &vec![0, 2]));
    assert_eq!(file.model.start().unwrap().entries(), [(1, 0.5), (2, 0.5)]);
    assert!(file.model.is_terminal(2) && !file.directed);
    let windows = [TRA, LAB].map(|text| text.replace('\n', "\r\n\r\n"));
    assert_eq!(load(&[("m.tra", &windows[0]), ("m.lab", &windows[1])], &[]).unwrap(), file);
    assert_eq!(load(&[("m.pexp", &format!("{TRA}\n# Labels\n{LAB}"))], &[]).unwrap(), file);
}

#[test]
fn reward_structures_are_chosen_by_name_or_number_and_summed() {
    let files = [
        ("m.tra", TRA),
        ("m1.srew", "# Reward structure \"time\"\n# State rewards\n3 2\n0 1\n1 2\n"),
        ("m1.trew", "3 3 2\n0 0 1 10\n0 0 2 10\n"),
        ("m2.trew", "3 3 1\n0 1 0 100\n"),
        ("m3.tra", "another model"),
        ("m3.srew", "and its rewards"),
    ];
    assert_eq!(load(&files, &[]).unwrap().reward_structures, ["time", "2"]);
    assert_eq!(costs(&load(&files, &[]).unwrap()), [11.0, 1.0, 2.0]);
    assert_eq!(costs(&load(&files, &["2", "time"]).unwrap()), [11.0, 101.0, 2.0]);
    assert_refused(load(&files, &["fuel"]), None, "the model has 'time', '2'");
    assert_refused(load(&files, &["time", "1"]), None, "chosen twice");
    assert_refused(load(&[("m.csv", &format!("{HEADER}\n0,0,0,1,0"))], &["1"]), None, "no reward structures");
}

#[test]
fn storms_state_and_transition_rewards_count_together_or_singly() {
    let files = [
        ("m.tra", "dtmc\n0 0 0.5\n0 1 0.5\n"),
        ("m.lab", "#DECLARATION\ninit done\n#END\n0 init\n1 done\n"),
        ("m.flip.state.rew", "0 1\n"),
        ("m.flip.trans.rew", "0 1 8\n"),
    ];
    for (wish, cost) in [("flip", 5.0), ("flip.state", 1.0), ("flip.trans", 4.0)] {
        assert_eq!(costs(&load(&files, &[wish]).unwrap()), [cost]);
    }
    assert_eq!(load(&files, &[]).unwrap().labels["done"], [1]);
}

#[test]
fn a_deadlock_with_a_reward_pays_it_for_ever() {
    let folder = folder(&[("m.tra", TRA), ("m.srew", "3 1\n2 7\n")]);
    let options = ReadOptions { objective: Some(Objective::Maximize), ..Default::default() };
    let file = read_model(&folder.path().join("m.tra"), &options).unwrap();
    assert!(file.directed);
    assert_eq!(file.model.row(file.model.pairs(2).start).collect::<Vec<_>>(), [(2, 1.0, -7.0)]);
}

#[test]
fn drn_brackets_are_rewards_on_states_and_intervals_on_transitions() {
    let file = load(&[("m.drn", DRN)], &["fuel"]).unwrap();
    assert_eq!(costs(&file), [11.0, 1.0, 3.0]);
    assert_eq!(costs(&load(&[("m.drn", DRN)], &["time"]).unwrap()), [22.0, 2.0, 0.0]);
    assert_eq!(actions(&file), ["go", "go_1", "0"]);
    assert_eq!(file.labels.keys().collect::<Vec<_>>(), ["far away", "goal", "init"]);
    let Some(CarriedSet::Interval(set)) = file.set else { panic!("the intervals are lost") };
    assert_eq!((set.lower(), set.upper()), (&[0.1, 0.6, 1.0, 1.0][..], &[0.4, 0.9, 1.0, 1.0][..]));
}

#[test]
fn choices_keep_their_positions_when_some_order_of_actions_allows() {
    let file = load(&[("m.tra", "2 3 3\n0 0 1 1 b\n1 0 0 1 a\n1 1 1 1 b\n")], &[]).unwrap();
    assert_eq!(actions(&file), ["b", "a", "b"]);
    let cyclic = load(&[("m.tra", "2 4 4\n0 0 0 1 a\n0 1 1 1 b\n1 0 0 1 b\n1 1 1 1 a\n")], &[]).unwrap();
    assert_eq!((actions(&cyclic).concat().as_str(), cyclic.model.targets(2)), ("abab", &[1][..]));
}

#[test]
fn bmdp_terminals_are_goals_and_survive_writing() {
    let file = load(&[("m.txt", BMDP)], &[]).unwrap();
    assert!(file.labels["goal"] == [2] && file.model.is_terminal(2) && file.model.initial_state().is_none());
    assert_eq!(file.model.probabilities(0), [0.25, 0.75]);
    assert_eq!(written_and_read(&file, "m.txt", Format::Bmdp).unwrap(), file);
}

#[test]
fn every_format_reads_back_what_it_wrote() {
    let name = "# Reward structure \"fuel\"\n";
    let (by_state, by_choice) = (format!("{name}3 1\n0 1e-9\n"), format!("{name}3 3 1\n0 1 0 0.1\n"));
    let intervals = TRA.replace("3/4", "[0.7,1]").replace(".25", "[0.1,0.3]");
    let sources: [&[_]; 4] = [
        &[("m.tra", TRA), ("m.lab", LAB), ("m.srew", &by_state)],
        &[("m.tra", &intervals), ("m.lab", LAB), ("m.trew", &by_choice)],
        &[("m.tra", "3 2\n0 1 1/3\n0 2 2/3\n"), ("m.srew", &by_state)],
        &[("m.tra", "3 2\n0 1 [0.1,0.5]\n0 2 [0.5,0.9]\n")],
    ];
    let targets = [
        ("m.tra", Format::Prism),
        ("m.tra.gz", Format::Prism),
        ("m.pexp", Format::Prism),
        ("m.tra", Format::Storm),
        ("m.drn", Format::Drn),
    ];
    for source in sources {
        let file = load(source, &[]).unwrap();
        for (name, format) in targets {
            if file.set.is_some() && format == Format::Storm {
                assert_refused(written_and_read(&file, name, format), None, "no intervals");
                continue;
            }
            let mut copy = written_and_read(&file, name, format).unwrap();
            if format == Format::Storm {
                copy.reward_structures.clone_from(&file.reward_structures);
                copy.rewards.clone_from(&file.rewards);
            }
            assert_eq!(copy, file, "{name} as {format}");
        }
    }
}

#[test]
fn names_that_a_format_cannot_hold_are_changed_and_stay_distinct() {
    let mut file = read(format!("{HEADER}\n0,a b,0,1,1\n0,a_b,0,1,2\n0,min,0,1,3\n0,7,0,1,4"));
    file.labels.insert("x\"\ny".into(), vec![0]);
    let copy = written_and_read(&file, "m.tra", Format::Prism).unwrap();
    assert_eq!(actions(&copy), ["a_b_0", "a_b", "_min", "_7"]);
    assert_eq!((costs(&copy), &copy.labels["x__y"]), (costs(&file), &vec![0]));
}

#[test]
fn a_conversion_that_would_change_the_answer_is_refused() {
    let by_successor = read(format!("{HEADER}\n0,a,0,0.5,0\n0,a,1,0.5,2"));
    let zero = read(format!("{HEADER}\n0,a,0,1,0\n0,a,1,0,0"));
    let radii = read(format!("{HEADER},tv_radius\n0,a,0,1,0,0.1"));
    for format in [Format::Prism, Format::Drn] {
        assert_refused(written_and_read(&by_successor, "m.tra", format), None, "depends on the successor");
    }
    assert_refused(written_and_read(&by_successor, "m.txt", Format::Bmdp), None, "no costs or rewards");
    let kept = written_and_read(&by_successor, "m.tra", Format::Storm).unwrap();
    assert_eq!(kept.model.transition_costs(0), Some(&[0.0, 2.0][..]));
    for format in [Format::Prism, Format::Storm, Format::Drn, Format::Bmdp] {
        assert_refused(written_and_read(&zero, "m.tra", format), None, "probability 0");
        assert_refused(written_and_read(&radii, "m.tra", format), None, "set would be lost");
    }
}

#[test]
fn writing_replaces_a_whole_set_of_companions_and_no_other_file() {
    let file = load(&[("m.tra", TRA)], &[]).unwrap();
    let folder = folder(&[("m.tra", ""), ("m.srew", ""), ("m1.trew", ""), ("m2.tra", ""), ("m2.srew", "")]);
    assert_refused(write_model(&folder.path().join("m1.tra"), &file, None), None, "m1.trew would be taken");

    fs::create_dir(folder.path().join("m.lab")).unwrap();
    let before = listing(&folder);
    assert!(write_model(&folder.path().join("m.tra"), &file, None).is_err());
    assert_eq!(listing(&folder), before);

    fs::remove_dir(folder.path().join("m.lab")).unwrap();
    write_model(&folder.path().join("m.tra"), &file, None).unwrap();
    assert_eq!(listing(&folder), ["m.lab", "m.sta", "m.tra", "m2.srew", "m2.tra"]);
}

#[test]
fn a_malformed_file_is_refused_at_its_line() {
    let cases = [
        ("m.tra", TRA.replace("MDP", "CTMC"), 1, "'CTMC' are not supported"),
        ("m.tra", TRA.replace("MDP", "DTMC"), 2, "says DTMC"),
        ("m.tra", TRA.replace("3 3 4", "3 3 4 2"), 2, "POMDP"),
        ("m.tra", TRA.replace("3 3 4", "3 3 4000000000"), 2, "cut short"),
        ("m.tra", TRA.replace("3 3 4", "4000000000 3 4"), 2, "too many"),
        ("m.tra", TRA.replace("3 3 4", "3 2 4"), 2, "2 choices, but there are 3"),
        ("m.tra", TRA.replace("3 3 4", "2 3 4"), 3, "out of range"),
        ("m.tra", TRA.replace("0 1 0 1", "0 2 0 1"), 5, "no choice 1"),
        ("m.tra", TRA.replace(".25 try", ".25 other"), 4, "another action name"),
        ("m.tra", TRA.replace(".25", ".5"), 4, "sum to 1.25"),
        ("m.tra", "2 2\n0 0.5:0 0.5:1\n".into(), 2, "row form"),
        ("m.tra", "ctmc\n0 0 1\n".into(), 1, "not supported"),
        ("m.drn", DRN.replace("MDP", "POMDP"), 2, "not supported"),
        ("m.drn", DRN.replace("MDP", "DTMC"), 14, "second action"),
        ("m.drn", DRN.replace("@parameters\n", "@parameters\np"), 4, "parametric"),
        ("m.drn", DRN.replace("states\n2", "states\n4000000000"), 8, "cut short"),
        ("m.drn", DRN.replace("[10, 20]", "[10]"), 11, "1 rewards for 2"),
        ("m.bmdp", BMDP.replace("2 0 0 1 1", "2 0 0 1"), 9, "cut short"),
        ("m.bmdp", BMDP.replace("1 1 0 1 1", "1 0 1 1 1"), 8, "line 7 already"),
    ];
    for (name, text, line, cause) in cases {
        assert_refused(load(&[(name, &text)], &[]), Some(line), cause);
    }
    let late = DRN.replace("goal [0, 0]", "goal [0, 5]");
    assert_refused(
        load(&[("m.drn", &late)], &["time"]),
        None,
        "on line 16 a state's rewards follow its labels",
    );
    for (name, text, line, cause) in [
        ("m.srew", "4 0\n", 1, "m.srew, line 1: these rewards are for 4 states"),
        ("m.trew", "3 3 1\n0 0 1 5\n", 2, "every one of its successors"),
        ("m.trew", "3 3 1\n0 0 0 5\n", 2, "no such transition"),
        ("m.lab", "0=\"init\"\n0: 1\n", 2, "not declared"),
    ] {
        assert_refused(load(&[("m.tra", TRA), (name, text)], &[]), Some(line), cause);
    }
}

#[test]
fn a_drn_file_cut_anywhere_is_refused() {
    for end in 0..DRN.len() {
        assert!(load(&[("m.drn", &DRN[..end])], &["fuel"]).is_err(), "cut at byte {end}");
    }
}
