//! The arguments that say what the agent optimises.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::{BiasOrigin, CriterionOptions, Input, Selector, StateValues};

#[derive(Args)]
#[command(next_help_heading = "Criterion")]
pub struct CriterionArguments {
    /// Weigh step t by G^t, for ever or up to --horizon
    #[arg(long, value_name = "G", value_parser = parse_discount, allow_negative_numbers = true)]
    pub discount: Option<f64>,
    /// Count N steps, undiscounted unless --discount is given too
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub horizon: Option<usize>,
    /// A table of state and value, paid at the end of --horizon [default: 0]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub terminal_values: Option<PathBuf>,
    /// Take the long-run cost or reward per step or unit of time, the gain
    #[arg(long)]
    pub average: bool,
    /// With --average, make the bias 0 on average or in this state [default: the first state]
    #[arg(long, value_name = "mean|STATE", allow_negative_numbers = true)]
    pub offset: Option<String>,
    /// Take the probability of reaching these labels or states, within --horizon steps if given
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    pub reach: Option<String>,
    /// With --reach, fail on entering these labels or states first
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    pub avoid: Option<String>,
    /// Take the total cost or reward until these labels or states; missing them makes it infinite
    #[arg(long, value_name = "TARGET,...", allow_negative_numbers = true)]
    pub until: Option<String>,
    /// Take the total cost or reward until a terminal state
    #[arg(long)]
    pub total: bool,
}

impl From<CriterionArguments> for CriterionOptions {
    fn from(arguments: CriterionArguments) -> Self {
        let CriterionArguments {
            discount,
            horizon,
            terminal_values,
            average,
            offset,
            reach,
            avoid,
            until,
            total,
        } = arguments;
        let [reach, avoid, until] = [reach, avoid, until].map(|names| Some(vec![Selector::Names(names?)]));
        Self {
            terminal_values: terminal_values.map(|path| StateValues::Table(Input::File(path))),
            offset: offset.map(|name| {
                if name == "mean" { BiasOrigin::Mean } else { BiasOrigin::State(Selector::Names(name)) }
            }),
            reach_objective: None,
            discount,
            horizon,
            average,
            reach,
            avoid,
            until,
            total,
        }
    }
}

fn parse_discount(text: &str) -> Result<f64, &'static str> {
    text.parse().map_err(|_| "write a number with a decimal point, such as 0.95")
}
