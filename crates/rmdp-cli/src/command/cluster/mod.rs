//! `rmdp solve` on the ranks of an MPI job.

mod solve;
mod world;

use clap::Parser;

use super::{Cli, Command, Status};
use crate::error::usage;
use world::World;

/// Runs this rank's part of the command, if a launcher started the process as one of several.
pub fn run() -> Option<Status> {
    World::join(|world| match Cli::try_parse() {
        Ok(Cli { command: Command::Solve(arguments) }) => solve::run(arguments, world),
        Ok(_) => Err(usage("only 'rmdp solve' runs on several ranks: start this command on one")),
        Err(message) => {
            if world.is_first() {
                // If the stream is closed, the status is all that is left to say.
                let _ = message.print();
            }
            Ok(if message.use_stderr() { Status::BadUsage } else { Status::Done })
        }
    })
}
