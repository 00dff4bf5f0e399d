//! `rmdp ensemble`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::{EnsembleRequest, Error, GivenPolicy, ModelOptions};
use serde::Serialize;

use super::json::{self, Number};
use super::{Status, output, watch};
use crate::arguments::{ModelArguments, RequestArguments, ThreadArguments};
use crate::error::require;

const EXAMPLES: &str = "\
Examples:
  rmdp ensemble expert-1.csv expert-2.csv expert-3.csv --policy policy.csv --discount 0.95
  rmdp ensemble posterior.csv --policy policy.csv --average --quantiles 0.025,0.975

A table with an idoutcome column counts as one whole model for each scenario.";

/// Find a policy's value on each of several whole models, with their mean and quantiles
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Ensemble {
    /// A table of state and action, with probability if randomised and step if it depends on time
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    policy: PathBuf,
    /// The levels of the quantiles
    #[arg(long, value_name = "P,...", value_delimiter = ',', default_values_t = EnsembleRequest::QUANTILES)]
    quantiles: Vec<f64>,
    /// Print one JSON object, with every model, in place of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    request: RequestArguments,
    #[command(flatten)]
    threads: ThreadArguments,
    #[command(flatten)]
    source: ModelArguments,
    /// More models, which are read with the same options
    #[arg(value_name = "MODEL", value_hint = ValueHint::FilePath, help_heading = None)]
    more: Vec<PathBuf>,
}

impl Ensemble {
    pub fn run(self) -> Result<Status, Error> {
        let Self { policy, quantiles, json, request, threads, source, more } = self;
        let (source, request) = request.on(source)?;
        let inputs = [&output::inputs_of(&request)[..], &[("--policy", Some(&*policy))]].concat();
        output::check_with(&source, &inputs, &[])?;
        let mut reread = inputs.iter().filter_map(|&(_, path)| path).chain(source.initial.as_deref());
        require(
            more.is_empty() || !reread.any(output::is_stream),
            "several models cannot share standard input",
        )?;

        let paths = [vec![source.source.clone()], more].concat();
        let models = paths.into_iter().map(|path| {
            let name = path.display().to_string();
            match (ModelOptions { source: path, ..source.clone() }).load() {
                Err(Error::Usage(mistake, cause)) => {
                    Err(mistake.error(rmdp::io::message!("{}: {}", name, cause)))
                }
                loaded => Ok((name, loaded?)),
            }
        });
        let study = EnsembleRequest { request, quantiles };
        let found = threads
            .run(|| study.run(models, |model| GivenPolicy::read(&policy, model), watch::observer()))?;
        let report = Report {
            models: found.members.iter().map(|member| &*member.name).collect(),
            value: found.members.iter().map(|member| Number(member.value)).collect(),
            error_bound: found.members.iter().map(|member| member.error_bound).collect(),
            converged: found.members.iter().all(|member| member.converged),
            mean: Number(found.mean),
            quantiles: found.quantiles.iter().map(|&(level, value)| (level, Number(value))).collect(),
        };
        output::print(|out| if json { json::write(out, &report) } else { write!(out, "{found}") })?;
        Ok(if report.converged { Status::Done } else { Status::StoppedEarly })
    }
}

#[derive(Serialize)]
struct Report<'a> {
    models: Vec<&'a str>,
    value: Vec<Number>,
    error_bound: Vec<Option<f64>>,
    converged: bool,
    mean: Number,
    quantiles: Vec<(f64, Number)>,
}
