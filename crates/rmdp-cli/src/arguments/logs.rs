//! The arguments of the subcommands that read or write a log.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::learning::Shape;
use rmdp::{FitRequest, Input, SimulateRequest, parse_shape};

use super::{ColumnArguments, parse_samples};

#[derive(Args)]
pub struct LogArguments {
    /// A table of state, action, next_state, cost or reward, and optionally terminated, episode and count; or -
    #[arg(value_hint = ValueHint::FilePath)]
    pub log: PathBuf,
    /// The policy that made the log, all of whose states and actions the result then covers
    #[arg(long, value_name = "POLICY", value_hint = ValueHint::FilePath)]
    pub baseline: Option<PathBuf>,
    /// The probability with which the result's claims hold
    #[arg(long, value_name = "P", default_value_t = FitRequest::CONFIDENCE, allow_negative_numbers = true)]
    pub confidence: f64,
    /// The least and the largest possible cost, or reward [default: the log's]
    #[arg(long, visible_alias = "reward-range", value_name = "LOW,HIGH", value_parser = parse_range, allow_hyphen_values = true)]
    pub cost_range: Option<[f64; 2]>,
    /// Payoffs are exact, and the log shows the worst of each pair: only the probabilities are in doubt
    #[arg(long)]
    pub known_payoffs: bool,
    #[command(flatten)]
    pub columns: ColumnArguments,
}

#[derive(Args)]
pub struct FitArguments {
    #[command(flatten)]
    log: LogArguments,
    /// A radius for each pair, or bounds for each possible successor
    #[arg(long = "set", value_name = "tv|interval", default_value = "tv", value_parser = parse_shape)]
    shape: Shape,
    /// A table of state, action and next_state with the possible successors [default: every state]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    successors: Option<PathBuf>,
}

impl From<FitArguments> for FitRequest {
    fn from(FitArguments { log, shape, successors }: FitArguments) -> Self {
        let LogArguments { log, baseline, confidence, cost_range, known_payoffs, columns } = log;
        let [successors, baseline] = [successors, baseline].map(|path| path.map(Input::File));
        let (log, columns) = (Input::File(log), columns.into());
        Self { log, confidence, shape, successors, cost_range, known_payoffs, baseline, columns }
    }
}

fn parse_range(text: &str) -> Result<[f64; 2], &'static str> {
    let ends = text
        .split_once(',')
        .and_then(|(low, high)| Some([low.trim().parse().ok()?, high.trim().parse().ok()?]));
    ends.filter(|[low, high]| low <= high).ok_or("give two numbers, the lower first, as in 0,100")
}

#[derive(Args)]
pub struct SimulateArguments {
    /// Stop after N steps in all
    #[arg(long, value_name = "N", value_parser = parse_samples, allow_negative_numbers = true)]
    pub samples: Option<u64>,
    /// Stop after N episodes
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub episodes: Option<u64>,
    /// Start a new episode after N steps [default: only in a terminal state]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub horizon: Option<usize>,
}

impl SimulateArguments {
    pub fn request(self, seed: u64) -> SimulateRequest {
        SimulateRequest { samples: self.samples, episodes: self.episodes, horizon: self.horizon, seed }
    }
}
