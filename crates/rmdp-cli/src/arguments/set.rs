//! The arguments that say what nature may do.

use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueHint};
use rmdp::core::sets::Support;
use rmdp::{Error, Rectangularity, SetChoice, SetKind, SetOptions, parse_support};

const SETS: &str = "\
The distributions q that nature may put in place of each nominal row p

  contamination:R  (1 - R) p + R m, for any distribution m
  tv:R             total variation at most R; l1:B is tv:B/2
  chi2:R           chi-square divergence at most R
  kl:R             Kullback-Leibler divergence at most R
  wasserstein:R    Wasserstein distance at most R
  linf:R           each probability within R of p
  cvar:A           q at most p / A, for A in (0, 1]
  interval         between the file's 'lower' and 'upper' columns
  nominal          p alone

The default is the set that the file carries, or else nominal.";

#[derive(Args)]
#[command(next_help_heading = "Uncertainty")]
pub struct SetArguments {
    /// contamination, tv, l1, chi2, kl, wasserstein, linf or cvar with a radius; interval; nominal
    #[arg(long = "set", value_name = "NAME:RADIUS", long_help = SETS)]
    pub choice: Option<SetArgument>,
    /// Whether contamination, tv and wasserstein move mass to any state, or only to a row's listed
    /// successors [default: full; listed with --reach, --until and --total]
    #[arg(long, value_name = "full|listed", value_parser = parse_support)]
    pub support: Option<Support>,
    /// Whether each state-action pair has the whole radius, or a state's actions share it (tv, l1,
    /// kl and chi2; the policy may then be randomised) [default: sa]
    #[arg(long, value_name = "sa|s")]
    pub rectangular: Option<Rectangularity>,
    /// The order of the Wasserstein distance [default: 1]
    #[arg(long, value_name = "L", allow_negative_numbers = true)]
    pub order: Option<f64>,
    /// A table with a point for each state, for the Wasserstein distance
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub coordinates: Option<PathBuf>,
    /// Make every transition pay its row's expected nominal cost
    #[arg(long)]
    pub expected_costs: bool,
    /// Let nature help, for the best case in place of the worst
    #[arg(long)]
    pub optimistic: bool,
}

/// What follows `--set`. Only `compare` takes a kind with no radius.
#[derive(Clone)]
pub enum SetArgument {
    Whole(SetChoice),
    Kind(SetKind),
}

impl FromStr for SetArgument {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self::Kind).or_else(|_| text.parse().map(Self::Whole))
    }
}

impl TryFrom<SetArguments> for SetOptions {
    type Error = Error;

    fn try_from(arguments: SetArguments) -> Result<Self, Error> {
        let SetArguments { choice, support, rectangular, order, coordinates, expected_costs, optimistic } =
            arguments;
        let choice = match choice {
            Some(SetArgument::Whole(choice)) => Some(choice),
            Some(SetArgument::Kind(kind)) => return Err(kind.needs_radius()),
            None => None,
        };
        Ok(Self { choice, support, rectangular, order, coordinates, expected_costs, optimistic })
    }
}
