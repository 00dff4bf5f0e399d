//! Groups of arguments that subcommands share, and the options that each stands for.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp_core::Objective;
use rmdp_core::sets::Support;
use rmdp_io::Format;
use rmdp_planning::Method;

use super::help;
use crate::request::{
    CriterionOptions, ModelOptions, Rectangularity, SetChoice, SetOptions, SolverOptions, parse_method,
    parse_support,
};

#[derive(Args)]
pub struct ModelArguments {
    /// A file, - for standard input, or a built-in such as frozenlake:8x8
    #[arg(long_help = help::model(), value_hint = ValueHint::FilePath)]
    model: PathBuf,
    /// The file's format [default: by its extension]
    #[arg(long, value_name = "FORMAT", help_heading = "Model")]
    from: Option<Format>,
    /// Read payoffs as costs, where the file does not say; with --reach, seek a low probability
    #[arg(long, conflicts_with = "maximize", help_heading = "Model")]
    minimize: bool,
    /// Read payoffs as rewards, where the file does not say; with --reach, seek a high probability
    #[arg(long, help_heading = "Model")]
    maximize: bool,
    /// The reward structures to add up, by name or by number from 1 [default: the first]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Model")]
    rewards: Vec<String>,
    /// Rescale each pair's probabilities to sum to 1
    #[arg(long, help_heading = "Model")]
    normalize: bool,
    /// The seed of a random built-in [default: 0]
    #[arg(long, value_name = "K", help_heading = "Model")]
    seed: Option<u64>,
}

impl From<ModelArguments> for ModelOptions {
    fn from(
        ModelArguments { model, from, minimize, maximize, rewards, normalize, seed }: ModelArguments,
    ) -> Self {
        let objective = minimize.then_some(Objective::Minimize).or(maximize.then_some(Objective::Maximize));
        Self { source: model, format: from, objective, normalize, rewards, payoffs_optional: false, seed }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Criterion")]
pub struct CriterionArguments {
    /// Weigh step t by G^t, for ever or up to --horizon
    #[arg(long, value_name = "G", allow_negative_numbers = true)]
    discount: Option<f64>,
    /// Count N steps, undiscounted unless --discount is given too
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    horizon: Option<usize>,
    /// Take the long-run cost or reward per step, the gain
    #[arg(long)]
    average: bool,
    /// With --average, make the bias 0 on average or in this state [default: the first state]
    #[arg(long, value_name = "mean|STATE", allow_negative_numbers = true)]
    offset: Option<String>,
}

impl From<CriterionArguments> for CriterionOptions {
    fn from(CriterionArguments { discount, horizon, average, offset }: CriterionArguments) -> Self {
        Self { discount, horizon, average, offset, ..Self::default() }
    }
}

/// The criteria that learners take, and those that only the planner does.
#[derive(Args)]
#[command(next_help_heading = "Criterion")]
pub struct PlanCriterionArguments {
    #[command(flatten)]
    common: CriterionArguments,
    /// Take the probability of reaching these labels or states, within --horizon steps if given
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    reach: Option<String>,
    /// With --reach, fail on entering these labels or states first
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    avoid: Option<String>,
    /// Take the total cost or reward until these labels or states; missing them is worth inf
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    until: Option<String>,
    /// Take the total cost or reward until a terminal state
    #[arg(long)]
    total: bool,
}

impl From<PlanCriterionArguments> for CriterionOptions {
    fn from(PlanCriterionArguments { common, reach, avoid, until, total }: PlanCriterionArguments) -> Self {
        Self { reach, avoid, until, total, ..common.into() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Uncertainty")]
pub struct SetArguments {
    /// contamination, tv, l1, chi2, kl, wasserstein, linf or cvar with a radius; interval; nominal
    #[arg(long, value_name = "NAME:RADIUS", long_help = help::SETS)]
    set: Option<SetChoice>,
    #[command(flatten)]
    nature: NatureArguments,
}

impl From<SetArguments> for SetOptions {
    fn from(SetArguments { set, nature }: SetArguments) -> Self {
        Self { choice: set, ..nature.into() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Uncertainty")]
pub struct NatureArguments {
    /// Whether contamination, tv and wasserstein move mass to any state, or only to a row's listed
    /// successors [default: full; listed with --reach, --until and --total]
    #[arg(long, value_name = "full|listed", value_parser = parse_support)]
    support: Option<Support>,
    /// Whether each state-action pair has the whole radius, or a state's actions share it (tv, l1,
    /// kl and chi2; the policy may then be randomised) [default: sa]
    #[arg(long, value_name = "sa|s")]
    rectangular: Option<Rectangularity>,
    /// The order of the Wasserstein distance [default: 1]
    #[arg(long, value_name = "L", allow_negative_numbers = true)]
    order: Option<f64>,
    /// A table with a point for each state, for the Wasserstein distance
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    coordinates: Option<PathBuf>,
    /// Make every transition pay its row's expected nominal cost
    #[arg(long)]
    expected_costs: bool,
    /// Let nature help, for the best case in place of the worst
    #[arg(long)]
    optimistic: bool,
}

impl From<NatureArguments> for SetOptions {
    fn from(
        NatureArguments { support, rectangular, order, coordinates, expected_costs, optimistic }: NatureArguments,
    ) -> Self {
        Self { choice: None, support, rectangular, order, coordinates, expected_costs, optimistic }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Solver")]
pub struct SolverArguments {
    /// policy-iteration (pi, the default) or value-iteration (vi, the only one with --horizon);
    /// with --average also rrvi (the default there) or limit
    #[arg(long, value_name = "NAME", value_parser = parse_method)]
    method: Option<Method>,
    /// Stop once the error bound is this small [default: 1e-8 of the largest value or cost;
    /// 1e-4 with --method limit]
    #[arg(long, value_name = "ERROR", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Stop after N iterations, with the best result so far
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_iterations: Option<u64>,
    /// The number of threads, which does not affect the result [default: one per core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    threads: Option<usize>,
}

impl From<SolverArguments> for SolverOptions {
    fn from(SolverArguments { method, tolerance, max_iterations, threads }: SolverArguments) -> Self {
        Self { method, tolerance, max_iterations, threads }
    }
}
