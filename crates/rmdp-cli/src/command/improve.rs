//! `rmdp improve`.

use std::borrow::Cow;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::learning::{Figure, Withheld};
use rmdp::{Error, ImproveRequest, Improved, Input, LogOptions, StateValues, plot};
use serde::Serialize;

use super::json::{self, Choice, Number};
use super::{Status, output, watch};
use crate::arguments::{CriterionArguments, LogArguments, ThreadArguments};

const EXAMPLES: &str = "\
Examples:
  rmdp improve log.csv --discount 0.95 --baseline rule.csv --out policy.csv
  rmdp improve counts.csv --average --initial new --known-payoffs --plot gains.svg
  rmdp improve log.csv --total --policy proposal.csv

The policy is the baseline unless the data show a gain. Its estimate comes from held-out steps.";

/// Find a better policy from logged steps or counts, and say how sure that is
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("reach", |own| own.hide(true)), mut_arg("avoid", |own| own.hide(true)))]
#[command(mut_arg("until", |own| own.hide(true)), mut_arg("offset", |own| own.hide(true)))]
pub struct Improve {
    #[command(flatten)]
    log: LogArguments,
    /// Judge this policy, on the whole log, in place of choosing one
    #[arg(long, value_name = "POLICY", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    /// Where play starts: a state, or a table of state and probability [default: as the episodes do]
    #[arg(long, value_name = "STATE|FILE", allow_negative_numbers = true, value_hint = ValueHint::FilePath)]
    initial: Option<PathBuf>,
    /// The seed that decides which steps are held out
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    threads: ThreadArguments,
    #[command(flatten)]
    criterion: CriterionArguments,
    /// Write the policy
    #[arg(long, value_name = "POLICY.csv", value_hint = ValueHint::FilePath, help_heading = "Output")]
    out: Option<PathBuf>,
    /// Draw the estimates, and the evidence for each departure from the baseline
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath, help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Print one JSON object, with every state, in place of the summary
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Improve {
    pub fn run(self) -> Result<Status, Error> {
        let Self { log, policy, initial, seed, threads, criterion, out, plot, json } = self;
        let LogArguments { log, baseline, confidence, cost_range, known_payoffs, columns } = log;
        let request = ImproveRequest { criterion: criterion.into(), confidence, known_payoffs, seed };
        request.check()?;
        output::check_plot(plot.as_deref())?;
        let inputs = [
            ("LOG", Some(&*log)),
            ("--baseline", baseline.as_deref()),
            ("--policy", policy.as_deref()),
            ("--initial", output::initial_file(initial.as_deref())),
            ("--terminal-values", request.criterion.terminal_values.as_ref().and_then(StateValues::path)),
        ];
        output::check_paths(&inputs, &[("--out", out.as_deref()), ("--plot", plot.as_deref())])?;
        let [baseline, policy] = [baseline, policy].map(|path| path.map(Input::File));
        let options =
            LogOptions { log: Input::File(log), columns: columns.into(), baseline, policy, cost_range };

        let improved = threads.run(|| {
            let mut log = options.load()?;
            if let Some(initial) = &initial {
                log.outline = log.outline.starting_in(initial)?;
            }
            request.run(&log, watch::share_observer())
        })?;
        // A file that cannot be written must not cost the user the result.
        let saved = out
            .map_or(Ok(()), |path| rmdp::io::write_policy(&path, &improved.outline, &improved.found.policy));
        let drawn = plot.map_or(Ok(()), |path| plot::save(&path, &plot::improvement(&improved)));
        output::print(|out| match json {
            true => json::write(out, &Report::of(&improved)),
            false => write!(out, "{improved}"),
        })?;
        saved.map_err(Error::from).and(drawn).map(|()| Status::Done)
    }
}

#[derive(Serialize)]
struct Report<'a> {
    states: Vec<Cow<'a, str>>,
    policy: Vec<Choice<'a>>,
    estimate: Option<f64>,
    interval: Option<[f64; 2]>,
    baseline_estimate: Option<f64>,
    baseline_interval: Option<[f64; 2]>,
    difference: Option<f64>,
    difference_interval: Option<[f64; 2]>,
    /// Why a figure is null, if one is.
    withheld: Option<String>,
    better: bool,
    guarantee: Number,
    confidence: f64,
    payoff: &'static str,
    initial: Vec<(Cow<'a, str>, f64)>,
    samples: u64,
    judged_samples: u64,
    episodes: Option<usize>,
    ignored_columns: &'a [String],
    unfinished_steps: u64,
    departures: Vec<Departure<'a>>,
}

#[derive(Serialize)]
struct Departure<'a> {
    state: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    action: Cow<'a, str>,
    probability: f64,
    baseline_probability: f64,
    logged: u64,
    gain: f64,
    standard_error: f64,
    visits: f64,
}

impl<'a> Report<'a> {
    fn of(improved: &'a Improved) -> Self {
        let Improved { found, outline: model, settings, log } = improved;
        let figures = [found.estimate, found.baseline_estimate, found.difference];
        let parts = |own: Result<Figure, Withheld>| own.ok().map(|own| (own.value, own.interval)).unzip();
        let [(estimate, interval), (baseline_estimate, baseline_interval), (difference, difference_interval)] =
            figures.map(parts);
        let departures = found.departures.iter().map(|own| Departure {
            state: model.states().get(own.state),
            step: own.step,
            action: model.actions().get(own.action),
            probability: own.probability,
            baseline_probability: own.baseline_probability,
            logged: own.steps,
            gain: own.gain,
            standard_error: own.standard_error,
            visits: own.visits,
        });
        Self {
            states: model.states().iter().collect(),
            policy: json::choices(model, &found.policy),
            estimate,
            interval,
            baseline_estimate,
            baseline_interval,
            difference,
            difference_interval,
            withheld: figures.into_iter().find_map(Result::err).map(|cause| cause.to_string()),
            better: found.better,
            guarantee: Number(found.guarantee),
            confidence: settings.confidence,
            payoff: improved.payoff(),
            initial: found.start.entries().iter().map(|&(state, p)| (model.states().get(state), p)).collect(),
            samples: found.steps,
            judged_samples: found.judged_steps,
            episodes: found.episodes,
            ignored_columns: &log.ignored_columns,
            unfinished_steps: log.unfinished_steps,
            departures: departures.collect(),
        }
    }
}
