//! The arguments that subcommands share, each of which converts to the options of a request.
//!
//! A field's documentation is its help.

mod criterion;
mod learn;
mod logs;
mod model;
mod policy_conditioned;
mod set;
mod solver;

use clap::Args;
use rmdp::{Error, ModelOptions, Request};

pub use criterion::CriterionArguments;
pub use learn::{LearnArguments, parse_samples};
pub use logs::{FitArguments, LogArguments, SimulateArguments};
pub use model::{ColumnArguments, ModelArguments};
pub use policy_conditioned::{ProblemArguments, SearchArguments};
pub use set::{SetArgument, SetArguments};
pub use solver::{SolverArguments, ThreadArguments};

#[derive(Args)]
pub struct RequestArguments {
    #[command(flatten)]
    pub criterion: CriterionArguments,
    #[command(flatten)]
    pub set: SetArguments,
    #[command(flatten)]
    pub solver: SolverArguments,
}

impl RequestArguments {
    /// Where the model comes from, and the request, which is yet to be checked.
    pub fn on(self, source: ModelArguments) -> Result<(ModelOptions, Request), Error> {
        let mut source = source.into();
        let mut request = Request {
            criterion: self.criterion.into(),
            set: self.set.try_into()?,
            solver: self.solver.into(),
        };
        request.criterion.claim_direction(&mut source)?;
        Ok((source, request))
    }
}
