//! `rmdp policy-conditioned`.

mod report;

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueHint};
use rmdp_core::Stop;
use rmdp_planning::policy_conditioned::{BeliefPolicy, Problem, Slack};

use super::json::Seconds;
use super::{Status, output, watch};
use crate::request::policy_conditioned::{ProblemOptions, SearchOptions, parse_slack};
use crate::request::{Error, ModelOptions, SolverOptions};
use report::Report;

const EXAMPLES: &str = "\
Examples:
  rmdp policy-conditioned problem.json --json
  rmdp policy-conditioned transitions.csv --reference logged.csv --log log.csv --out policy.json
  rmdp policy-conditioned gridworld --kappa-hat 11.8 --slack box:0.4 --run-on gridworld";

/// Find the policy that is best under all dynamics that reproduce a log's feature statistics
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct PolicyConditioned {
    /// A .json problem, a table of transitions with feature columns, gridworld or invasive-species
    #[arg(value_hint = ValueHint::FilePath)]
    problem: PathBuf,
    /// Episodes of the reference policy, whose statistics replace any that the problem has
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    log: Option<PathBuf>,
    /// The mean total of each feature over an episode, in place of a log
    #[arg(long, value_name = "X,X,…", value_delimiter = ',', allow_hyphen_values = true)]
    kappa_hat: Option<Vec<f64>>,
    /// exact, box:R, box:R1,R2,… or ball:R [default: the problem's; else two standard errors with
    /// a log, and exact without]
    #[arg(long, value_name = "NAME:RADIUS", value_parser = parse_slack)]
    slack: Option<Slack>,
    /// The policy that was logged: state, action, probability
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    reference: Option<PathBuf>,
    /// The state in which episodes start [default: the problem's, or else as in the log]
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    start: Option<String>,
    /// The number of actions [default: the problem's, or else the log's longest episode]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    horizon: Option<usize>,
    /// Weigh the entropy of the dynamics by 1/L [default: the problem's, or else 1]
    #[arg(long, value_name = "L", allow_negative_numbers = true)]
    lambda: Option<f64>,
    /// Find the worst case of a policy that --out saved, in place of a new policy
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: Option<PathBuf>,
    /// The number of threads, which does not affect the result [default: one per core]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Solver")]
    threads: Option<usize>,
    #[command(flatten)]
    search: SearchArguments,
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

#[derive(Args)]
#[command(next_help_heading = "Solver")]
struct SearchArguments {
    /// Interpolate between N beliefs [default: track every belief if they are few, and else 21]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    grid_nodes: Option<usize>,
    /// Track every reachable belief, however many there are
    #[arg(long)]
    exact_beliefs: bool,
    /// lbfgs (the default), or gradient, the published ascent with a fixed --step
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// The step size of --method gradient
    #[arg(long, value_name = "SIZE", allow_negative_numbers = true)]
    step: Option<f64>,
    /// The number of random starts of lbfgs, besides the one at 0 [default: 8]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    starts: Option<usize>,
    /// The seed of the random starts [default: 0]
    #[arg(long, value_name = "K")]
    seed: Option<u64>,
    /// The accuracy, as a share of one step's range times the horizon [default: 1e-7]
    #[arg(long, value_name = "ERROR", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Stop after N iterations from each start, and N for the worst case [default: 1000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_iterations: Option<u64>,
}

impl From<SearchArguments> for SearchOptions {
    fn from(arguments: SearchArguments) -> Self {
        let SearchArguments {
            grid_nodes,
            exact_beliefs,
            method,
            step,
            starts,
            seed,
            tolerance,
            max_iterations,
        } = arguments;
        Self { grid_nodes, exact_beliefs, method, step, starts, seed, tolerance, max_iterations }
    }
}

impl PolicyConditioned {
    pub fn run(self) -> Result<Status, Error> {
        let Self { problem: source, log, kappa_hat, reference, start, horizon, lambda, slack, .. } = self;
        let options = ProblemOptions { source, log, kappa_hat, reference, start, horizon, lambda, slack };
        let (search, run_on) = (SearchOptions::from(self.search), self.run_on.map(ModelOptions::new));
        options.check()?;
        search.check(self.policy.is_some())?;
        let source = ModelOptions::new(&options.source);
        let inputs = [
            ("PROBLEM", source.file()),
            ("--log", options.log.as_deref()),
            ("--reference", options.reference.as_deref()),
            ("--policy", self.policy.as_deref()),
            ("--run-on", run_on.as_ref().and_then(ModelOptions::file)),
        ];
        output::check_paths(&inputs, &[("--out", self.out.as_deref())])?;

        SolverOptions { threads: self.threads, ..SolverOptions::default() }.on_threads(|| {
            let started = Instant::now();
            let loaded = options.load()?;
            let given: Option<BeliefPolicy> = self.policy.as_deref().map(rmdp_io::read_json).transpose()?;
            let other = run_on.as_ref().map(ModelOptions::load).transpose()?.map(|loaded| loaded.model);
            let load = started.elapsed().as_secs_f64();

            let (setting, observer) = (loaded.setting()?, watch::observer()?);
            let problem = Problem::new(&setting, loaded.statistics.clone(), loaded.lambda, search.beliefs())?;
            let found;
            let (policy, worst_case, solution) = match &given {
                Some(policy) => (policy, search.worst_case(&problem, policy, observer)?, None),
                None => {
                    found = search.solve(&problem, observer)?;
                    (&found.policy, found.worst_case, Some(&found))
                }
            };
            let seconds = Seconds { load, solve: started.elapsed().as_secs_f64() - load };

            let written = self.out.as_deref().map_or(Ok(()), |path| rmdp_io::write_json(path, policy));
            let model_return = match &other {
                Some(model) => Some(policy.expected_return(model, &loaded.start_in(model)?)?),
                None => None,
            };
            let report = Report { problem: &loaded, policy, worst_case, solution, model_return, seconds };
            output::print(|out| match self.json {
                true => writeln!(out, "{}", report.json()),
                false => report.write(out),
            })?;
            written?;
            Ok(if report.stop() == Stop::Converged { Status::Done } else { Status::StoppedEarly })
        })
    }
}
