//! A model with all that its file says about it, in any format.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rmdp_core::model::Metric;
use rmdp_core::sets::CarriedSet;
use rmdp_core::{Model, ModelError, Names, Objective, Start};

use crate::error::Fault;
use crate::format::Format;
use crate::message::Message;
use crate::message::setting::{MAXIMIZE, MINIMIZE, REWARDS};
use crate::table::Columns;

/// The label of the states in which play may start.
pub(crate) const INIT: &str = "init";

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
    /// The names of a table's scenarios, unless they are the numbers from 0 of one pair's candidates.
    pub scenario_names: Option<Names>,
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

/// The `cause` of unusable payoffs, with what would help in a file of this many reward `structures`.
pub(crate) fn payoff_doubt(cause: &str, structures: usize) -> Message {
    if structures > 1 { message!("{}; choose with {}", cause, REWARDS) } else { cause.into() }
}

impl ModelFile {
    /// `model` with no set, and no label but that of its start.
    pub fn new(model: Model) -> Self {
        Self {
            labels: model.start().map(start_label).into_iter().collect(),
            model,
            set: None,
            scenario_names: None,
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

    /// Why the payoffs are [unusable](Self::unusable_payoffs), if they are, and what would help.
    pub fn payoff_doubt(&self) -> Option<Message> {
        Some(payoff_doubt(self.unusable_payoffs.as_deref()?, self.reward_structures.len()))
    }

    /// The terminal states after which nothing at all is paid, not even a terminal value, ascending.
    pub fn endings(&self) -> &[usize] {
        let is_terminal = |&state: &usize| state < self.model.state_count() && self.model.is_terminal(state);
        self.labels.get(TERMINATED).filter(|states| states.iter().all(is_terminal)).map_or(&[], Vec::as_slice)
    }
}

fn start_label(start: &Start) -> (String, Vec<usize>) {
    (INIT.to_owned(), start.states().collect())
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

pub(crate) fn has_payoffs(model: &Model) -> bool {
    (0..model.pair_count()).any(|pair| model.cost_size(pair).largest > 0.0)
}

/// The fault of writing payoffs that are neither costs nor rewards in this kind of `file`.
pub(crate) fn needs_direction(file: impl std::fmt::Display) -> Fault {
    Fault::whole(format!("{file} needs a direction, and the model has none")).with_hint(message!(
        "give {} or {}",
        MINIMIZE,
        MAXIMIZE
    ))
}
