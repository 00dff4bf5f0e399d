//! The options that say where a model comes from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rmdp_core::{Model, Objective};
use rmdp_envs::{Builtin, Tile};
use rmdp_io::{CarriedSet, Format, ModelFile, ReadOptions};

use super::{Error, require};

/// The most labels that a message lists.
const LISTED_LABELS: usize = 20;

/// Where a model comes from, and how to read it.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// A file, `-` for standard input, or a built-in. A file wins over a built-in of its name.
    pub source: PathBuf,
    /// The file's format, in place of the one that its extension implies.
    pub format: Option<Format>,
    /// The direction, for a file that gives none.
    pub objective: Option<Objective>,
    /// Whether to rescale each of the file's rows to sum to 1.
    pub normalize: bool,
    /// The reward structures to add up. The default is the file's first.
    pub rewards: Vec<String>,
    /// Whether a table may lack costs and rewards.
    pub payoffs_optional: bool,
    /// The seed of a random built-in. The default is 0.
    pub seed: Option<u64>,
}

/// A validated model, and what came with it.
pub struct LoadedModel {
    /// The nominal model.
    pub model: Model,
    /// The set that its file carries.
    pub set: Option<CarriedSet>,
    /// The states that bear each label.
    pub labels: BTreeMap<String, Vec<usize>>,
    /// The reward structures that its file has.
    pub reward_structures: Vec<String>,
    /// Those that make up the model's payoffs.
    pub rewards: Vec<String>,
    /// Whether the payoffs are known to be costs, or known to be rewards.
    pub directed: bool,
    /// The built-in that it came from.
    pub builtin: Option<Builtin>,
}

impl From<ModelFile> for LoadedModel {
    fn from(ModelFile { model, set, labels, reward_structures, directed }: ModelFile) -> Self {
        let rewards = reward_structures.first().cloned().into_iter().collect();
        Self { model, set, labels, reward_structures, rewards, directed, builtin: None }
    }
}

impl From<LoadedModel> for ModelFile {
    fn from(LoadedModel { model, set, labels, rewards, directed, .. }: LoadedModel) -> Self {
        // A sum of several structures, or a part of one, is no longer what any name stood for.
        let is_whole = matches!(&rewards[..], [name] if !name.contains('.'));
        Self { model, set, labels, reward_structures: if is_whole { rewards } else { Vec::new() }, directed }
    }
}

impl LoadedModel {
    /// The union of a comma-separated list of labels and states, ascending. A label wins over a
    /// state of its name, and a name that holds a comma can stand alone.
    pub(super) fn states_named(&self, option: &str, list: &str) -> Result<Vec<usize>, Error> {
        let state = self.model.states().lookup();
        let find = |name: &str| self.labels.get(name).cloned().or_else(|| Some(vec![state(name)?]));
        if let Some(states) = find(list) {
            return Ok(states);
        }
        let mut states = Vec::new();
        for name in list.split(',').map(str::trim) {
            states.extend(find(name).ok_or_else(|| self.unknown_name(option, name))?);
        }
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    fn unknown_name(&self, option: &str, name: &str) -> Error {
        let labels: Vec<_> = self.labels.keys().take(LISTED_LABELS).map(String::as_str).collect();
        let known = match self.labels.len() {
            0 => "the model has no labels".into(),
            1..=LISTED_LABELS => format!("the labels are {}", labels.join(", ")),
            _ => format!("the labels include {}", labels.join(", ")),
        };
        Error::usage(format!("{option}: no label or state is named '{name}'; {known}"))
    }
}

impl ModelOptions {
    /// The model at `source`, with no further options.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), ..Self::default() }
    }

    /// The file to read, unless the source names a built-in.
    pub fn file(&self) -> Option<&Path> {
        self.builtin_name().is_none().then_some(&self.source)
    }

    /// Reads or generates the model.
    ///
    /// # Errors
    /// If an option does not apply to this kind of source, or the model is malformed.
    pub fn load(&self) -> Result<LoadedModel, Error> {
        let Some(builtin) = self.checked_builtin()? else { return self.read() };
        let mut loaded = LoadedModel::from(ModelFile::new(builtin.model(self.seed.unwrap_or(0))?));
        loaded.labels.extend(labels(&builtin, &loaded.model));
        Ok(LoadedModel { builtin: Some(builtin), ..loaded })
    }

    /// As [`builtin`](Self::builtin), where the seed has no use but to draw the model.
    pub(super) fn checked_builtin(&self) -> Result<Option<Builtin>, Error> {
        let builtin = self.builtin()?;
        require(
            self.seed.is_none() || builtin.as_ref().is_some_and(Builtin::is_random),
            "--seed applies only to a random built-in model, such as garnet:100x4x8",
        )?;
        Ok(builtin)
    }

    pub(super) fn read_options(&self) -> ReadOptions {
        let Self { format, objective, normalize, payoffs_optional, .. } = *self;
        ReadOptions { format, objective, normalize, payoffs_optional, rewards: self.rewards.clone() }
    }

    fn read(&self) -> Result<LoadedModel, Error> {
        let mut loaded = LoadedModel::from(rmdp_io::read_model(&self.source, &self.read_options())?);
        if !self.rewards.is_empty() {
            let structures = &loaded.reward_structures;
            require(!structures.is_empty(), "--rewards does not apply: the file has no reward structures")?;
            let by_number = |choice: &str| structures.get(choice.parse::<usize>().ok()?.checked_sub(1)?);
            let name = |choice: &String| match by_number(choice) {
                Some(name) if !structures.contains(choice) => name.clone(),
                _ => choice.clone(),
            };
            loaded.rewards = self.rewards.iter().map(name).collect();
        }
        Ok(loaded)
    }

    /// The built-in that the source names, if it names one.
    pub(super) fn builtin(&self) -> Result<Option<Builtin>, Error> {
        let Some(name) = self.builtin_name() else { return Ok(None) };
        require(self.format.is_none(), "--from does not apply to a built-in model")?;
        require(!self.normalize, "--normalize does not apply to a built-in model")?;
        require(self.rewards.is_empty(), "--rewards does not apply to a built-in model")?;
        require(
            self.objective.is_none(),
            "--minimize and --maximize apply to a built-in model only with --reach: it has its own direction",
        )?;
        name.parse().map(Some).map_err(Error::usage)
    }

    fn builtin_name(&self) -> Option<&str> {
        self.source.to_str().filter(|name| Builtin::is_name(name) && !self.source.is_file())
    }
}

/// `goal` and `hole`, for the built-ins that are maps.
fn labels(builtin: &Builtin, model: &Model) -> Vec<(String, Vec<usize>)> {
    let states = || 0..model.state_count();
    let (goal, hole) = match builtin {
        Builtin::FrozenLake(lake) => {
            [Tile::Goal, Tile::Hole].map(|tile| states().filter(|&s| lake.tile(s) == tile).collect()).into()
        }
        Builtin::SlipperyGrid(_) => (states().filter(|&state| model.is_terminal(state)).collect(), vec![]),
        Builtin::Gridworld(_) => (vec![model.state_count() - 1], vec![]),
        _ => return Vec::new(),
    };
    vec![("goal".into(), goal), ("hole".into(), hole)]
}
