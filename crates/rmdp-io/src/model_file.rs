//! A model with all that its file says about it, in any format.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use rmdp_core::model::Metric;
use rmdp_core::sets::CarriedSet;
use rmdp_core::{Model, ModelError, Names, Objective, Start};

use crate::error::{Error, Fault};
use crate::file::{self, write_atomically};
use crate::table::Writer;
use crate::{Columns, Format, UnknownFormat, checkers, csv, npz};

/// The label of the terminal states that `terminated` transitions enter.
pub(crate) const TERMINATED: &str = "terminated";

/// The metrics, as files name them.
pub(crate) const METRICS: [(&str, Metric); 2] =
    [("euclidean", Metric::Euclidean), ("manhattan", Metric::Manhattan)];

/// The name of the terminal twin that stands for `state` where an episode ends on entering it.
pub fn ending_of(state: &str) -> String {
    format!("{state} ({TERMINATED})")
}

/// Each terminal twin among `states`, with the state that it stands for.
pub(crate) fn twins(states: &Names) -> Vec<(usize, usize)> {
    let (index, suffix) = (states.lookup(), ending_of(""));
    let original = |(twin, name): (usize, Cow<'_, str>)| Some((twin, index(name.strip_suffix(&suffix)?)?));
    states.iter().enumerate().filter_map(original).collect()
}

/// What a model file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    /// The nominal model.
    pub model: Model,
    /// The uncertainty set, if the file has one.
    pub set: Option<CarriedSet>,
    /// The states that bear each label, ascending. `init` has the states in which play may start,
    /// `terminated` a table's [endings](Self::endings), and `goal` a bmdp-tool file's terminal states.
    pub labels: BTreeMap<String, Vec<usize>>,
    /// The reward structures that [`ReadOptions::rewards`] can choose among. One that has no name
    /// goes by its number.
    pub reward_structures: Vec<String>,
    /// Those of them, or of their parts, that make up the model's payoffs.
    pub rewards: Vec<String>,
    /// Whether the file or the options gave a direction. If not, payoffs were read as costs.
    pub directed: bool,
    /// Why the file's payoffs cannot be trusted, if they cannot. The model's are then all 0. Only
    /// [`ReadOptions::payoffs_optional`] opens such a file.
    pub unusable_payoffs: Option<String>,
    /// Whether the format numbers the states in no meaningful order, so that their ids are no distances.
    pub arbitrary_ids: bool,
    /// The columns or arrays of the file that play no part.
    pub ignored_columns: Vec<String>,
    /// The longest horizon, if some pair's rows with a blank step need numbered ones to sum to 1.
    pub longest_horizon: Option<usize>,
}

impl ModelFile {
    /// `model` with no set, and no label but that of its start.
    pub fn new(model: Model) -> Self {
        Self {
            labels: model.start().map(start_label).into_iter().collect(),
            model,
            set: None,
            reward_structures: Vec::new(),
            rewards: Vec::new(),
            directed: true,
            unusable_payoffs: None,
            arbitrary_ids: false,
            ignored_columns: Vec::new(),
            longest_horizon: None,
        }
    }

    /// The same, with another start.
    ///
    /// # Errors
    /// If it is in a state that the model lacks.
    pub fn with_start(mut self, start: Start) -> Result<Self, ModelError> {
        self.labels.extend([start_label(&start)]);
        Ok(Self { model: self.model.with_start(start)?, ..self })
    }

    /// The same, with these [endings](Self::endings), ascending.
    pub fn with_endings(mut self, endings: Vec<usize>) -> Self {
        self.labels.extend((!endings.is_empty()).then(|| (TERMINATED.to_owned(), endings)));
        self
    }

    /// The terminal states after which nothing at all is paid, not even a terminal value, ascending.
    pub fn endings(&self) -> &[usize] {
        let is_terminal = |&state: &usize| state < self.model.state_count() && self.model.is_terminal(state);
        self.labels.get(TERMINATED).filter(|states| states.iter().all(is_terminal)).map_or(&[], Vec::as_slice)
    }
}

fn start_label(start: &Start) -> (String, Vec<usize>) {
    (checkers::INIT.to_owned(), start.states().collect())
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
    /// The reward structures to add up, by name or by number from 1. After either, `.state` or
    /// `.trans` takes only that part of the structure. The default is the only one, or the first of
    /// PRISM's, whose order is that of their source.
    pub rewards: Vec<String>,
    /// Lets a table have neither costs nor rewards, and lets a file's rewards be
    /// [unusable](ModelFile::unusable_payoffs). The payoffs are then 0.
    pub payoffs_optional: bool,
    /// What a table's columns mean, where their names do not say.
    pub columns: Columns,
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

pub(crate) fn format_to_read(path: &Path, options: &ReadOptions) -> Result<Format, Error> {
    let format = options.format.unwrap_or_else(|| match Format::of(path) {
        None | Some(Format::Csv) if checkers::bmdp::recognizes(path) => Format::Bmdp,
        named => named.unwrap_or(Format::Csv),
    });
    if !options.rewards.is_empty() && !matches!(format, Format::Prism | Format::Storm | Format::Drn) {
        let cause = format!("the {format} format has no reward structures to choose among");
        return Err(Fault::whole(cause).reading(path));
    }
    let is_archive = matches!(format, Format::Npz | Format::Mdptoolbox | Format::QuantEcon);
    if format != Format::Csv
        && !(options.columns.is_empty() || is_archive && options.columns.roles.is_empty())
    {
        return Err(Fault::whole(format!("the {format} format has no columns to name")).reading(path));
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
    let refuse = |cause: String| Fault::whole(cause).writing(path);
    let format = format.or_else(|| Format::of(path));
    let format =
        format.ok_or_else(|| refuse(format!("cannot tell the format from the name: {UnknownFormat}")))?;
    if set.is_some_and(|set| set.check(model).is_err()) {
        return Err(refuse("the set was made for another model".into()));
    }

    if let Some(cause) = &file.unusable_payoffs {
        return Err(refuse(format!("the model's rewards would be lost: {cause}")));
    }
    match format {
        Format::Csv if !file.directed && has_payoffs(model) => Err(refuse(
            "a table needs a direction, and the model has none: give --minimize or --maximize".into(),
        )),
        Format::Csv => write_atomically(path, |out| csv::write_model(Writer::new(out, path), file)),
        Format::Prism => checkers::explicit::write_prism(path, file),
        Format::Storm => checkers::explicit::write_storm(path, file),
        Format::Drn => checkers::drn::write(path, file),
        Format::Bmdp => checkers::bmdp::write(path, file),
        Format::Npz | Format::Mdptoolbox | Format::QuantEcon => npz::write_model(path, file, format),
    }
}

pub(crate) fn has_payoffs(model: &Model) -> bool {
    (0..model.pair_count()).any(|pair| model.cost_size(pair).largest > 0.0)
}
