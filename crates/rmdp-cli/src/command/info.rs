//! `rmdp info`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use clap::Args;
use rmdp::core::sets::CarriedSet;
use rmdp::core::{Model, Objective};
use rmdp::io::ModelFile;
use serde::Serialize;

use super::{Status, output};
use crate::arguments::ModelArguments;
use rmdp::report::summary;
use rmdp::report::text::extremes;
use rmdp::report::text::{self, counted, printable};
use rmdp::{Error, ModelOptions};

const EXAMPLES: &str = "\
Examples:
  rmdp info model.drn
  rmdp info robot.tra --rewards energy --json";

/// Summarise a model: its size, labels, payoffs and any set that it carries
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Info {
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: ModelArguments,
}

impl Info {
    pub fn run(self) -> Result<Status, Error> {
        let file = ModelOptions { payoffs_optional: true, ..self.source.into() }.load()?.file;
        let report = Report::of(&file);
        output::print(|out| {
            if !self.json {
                return report.write(out, &file.model);
            }
            serde_json::to_writer(&mut *out, &report)?;
            writeln!(out)
        })?;
        Ok(Status::Done)
    }
}

#[derive(Serialize)]
struct Report<'a> {
    states: usize,
    actions: usize,
    pairs: usize,
    transitions: usize,
    terminals: Vec<Cow<'a, str>>,
    initial_state: Option<Cow<'a, str>>,
    /// The probability of each state in which play may start.
    initial: Option<BTreeMap<Cow<'a, str>, f64>>,
    /// The last step that has rows of its own.
    last_step: Option<usize>,
    duration_range: Option<[f64; 2]>,
    ignored_columns: &'a [String],
    /// Why the payoffs cannot be used.
    unusable_rewards: Option<&'a str>,
    labels: BTreeMap<&'a str, Vec<Cow<'a, str>>>,
    reward_structures: &'a [String],
    rewards: &'a [String],
    set: Option<&'static str>,
    direction: Option<&'static str>,
    /// The least and the largest payoff of a transition, in the file's sign.
    cost_range: Option<[f64; 2]>,
}

impl<'a> Report<'a> {
    fn of(file: &'a ModelFile) -> Self {
        let model = &file.model;
        let name = |state| model.states().get(state);
        let names = |states: &[usize]| states.iter().copied().map(name).collect();
        let transitions = (0..model.pair_count()).flat_map(|pair| model.row(pair));
        let payoffs = transitions.map(|(_, _, cost)| [model.objective().signed(cost); 2]);
        Self {
            states: model.state_count(),
            actions: model.actions().len(),
            pairs: model.pair_count(),
            transitions: model.transition_count(),
            terminals: (0..model.state_count()).filter(|&state| model.is_terminal(state)).map(name).collect(),
            initial_state: model.initial_state().map(name),
            initial: model
                .start()
                .map(|start| start.entries().iter().map(|&(state, p)| (name(state), p)).collect()),
            last_step: model.last_step(),
            duration_range: model.durations().map(|durations| extremes(durations).into()),
            ignored_columns: &file.ignored_columns,
            unusable_rewards: file.unusable_payoffs.as_deref(),
            labels: file.labels.iter().map(|(label, states)| (label.as_str(), names(states))).collect(),
            reward_structures: &file.reward_structures,
            rewards: &file.rewards,
            set: file.set.as_ref().map(CarriedSet::name),
            direction: file.directed.then_some(match model.objective() {
                Objective::Minimize => "minimize",
                Objective::Maximize => "maximize",
            }),
            cost_range: payoffs
                .reduce(|[low, high], [payoff, _]| [low.min(payoff), high.max(payoff)])
                .filter(|_| file.unusable_payoffs.is_none()),
        }
    }

    fn write(&self, out: &mut dyn Write, model: &Model) -> io::Result<()> {
        let list = |items: &[String]| (!items.is_empty()).then(|| items.join(", "));
        let labels =
            self.labels.iter().map(|(label, states)| format!("{label} ({})", counted(states.len(), "state")));
        let used = list(self.rewards).map_or(String::new(), |used| format!(" of {used}"));
        let direction = self.direction.unwrap_or("no direction");
        let lines = [
            ("states", Some(self.states.to_string())),
            ("actions", Some(self.actions.to_string())),
            ("pairs", Some(self.pairs.to_string())),
            ("transitions", Some(self.transitions.to_string())),
            ("terminal", summary::terminal_names(model)),
            (
                "initial",
                model
                    .start()
                    .and_then(|start| summary::state_names(model, start.states(), summary::NAMED_STATES)),
            ),
            ("labels", list(&labels.collect::<Vec<_>>())),
            ("rewards", list(self.reward_structures)),
            (
                "payoffs",
                self.cost_range
                    .map(|[low, high]| format!("from {low} to {high}{used}; {direction}"))
                    .or(self.unusable_rewards.map(str::to_owned)),
            ),
            ("set", self.set.map(str::to_owned)),
        ];
        let optional = [
            ("steps", self.last_step.map(|last| format!("up to {last}"))),
            ("durations", self.duration_range.map(|[low, high]| format!("from {low} to {high}"))),
            ("ignored", text::columns(self.ignored_columns)),
        ];
        lines.into_iter().chain(optional.into_iter().filter(|(_, content)| content.is_some())).try_for_each(
            |(label, content)| {
                writeln!(out, "{label:12} {}", printable(content.as_deref().unwrap_or("none")))
            },
        )
    }
}
