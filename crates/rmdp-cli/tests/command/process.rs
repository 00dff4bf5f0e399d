//! The command among other processes: pipes, signals, threads and shells.

use std::process::{Command, Output, Stdio};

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

/// Runs `command`, and sends it `signal` once `is_ready` says so of its process id.
#[cfg(target_os = "linux")]
fn signalled(mut command: Command, signal: &str, is_ready: impl Fn(u32) -> bool) -> Output {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    while !is_ready(child.id()) {
        assert!(child.try_wait().unwrap().is_none(), "the command ended before it could be interrupted");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let kill = Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status();
    assert!(kill.unwrap().success());
    child.wait_with_output().unwrap()
}

/// Runs `command`, and sends it `signal` once it has worked for long enough to be past loading.
#[cfg(target_os = "linux")]
pub fn interrupted(command: Command, signal: &str) -> Output {
    signalled(command, signal, |pid| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        let user_ticks = status.rsplit(')').next().unwrap().split_whitespace().nth(11).unwrap();
        user_ticks.parse::<u64>().unwrap() >= 30
    })
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_half_written_file() {
    use std::os::unix::process::ExitStatusExt;

    for (signal, number) in [("INT", 2), ("TERM", 15)] {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("out")).unwrap();
        let files = || std::fs::read_dir(folder.path("out")).unwrap().count();
        let command = folder.command("simulate garnet.csv --samples 1e12 --out out/log.csv");
        assert_eq!(signalled(command, signal, |_| files() > 0).status.signal(), Some(number));
        assert_eq!(files(), 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_model_past_the_ulimit_is_refused() {
    for limit in ["-v", "-d"] {
        let rmdp = env!("CARGO_BIN_EXE_rmdp");
        let script =
            format!("ulimit {limit} 500000; exec '{rmdp}' solve garnet:1000000x10x10 --discount 0.9");
        let output = Command::new("sh").args(["-c", &script]).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains("memory"), "{message}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_prints_the_best_result_with_a_true_bound_and_exits_3() {
    use crate::{REWARDS, bound, error};

    // Value iteration closes the bracket of separate loops only by the discount at each sweep.
    let rows: String = (0..2000).map(|state| format!("{state},a,{state},1,{} ", state % 2)).collect();
    let folder = Folder::with_model(REWARDS, &rows);
    let command = folder.command("solve model.csv --discount 0.999999 --method vi --json");
    let output = interrupted(command, "INT");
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
    folder.write("model.csv", &folder.read("garnet.csv"));
    folder.write("weights.csv", &format!("{},region\na,x,a,3,1,north\n", crate::COSTS));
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
