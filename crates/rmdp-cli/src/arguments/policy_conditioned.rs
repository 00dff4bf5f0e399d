//! The arguments of a policy-conditioned problem, and of the search for its policy.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::planning::policy_conditioned::Slack;
use rmdp::policy_conditioned::{ProblemOptions, SearchOptions, parse_search_method, parse_slack};
use rmdp::{Error, Input};

use super::ColumnArguments;

#[derive(Args)]
pub struct ProblemArguments {
    /// A .json problem, a table of transitions with feature columns, gridworld or invasive-species
    #[arg(value_name = "PROBLEM", value_hint = ValueHint::FilePath)]
    pub source: PathBuf,
    /// Episodes of the reference policy, whose statistics replace any that the problem has
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub log: Option<PathBuf>,
    /// The mean total of each feature over an episode, in place of a log
    #[arg(long, value_name = "X,X,…", value_delimiter = ',', allow_hyphen_values = true)]
    pub kappa_hat: Option<Vec<f64>>,
    /// exact, box:R, box:R1,R2,… or ball:R [default: the problem's; else two standard errors with
    /// a log, and exact without]
    #[arg(long, value_name = "NAME:RADIUS", value_parser = parse_slack)]
    pub slack: Option<Slack>,
    /// The policy that was logged: state, action, probability
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub reference: Option<PathBuf>,
    /// The state in which episodes start [default: the problem's, or else as in the log]
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    pub start: Option<String>,
    /// The number of actions [default: the problem's, or else the log's longest episode]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub horizon: Option<usize>,
    /// Weigh the entropy of the dynamics by 1/L [default: the problem's, or else scaled to the payoffs]
    #[arg(long, value_name = "L", allow_negative_numbers = true)]
    pub lambda: Option<f64>,
    #[command(flatten)]
    pub columns: ColumnArguments,
}

impl From<ProblemArguments> for ProblemOptions {
    fn from(arguments: ProblemArguments) -> Self {
        let ProblemArguments { source, log, kappa_hat, slack, reference, start, horizon, lambda, columns } =
            arguments;
        let (source, log, reference) =
            (Input::File(source), log.map(Input::File), reference.map(Input::File));
        Self { source, log, kappa_hat, slack, reference, start, horizon, lambda, columns: columns.into() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Solver")]
pub struct SearchArguments {
    /// Interpolate between N beliefs [default: track every belief if they are few, and else 21]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub grid_nodes: Option<usize>,
    /// Track every reachable belief, however many there are
    #[arg(long)]
    pub exact_beliefs: bool,
    /// lbfgs (the default), or gradient, the published ascent with a fixed --step
    #[arg(long, value_name = "NAME")]
    pub method: Option<String>,
    /// The step size of --method gradient
    #[arg(long, value_name = "SIZE", allow_negative_numbers = true)]
    pub step: Option<f64>,
    /// The number of random starts of lbfgs, besides the one at 0 [default: 8]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub starts: Option<usize>,
    /// The seed of the random starts [default: 0]
    #[arg(long, value_name = "K")]
    pub seed: Option<u64>,
    /// The accuracy, as a share of one step's range times the horizon [default: 1e-7]
    #[arg(long, value_name = "ERROR", allow_negative_numbers = true)]
    pub tolerance: Option<f64>,
    /// Stop after N iterations from each start, and N for the worst case [default: 1000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub max_iterations: Option<u64>,
}

impl TryFrom<SearchArguments> for SearchOptions {
    type Error = Error;

    fn try_from(arguments: SearchArguments) -> Result<Self, Error> {
        let SearchArguments {
            grid_nodes,
            exact_beliefs,
            method,
            step,
            starts,
            seed,
            tolerance,
            max_iterations,
        } = arguments;
        let method = parse_search_method(method.as_deref(), step)?;
        Ok(Self { grid_nodes, exact_beliefs, method, starts, seed, tolerance, max_iterations })
    }
}
