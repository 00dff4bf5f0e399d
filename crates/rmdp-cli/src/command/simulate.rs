//! `rmdp simulate`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::io::ModelFile;

use super::{Status, output};
use crate::arguments::{ModelArguments, SimulateArguments};
use rmdp::report::text::counted;
use rmdp::{Error, ModelOptions};

const EXAMPLES: &str = "\
Examples:
  rmdp simulate model.csv --samples 100000 --seed 1 --out log.csv
  rmdp simulate frozenlake --policy policy.csv --episodes 50 --horizon 100 --out log.csv.gz

Next states come from the nominal model. --seed seeds the draws, and a random built-in model too.";

/// Write a log of transitions drawn from a model
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Simulate {
    /// The policy to follow [default: uniformly drawn actions]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    #[command(flatten)]
    request: SimulateArguments,
    /// The log to write, or - for standard output
    #[arg(long, value_name = "LOG", value_hint = ValueHint::FilePath)]
    out: PathBuf,
    #[command(flatten)]
    source: ModelArguments,
}

impl Simulate {
    pub fn run(self) -> Result<Status, Error> {
        let Self { policy, request, out, source } = self;
        let (request, source) = (request.request(source.seed.unwrap_or(0)), ModelOptions::from(source));
        let file = (!output::is_stream(&out)).then_some(out.as_path());
        output::check_with(&source, &[("--policy", policy.as_deref())], &[("--out", file)])?;
        let loaded = request.load(&source)?;
        let ModelFile { model, ignored_columns, .. } = &loaded.file;
        output::note_ignored(ignored_columns);
        let policy = policy.map(|path| rmdp::io::read_policy(&path, model)).transpose()?;
        let (steps, episodes) = request.write(&loaded, policy, &out, || ControlFlow::Continue(()))?;
        if file.is_some_and(|file| file.is_file() && !file.starts_with("/dev")) {
            let (steps, episodes) = (counted(steps, "step"), counted(episodes as usize, "episode"));
            output::print(|out| writeln!(out, "Logged {steps} in {episodes}"))?;
        }
        Ok(Status::Done)
    }
}
