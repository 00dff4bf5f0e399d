//! What `solve` and `evaluate` share: check, load, solve, write files, print.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use rmdp_core::{Policy, Progress};
use rmdp_learning::UNKNOWN_ACTION;
use rmdp_planning::{Solution, worst_case_model};

use super::json::Seconds;
use super::{Status, json, output, summary, watch};
use crate::plot;
use crate::request::{Error, ModelOptions, Request, Task, Threads, Trace};

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    source: ModelOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArguments {
    /// Print one JSON object, with every state, in place of the summary
    #[arg(long)]
    json: bool,
    /// Write the model that nature picks (not with --horizon)
    #[arg(long, value_name = "MODEL.csv", value_hint = ValueHint::FilePath)]
    pub worst_case: Option<PathBuf>,
    /// Draw the values and the policy; a lake is drawn as a map with arrows
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath)]
    plot: Option<PathBuf>,
    /// Write each iteration's least and largest value, and its error bound
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    trace: Option<PathBuf>,
}

/// A finished solve.
pub struct Outcome<'a> {
    pub task: &'a Task,
    /// The policy that was given, if any.
    pub evaluated: Option<&'a Policy>,
    /// The whole model's, of which a cluster's `task` has only an outline.
    pub transitions: usize,
    pub solution: Solution,
    pub seconds: Seconds,
    pub trace: Option<Trace>,
}

impl Plan {
    /// Where the model comes from, the checked request, and where the results go.
    pub fn options(self) -> Result<(ModelOptions, Request, OutputArguments), Error> {
        let Self { mut source, mut request, output, .. } = self;
        request.criterion.claim_direction(&mut source)?;
        request.check()?;
        Ok((source, request, output))
    }

    /// Evaluates the policy in the file `policy`, or without one finds the best, and writes it to `out`.
    pub fn run(self, policy: Option<&Path>, out: Option<&Path>) -> Result<Status, Error> {
        let threads = self.threads;
        let (source, request, output) = self.options()?;
        output.check(&source, &request, policy, out)?;

        threads.run(|| {
            let started = Instant::now();
            let loaded = source.load()?;
            let read = |path| rmdp_io::read_open_policy(path, &loaded.file.model, UNKNOWN_ACTION);
            let (policy, open) = policy.map(read).transpose()?.unzip();
            let load = started.elapsed();

            let mut observer = watch::observer();
            let task = request.prepare(loaded)?;
            let problem = task.problem(policy.as_ref())?;
            let mut trace = output.trace();
            let watch = |progress: &Progress<'_>| {
                trace.iter_mut().for_each(|trace| trace.record(progress));
                observer(progress)
            };
            let solution = request.solver.solver(watch).solve_open(&problem, &open.unwrap_or_default())?;
            drop(observer);
            let seconds =
                Seconds { load: load.as_secs_f64(), solve: (started.elapsed() - load).as_secs_f64() };

            let (evaluated, transitions) = (policy.as_ref(), task.model.transition_count());
            output.deliver(&Outcome { task: &task, evaluated, transitions, solution, seconds, trace }, out)
        })
    }
}

impl OutputArguments {
    /// Checks that each output applies, and can be written without replacing an input.
    pub fn check(
        &self,
        source: &ModelOptions,
        request: &Request,
        policy: Option<&Path>,
        out: Option<&Path>,
    ) -> Result<(), Error> {
        let (worst_case, plot) = (self.worst_case.as_deref(), self.plot.as_deref());
        if worst_case.is_some() {
            request.check_worst_case()?;
        }
        output::check_plot(plot)?;
        output::check_with(
            source,
            &[
                ("--terminal-values", request.criterion.terminal_file()),
                ("--policy", policy),
                ("--coordinates", request.set.coordinates.as_deref()),
            ],
            &[
                ("--out", out),
                ("--worst-case", worst_case),
                ("--plot", plot),
                ("--trace", self.trace.as_deref()),
            ],
        )
    }

    /// An empty trace, if one is wanted.
    pub fn trace(&self) -> Option<Trace> {
        self.trace.as_ref().map(|_| Trace::default())
    }

    /// Writes the files, with the policy in `out`, and prints the result.
    pub fn deliver(&self, outcome: &Outcome<'_>, out: Option<&Path>) -> Result<Status, Error> {
        // A file that cannot be written must not cost the user the result.
        let written = self.write_files(outcome, out);
        output::print(|out| match self.json {
            true => json::write(out, outcome.task, &outcome.solution, outcome.seconds),
            false => summary::write(out, outcome),
        })?;
        written.map(|()| Status::of(&outcome.solution))
    }

    fn write_files(&self, outcome: &Outcome<'_>, out: Option<&Path>) -> Result<(), Error> {
        let Outcome { task, evaluated, solution, trace, .. } = outcome;
        if let Some(path) = out {
            rmdp_io::write_policy(path, &task.model, &solution.policy)?;
        }
        if let Some(path) = &self.worst_case {
            let file = rmdp_io::ModelFile::new(worst_case_model(&task.problem(*evaluated)?, solution)?);
            rmdp_io::write_model(path, &file, None)?;
        }
        if let Some(path) = &self.plot {
            plot::save(path, &plot::solution(&summary::headline(task), task, solution))?;
        }
        self.trace.as_ref().zip(trace.as_ref()).map_or(Ok(()), |(path, trace)| trace.save(path))
    }
}
