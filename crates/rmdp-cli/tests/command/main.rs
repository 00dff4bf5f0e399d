//! The `rmdp` binary, run as a user runs it.

mod average;
mod bad_input;
#[cfg(feature = "mpi")]
mod cluster;
mod ensemble;
mod explain;
mod files;
mod formats;
mod generated;
mod hard_cases;
mod improve;
mod learn;
mod logs;
mod other_tools;
mod policy_conditioned;
mod process;
mod reference;
mod released;
mod s_rectangular;
mod stopping;
mod studies;
mod written_problem;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const COSTS: &str = "state,action,next_state,probability,cost";
const REWARDS: &str = "state,action,next_state,probability,reward";

/// A scratch folder that starts with a copy of some files.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self::copy_of("reference")
    }

    fn copy_of(name: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    /// A folder with `model.csv`, whose rows are given with spaces between them.
    fn with_model(header: &str, rows: &str) -> Self {
        let folder = Self::new();
        folder.write("model.csv", &format!("{header}\n{}\n", rows.replace(' ', "\n")));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rmdp"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn exits(&self, status: i32, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "rmdp {arguments}\n{errors}");
        output
    }

    #[track_caller]
    fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.exits(0, arguments).stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    #[track_caller]
    fn fails(&self, status: i32, arguments: &str, causes: &[&str]) {
        let output = self.exits(status, arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(causes.iter().all(|cause| message.contains(cause)), "rmdp {arguments}\n{message}");
        assert!(output.stdout.is_empty(), "rmdp {arguments} printed a result");
    }
}

fn values(result: &Value) -> Vec<f64> {
    serde_json::from_value(result["value"].clone()).unwrap()
}

fn bound(result: &Value) -> f64 {
    result["error_bound"].as_f64().unwrap()
}

fn size(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).fold(0.0, f64::max)
}

#[track_caller]
fn error(result: &Value, truth: &[f64]) -> f64 {
    let values = values(result);
    assert_eq!(values.len(), truth.len());
    values.iter().zip(truth).map(|(value, truth)| (value - truth).abs()).fold(0.0, f64::max)
}

#[track_caller]
fn assert_values(result: &Value, truth: &[f64]) {
    let error = error(result, truth);
    assert!(error <= 1e-7 * size(truth), "off by {error}");
}
