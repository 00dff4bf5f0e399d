//! Model, policy, log and coordinate files for robust Markov decision processes.
//!
//! Readers take tables as spreadsheets, R and pandas save them, and name the line of whatever they
//! refuse. Writers replace a file whole or not at all. Everywhere, the path `-` is standard input
//! or output, gzip is read as it comes, and a name that ends in `.gz` is written as gzip.
//!
//! ```
//! use rmdp_io::{ReadOptions, read_model, write_model};
//!
//! let folder = tempfile::tempdir()?;
//! let (saved, copy) = (folder.path().join("machine.csv"), folder.path().join("copy.csv.gz"));
//! std::fs::write(&saved, "State;Action;Next state;Probability;Cost\n\
//!                         good;run;good;0,9;0\n\
//!                         good;run;worn;1/10;2\n")?;
//!
//! let model = read_model(&saved, &ReadOptions::default())?.model;
//! assert_eq!(model.probabilities(0), [0.9, 0.1]);
//!
//! write_model(&copy, &model, None, None)?;
//! assert_eq!(read_model(&copy, &ReadOptions::default())?.model, model);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod csv;
mod error;
mod file;
mod format;
mod labels;
mod problem;
mod table;
mod trajectories;

use std::path::Path;

use rmdp_core::model::Geometry;
use rmdp_core::sets::{Family, Interval};
use rmdp_core::simulator::Step;
use rmdp_core::{Model, Objective, Policy};

pub use csv::{LogRecord, Successor};
pub use error::Error;
pub use file::write_atomically;
pub use format::{Format, UnknownFormat};
pub use labels::{Labels, lookup};
pub use problem::ProblemFile;
pub use trajectories::{Trajectories, read_trajectories};

/// What a model file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    /// The nominal model.
    pub model: Model,
    /// The uncertainty set, if the file has one.
    pub set: Option<CarriedSet>,
}

/// An uncertainty set stored beside a model's transitions.
#[derive(Clone, Debug, PartialEq)]
pub enum CarriedSet {
    /// Bounds on each transition's probability.
    Interval(Interval),
    /// A ball around each row.
    Radii {
        /// The kind of ball.
        family: Family,
        /// One radius for each state-action pair.
        radii: Vec<f64>,
    },
}

/// The possible transitions of a policy-conditioned problem.
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureFile {
    /// The support and the payoffs. Each row's probabilities are uniform, and stand for nothing.
    pub model: Model,
    /// The name of each feature.
    pub feature_names: Vec<String>,
    /// All the features of the model's first transition, then those of the next.
    pub features: Vec<f64>,
}

/// How to read a model file.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// The format. By default the extension decides, and an unknown one is read as CSV.
    pub format: Option<Format>,
    /// The direction, where the file has none. One that contradicts the file is an error.
    pub objective: Option<Objective>,
    /// Rescales every row to sum to 1, so that counts or weights may stand for probabilities.
    pub normalize: bool,
}

/// Reads a model and the set that it carries.
///
/// # Errors
/// If the file cannot be read, or does not describe a model.
pub fn read_model(path: &Path, options: &ReadOptions) -> Result<ModelFile, Error> {
    let read = match options.format.or_else(|| Format::of(path)).unwrap_or(Format::Csv) {
        Format::Csv => csv::read_model,
    };
    file::read(path, |source| read(source, options))
}

/// Writes a model and its set, in `format` or else in the one that the extension names.
///
/// # Errors
/// If the extension names no format, the set is for another model, or the file cannot be written.
pub fn write_model(
    path: &Path,
    model: &Model,
    set: Option<&CarriedSet>,
    format: Option<Format>,
) -> Result<(), Error> {
    let refuse = |cause: String| error::Fault::whole(cause).writing(path);
    let format = format.or_else(|| Format::of(path));
    let format =
        format.ok_or_else(|| refuse(format!("cannot tell the format from the name: {UnknownFormat}")))?;
    let fits = match set {
        None => true,
        Some(CarriedSet::Interval(interval)) => rmdp_core::UncertaintySet::check(interval, model).is_ok(),
        Some(CarriedSet::Radii { radii, .. }) => radii.len() == model.pair_count(),
    };
    if !fits {
        return Err(refuse("the set was made for another model".into()));
    }
    write_atomically(path, |out| match format {
        Format::Csv => csv::write_model(table::Writer::new(out, path), model, set),
    })
}

/// Reads a policy for `model`: `state,action`, and optionally `probability` and `step`.
///
/// # Errors
/// If the file cannot be read, or does not give each state a distribution over its own actions.
pub fn read_policy(path: &Path, model: &Model) -> Result<Policy, Error> {
    file::read(path, |source| csv::read_policy(source, model, None)).map(|(policy, _)| policy)
}

/// Reads a policy that may leave a state's action open, by giving a `placeholder` that the state
/// does not offer. Returns the policy, with the first action in such states, and for each of its
/// rules a list of them.
///
/// # Errors
/// As [`read_policy`].
pub fn read_open_policy(
    path: &Path,
    model: &Model,
    placeholder: &str,
) -> Result<(Policy, Vec<Vec<usize>>), Error> {
    file::read(path, |source| csv::read_policy(source, model, Some(placeholder)))
}

/// Writes a policy in the form that [`read_policy`] reads.
///
/// # Errors
/// If the policy does not fit `model`, or the file cannot be written.
pub fn write_policy(path: &Path, model: &Model, policy: &Policy) -> Result<(), Error> {
    for rule in policy.rules() {
        rule.check(model).map_err(|cause| error::Fault::whole(cause).writing(path))?;
    }
    write_atomically(path, |out| csv::write_policy(table::Writer::new(out, path), model, policy))
}

/// Reads a point for each state of `model`: `state`, and one column for each Euclidean axis.
///
/// # Errors
/// If the file cannot be read, or does not give each state exactly one point.
pub fn read_coordinates(path: &Path, model: &Model) -> Result<Geometry, Error> {
    file::read(path, |source| csv::read_coordinates(source, model))
}

/// Shows `visit` each row of a log, holding one at a time, and says if its payoffs are costs or
/// rewards.
///
/// # Errors
/// If the file cannot be read, is no log, or has no rows. A message from `visit` stops the reading,
/// and gains the file and the line.
pub fn read_log(
    path: &Path,
    visit: impl FnMut(LogRecord<'_>) -> Result<(), String>,
) -> Result<Objective, Error> {
    file::read(path, |source| csv::read_log(source, visit))
}

/// Shows `visit` each row of a table of possible successors: `state,next_state`, and optionally
/// `action`. A model file is such a table.
///
/// # Errors
/// As [`read_log`], except that there may be no rows.
pub fn read_successors(
    path: &Path,
    visit: impl FnMut(Successor<'_>) -> Result<(), String>,
) -> Result<(), Error> {
    file::read(path, |source| csv::read_successors(source, visit))
}

/// Writes steps in `model`, each as `(episode, state, action, result)`, holding one at a time.
///
/// # Errors
/// If the file cannot be written.
pub fn write_log(
    path: &Path,
    model: &Model,
    steps: impl IntoIterator<Item = (u64, usize, usize, Step<usize>)>,
) -> Result<(), Error> {
    write_atomically(path, |out| csv::write_log(table::Writer::new(out, path), model, steps))
}

/// Reads `state,action,next_state`, `cost` or `reward`, and every column that starts with `feature`.
///
/// # Errors
/// If the file cannot be read, has no feature, or gives one transition two sets of numbers.
pub fn read_features(path: &Path) -> Result<FeatureFile, Error> {
    file::read(path, csv::read_features)
}

/// Whether `path` ends in `.json`, before any `.gz`.
pub fn is_json(path: &Path) -> bool {
    file::content_extension(path) == "json"
}

/// Reads a policy-conditioned problem from JSON. Fields that it does not know are ignored.
///
/// # Errors
/// If the file cannot be read, or a field is missing or malformed. The error names field and index.
pub fn read_problem(path: &Path) -> Result<ProblemFile, Error> {
    file::read(path, problem::read_problem)
}

/// Reads what [`write_json`] wrote, such as a policy that tracks a belief.
///
/// # Errors
/// If the file cannot be read, or does not hold a `T`.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Error> {
    file::read(path, |source| {
        serde_json::from_reader(std::io::BufReader::new(source)).map_err(error::Fault::whole)
    })
}

/// Writes `value` as JSON.
///
/// # Errors
/// If the file cannot be written.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), Error> {
    write_atomically(path, |out| Ok(serde_json::to_writer(out, value)?))
}
