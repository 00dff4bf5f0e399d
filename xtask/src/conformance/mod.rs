//! `cargo xtask conformance`: other projects' model files, through the `rmdp` command.
//!
//! The files have their own licences and are not part of this project. `docs/reachability.md` says
//! where they come from.

mod published;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

/// The extensions of files that are a model, and not a companion of one.
const MODELS: [&str; 7] = ["bmdp", "csv", "drn", "npz", "pexp", "tra", "txt"];
/// The files and the published results are decimals, which binary numbers miss by about this share.
const DECIMAL_ROUNDING: f64 = 4.0 * f64::EPSILON;

pub fn run(shell: &Shell, rmdp: &Path, folder: &Path) -> Result<()> {
    let _folder = shell.push_dir(folder);
    let command = Command { shell, rmdp };
    let mut outcomes = Vec::new();
    for path in models(shell, folder)? {
        let name = path.strip_prefix(folder)?;
        outcomes.push((format!("read {}", name.display()), command.json("info", name, "").map(drop)));
    }
    for (file, counts) in published::COUNTS {
        for (pointer, count) in *counts {
            outcomes.push((format!("{file} {pointer} = {count}"), command.counts(file, pointer, *count)));
        }
    }
    for (file, results) in published::VALUES {
        for (options, truth) in *results {
            outcomes.push((format!("{file} {options} = {truth}"), command.encloses(file, options, *truth)));
        }
    }
    let [model, export] = published::EXPORT;
    outcomes.push((format!("{model} exports as {export}"), command.exports(model, export)));

    for (check, outcome) in &outcomes {
        match outcome {
            Ok(()) => println!("ok      {check}"),
            Err(error) => println!("FAILED  {check}: {error:#}"),
        }
    }
    let failed = outcomes.iter().filter(|(_, outcome)| outcome.is_err()).count();
    ensure!(failed == 0, "{failed} of {} checks failed", outcomes.len());
    println!("All {} checks passed", outcomes.len());
    Ok(())
}

fn models(shell: &Shell, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in shell.read_dir(folder)? {
        if entry.is_dir() {
            found.extend(models(shell, &entry)?);
        } else if entry.extension().is_some_and(|ending| MODELS.iter().any(|model| ending == *model)) {
            found.push(entry);
        }
    }
    Ok(found)
}

struct Command<'a> {
    shell: &'a Shell,
    rmdp: &'a Path,
}

impl Command<'_> {
    fn json(&self, subcommand: &str, file: &Path, options: &str) -> Result<Value> {
        let (rmdp, options) = (self.rmdp, options.split_whitespace());
        Ok(serde_json::from_str(&cmd!(self.shell, "{rmdp} {subcommand} {file} {options...} --json").read()?)?)
    }

    fn counts(&self, file: &str, pointer: &str, count: u64) -> Result<()> {
        let info = self.json("info", file.as_ref(), "")?;
        let found = info.pointer(pointer).context("`info` has no such entry")?;
        let length = found.as_array().map(|list| list.len() as u64);
        ensure!(found.as_u64().or(length) == Some(count), "found {found}");
        Ok(())
    }

    /// The solve converges, with the truth within its bound of the initial state's value.
    fn encloses(&self, file: &str, options: &str, truth: f64) -> Result<()> {
        let result = self.json("solve", file.as_ref(), options)?;
        let (value, bound) = (&result["initial_value"], result["error_bound"].as_f64().context("no bound")?);
        let holds = match truth {
            f64::INFINITY => value == "inf",
            _ => {
                value.as_f64().is_some_and(|value| (value - truth).abs() <= bound + DECIMAL_ROUNDING * truth)
            }
        };
        ensure!(holds, "found {value} ± {bound:e}");
        Ok(())
    }

    fn exports(&self, model: &str, export: &str) -> Result<()> {
        let (rmdp, scratch) = (self.rmdp, self.shell.create_temp_dir()?);
        let ours = scratch.path().join("export.tra");
        cmd!(self.shell, "{rmdp} convert {model} {ours}").quiet().run()?;
        for extension in ["tra", "lab"] {
            let lines = |path: &Path| -> Result<Vec<String>> {
                let text = self.shell.read_file(path.with_extension(extension))?;
                Ok(text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect())
            };
            let found = lines(&ours)?;
            ensure!(found == lines(export.as_ref())?, "the .{extension} file has {found:?}");
        }
        Ok(())
    }
}
