//! `rmdp compare`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Arg, Args, ValueHint};
use rmdp::core::Stop;
use rmdp::planning::{Comparison, Nature, Performance, Solution};
use serde_json::{Value, json};

use super::json::{Number, choices, numbers};
use super::{Status, output, watch};
use crate::arguments::{ModelArguments, RequestArguments, SetArgument, ThreadArguments};
use crate::error::require;
use rmdp::plot::{self, Axis, LineChart, Mark, Series};
use rmdp::report::summary;
use rmdp::report::table::{Align, Table};
use rmdp::report::text::{self, printable};
use rmdp::{CompareRequest, Error, SetKind, Task};

const EXAMPLES: &str = "\
Examples:
  rmdp compare model.csv --discount 0.95 --set tv --radii 0,0.05,0.1
  rmdp compare inventory --average --set kl --radii 0,0.1,0.2,0.4 --plot price.svg
  rmdp compare fitted.csv --discount 0.9";

fn without_radius(set: Arg) -> Arg {
    let help = "With --radii: contamination, tv, l1, chi2, kl, wasserstein, linf or cvar. Without: a set as `solve` \
                takes it [default: the file's]";
    set.value_name("NAME").help(help).long_help(None)
}

/// Set the robust policy against the nominal one, radius by radius or under one set
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("choice", without_radius))]
pub struct Compare {
    /// The radii to try
    #[arg(
        long,
        value_name = "R,R,...",
        value_delimiter = ',',
        allow_hyphen_values = true,
        help_heading = "Uncertainty"
    )]
    radii: Vec<f64>,
    #[command(flatten)]
    request: RequestArguments,
    #[command(flatten)]
    threads: ThreadArguments,
    /// Print one JSON object, with every state, in place of the table
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Draw both policies' values against the radius
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath, help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    source: ModelArguments,
}

impl Compare {
    pub fn run(mut self) -> Result<Status, Error> {
        let kind = match self.request.set.choice.take_if(|choice| matches!(choice, SetArgument::Kind(_))) {
            Some(SetArgument::Kind(kind)) => Some(kind),
            _ => None,
        };
        let ((source, request), plot) = (self.request.on(self.source)?, self.plot.as_deref());
        let study = CompareRequest { request, kind, radii: self.radii };
        study.check()?;
        require(
            plot.is_none() || kind.is_some(),
            "--plot draws values against the radius, so it needs --radii",
        )?;
        output::check_plot(plot)?;
        output::check_with(&source, &output::inputs_of(&study.request), &[("--plot", plot)])?;

        let (task, rows) = self.threads.run(|| study.run(source.load()?, watch::observer()))?;
        let radii = study.radii.iter().copied().chain([f64::NAN]);
        let report = Report { task: &task, kind, rows: radii.zip(rows).collect() };
        let written = plot.map_or(Ok(()), |path| plot::save(path, &report.svg()));
        output::print(|out| if self.json { writeln!(out, "{}", report.json()) } else { report.write(out) })?;
        written?;
        Ok(if report.converged() { Status::Done } else { Status::StoppedEarly })
    }
}

struct Report<'a> {
    task: &'a Task,
    /// Without one there is a single row, whose radius is NaN.
    kind: Option<SetKind>,
    rows: Vec<(f64, Comparison)>,
}

impl Report<'_> {
    fn converged(&self) -> bool {
        self.rows.iter().all(|(_, row)| row.stop == Stop::Converged)
    }

    /// The set's description, less its radius.
    fn set(&self) -> String {
        let mut parts: Vec<_> = self.task.set_description.split(", ").collect();
        parts[0] = self.kind.map_or(parts[0], |kind| kind.name());
        parts.join(", ")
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
            let place = self.kind.map_or(String::new(), |_| format!(" at radius {radius}"));
            writeln!(out, "status    NOT CONVERGED{place}: {}", row.stop)?;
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
            let radius = self.kind.map_or("-".into(), |_| radius.to_string());
            table.row([radius, a, b, c, d, differing.unwrap_or_else(|| "-".into())]);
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
            x: Axis::linear(&format!("{} radius", self.kind.map_or("", SetKind::name))),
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
