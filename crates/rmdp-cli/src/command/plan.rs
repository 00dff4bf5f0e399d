//! What `solve` and `evaluate` share: check, load, solve, write files, print.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use rmdp_core::Stop;
use rmdp_learning::UNKNOWN_ACTION;
use rmdp_planning::worst_case_model;

use super::arguments::{CriterionArguments, ModelArguments, SetArguments, SolverArguments};
use super::json::Seconds;
use super::trace::Trace;
use super::{Status, json, output, summary, watch};
use crate::plot;
use crate::request::{Error, ModelOptions, Request, require};

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    criterion: CriterionArguments,
    #[command(flatten)]
    set: SetArguments,
    #[command(flatten)]
    solver: SolverArguments,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten, next_help_heading = None)]
    model: ModelArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct OutputArguments {
    /// Print one JSON object, with every state, in place of the summary
    #[arg(long)]
    json: bool,
    /// Write the model that nature picks (not with --horizon)
    #[arg(long, value_name = "MODEL.csv", value_hint = ValueHint::FilePath)]
    worst_case: Option<PathBuf>,
    /// Draw the values and the policy; a lake is drawn as a map with arrows
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath)]
    plot: Option<PathBuf>,
    /// Write each iteration's least and largest value, and its error bound
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    trace: Option<PathBuf>,
}

impl Plan {
    /// Evaluates the policy in the file `policy`, or without one finds the best, and writes it to `out`.
    pub fn run(self, policy: Option<&Path>, out: Option<&Path>) -> Result<Status, Error> {
        let source = ModelOptions::from(self.model);
        let request =
            Request { criterion: self.criterion.into(), set: self.set.into(), solver: self.solver.into() };
        let (worst_case, plot) = (self.output.worst_case.as_deref(), self.output.plot.as_deref());

        request.check()?;
        require(
            worst_case.is_none() || request.criterion.horizon.is_none(),
            "--worst-case does not apply with --horizon, where nature's choice varies by step",
        )?;
        output::check_plot(plot)?;
        output::check_paths(
            &[
                ("MODEL", source.file()),
                ("--policy", policy),
                ("--coordinates", request.set.coordinates.as_deref()),
            ],
            &[
                ("--out", out),
                ("--worst-case", worst_case),
                ("--plot", plot),
                ("--trace", self.output.trace.as_deref()),
            ],
        )?;

        request.solver.on_threads(|| {
            let started = Instant::now();
            let loaded = source.load()?;
            let read = |path| rmdp_io::read_open_policy(path, &loaded.model, UNKNOWN_ACTION);
            let (policy, open) = policy.map(read).transpose()?.unzip();
            let load = started.elapsed();

            let mut observer = watch::observer()?;
            let task = request.prepare(loaded)?;
            let problem = task.problem(policy.as_ref())?;
            let mut trace = self.output.trace.as_deref().map(|path| (path, Trace::default()));
            let solution = request.solver.solve_open(&problem, &open.unwrap_or_default(), |progress| {
                if let Some((_, trace)) = &mut trace {
                    trace.record(progress);
                }
                observer(progress)
            })?;
            drop(observer);
            let seconds =
                Seconds { load: load.as_secs_f64(), solve: (started.elapsed() - load).as_secs_f64() };

            let write_files = || {
                if let Some(path) = out {
                    rmdp_io::write_policy(path, &task.model, &solution.policy)?;
                }
                if let Some(path) = worst_case {
                    rmdp_io::write_model(path, &worst_case_model(&problem, &solution)?, None, None)?;
                }
                if let Some(path) = plot {
                    plot::save(path, &plot::solution(&summary::headline(&task), &task, &solution))?;
                }
                trace.as_ref().map_or(Ok(()), |(path, trace)| trace.save(path))
            };
            // A file that cannot be written must not cost the user the result.
            let written = write_files();
            output::print(|out| match self.output.json {
                true => json::write(out, &task.model, &solution, seconds),
                false => summary::write(out, &task, &solution, seconds),
            })?;
            written?;
            Ok(if solution.stop == Stop::Converged { Status::Done } else { Status::StoppedEarly })
        })
    }
}
