//! `rmdp explain`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use rmdp::io::{PairColumn, write_pairs};
use rmdp::planning::Explanation;
use rmdp::report::summary::Facts;
use rmdp::{Error, Explained};
use serde::Serialize;

use super::json::{self, Number};
use super::plan::{Outcome, OutputArguments, Plan, Rows};
use super::{Status, output};

const EXAMPLES: &str = "\
Examples:
  rmdp explain inventory --average --set kl:0.1
  rmdp explain model.csv --discount 0.95 --set tv:0.1 --policy policy.csv --out pairs.csv

With no initial state, play starts uniformly.";

/// Say how close the other actions come, and which estimates the worst case hangs on
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    /// Explain this policy, in place of the best one
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    #[command(flatten)]
    plan: Plan,
    /// Write each pair's action value, visits and price
    #[arg(long, value_name = "PAIRS.csv", value_hint = ValueHint::FilePath, help_heading = "Output")]
    out: Option<PathBuf>,
}

impl Explain {
    pub fn run(self) -> Result<Status, Error> {
        self.plan.run(self.policy.as_deref(), self.out.as_deref(), Rows::Stored, deliver)
    }
}

fn deliver(arguments: &OutputArguments, outcome: &Outcome, out: Option<&Path>) -> Result<Status, Error> {
    let (started, answer) = (Instant::now(), &outcome.answer);
    let explained = answer.explain()?;
    let seconds = started.elapsed().as_secs_f64();
    let Explanation { action_values, visits, prices, .. } = &explained.explanation;
    let columns: [PairColumn<'_>; 3] = [("value", action_values), ("visits", visits), ("price", prices)];
    let saved = out.map_or(Ok(()), |path| write_pairs(path, &answer.task.model, &columns));
    let written = saved.map_err(Error::from).and(arguments.write_files(outcome));
    output::print(|out| match arguments.json {
        true => json::write(out, &Report::of(&explained, outcome.load, seconds)),
        false => write!(out, "{}{explained}", Facts(answer)),
    })?;
    written.map(|()| Status::of(&answer.solution))
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    solve: json::Report<'a>,
    nominal_value: Number,
    /// On each pair's `value`.
    action_value_bound: Option<f64>,
    pairs: Vec<Pair<'a>>,
}

#[derive(Serialize)]
struct Pair<'a> {
    state: Cow<'a, str>,
    action: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    value: Number,
    visits: Number,
    price: Number,
}

impl<'a> Report<'a> {
    fn of(Explained { answer, explanation: found }: &Explained<'a>, load: f64, seconds: f64) -> Self {
        let (model, mut solve) = (&answer.task.model, json::Report::of(answer, load));
        solve.initial_value = Some(Number(found.value));
        solve.seconds.solve += seconds;
        let pairs = (0..model.state_count()).flat_map(|state| {
            model.pairs(state).map(move |pair| Pair {
                state: model.states().get(state),
                action: model.actions().get(model.action(pair)),
                step: model.step(pair),
                value: Number(found.action_values[pair]),
                visits: Number(found.visits[pair]),
                price: Number(found.prices[pair]),
            })
        });
        let nominal_value = Number(found.nominal_value);
        Self { solve, nominal_value, action_value_bound: found.error_bound, pairs: pairs.collect() }
    }
}
