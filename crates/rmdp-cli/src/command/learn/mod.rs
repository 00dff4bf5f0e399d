//! `rmdp learn`.

mod curve;
mod report;

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Arg, Args, ValueHint};
use rmdp::core::Stop;

use self::curve::Curve;
use self::report::Report;
use super::json::Seconds;
use super::{Status, output, watch};
use crate::arguments::{LearnArguments, ModelArguments, ThreadArguments, parse_samples};
use crate::error::require;
use rmdp::plot;
use rmdp::{Error, ModelOptions};

const EXAMPLES: &str = "\
Examples:
  rmdp learn model.csv --algorithm q --discount 0.9 --set contamination:0.1 --samples 2e6
  rmdp learn inventory --algorithm rvi-q --average --set kl:0.1 --runs 8 --plot curve.svg
  rmdp learn cartpole --algorithm actor-critic --discount 0.99 --save run.rmdp
  rmdp learn pendulum --algorithm deep-q --discount 0.99 --scenario pendulum:mass=1.5

--seed seeds the learner, and a random built-in model too.";

/// The help without what only the planner takes. Learners refuse those options, with the reason.
fn for_learners(argument: Arg) -> Arg {
    match argument.get_id().as_str() {
        "horizon" | "terminal_values" | "reach" | "avoid" | "until" | "total" => argument.hide(true),
        "support" | "rectangular" | "optimistic" => argument.hide(true),
        "offset" => argument
            .help("With --average, the offset f: the mean of Q, or this state's value [default: mean]"),
        "discount" => argument.help("Weigh step t by G^t"),
        "choice" => argument
            .help("contamination, tv, l1, chi2, kl, wasserstein or cvar with a radius")
            .long_help(None),
        _ => argument,
    }
}

/// Learn a robust policy, or a policy's worst case, from samples alone
#[derive(Args)]
#[command(after_help = EXAMPLES, next_help_heading = "Learner", mut_args = for_learners)]
pub struct Learn {
    #[command(flatten)]
    request: LearnArguments,
    #[command(flatten, next_help_heading = "Learner")]
    threads: ThreadArguments,
    /// The policy that td, tdc, rvi-td or plug-in evaluates
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    /// The next states that each run draws in all, resumed ones included
    #[arg(long, value_name = "N", default_value = "1e6", value_parser = parse_samples, allow_negative_numbers = true)]
    samples: u64,
    /// Go on from a checkpoint, which needs the same model and options
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    resume: Option<PathBuf>,
    #[command(flatten)]
    output: LearnOutput,
    #[command(flatten)]
    source: ModelArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct LearnOutput {
    /// Print one JSON object, with every state, in place of the summary
    #[arg(long)]
    json: bool,
    /// Write the learned policy; of several runs, the first one's
    #[arg(long, value_name = "POLICY.csv", value_hint = ValueHint::FilePath)]
    out: Option<PathBuf>,
    /// Write the learning curve
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    curve: Option<PathBuf>,
    /// Draw the learning curve, with the planner's answer where there is a model
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath)]
    plot: Option<PathBuf>,
    /// Write a checkpoint at the end, or at Ctrl-C or SIGTERM. It may be the file of --resume
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    save: Option<PathBuf>,
}

impl Learn {
    pub fn run(self) -> Result<Status, Error> {
        let source = ModelOptions::from(self.source);
        let behaviour = self.request.behaviour.clone();
        let request = self.request.request(source.seed.unwrap_or(0))?;
        let (policy, resume, files) = (self.policy.as_deref(), self.resume.as_deref(), &self.output);
        request.check(policy.is_some())?;
        require(
            policy.is_none() || files.out.is_none(),
            "--out does not apply with --policy: no policy is learned",
        )?;
        let coordinates = request.set.coordinates.as_deref();
        files.check(
            &source,
            &[("--policy", policy), ("--behaviour", behaviour.as_deref()), ("--coordinates", coordinates)],
            resume,
        )?;

        self.threads.run(|| {
            let started = Instant::now();
            let study = request.load(&source, policy)?;
            require(
                files.out.is_none() || study.task().is_some(),
                "--out needs a model with named states; keep a simulator's policy with --save",
            )?;
            let load = started.elapsed();

            let observer = watch::sample_observer(self.samples);
            let mut runs = study.runs()?;
            if let Some(path) = resume {
                runs = runs.resume(path)?;
            }
            let stop = runs.learn(self.samples, files.curve.is_some() || files.plot.is_some(), observer)?;
            // The checkpoint comes first, since a second Ctrl-C may cut the planner short.
            let saved = files.save.as_deref().map_or(Ok(()), |path| runs.save(path));
            let (learned, exact) = (runs.learned()?, study.exact()?);
            let seconds =
                Seconds { load: load.as_secs_f64(), solve: (started.elapsed() - load).as_secs_f64() };

            let report = Report { study: &study, learned, exact, stop, seconds };
            let written = files.write(&report, &Curve::new(&report, runs.curve()));
            output::print(
                |out| if files.json { writeln!(out, "{}", report.json()) } else { report.write(out) },
            )?;
            saved.and(written)?;
            Ok(if stop == Stop::Interrupted { Status::StoppedEarly } else { Status::Done })
        })
    }
}

impl LearnOutput {
    fn check(
        &self,
        source: &ModelOptions,
        inputs: &[output::Named<'_>],
        resume: Option<&Path>,
    ) -> Result<(), Error> {
        output::check_plot(self.plot.as_deref())?;
        require(
            self.save
                .as_deref()
                .and_then(Path::extension)
                .is_none_or(|ending| !ending.eq_ignore_ascii_case("gz")),
            "a checkpoint is not compressed, so the file of --save cannot end in .gz",
        )?;
        let results = [
            ("--out", self.out.as_deref()),
            ("--curve", self.curve.as_deref()),
            ("--plot", self.plot.as_deref()),
        ];
        // Only the new checkpoint may replace the old one.
        output::check_with(source, &[inputs, &[("--resume", resume)]].concat(), &results)?;
        output::check_with(source, inputs, &[&results[..], &[("--save", self.save.as_deref())]].concat())
    }

    fn write(&self, report: &Report<'_>, curve: &Curve<'_>) -> Result<(), Error> {
        if let (Some(path), Some((task, table))) = (&self.out, report.table()) {
            rmdp::io::write_policy(path, &task.model, &table.policy)?;
        }
        if let Some(path) = &self.curve {
            curve.save(path)?;
        }
        self.plot.as_deref().map_or(Ok(()), |path| plot::save(path, &curve.svg()))
    }
}
