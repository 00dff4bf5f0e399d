//! The interpreter that runs the modules in `benches/peers`.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use xshell::{Shell, cmd};

use super::task::Task;

/// Names an interpreter that has all that a benchmark needs already.
const INTERPRETER: &str = "RMDP_PEERS_PYTHON";
const THREAD_LIMITS: [&str; 5] = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
];

/// A peer's fastest setting among those whose answer agrees with ours.
#[derive(Deserialize)]
pub struct Timing {
    /// The package and its version.
    pub program: String,
    pub setting: String,
    pub seconds: f64,
    /// The largest difference from our answer.
    pub difference: f64,
}

pub struct Python {
    shell: Shell,
    interpreter: PathBuf,
}

impl Python {
    /// An interpreter that has the peers.
    pub fn with_peers() -> Result<Self> {
        Self::with(&["--requirement", "peers/requirements.txt"])
    }

    /// The interpreter that [`INTERPRETER`] names, or else a virtual environment under `target`, into
    /// which pip installs `requirements`.
    pub fn with(requirements: &[&str]) -> Result<Self> {
        let (shell, benches) = (Shell::new()?, Path::new(env!("CARGO_MANIFEST_DIR")));
        shell.change_dir(benches);
        let interpreter = match std::env::var_os(INTERPRETER).map(PathBuf::from) {
            Some(name) if name.components().count() == 1 => name,
            Some(path) => path::absolute(path)?,
            None => {
                let environment = benches.with_file_name("target").join("peers");
                let python = environment.join("bin/python");
                cmd!(shell, "python3 -m venv {environment}").run()?;
                cmd!(shell, "{python} -m pip install --quiet {requirements...}").run()?;
                python
            }
        };
        Ok(Self { shell, interpreter })
    }

    pub fn version(&self) -> Result<String> {
        Ok(self.shell.cmd(&self.interpreter).arg("--version").read()?)
    }

    /// Runs the module `peer` on one thread. It fails unless it reproduces the task's answer.
    pub fn time(&self, peer: &str, task: &Task) -> Result<Timing> {
        self.time_on(1, peer, task)
    }

    pub fn time_on(&self, threads: usize, peer: &str, task: &Task) -> Result<Timing> {
        let (python, folder) = (&self.interpreter, task.folder());
        let command = cmd!(self.shell, "{python} -m peers.{peer} {folder}");
        let output = command.envs(THREAD_LIMITS.map(|name| (name, threads.to_string()))).read()?;
        // Storm logs to standard output.
        let report = output.lines().rfind(|line| line.starts_with('{'));
        Ok(serde_json::from_str(report.with_context(|| format!("{peer} gave no report: {output}"))?)?)
    }
}
