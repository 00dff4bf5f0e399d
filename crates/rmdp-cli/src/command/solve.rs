//! `rmdp solve`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Status;
use super::plan::{OutputArguments, Plan, Rows};
use rmdp::Error;

const EXAMPLES: &str = "\
Examples:
  rmdp solve model.csv --discount 0.95 --set tv:0.1 --out policy.csv
  rmdp solve frozenlake:8x8 --discount 0.99 --set kl:0.05 --plot lake.svg
  rmdp solve frozenlake --reach goal --maximize --set linf:0.05
  rmdp solve inventory --average --set tv:0.05 --trace trace.csv
  rmdp solve inventory --horizon 12 --set wasserstein:0.5 --json";

/// Find the robust policy and its worst-case value
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Solve {
    #[command(flatten)]
    pub plan: Plan,
    /// Write the policy, in the form that `evaluate` reads
    #[arg(long, value_name = "POLICY.csv", value_hint = ValueHint::FilePath, help_heading = "Output")]
    pub out: Option<PathBuf>,
}

impl Solve {
    pub fn run(self) -> Result<Status, Error> {
        self.plan.run(None, self.out.as_deref(), Rows::Generated, OutputArguments::deliver)
    }
}
