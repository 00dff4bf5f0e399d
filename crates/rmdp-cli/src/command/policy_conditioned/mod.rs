//! `rmdp policy-conditioned`.

mod report;

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueHint};
use rmdp::core::Stop;
use rmdp::planning::policy_conditioned::BeliefPolicy;

use super::json::Seconds;
use super::{Status, output, watch};
use crate::arguments::{ProblemArguments, SearchArguments, ThreadArguments};
use report::Report;
use rmdp::policy_conditioned::{ProblemOptions, SearchOptions};
use rmdp::{Error, Input, ModelOptions};

const EXAMPLES: &str = "\
Examples:
  rmdp policy-conditioned problem.json --json
  rmdp policy-conditioned transitions.csv --reference logged.csv --log log.csv --out policy.json
  rmdp policy-conditioned gridworld --kappa-hat 11.8 --slack box:0.4 --run-on gridworld";

/// Find the policy that is best under all dynamics that reproduce a log's feature statistics
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct PolicyConditioned {
    #[command(flatten)]
    problem: ProblemArguments,
    /// Find the worst case of a policy that --out saved, in place of a new policy
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArguments,
    #[command(flatten)]
    threads: ThreadArguments,
    /// Also give the policy's exact expected return on this model, a file or a built-in
    #[arg(long, value_name = "MODEL", value_hint = ValueHint::FilePath, help_heading = "Output")]
    run_on: Option<PathBuf>,
    /// Save the policy, with the beliefs that it tracks, as JSON
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Output")]
    out: Option<PathBuf>,
    /// Print one JSON object in place of the summary
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl PolicyConditioned {
    pub fn run(self) -> Result<Status, Error> {
        let (source, run_on) = (ModelOptions::new(&self.problem.source), self.run_on.map(ModelOptions::new));
        let (options, search) = (ProblemOptions::from(self.problem), SearchOptions::try_from(self.search)?);
        options.check()?;
        search.check(self.policy.is_some())?;
        let inputs = [
            ("PROBLEM", source.file()),
            ("--log", options.log.as_ref().and_then(Input::path)),
            ("--reference", options.reference.as_ref().and_then(Input::path)),
            ("--policy", self.policy.as_deref()),
        ];
        let outputs = [("--out", self.out.as_deref())];
        match &run_on {
            Some(model) => output::check_with(model, &inputs, &outputs)?,
            None => output::check_paths(&inputs, &outputs)?,
        }

        self.threads.run(|| {
            let started = Instant::now();
            let loaded = options.load()?;
            let given: Option<BeliefPolicy> = self.policy.as_deref().map(rmdp::io::read_json).transpose()?;
            let other = run_on.as_ref().map(ModelOptions::load).transpose()?.map(|loaded| loaded.file.model);
            let load = started.elapsed().as_secs_f64();

            let answer = search.run(&loaded, given, other.as_ref(), watch::observer())?;
            let seconds = Seconds { load, solve: started.elapsed().as_secs_f64() - load };

            let written =
                self.out.as_deref().map_or(Ok(()), |path| rmdp::io::write_json(path, &answer.policy));
            let report = Report { problem: &loaded, answer: &answer, seconds };
            output::print(|out| match self.json {
                true => writeln!(out, "{}", report.json()),
                false => report.write(out),
            })?;
            written?;
            Ok(if answer.stop() == Stop::Converged { Status::Done } else { Status::StoppedEarly })
        })
    }
}
