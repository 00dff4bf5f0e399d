//! `rmdp compare`.

use std::io::{self, Write};
use std::iter::once;
use std::path::PathBuf;

use clap::{Arg, Args, ValueHint};
use rmdp_core::Stop;
use rmdp_planning::{Comparison, Nature, Performance, Solution};
use serde_json::{Value, json};

use super::json::{Number, choices, numbers};
use super::{Status, output, summary, watch};
use crate::plot::{self, Axis, LineChart, Mark, Series};
use crate::request::{CompareRequest, Error, ModelOptions, Task, Threads};
use crate::table::{Align, Table};
use crate::text::{self, printable};

const EXAMPLES: &str = "\
Examples:
  rmdp compare model.csv --discount 0.95 --set tv --radii 0,0.05,0.1
  rmdp compare inventory --average --set kl --radii 0,0.1,0.2,0.4 --plot price.svg";

fn without_radius(set: Arg) -> Arg {
    let help = "contamination, tv, l1, chi2, kl, wasserstein, linf or cvar";
    set.required(true).value_name("NAME").help(help).long_help(None)
}

/// Set the robust policy against the nominal one, radius by radius
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("choice", without_radius))]
pub struct Compare {
    #[command(flatten)]
    study: CompareRequest,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object, with every state, in place of the table
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Draw both policies' values against the radius
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath, help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    source: ModelOptions,
}

impl Compare {
    pub fn run(self) -> Result<Status, Error> {
        let (mut source, mut study) = (self.source, self.study);
        study.request.criterion.claim_direction(&mut source)?;
        let plot = self.plot.as_deref();
        study.check()?;
        output::check_plot(plot)?;
        let inputs = [
            ("--terminal-values", study.request.criterion.terminal_file()),
            ("--coordinates", study.request.set.coordinates.as_deref()),
        ];
        output::check_with(&source, &inputs, &[("--plot", plot)])?;

        let (task, rows) = self.threads.run(|| study.run(source.load()?, watch::observer()))?;
        let report = Report {
            task: &task,
            family: study.kind()?,
            rows: study.radii.iter().copied().zip(rows).collect(),
        };
        let written = plot.map_or(Ok(()), |path| plot::save(path, &report.svg()));
        output::print(|out| if self.json { writeln!(out, "{}", report.json()) } else { report.write(out) })?;
        written?;
        Ok(if report.converged() { Status::Done } else { Status::StoppedEarly })
    }
}

struct Report<'a> {
    task: &'a Task,
    family: &'a str,
    rows: Vec<(f64, Comparison)>,
}

impl Report<'_> {
    fn converged(&self) -> bool {
        self.rows.iter().all(|(_, row)| row.stop == Stop::Converged)
    }

    /// The set's description, less its radius.
    fn set(&self) -> String {
        let details = self.task.set_description.split(", ").skip(1);
        once(self.family).chain(details).collect::<Vec<_>>().join(", ")
    }

    fn case(&self) -> &'static str {
        if self.task.nature == Nature::Adverse { "worst case" } else { "best case" }
    }

    /// Both policies under the set, then both in the nominal model.
    fn values(&self, row: &Comparison) -> [f64; 4] {
        let (robust, nominal) = (&row.robust_policy, &row.nominal_policy);
        [&robust.worst_case, &nominal.worst_case, &robust.nominal, &nominal.nominal]
            .map(|solution| self.task.overall(&solution.values))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let task = self.task;
        let about = format!(
            "{}, {}, {}",
            summary::payoff(task),
            summary::criterion(task),
            task.overall_description()
        );
        writeln!(out, "value     {}\nset       {}", printable(&about), printable(&self.set()))?;
        if !task.rewards.is_empty() {
            writeln!(out, "rewards   {}", printable(&task.rewards.join(" + ")))?;
        }
        if let Some(columns) = text::columns(&task.ignored_columns) {
            writeln!(out, "ignored   {columns}")?;
        }
        for (radius, row) in self.rows.iter().filter(|(_, row)| row.stop != Stop::Converged) {
            writeln!(out, "status    NOT CONVERGED at radius {radius}: {}", row.stop)?;
        }
        let headings = ["", self.case(), self.case(), "as modelled", "as modelled"]
            .map(|heading| (heading, Align::Right));
        let mut table = Table::new(headings.into_iter().chain([("", Align::Left)]));
        table.row([
            "radius",
            "robust policy",
            "nominal policy",
            "robust policy",
            "nominal policy",
            "states that differ",
        ]);
        let scale = text::scale(self.rows.iter().flat_map(|(_, row)| self.values(row)));
        for (radius, row) in &self.rows {
            let [a, b, c, d] = self.values(row).map(|value| text::number(value, scale, summary::DIGITS));
            let differing = summary::state_names(&task.model, row.differing.iter().copied(), 5);
            table.row([radius.to_string(), a, b, c, d, differing.unwrap_or_else(|| "-".into())]);
        }
        write!(out, "\n{table}")
    }

    fn json(&self) -> Value {
        let model = &self.task.model;
        let values = |solution: &Solution| {
            let overall = Number(self.task.overall(&solution.values));
            json!({"overall": overall, "value": numbers(&solution.values), "error_bound": solution.error_bound})
        };
        let policy = |Performance { worst_case, nominal }: &Performance| json!({"policy": choices(model, &nominal.policy), "worst_case": values(worst_case), "nominal": values(nominal)});
        let rows = self.rows.iter().map(|(radius, row)| {
            let differing: Vec<_> = row.differing.iter().map(|&state| model.states().get(state)).collect();
            json!({
                "radius": radius,
                "robust_policy": policy(&row.robust_policy),
                "nominal_policy": policy(&row.nominal_policy),
                "differing": differing,
                "converged": row.stop == Stop::Converged,
            })
        });
        let (states, rows): (Vec<_>, Vec<_>) = (model.states().iter().collect(), rows.collect());
        json!({"states": states, "radii": rows, "converged": self.converged(), "ignored_columns": self.task.ignored_columns})
    }

    fn svg(&self) -> String {
        let mut rows: Vec<_> = self.rows.iter().map(|(radius, row)| (*radius, self.values(row))).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let series = |name, column: usize| {
            Series::line(name, rows.iter().map(|(radius, values)| (*radius, values[column])))
        };
        let warning = match rows.iter().flat_map(|(_, values)| values).all(|value| value.is_finite()) {
            _ if !self.converged() => " (not converged)",
            false => " (infinite values not drawn)",
            true => "",
        };
        let difference = |name: &str, case: fn(&Performance) -> &Solution| {
            let gaps = self.rows.iter().map(|(radius, row)| {
                let [ours, theirs] = [&row.robust_policy, &row.nominal_policy].map(case);
                let gap = (self.task.overall(&ours.values) - self.task.overall(&theirs.values)).abs();
                let error: f64 = ours.error_bound.into_iter().chain(theirs.error_bound).sum();
                (*radius, if gap <= error { 0.0 } else { gap })
            });
            Series { mark: Mark::Dots, ..Series::line(name, gaps) }
        };
        let chart = |title, y: &str, series| LineChart {
            title,
            x: Axis::linear(&format!("{} radius", self.family)),
            y: Axis::linear(y),
            series,
        };
        let (case, payoff) = (self.case(), summary::payoff(self.task));
        plot::stack(&[
            chart(
                format!("Each policy in the {case}, {}{warning}", summary::criterion(self.task)),
                &format!("{payoff}, {}", self.task.overall_description()),
                vec![
                    series("robust policy", 0),
                    Series { mark: Mark::Dashed, ..series("nominal policy", 1) },
                ],
            ),
            chart(
                "What robustness saves, and what it costs".into(),
                &format!("difference in {payoff}"),
                vec![
                    difference(&format!("saving in the {case}"), |policy| &policy.worst_case),
                    difference("price as modelled", |policy| &policy.nominal),
                ],
            ),
        ])
    }
}
