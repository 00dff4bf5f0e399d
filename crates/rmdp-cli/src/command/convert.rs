//! `rmdp convert`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::core::Names;
use rmdp::io::Format;

use super::{Status, output};
use crate::arguments::ModelArguments;
use rmdp::{Error, ModelOptions};

const EXAMPLES: &str = "\
Examples:
  rmdp convert frozenlake:8x8 lake.csv
  rmdp convert garnet:1000x8x16 --seed 1 garnet.csv.gz
  rmdp convert model.csv model.drn
  rmdp convert weights.csv --normalize --ignore region -";

/// Write a model, with its labels and any set that it carries, to another file
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Convert {
    #[command(flatten)]
    source: ModelArguments,
    /// The file to write, or - for standard output
    #[arg(value_hint = ValueHint::FilePath)]
    out: PathBuf,
    /// The format to write [default: by the extension]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
}

impl Convert {
    pub fn run(self) -> Result<Status, Error> {
        let source = ModelOptions::from(self.source);
        let file = (!output::is_stream(&self.out)).then_some(self.out.as_path());
        output::check_with(&source, &[], &[("OUT", file)])?;
        let file = source.load()?.file;
        rmdp::io::write_model(&self.out, &file, self.to)?;
        output::note_ignored(&file.ignored_columns);
        let Some(format) = self.to.or_else(|| Format::of(&self.out)) else { return Ok(Status::Done) };
        let is_integer = |name: &String| name.parse::<i64>().is_ok();
        if format.is_checker()
            && matches!(file.model.states(), Names::Listed(names) if names.iter().all(is_integer))
        {
            eprintln!("note: this format numbers the states from 0, so their ids have changed");
        }
        if format.is_checker() && format != Format::Bmdp && file.model.start().is_none() {
            eprintln!(
                "note: this format needs an initial state, so play starts in the first; --initial names another"
            );
        }
        Ok(Status::Done)
    }
}
