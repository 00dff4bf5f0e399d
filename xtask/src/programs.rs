//! Building the `rmdp` binary and the crates' examples, and finding where cargo put them.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

/// Every package but the Python extension.
///
/// Cargo unifies features over the packages and kinds of target that it is given, so only builds
/// that select the same ones share their compiled dependencies.
pub const PRODUCT: [&str; 3] = ["--workspace", "--exclude", "rmdp-py"];

/// Freshly built executables.
pub struct Programs {
    pub rmdp: PathBuf,
    pub examples: Vec<PathBuf>,
}

impl Programs {
    pub fn build(shell: &Shell) -> Result<Self> {
        let format = "--message-format=json-render-diagnostics";
        let messages = cmd!(shell, "cargo test {PRODUCT...} --no-run {format}").read()?;
        let (mut rmdp, mut examples) = (None, Vec::new());
        for message in messages.lines() {
            let message: Value = serde_json::from_str(message)?;
            let Some(executable) = message["executable"].as_str().map(PathBuf::from) else { continue };
            if message["profile"]["test"] == true {
                continue;
            }
            if message["target"]["kind"][0] == "example" {
                examples.push(executable);
            } else if message["target"]["name"] == "rmdp" {
                rmdp = Some(executable);
            }
        }
        examples.sort();
        Ok(Self { rmdp: rmdp.context("the workspace built no `rmdp` binary")?, examples })
    }
}
