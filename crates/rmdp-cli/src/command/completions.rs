//! `rmdp completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Status, output};
use rmdp::Error;

const EXAMPLES: &str = "\
Examples:
  source <(rmdp completions bash)
  rmdp completions fish > ~/.config/fish/completions/rmdp.fish";

/// Print a completion script for a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell that will run the script
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Status, Error> {
        // The generator panics if a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "rmdp", &mut script);
        output::print(|out| out.write_all(&script))?;
        Ok(Status::Done)
    }
}
