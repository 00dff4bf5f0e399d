//! What was learned, as a summary and as JSON.

use std::io::{self, Write};

use rmdp::core::Stop;
use serde_json::{Value, json};

use crate::command::json::{Number, Seconds, choices};
use rmdp::Task;
use rmdp::learn::{Learned, LearnedTable, Mean, Study};
use rmdp::report::summary::{self, TABLE_ROWS};
use rmdp::report::table::{Align, Table};
use rmdp::report::text::{self, counted, printable};

/// A sampled estimate rarely has more digits right.
const DIGITS: usize = 5;

pub struct Report<'a> {
    pub study: &'a Study,
    pub learned: Learned,
    pub exact: Option<f64>,
    pub stop: Stop,
    pub seconds: Seconds,
}

impl Report<'_> {
    /// What the planner's answer is called.
    pub fn exact_name(&self) -> &'static str {
        if self.study.evaluates() { "exact" } else { "optimum" }
    }

    pub fn table(&self) -> Option<(&Task, &LearnedTable)> {
        self.study.task().zip(self.learned.table.as_ref())
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut line = |label: &str, content: String| writeln!(out, "{label:9} {}", printable(&content));
        let (overall, runs) = (self.learned.overall, self.learned.by_run.len());
        line("learner", format!("{}, seed {}", self.study.request().algorithm, self.study.request().seed))?;
        let interrupted = if self.stop == Stop::Interrupted { "INTERRUPTED after " } else { "" };
        let each = if runs > 1 { format!(" in each of {runs} runs") } else { String::new() };
        let samples = counted(overall.samples as usize, "sample");
        line("status", format!("{interrupted}{samples}{each}, {:.3} s", self.seconds.solve))?;
        if runs > 1 {
            line("runs", "figures are means with 95% intervals; the policy is the first run's".into())?;
        }
        let Some((task, table)) = self.table() else {
            return line("return", format!("{} an episode, on average", shown(overall.estimate)));
        };
        line("model", summary::sizes(&task.model))?;
        if let Some(names) = summary::terminal_names(&task.model) {
            line("terminal", names)?;
        }
        text::columns(&task.ignored_columns).map_or(Ok(()), |columns| line("ignored", columns))?;
        line("value", format!("{}; {}", summary::headline(task), task.overall_description()))?;
        line("estimate", format!("{} by the learner, not certified", shown(overall.estimate)))?;
        if table.unvisited > 0 {
            let states = counted(table.unvisited, "state");
            line("warning", format!("too few samples to estimate {states}, shown as 0: raise --samples"))?;
        }
        if let Some(value) = overall.policy_value {
            line("policy", format!("{} for the learned policy, by the planner", shown(value)))?;
        }
        if let Some(exact) = self.exact {
            let exact = text::number(exact, exact, DIGITS);
            line(
                self.exact_name(),
                format!(
                    "{exact} by the planner{}",
                    if self.study.faces_expected_costs() { ", with expected costs" } else { "" }
                ),
            )?;
        }
        write!(out, "\n{}", states(task, table))?;
        if table.values.len() > TABLE_ROWS {
            writeln!(out, "… and {} more; --json prints them all", table.values.len() - TABLE_ROWS)?;
        }
        Ok(())
    }

    pub fn json(&self) -> Value {
        let overall = self.learned.overall;
        let mut report = json!({
            "algorithm": self.study.request().algorithm.name(),
            "states": null,
            "value": null,
            "policy": null,
            "error_bound": null,
            "converged": self.stop != Stop::Interrupted,
            "iterations": overall.samples,
            "samples": overall.samples,
            "runs": self.learned.by_run.len(),
            "seconds": self.seconds,
        });
        let mut mean = |key: &str, mean: Mean| {
            report[key] = json!(Number(mean.value));
            if let Some(interval) = mean.interval() {
                report[format!("{key}_interval")] = json!(interval);
            }
        };
        let Some((task, table)) = self.table() else {
            mean("mean_return", overall.estimate);
            report["returns"] = json!(self.learned.by_run);
            return report;
        };
        mean("overall", overall.estimate);
        if let Some(value) = overall.policy_value {
            mean("policy_value", value);
        }
        if task.model.start().is_some() {
            mean("initial_value", overall.estimate);
        }
        report["ignored_columns"] = json!(task.ignored_columns);
        report["exact_value"] = json!(self.exact.map(Number));
        report["unvisited"] = json!(table.unvisited);
        report["states"] = task.model.states().iter().collect();
        report["value"] = table.values.iter().map(|mean| json!(Number(mean.value))).collect();
        report["policy"] = json!(choices(&task.model, &table.policy));
        if let Some(intervals) = table.values.iter().map(|mean| mean.interval()).collect::<Option<Vec<_>>>() {
            report["value_interval"] = json!(intervals);
        }
        if let Some(bias) = &table.bias {
            report["bias"] = json!(bias);
        }
        report
    }
}

fn shown(mean: Mean) -> String {
    in_column(mean, mean.value)
}

fn in_column(mean: Mean, scale: f64) -> String {
    let number = |value| text::number(value, scale, DIGITS);
    number(mean.value) + &mean.half_width.map_or(String::new(), |half| format!(" ± {}", number(half)))
}

fn states(task: &Task, learned: &LearnedTable) -> Table {
    let values = &learned.values[..learned.values.len().min(TABLE_ROWS)];
    let bias = learned.bias.as_ref().map(|bias| &bias[..values.len()]);
    let numeric: &[_] = if bias.is_some() { &["gain", "bias"] } else { &["value"] };
    let numeric = numeric.iter().map(|&name| (name, Align::Right));
    let mut table =
        Table::new([("state", Align::Left)].into_iter().chain(numeric).chain([("action", Align::Left)]));
    let scale = text::scale(values.iter().map(|mean| mean.value));
    for (state, &value) in values.iter().enumerate() {
        let bias = bias.map(|bias| text::number(bias[state], text::scale(bias.iter().copied()), DIGITS));
        let cells = [task.model.states().get(state).into_owned(), in_column(value, scale)];
        table.row(cells.into_iter().chain(bias).chain([summary::choice(
            &task.model,
            &learned.policy,
            state,
        )]));
    }
    table
}
