//! What `solve`, `evaluate` and `explain` share: check, load, solve, write files, print.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use rmdp::core::Progress;
use rmdp::planning::Method;
use rmdp::report::summary::{self, TABLE_ROWS};
use rmdp::{Answer, Error, GivenPolicy, ModelOptions, Request, Trace, plot};

use super::{Status, json, output, watch};
use crate::arguments::{ModelArguments, RequestArguments, ThreadArguments};

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    request: RequestArguments,
    #[command(flatten)]
    pub threads: ThreadArguments,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    source: ModelArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArguments {
    /// Print one JSON object, with every state, in place of the summary
    #[arg(long)]
    pub json: bool,
    /// Write each state's value, or its gain and bias, in the form that --warm-start reads
    #[arg(long, value_name = "VALUES.csv", value_hint = ValueHint::FilePath)]
    values: Option<PathBuf>,
    /// Write the model that nature picks (not with --horizon)
    #[arg(long, value_name = "MODEL.csv", value_hint = ValueHint::FilePath)]
    pub worst_case: Option<PathBuf>,
    /// Draw the values and the policy; as maps if the states lie in a plane, or there is a horizon
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath)]
    plot: Option<PathBuf>,
    /// Write each iteration's least and largest value, and its error bound
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    trace: Option<PathBuf>,
}

/// A finished solve.
pub struct Outcome {
    pub answer: Answer,
    /// The seconds that reading the input took.
    pub load: f64,
    pub trace: Option<Trace>,
}

#[derive(PartialEq)]
pub enum Rows {
    Stored,
    /// Where the model can generate them, and the options need no graph.
    Generated,
}

impl Plan {
    /// Where the model comes from, the checked request, and where the results go.
    pub fn options(self) -> Result<(ModelOptions, Request, OutputArguments), Error> {
        let (source, request) = self.request.on(self.source)?;
        request.check()?;
        Ok((source, request, self.output))
    }

    /// Evaluates the policy in the file `policy`, or without one finds the best, and hands the outcome to `deliver`,
    /// which may write the file `out` and needs these `rows`.
    pub fn run(
        self,
        policy: Option<&Path>,
        out: Option<&Path>,
        rows: Rows,
        deliver: impl FnOnce(&OutputArguments, &Outcome, Option<&Path>) -> Result<Status, Error> + Send,
    ) -> Result<Status, Error> {
        let threads = self.threads;
        let (source, request, output) = self.options()?;
        output.check(&source, &request, policy, out)?;
        let reads_graph = rows == Rows::Stored
            || output.worst_case.is_some()
            || request.solver.method == Some(Method::Limit)
            || request.criterion.criterion()?.is_stopping();
        let source = ModelOptions { generated: !reads_graph, ..source };

        threads.run(|| {
            let started = Instant::now();
            let loaded = source.load()?;
            let given = policy.map(|path| GivenPolicy::read(path, &loaded.file.model)).transpose()?;
            let (load, mut observer, mut trace) =
                (started.elapsed().as_secs_f64(), watch::observer(), output.trace());
            let answer = request.run(loaded, given.as_ref(), |progress: &Progress<'_>| {
                trace.iter_mut().for_each(|trace| trace.record(progress));
                observer(progress)
            })?;
            drop(observer);
            deliver(&output, &Outcome { answer, load, trace }, out)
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
            &[&output::inputs_of(request)[..], &[("--policy", policy)]].concat(),
            &[
                ("--out", out),
                ("--values", self.values.as_deref()),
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
    pub fn deliver(&self, outcome: &Outcome, out: Option<&Path>) -> Result<Status, Error> {
        let Answer { task, solution, .. } = &outcome.answer;
        // A file that cannot be written must not cost the user the result.
        let saved = out.map_or(Ok(()), |path| rmdp::io::write_policy(path, &task.model, &solution.policy));
        let written = saved.map_err(Error::from).and(self.write_files(outcome));
        output::print(|out| match self.json {
            true => json::write(out, &json::Report::of(&outcome.answer, outcome.load)),
            false if task.model.state_count() > TABLE_ROWS => {
                writeln!(out, "{}; --json prints them all", outcome.answer.to_string().trim_end())
            }
            false => write!(out, "{}", outcome.answer),
        })?;
        written.map(|()| Status::of(solution))
    }

    /// Writes those that these arguments name.
    pub fn write_files(&self, Outcome { answer, trace, .. }: &Outcome) -> Result<(), Error> {
        if let Some(path) = &self.values {
            let Answer { task, solution, .. } = answer;
            rmdp::io::write_values(path, &task.model, &solution.values, solution.bias.as_deref())?;
        }
        if let Some(path) = &self.worst_case {
            rmdp::io::write_model(path, &rmdp::io::ModelFile::new(answer.worst_case_model()?), None)?;
        }
        if let Some(path) = &self.plot {
            plot::save(
                path,
                &plot::solution(&summary::headline(&answer.task), &answer.task, &answer.solution),
            )?;
        }
        self.trace.as_ref().zip(trace.as_ref()).map_or(Ok(()), |(path, trace)| trace.save(path))
    }
}
