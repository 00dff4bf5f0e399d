//! The command among other processes: pipes, signals, threads and shells.

use std::process::Stdio;

use crate::Folder;

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::new();
    for arguments in [
        "solve garnet:500x2x2 --discount 0.9",
        "solve garnet:500x2x2 --discount 0.9 --json",
        "convert garnet:500x2x2 -",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stderr).unwrap()),
            (Some(0), String::new())
        );
    }
}

/// Runs `command`, and presses Ctrl-C as soon as it listens.
#[cfg(target_os = "linux")]
pub fn interrupted(mut command: std::process::Command) -> std::process::Output {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();

    let pid = child.id().to_string();
    let catches_interrupt = || {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 0b10 != 0
    };
    while !catches_interrupt() {
        assert!(child.try_wait().unwrap().is_none(), "the command ended before it could be interrupted");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill -INT {pid}")]).status();
    assert!(kill.unwrap().success());

    child.wait_with_output().unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_prints_the_best_result_with_a_true_bound_and_exits_3() {
    use crate::{REWARDS, bound, error};

    // Value iteration closes the bracket of separate loops only by the discount at each sweep.
    let rows: String = (0..2000).map(|state| format!("{state},a,{state},1,{} ", state % 2)).collect();
    let folder = Folder::with_model(REWARDS, &rows);
    let command = folder.command("solve model.csv --discount 0.999999 --method vi --json");
    let output = interrupted(command);
    assert_eq!(output.status.code(), Some(3));
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let truth: Vec<_> = (0..2000).map(|state| f64::from(state % 2) / (1.0 - 0.999999)).collect();
    assert_eq!(result["converged"], false);
    assert!(result["iterations"].as_u64().unwrap() < 1_000_000);
    assert!(error(&result, &truth) <= bound(&result));
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    let folder = Folder::new();
    for set in ["nominal", "tv:0.1", "kl:0.1"] {
        let [one, three] = [1, 3].map(|threads| {
            let mut result = folder
                .json(&format!("solve garnet:5000x4x8 --discount 0.95 --set {set} --threads {threads}"));
            result["seconds"].take();
            result
        });
        assert!(one == three, "{set}");
    }
}

#[test]
fn every_example_in_the_help_runs() {
    let folder = Folder::new();
    for name in ["model.csv", "counts.csv"] {
        folder.write(name, &folder.read("garnet.csv"));
    }
    for subcommand in ["", "solve", "evaluate", "convert"] {
        let help = folder.text(&format!("{subcommand} --help"));
        let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  rmdp ")).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            folder.text(example);
        }
    }
}

#[test]
fn completions_offer_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Folder::new().text(&format!("completions {shell}")).contains("worst-case"));
    }
}

#[test]
fn the_summary_cuts_a_large_table_and_says_so() {
    let summary = Folder::new().text("solve garnet:1000x2x2 --discount 0.9");
    assert!(summary.lines().count() < 40 && summary.contains("975 more"), "{summary}");
}
