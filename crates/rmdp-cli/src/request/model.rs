//! The options that say where a model comes from.

use std::path::{Path, PathBuf};

use rmdp_core::{Model, Objective};
use rmdp_envs::Builtin;
use rmdp_io::{CarriedSet, Format, ModelFile, ReadOptions};

use super::{Error, require};

/// Where a model comes from, and how to read it.
#[derive(Clone, Debug)]
pub struct ModelOptions {
    /// A file, `-` for standard input, or a built-in. A file wins over a built-in of its name.
    pub source: PathBuf,
    /// The file's format, in place of the one that its extension implies.
    pub format: Option<Format>,
    /// The direction, for a file that gives none.
    pub objective: Option<Objective>,
    /// Whether to rescale each of the file's rows to sum to 1.
    pub normalize: bool,
    /// The seed of a random built-in. The default is 0.
    pub seed: Option<u64>,
}

/// A validated model, and what came with it.
pub struct LoadedModel {
    /// The nominal model.
    pub model: Model,
    /// The set that its file carries.
    pub set: Option<CarriedSet>,
    /// The built-in that it came from.
    pub builtin: Option<Builtin>,
}

impl ModelOptions {
    /// The model at `source`, with no further options.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), format: None, objective: None, normalize: false, seed: None }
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
        let builtin = self.builtin()?;
        require(
            self.seed.is_none() || builtin.as_ref().is_some_and(Builtin::is_random),
            "--seed applies only to a random built-in model, such as garnet:100x4x8",
        )?;
        let Some(builtin) = builtin else {
            let options =
                ReadOptions { format: self.format, objective: self.objective, normalize: self.normalize };
            let ModelFile { model, set } = rmdp_io::read_model(&self.source, &options)?;
            return Ok(LoadedModel { model, set, builtin: None });
        };
        Ok(LoadedModel { model: builtin.model(self.seed.unwrap_or(0))?, set: None, builtin: Some(builtin) })
    }

    /// The built-in that the source names, if it names one.
    pub(super) fn builtin(&self) -> Result<Option<Builtin>, Error> {
        let Some(name) = self.builtin_name() else { return Ok(None) };
        require(self.format.is_none(), "--from does not apply to a built-in model")?;
        require(!self.normalize, "--normalize does not apply to a built-in model")?;
        require(
            self.objective.is_none(),
            "--minimize and --maximize do not apply to a built-in model, which has its own direction",
        )?;
        name.parse().map(Some).map_err(Error::usage)
    }

    fn builtin_name(&self) -> Option<&str> {
        self.source.to_str().filter(|name| Builtin::is_name(name) && !self.source.is_file())
    }
}
