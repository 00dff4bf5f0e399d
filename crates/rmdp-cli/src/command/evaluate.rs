//! `rmdp evaluate`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Status;
use super::plan::{OutputArguments, Plan, Rows};
use rmdp::Error;

const EXAMPLES: &str = "\
Examples:
  rmdp evaluate model.csv --policy policy.csv --discount 0.95 --set tv:0.1
  rmdp evaluate model.csv --policy policy.csv --discount 0.95 --set kl:0.2 --worst-case worst.csv";

/// Find the worst case of a given policy
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Evaluate {
    /// A table of state and action, with probability if randomised and step if it depends on time
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: PathBuf,
    #[command(flatten)]
    plan: Plan,
}

impl Evaluate {
    pub fn run(self) -> Result<Status, Error> {
        self.plan.run(Some(&self.policy), None, Rows::Generated, OutputArguments::deliver)
    }
}
