//! The options that say where a model comes from.

use std::path::{Path, PathBuf};

use rmdp_core::{Model, Objective};
use rmdp_envs::{Builtin, Tile};
use rmdp_io::{Columns, Format, ModelFile, ReadOptions};

use crate::Mistake::{Inapplicable, OutOfRange};
use crate::message;
use crate::setting::{COLUMNS, FORMAT, IGNORE, MAXIMIZE, MINIMIZE, NORMALIZE, REACH, REWARDS, SEED};
use crate::{Error, LoadedModel};

/// Where a model comes from, and how to read it.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// A file, `-` for standard input, or a built-in such as `frozenlake:8x8`.
    pub source: PathBuf,
    /// The file's format. By default its extension decides.
    pub format: Option<Format>,
    /// Whether the payoffs are costs or rewards, where the file does not say.
    pub objective: Option<Objective>,
    /// The reward structures to add up, as in [`ReadOptions::rewards`].
    pub rewards: Vec<String>,
    /// Rescales each pair's probabilities to sum to 1.
    pub normalize: bool,
    /// What a table's columns mean.
    pub columns: Columns,
    /// Where play starts, as [`LoadedModel::starting_in`] takes it. By default the model says.
    pub initial: Option<PathBuf>,
    /// Whether the question needs no costs or rewards, so that a file may lack usable ones.
    pub payoffs_optional: bool,
    /// Whether a built-in that can generate its rows is left [generated](LoadedModel::generated), and not stored.
    pub generated: bool,
    /// The seed of a random built-in. The default is 0.
    pub seed: Option<u64>,
}

impl ModelOptions {
    /// The model at `source`, with no further options.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), ..Self::default() }
    }

    /// The file to read, unless the source names a built-in. A file wins over a built-in of its name.
    pub fn file(&self) -> Option<&Path> {
        self.builtin_name().is_none().then_some(&self.source)
    }

    /// Reads or generates the model.
    ///
    /// # Errors
    /// If an option does not apply to this kind of source, or the model is malformed.
    pub fn load(&self) -> Result<LoadedModel, Error> {
        let Some(builtin) = self.checked_builtin()? else {
            return self.started(rmdp_io::read_model(&self.source, &self.read_options())?.into());
        };
        if let (Builtin::Perishable(shop), true) = (&builtin, self.generated) {
            return self.started(LoadedModel { builtin: Some(builtin.clone()), ..shop.generated()?.into() });
        }
        let mut file = ModelFile::new(builtin.model(self.seed.unwrap_or(0))?);
        file.labels.extend(labels(&builtin, &file.model));
        self.started(LoadedModel { builtin: Some(builtin), ..file.into() })
    }

    /// `loaded`, with the start that the options give.
    pub(crate) fn started(&self, loaded: LoadedModel) -> Result<LoadedModel, Error> {
        match &self.initial {
            Some(initial) => loaded.starting_in(initial),
            None => Ok(loaded),
        }
    }

    /// The format of the file, as far as the options and its name say.
    pub fn format(&self) -> Option<Format> {
        self.format.or_else(|| Format::of(self.file()?))
    }

    /// As [`load`](Self::load), for work that has a `seed` of its own, which a random built-in shares.
    pub(crate) fn load_seeded(&self, seed: u64) -> Result<LoadedModel, Error> {
        let seed = self.builtin()?.is_some_and(|builtin| builtin.is_random()).then_some(seed);
        Self { seed, ..self.clone() }.load()
    }

    /// As [`builtin`](Self::builtin), where the seed has no use but to draw the model.
    pub(crate) fn checked_builtin(&self) -> Result<Option<Builtin>, Error> {
        let builtin = self.builtin()?;
        Inapplicable.unless(
            self.seed.is_none() || builtin.as_ref().is_some_and(Builtin::is_random),
            message!("{} applies only to a random built-in model, such as garnet:100x4x8", SEED),
        )?;
        Ok(builtin)
    }

    pub(crate) fn read_options(&self) -> ReadOptions {
        let Self { format, normalize, payoffs_optional, .. } = *self;
        ReadOptions {
            format,
            objective: self.objective,
            normalize,
            payoffs_optional,
            rewards: self.rewards.clone(),
            columns: self.columns.clone(),
        }
    }

    /// The built-in that the source names, if it names one.
    pub(crate) fn builtin(&self) -> Result<Option<Builtin>, Error> {
        let Some(name) = self.builtin_name() else { return Ok(None) };
        Inapplicable
            .unless(self.format.is_none(), message!("{} does not apply to a built-in model", FORMAT))?;
        Inapplicable.unless(!self.normalize, message!("{} does not apply to a built-in model", NORMALIZE))?;
        Inapplicable
            .unless(self.rewards.is_empty(), message!("{} does not apply to a built-in model", REWARDS))?;
        Inapplicable.unless(
            self.columns.is_empty(),
            message!("{} and {} do not apply to a built-in model", COLUMNS, IGNORE),
        )?;
        Inapplicable.unless(
            self.objective.is_none(),
            message!(
                "{} and {} apply to a built-in model only with {}: it has its own direction",
                MINIMIZE,
                MAXIMIZE,
                REACH
            ),
        )?;
        name.parse().map(Some).map_err(|error: rmdp_envs::EnvError| OutOfRange.error(error.to_string()))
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
