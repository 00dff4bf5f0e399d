//! `rmdp learn`.

mod curve;
mod report;

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use rmdp_core::Stop;
use rmdp_learning::{Parameterization, Schedule};

use self::curve::Curve;
use self::report::Report;
use super::arguments::{CriterionArguments, ModelArguments, SetArguments};
use super::json::Seconds;
use super::{Status, output, watch};
use crate::plot;
use crate::request::learn::{
    Algorithm, LearnRequest, Representation, parse_parameterization, parse_samples, parse_step_size,
};
use crate::request::{Error, ModelOptions, SolverOptions, require};

const ALGORITHMS: &str = "\
The learner

  With --discount, under contamination:
    q                         Q-learning along trajectories
    td, tdc                   the value of a --policy, along trajectories
    policy-gradient           and smoothed-policy-gradient
    actor-critic              and smoothed-actor-critic
    arpl, rarl                baselines: perturbed observations, and a learning adversary
  Under any set with a radius:
    mlmc-q                    Q-learning, with --discount
    rvi-q, rvi-td             with --average; rvi-td evaluates a --policy
    plug-in                   estimates the model and solves it, with either criterion

With no --set, each is the ordinary learner.";

const EXAMPLES: &str = "\
Examples:
  rmdp learn model.csv --algorithm q --discount 0.9 --set contamination:0.1 --samples 2e6
  rmdp learn inventory --algorithm rvi-q --average --set kl:0.1 --runs 8 --plot curve.svg
  rmdp learn cartpole --algorithm actor-critic --discount 0.99 --save run.rmdp

--seed seeds the learner, and a random built-in model too.";

/// Learn a robust policy, or a policy's worst case, from samples alone
#[derive(Args)]
#[command(after_help = EXAMPLES, next_help_heading = "Learner")]
pub struct Learn {
    /// q, td, tdc, mlmc-q, rvi-q, rvi-td, plug-in, policy-gradient, actor-critic, and more in --help
    #[arg(long, value_name = "NAME", long_help = ALGORITHMS)]
    algorithm: Algorithm,
    /// The policy that td, tdc, rvi-td or plug-in evaluates
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    /// The next states that each run draws in all, resumed ones included
    #[arg(long, value_name = "N", default_value = "1e6", value_parser = parse_samples, allow_negative_numbers = true)]
    samples: u64,
    /// The step A, or A / (1 + RATE n)^POWER after n updates [default: the learner's own]
    #[arg(long, value_name = "A[,RATE,POWER]", value_parser = parse_step_size, allow_negative_numbers = true)]
    step_size: Option<Schedule>,
    /// How an actor-critic holds its policy and values [default: tabular; neural on cartpole]
    #[arg(long, value_name = "tabular|linear|neural")]
    representation: Option<Representation>,
    /// How policy gradient makes a policy of its parameters [default: direct]
    #[arg(long, alias = "parameterisation", value_name = "direct|softmax", value_parser = parse_parameterization)]
    parameterization: Option<Parameterization>,
    /// Restart an episode after N steps [default: 20; 200 on cartpole]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    episode_length: Option<u64>,
    /// Make N independent runs, and report their mean with a 95% interval [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    runs: Option<usize>,
    /// The number of threads, which does not affect the result [default: one per core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    threads: Option<usize>,
    /// Go on from a checkpoint, which needs the same model and options
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    resume: Option<PathBuf>,
    #[command(flatten)]
    criterion: CriterionArguments,
    #[command(flatten)]
    set: SetArguments,
    #[command(flatten)]
    output: LearnOutput,
    #[command(flatten, next_help_heading = None)]
    model: ModelArguments,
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
    /// Write a checkpoint at the end, or at Ctrl-C. It may be the file of --resume
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    save: Option<PathBuf>,
}

impl Learn {
    pub fn run(self) -> Result<Status, Error> {
        let source = ModelOptions::from(self.model);
        let request = LearnRequest {
            algorithm: self.algorithm,
            criterion: self.criterion.into(),
            set: self.set.into(),
            seed: source.seed.unwrap_or(0),
            runs: self.runs.unwrap_or(1),
            step_size: self.step_size,
            representation: self.representation,
            parameterization: self.parameterization,
            episode_length: self.episode_length,
        };
        let (policy, resume, files) = (self.policy.as_deref(), self.resume.as_deref(), &self.output);
        request.check(policy.is_some())?;
        require(
            policy.is_none() || files.out.is_none(),
            "--out does not apply with --policy: no policy is learned",
        )?;
        let coordinates = request.set.coordinates.as_deref();
        files.check(
            &[("MODEL", source.file()), ("--policy", policy), ("--coordinates", coordinates)],
            resume,
        )?;

        SolverOptions { threads: self.threads, ..SolverOptions::default() }.on_threads(|| {
            let started = Instant::now();
            let study = request.load(&source, policy)?;
            require(
                files.out.is_none() || study.task().is_some(),
                "--out needs a model with named states; keep a cartpole policy with --save",
            )?;
            let load = started.elapsed();

            let observer = watch::sample_observer(self.samples)?;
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
    fn check(&self, inputs: &[output::Named<'_>], resume: Option<&Path>) -> Result<(), Error> {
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
        output::check_paths(&[inputs, &[("--resume", resume)]].concat(), &results)?;
        output::check_paths(inputs, &[&results[..], &[("--save", self.save.as_deref())]].concat())
    }

    fn write(&self, report: &Report<'_>, curve: &Curve<'_>) -> Result<(), Error> {
        if let (Some(path), Some((task, table))) = (&self.out, report.table()) {
            rmdp_io::write_policy(path, &task.model, &table.policy)?;
        }
        if let Some(path) = &self.curve {
            curve.save(path)?;
        }
        self.plot.as_deref().map_or(Ok(()), |path| plot::save(path, &curve.svg()))
    }
}
