//! The arguments that say where a model comes from.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::ModelOptions;
use rmdp::core::Objective;
use rmdp::envs::Builtin;
use rmdp::io::{Columns, Format};

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArguments {
    /// A file, - for standard input, or a built-in such as frozenlake:8x8
    #[arg(value_name = "MODEL", long_help = long_help(), value_hint = ValueHint::FilePath, help_heading = None)]
    pub source: PathBuf,
    /// The file's format [default: by its extension]
    #[arg(long = "from", value_name = "FORMAT")]
    pub format: Option<Format>,
    /// Read payoffs as costs, where the file does not say; with --reach, seek a low probability
    #[arg(long, conflicts_with = "maximize")]
    pub minimize: bool,
    /// Read payoffs as rewards, where the file does not say; with --reach, seek a high probability
    #[arg(long)]
    pub maximize: bool,
    /// The reward structures to add up, by name or by number from 1 [default: the only one, or PRISM's first]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub rewards: Vec<String>,
    /// Rescale each pair's probabilities to sum to 1
    #[arg(long)]
    pub normalize: bool,
    #[command(flatten)]
    pub columns: ColumnArguments,
    /// Where play starts: a state, or a table of state and probability [default: as the model says]
    #[arg(long, value_name = "STATE|FILE", allow_negative_numbers = true, value_hint = ValueHint::FilePath)]
    pub initial: Option<PathBuf>,
    /// The seed of a random built-in [default: 0]
    #[arg(long, value_name = "K")]
    pub seed: Option<u64>,
}

impl From<ModelArguments> for ModelOptions {
    fn from(arguments: ModelArguments) -> Self {
        let ModelArguments { source, format, minimize, maximize, rewards, normalize, columns, initial, seed } =
            arguments;
        let objective = minimize.then_some(Objective::Minimize).or(maximize.then_some(Objective::Maximize));
        Self {
            format,
            objective,
            rewards,
            normalize,
            columns: columns.into(),
            initial,
            seed,
            ..Self::new(source)
        }
    }
}

/// The long help of the MODEL argument.
fn long_help() -> String {
    let width = Builtin::EXAMPLES.iter().map(|(name, _)| name.len()).fold(0, usize::max);
    let builtins: String =
        Builtin::EXAMPLES.iter().map(|(name, about)| format!("\n  {name:width$}  {about}")).collect();
    format!(
        "A file, - for standard input, or a built-in model\n\n\
         A CSV file has the columns state, action, next_state, probability, and cost or reward. \
         Built-in models include:\n{builtins}"
    )
}

#[derive(Args)]
pub struct ColumnArguments {
    /// Which column plays a role, as in lower=p_min,reward=qaly
    #[arg(long, value_name = "ROLE=NAME,...", value_delimiter = ',', value_parser = parse_role)]
    pub columns: Vec<(String, String)>,
    /// Columns that mean nothing to the model
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub ignore: Vec<String>,
}

impl From<ColumnArguments> for Columns {
    fn from(ColumnArguments { columns, ignore }: ColumnArguments) -> Self {
        Self { roles: columns, ignored: ignore.iter().map(|name| name.trim().to_owned()).collect() }
    }
}

fn parse_role(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').map(|(role, name)| (role.trim().to_owned(), name.trim().to_owned()));
    let complete = parts.filter(|(role, name)| !role.is_empty() && !name.is_empty());
    complete.ok_or("give a role and a column's name, as in reward=qaly")
}
