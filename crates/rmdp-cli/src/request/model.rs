//! The options that say where a model comes from.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use rmdp_core::{Model, Objective};
use rmdp_envs::{Builtin, Tile};
use rmdp_io::{Format, ModelFile, ReadOptions};

use super::{ColumnOptions, Error, LoadedModel, require};

/// Where a model comes from, and how to read it.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// A file, - for standard input, or a built-in such as frozenlake:8x8
    #[arg(value_name = "MODEL", long_help = long_help(), value_hint = ValueHint::FilePath, help_heading = None)]
    pub source: PathBuf,
    /// The file's format [default: by its extension]
    #[arg(long = "from", value_name = "FORMAT")]
    pub format: Option<Format>,
    /// Read payoffs as costs, where the file does not say; with --reach, seek a low probability
    #[arg(long, conflicts_with = "maximize")]
    pub minimize: bool,
    /// Read payoffs as rewards, where the file does not say; with --reach, seek a high probability
    #[arg(long)]
    pub maximize: bool,
    /// The reward structures to add up, by name or by number from 1 [default: the only one, or PRISM's first]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub rewards: Vec<String>,
    /// Rescale each pair's probabilities to sum to 1
    #[arg(long)]
    pub normalize: bool,
    /// What a table's columns mean.
    #[command(flatten)]
    pub columns: ColumnOptions,
    /// Where play starts: a state, or a table of state and probability [default: as the model says]
    #[arg(long, value_name = "STATE|FILE", allow_negative_numbers = true, value_hint = ValueHint::FilePath)]
    pub initial: Option<PathBuf>,
    /// Whether the question needs no costs or rewards, so that a file may lack usable ones.
    #[arg(skip)]
    pub payoffs_optional: bool,
    /// The seed of a random built-in [default: 0]
    #[arg(long, value_name = "K")]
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
        let mut file = ModelFile::new(builtin.model(self.seed.unwrap_or(0))?);
        file.labels.extend(labels(&builtin, &file.model));
        self.started(LoadedModel { file, builtin: Some(builtin) })
    }

    /// `loaded`, with the start that the options give.
    pub(super) fn started(&self, loaded: LoadedModel) -> Result<LoadedModel, Error> {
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
    pub(super) fn load_seeded(&self, seed: u64) -> Result<LoadedModel, Error> {
        let seed = self.builtin()?.is_some_and(|builtin| builtin.is_random()).then_some(seed);
        Self { seed, ..self.clone() }.load()
    }

    pub(super) fn objective(&self) -> Option<Objective> {
        self.minimize.then_some(Objective::Minimize).or(self.maximize.then_some(Objective::Maximize))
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
        let Self { format, normalize, payoffs_optional, .. } = *self;
        ReadOptions {
            format,
            objective: self.objective(),
            normalize,
            payoffs_optional,
            rewards: self.rewards.clone(),
            columns: self.columns.to_columns(),
        }
    }

    /// The built-in that the source names, if it names one.
    pub(super) fn builtin(&self) -> Result<Option<Builtin>, Error> {
        let Some(name) = self.builtin_name() else { return Ok(None) };
        require(self.format.is_none(), "--from does not apply to a built-in model")?;
        require(!self.normalize, "--normalize does not apply to a built-in model")?;
        require(self.rewards.is_empty(), "--rewards does not apply to a built-in model")?;
        require(
            self.columns.to_columns().is_empty(),
            "--columns and --ignore do not apply to a built-in model",
        )?;
        require(
            self.objective().is_none(),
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

/// The long help of the MODEL argument.
fn long_help() -> String {
    let width = Builtin::EXAMPLES.iter().map(|(name, _)| name.len()).fold(0, usize::max);
    let builtins: String =
        Builtin::EXAMPLES.iter().map(|(name, about)| format!("\n  {name:width$}  {about}")).collect();
    format!(
        "A file, - for standard input, or a built-in model\n\n\
         A CSV file has the columns state, action, next_state, probability, and cost or reward. \
         Built-in models include:\n{builtins}"
    )
}
