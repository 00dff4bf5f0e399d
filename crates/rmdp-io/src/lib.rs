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
//! let file = read_model(&saved, &ReadOptions::default())?;
//! assert_eq!(file.model.probabilities(0), [0.9, 0.1]);
//!
//! write_model(&copy, &file, None)?;
//! assert_eq!(read_model(&copy, &ReadOptions::default())?, file);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod arrays;
mod assembly;
mod checkers;
mod csv;
mod error;
mod file;
mod format;
mod labels;
mod npz;
mod problem;
mod share;
mod table;
mod trajectories;

use std::collections::BTreeMap;
use std::path::Path;

use rmdp_core::model::Geometry;
use rmdp_core::sets::{Family, Interval, Scenarios};
use rmdp_core::simulator::Step;
use rmdp_core::{Model, Objective, Policy};

pub use csv::{LogRecord, Successor};
pub use error::Error;
pub use file::write_atomically;
pub use format::{Format, UnknownFormat};
pub use labels::{Labels, lookup};
pub use problem::ProblemFile;
pub use share::Share;
pub use trajectories::{Trajectories, read_trajectories};

/// What a model file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    /// The nominal model.
    pub model: Model,
    /// The uncertainty set, if the file has one.
    pub set: Option<CarriedSet>,
    /// The states that bear each label, ascending. `init` has all the initial states, of which the
    /// first is the model's, and `goal` has a bmdp-tool file's terminal states.
    pub labels: BTreeMap<String, Vec<usize>>,
    /// The reward structures that [`ReadOptions::rewards`] can choose among. One that has no name
    /// goes by its number.
    pub reward_structures: Vec<String>,
    /// Whether the file or the options gave a direction. If not, payoffs were read as costs.
    pub directed: bool,
}

impl ModelFile {
    /// `model` with no set, and no label but that of its initial state.
    pub fn new(model: Model) -> Self {
        let labels =
            model.initial_state().map(|state| (checkers::INIT.to_owned(), vec![state])).into_iter().collect();
        Self { model, set: None, labels, reward_structures: Vec::new(), directed: true }
    }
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
    /// A few candidate distributions for each pair.
    Scenarios(Scenarios),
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
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format. By default the extension decides, and an unknown one is read as CSV.
    pub format: Option<Format>,
    /// The direction, where the file has none. One that contradicts the file is an error.
    pub objective: Option<Objective>,
    /// Rescales every row to sum to 1, so that counts or weights may stand for probabilities.
    pub normalize: bool,
    /// The reward structures to add up, by name or by number from 1. By default, the first. After
    /// either, `.state` or `.trans` takes only that part of the structure.
    pub rewards: Vec<String>,
    /// Lets a table have neither costs nor rewards. Its payoffs are then 0.
    pub payoffs_optional: bool,
}

/// Reads a model and the set that it carries.
///
/// # Errors
/// If the file cannot be read, or does not describe a model.
pub fn read_model(path: &Path, options: &ReadOptions) -> Result<ModelFile, Error> {
    let format = format_to_read(path, options)?;
    match format {
        Format::Csv => file::read(path, |source| csv::read_model(source, options)),
        Format::Prism | Format::Storm => checkers::explicit::read(path, options),
        Format::Drn => file::read(path, |source| checkers::drn::read(source, options)),
        Format::Bmdp => file::read(path, |source| checkers::bmdp::read(source, options)),
        Format::Npz | Format::Mdptoolbox | Format::QuantEcon => npz::read_model(path, format, options),
    }
}

fn format_to_read(path: &Path, options: &ReadOptions) -> Result<Format, Error> {
    let format = options.format.unwrap_or_else(|| match Format::of(path) {
        None | Some(Format::Csv) if checkers::bmdp::recognizes(path) => Format::Bmdp,
        named => named.unwrap_or(Format::Csv),
    });
    if !options.rewards.is_empty() && !matches!(format, Format::Prism | Format::Storm | Format::Drn) {
        let cause = format!("the {format} format has no reward structures to choose among");
        return Err(error::Fault::whole(cause).reading(path));
    }
    Ok(format)
}

/// Writes a model and its set, in `format` or else in the one that the extension names.
///
/// # Errors
/// If the extension names no format, the set is for another model, the format cannot hold what the
/// robust answer depends on, or the file cannot be written.
pub fn write_model(path: &Path, file: &ModelFile, format: Option<Format>) -> Result<(), Error> {
    let (model, set) = (&file.model, file.set.as_ref());
    let refuse = |cause: String| error::Fault::whole(cause).writing(path);
    let format = format.or_else(|| Format::of(path));
    let format =
        format.ok_or_else(|| refuse(format!("cannot tell the format from the name: {UnknownFormat}")))?;
    let fits = match set {
        None => true,
        Some(CarriedSet::Interval(interval)) => rmdp_core::UncertaintySet::check(interval, model).is_ok(),
        Some(CarriedSet::Radii { radii, .. }) => radii.len() == model.pair_count(),
        Some(CarriedSet::Scenarios(scenarios)) => rmdp_core::UncertaintySet::check(scenarios, model).is_ok(),
    };
    if !fits {
        return Err(refuse("the set was made for another model".into()));
    }

    match format {
        Format::Csv if !file.directed && has_payoffs(model) => Err(refuse(
            "a table needs a direction, and the model has none: give --minimize or --maximize".into(),
        )),
        Format::Csv => {
            write_atomically(path, |out| csv::write_model(table::Writer::new(out, path), model, set))
        }
        Format::Prism => checkers::explicit::write_prism(path, file),
        Format::Storm => checkers::explicit::write_storm(path, file),
        Format::Drn => checkers::drn::write(path, file),
        Format::Bmdp => checkers::bmdp::write(path, file),
        Format::Npz | Format::Mdptoolbox | Format::QuantEcon => npz::write_model(path, file, format),
    }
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

fn has_payoffs(model: &Model) -> bool {
    (0..model.pair_count()).any(|pair| model.cost_size(pair).largest > 0.0)
}
