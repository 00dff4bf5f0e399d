//! `rmdp fit`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::core::Objective;
use rmdp::io::Log;
use rmdp::learning::{Evidence, Fitted, UNKNOWN_ACTION};
use serde::Serialize;

use super::{Status, output};
use crate::arguments::FitArguments;
use rmdp::report::table::{Align, Table};
use rmdp::report::text::{self, counted, listing, number, shortened};
use rmdp::{Error, FitRequest, FittedLog, Input};

const EXAMPLES: &str = "\
Examples:
  rmdp fit log.csv --confidence 0.95 --out model.csv
  rmdp fit log.csv --successors possible.csv --cost-range 0,100 --set interval --out model.csv
  rmdp solve model.csv --discount 0.95

With that confidence, the policy that `solve` finds does at least as well as the value it reports.
For a better policy from the same log, use `rmdp improve`.";

/// The most pairs, and the most states, that the summary names.
const SHOWN: usize = 20;
/// A log is called short if most pairs have a larger radius than this.
const WIDE_RADIUS: f64 = 0.25;

/// Estimate a model and its uncertainty set from logged transitions
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Fit {
    #[command(flatten)]
    request: FitArguments,
    /// Write the model, with its set
    #[arg(long, value_name = "MODEL", value_hint = ValueHint::FilePath)]
    out: Option<PathBuf>,
    /// Write the plain estimate, with each logged outcome and no set, which promises nothing
    #[arg(long, value_name = "MODEL", value_hint = ValueHint::FilePath)]
    plain: Option<PathBuf>,
    /// Print one JSON object, with every pair, in place of the summary
    #[arg(long)]
    json: bool,
}

impl Fit {
    pub fn run(self) -> Result<Status, Error> {
        let Self { request, out, plain, json } = self;
        let request = FitRequest::from(request);
        output::check_paths(
            &[
                ("LOG", request.log.path()),
                ("--baseline", request.baseline.as_ref().and_then(Input::path)),
                ("--successors", request.successors.as_ref().and_then(Input::path)),
            ],
            &[("--out", out.as_deref()), ("--plain", plain.as_deref())],
        )?;
        let FittedLog { fitted, log } = request.run()?;
        if let Some(path) = &out {
            let set = Some(fitted.set.clone());
            let file = rmdp::io::ModelFile { set, ..rmdp::io::ModelFile::new(fitted.model.clone()) };
            rmdp::io::write_model(path, &file, None)?;
        }
        if let Some(path) = &plain {
            rmdp::io::write_model(path, &rmdp::io::ModelFile::new(fitted.plain_model()), None)?;
        }
        let report = Report::new(&request, &fitted, log);
        output::print(|out| match json {
            true => serde_json::to_writer(&mut *out, &report)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out)),
            false => report.write(out),
        })?;
        Ok(Status::Done)
    }
}

#[derive(Serialize)]
struct Report<'a> {
    states: Vec<Cow<'a, str>>,
    samples: u64,
    confidence: f64,
    set: &'static str,
    payoff: &'static str,
    cost_range: [f64; 2],
    assumptions: Vec<String>,
    lists_all_successors: bool,
    terminal: Vec<Cow<'a, str>>,
    never_left: Vec<Cow<'a, str>>,
    ignored_columns: Vec<String>,
    /// The rows that were left out, since their next state is not known.
    unfinished_steps: u64,
    /// The transitions whose close payoffs the plain estimate pools, if there are any.
    pooled_transitions: usize,
    #[serde(skip)]
    untried: &'static str,
    /// The least known first.
    pairs: Vec<Pair<'a>>,
}

#[derive(Serialize)]
struct Pair<'a> {
    state: Cow<'a, str>,
    action: Cow<'a, str>,
    visits: u64,
    radius: f64,
    mean: f64,
    bound: f64,
}

impl<'a> Report<'a> {
    fn new(request: &FitRequest, fitted: &'a Fitted, log: Log) -> Self {
        let (model, [low, high]) = (&fitted.model, fitted.payoff_range);
        let (objective, name) = (model.objective(), |state| model.states().get(state));
        let payoff = if objective == Objective::Minimize { "cost" } else { "reward" };
        let pair = |pair: usize| {
            let (Evidence { visits, radius, mean_cost }, cost) =
                (fitted.evidence[pair], model.expected_cost(pair));
            let (state, action) = (name(model.place(pair).state), model.actions().get(model.action(pair)));
            Pair {
                state,
                action,
                visits,
                radius,
                mean: objective.signed(mean_cost),
                bound: objective.signed(cost),
            }
        };
        let source =
            if request.cost_range.is_some() { "as given" } else { "the log's range (see --cost-range)" };
        let exact = if request.known_payoffs { ", and for a tried pair none outside its own" } else { "" };
        let states = match request.successors {
            Some(_) => "no states but those logged or listed, and no other successors for a listed pair",
            None => "no states but those in the log (see --successors)",
        };
        Self {
            states: model.states().iter().collect(),
            samples: fitted.evidence.iter().map(|evidence| evidence.visits).sum(),
            confidence: request.confidence,
            set: fitted.set.name(),
            payoff,
            cost_range: fitted.payoff_range,
            assumptions: vec![
                states.into(),
                format!("no {payoff} outside {low} to {high}, {source}{exact}"),
                "a Markov system that does not change, whose episodes end as the log flags them".into(),
            ],
            lists_all_successors: fitted.lists_all_successors,
            terminal: (0..model.state_count()).filter(|&state| model.is_terminal(state)).map(name).collect(),
            never_left: fitted.never_left().map(name).collect(),
            ignored_columns: log.ignored_columns,
            unfinished_steps: log.unfinished_steps,
            pooled_transitions: fitted.pooled_transitions,
            untried: match request.baseline {
                Some(_) => "the baseline's other actions pay the worst, and may lead anywhere",
                None => "untried actions are not offered",
            },
            pairs: fitted.least_known().into_iter().map(pair).collect(),
        }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (steps, states) = (counted(self.samples as usize, "step"), counted(self.states.len(), "state"));
        let pairs = counted(self.pairs.len(), "pair");
        writeln!(out, "Fitted {steps}: {states}, {pairs} tried; {}", self.untried)?;
        writeln!(
            out,
            "The {} set holds the truth with confidence {}. This assumes",
            self.set, self.confidence
        )?;
        self.assumptions.iter().try_for_each(|assumption| writeln!(out, "  - {assumption}"))?;
        if let Some(columns) = text::columns(&self.ignored_columns) {
            writeln!(out, "Ignored {columns}")?;
        }
        if self.unfinished_steps > 0 {
            let rows = counted(self.unfinished_steps as usize, "row");
            writeln!(
                out,
                "Left out {rows} at a time limit or at the log's end, where the next state is unknown"
            )?;
        }
        if self.pooled_transitions > 0 {
            let transitions = counted(self.pooled_transitions, "transition");
            writeln!(
                out,
                "The plain estimate pools close values of the {} in {transitions} with very many",
                self.payoff
            )?;
        }
        if self.lists_all_successors && self.set == "tv" {
            writeln!(
                out,
                "Every possible successor is listed, so `solve --support listed` keeps the promise too"
            )?;
        }
        if let Some(states) = listing(self.terminal.iter(), SHOWN) {
            writeln!(out, "Terminal: {states}")?;
        }
        if let Some(states) = listing(self.never_left.iter(), SHOWN) {
            writeln!(
                out,
                "Never left, so given the worst case, under the baseline's actions or else {UNKNOWN_ACTION}: {states}"
            )?;
        }
        let wide = self.pairs.iter().filter(|pair| pair.radius > WIDE_RADIUS).count();
        if 2 * wide > self.pairs.len() {
            writeln!(
                out,
                "The log is short: nature may move over {WIDE_RADIUS} of the probability in {wide} of the pairs, so the\n\
                 promise is weak and its policy may be poor. `rmdp improve` finds a better one, and more\n\
                 data or --successors a stronger promise"
            )?;
        }
        let first = if self.never_left.is_empty() { "" } else { "in the states never left, and then " };
        writeln!(out, "\nMore data would help most {first}at the top of this table\n")?;
        let (mean, bound) = (format!("mean {}", self.payoff), format!("{} bound", self.payoff));
        let numbers = ["visits", "radius", &mean, &bound].map(|title| (title, Align::Right));
        let mut table =
            Table::new([("state", Align::Left), ("action", Align::Left)].into_iter().chain(numbers));
        let scale = text::scale(self.cost_range);
        for pair in self.pairs.iter().take(SHOWN) {
            table.row([
                shortened(&pair.state, 40),
                shortened(&pair.action, 40),
                pair.visits.to_string(),
                number(pair.radius, 1.0, 5),
                number(pair.mean, scale, 5),
                number(pair.bound, scale, 5),
            ]);
        }
        write!(out, "{table}")?;
        match self.pairs.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            rest => writeln!(out, "… and {rest} more, which --json lists"),
        }
    }
}
