//! `rmdp blackwell`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::core::Stop;
use rmdp::planning::{self as planning, GainGap, GivenPolicy};
use serde_json::{Value, json};

use super::json::choices;
use super::{Status, output, watch};
use crate::arguments::{ModelArguments, SetArguments, ThreadArguments};
use rmdp::plot::{self, Axis, LineChart, Mark, Series};
use rmdp::report::summary;
use rmdp::report::table::{Align, Table};
use rmdp::report::text::extremes;
use rmdp::report::text::{self, printable};
use rmdp::{Error, ModelOptions, Request, Task};

const EXAMPLES: &str = "\
Examples:
  rmdp blackwell inventory --set tv:0.05 --plot patience.svg
  rmdp blackwell model.csv --set kl:0.1 --policy policy.csv";

/// Find the discount above which optimal policies are average-optimal
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Blackwell {
    /// Also check whether this policy stays optimal as the discount nears 1
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadArguments,
    #[command(flatten)]
    set: SetArguments,
    /// Print one JSON object, with every state, in place of the summary
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Draw (1 - discount) times the value as it approaches the gain
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath, help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    source: ModelArguments,
}

impl Blackwell {
    pub fn run(self) -> Result<Status, Error> {
        let source = ModelOptions::from(self.source);
        let request = Request { set: self.set.try_into()?, ..Request::average() };
        let (policy, plot) = (self.policy.as_deref(), self.plot.as_deref());
        request.check()?;
        output::check_plot(plot)?;
        let inputs = [("--policy", policy), ("--coordinates", request.set.coordinates.as_deref())];
        output::check_with(&source, &inputs, &[("--plot", plot)])?;

        self.threads.run(|| {
            let task = request.prepare(source.load()?)?;
            let policy = policy.map(|path| rmdp::io::read_policy(path, &task.model)).transpose()?;
            let check = task.blackwell(policy.as_ref(), watch::observer())?;
            let written = plot.map_or(Ok(()), |path| plot::save(path, &svg(&task, &check)));
            output::print(|out| match self.json {
                true => writeln!(out, "{}", to_json(&task, &check)),
                false => write(out, &task, &check),
            })?;
            written?;
            Ok(if check.threshold.is_some() { Status::Done } else { Status::StoppedEarly })
        })
    }
}

fn gap(gap: GainGap) -> String {
    if gap.average_optimal { "none".into() } else { text::number(gap.size, gap.size, 4) }
}

fn write(out: &mut dyn Write, task: &Task, check: &planning::Blackwell) -> io::Result<()> {
    let mut line = |label: &str, content: String| writeln!(out, "{label:9} {}", printable(&content));
    line("value", summary::headline(task))?;
    text::columns(&task.ignored_columns).map_or(Ok(()), |columns| line("ignored", columns))?;
    let gain = task.overall(&check.optimum.values);
    line("gain", format!("{}, {}", text::number(gain, gain, summary::DIGITS), task.overall_description()))?;
    line(
        "threshold",
        match (check.threshold, check.grid.last()) {
            (Some(threshold), _) => {
                format!("{threshold:.8}: every policy found above this discount is average-optimal")
            }
            (None, Some(last)) if check.stop == Stop::Converged => {
                format!("NOT FOUND: even the policy for discount {:.8} is not average-optimal", last.discount)
            }
            (None, _) => format!("NOT FOUND: {}", check.stop),
        },
    )?;
    if let Some(GivenPolicy { gap: shortfall, optimal_from }) = check.given {
        line(
            "policy",
            match optimal_from {
                Some(discount) => {
                    format!("average-optimal, and stays optimal on the grid from discount {discount}")
                }
                None if shortfall.average_optimal => {
                    "average-optimal, but does not stay discount-optimal".into()
                }
                None => format!("not average-optimal: its gain falls short by up to {}", gap(shortfall)),
            },
        )?;
    }
    line("note", "a grid of discounts is evidence, not proof, and the policy itself need not settle".into())?;

    let numeric = ["first seen at", "last seen at", "gain gap"].map(|heading| (heading, Align::Right));
    let mut table = Table::new(numeric.into_iter().chain([("new actions", Align::Left)]));
    let hidden = check.policies.len().saturating_sub(summary::TABLE_ROWS);
    for (index, met) in check.policies.iter().enumerate().skip(hidden) {
        let changes = index.checked_sub(1).and_then(|before| {
            let (old, new) = (check.policies[before].policy.rule(0)?, met.policy.rule(0)?);
            let changed =
                (0..task.model.state_count()).filter(|&state| old.actions(state).ne(new.actions(state)));
            let named = |state| {
                format!(
                    "{}: {}",
                    task.model.states().get(state),
                    summary::choice(&task.model, &met.policy, state)
                )
            };
            text::listing(changed.map(named), 8)
        });
        let [from, to] = met.discounts.map(|discount| format!("{discount:.8}"));
        table.row([from, to, gap(met.gap), changes.unwrap_or_else(|| "-".into())]);
    }
    write!(out, "\n{table}")?;
    if hidden > 0 {
        writeln!(out, "… and {hidden} more at lower discounts; --json prints them all")?;
    }
    Ok(())
}

fn to_json(task: &Task, check: &planning::Blackwell) -> Value {
    let model = &task.model;
    let policies = check.policies.iter().map(|met| {
        json!({
            "policy": choices(model, &met.policy),
            "discounts": met.discounts,
            "gain_gap": met.gap.size,
            "average_optimal": met.gap.average_optimal,
        })
    });
    let grid = check.grid.iter().map(|point| {
        json!({"discount": point.discount, "scaled_value": point.scaled_values, "gain_gap": point.gap.size})
    });
    let given = check.given.map(|GivenPolicy { gap, optimal_from }| {
        json!({"gain_gap": gap.size, "average_optimal": gap.average_optimal, "optimal_from": optimal_from})
    });
    json!({
        "threshold": check.threshold,
        "converged": check.threshold.is_some(),
        "states": model.states().iter().collect::<Vec<_>>(),
        "value": check.optimum.values,
        "policy": choices(model, &check.optimum.policy),
        "error_bound": check.optimum.error_bound,
        "policies": policies.collect::<Vec<_>>(),
        "grid": grid.collect::<Vec<_>>(),
        "given_policy": given,
        "ignored_columns": task.ignored_columns,
    })
}

fn svg(task: &Task, check: &planning::Blackwell) -> String {
    let series = |name, height: &dyn Fn(&planning::GridPoint) -> f64| {
        Series::line(name, check.grid.iter().map(|point| (1.0 / (1.0 - point.discount), height(point))))
    };
    let mut scaled = series("(1 − γ) V", &|point| task.overall(&point.scaled_values));
    let spread = check.grid.iter().map(|point| extremes(&point.scaled_values));
    scaled.band = scaled.points.iter().zip(spread).map(|(&(x, _), (low, high))| (x, low, high)).collect();
    let gain = Series { mark: Mark::Dashed, ..series("gain", &|_| task.overall(&check.optimum.values)) };
    let gaps = series("", &|point| if point.gap.average_optimal { 0.0 } else { point.gap.size });
    let highest = gaps.points.iter().map(|&(_, gap)| gap).fold(0.0, f64::max);
    let upright = check
        .threshold
        .into_iter()
        .flat_map(|threshold| [0.0, highest].map(|y| (1.0 / (1.0 - threshold), y)));
    let upright = Series { mark: Mark::Dashed, ..Series::line("threshold", upright) };
    let threshold = check.threshold.map_or("not found".into(), |threshold| format!("{threshold:.8}"));
    let chart = |title, y: &str, series| LineChart {
        title,
        x: Axis::log("effective horizon, 1 / (1 − γ)"),
        y: Axis::linear(y),
        series,
    };
    plot::stack(&[
        chart(
            summary::headline(task),
            &format!("{} (band: all states)", task.overall_description()),
            vec![scaled, gain],
        ),
        chart(
            format!("The policy for each discount γ; threshold {threshold}"),
            "gain gap",
            vec![Series { mark: Mark::Dots, ..gaps }, upright],
        ),
    ])
}
