//! From files and plain options to a policy-conditioned problem, and its solution.

mod problem;
mod search;

pub use problem::{LoadedProblem, ProblemOptions, parse_slack};
pub use search::{Answer, SearchOptions, parse_search_method};
