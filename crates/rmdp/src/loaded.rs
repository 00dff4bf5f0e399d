//! A model that has been read or generated, and the states that options name in it.

use std::path::Path;

use rmdp_core::dynamics::GeneratedModel;
use rmdp_core::{Model, ModelError, Start};
use rmdp_envs::Builtin;
use rmdp_io::ModelFile;
use rmdp_io::message::Setting;

use crate::Mistake::{OutOfRange, Unknown};
use crate::error::Error;
use crate::message;
use crate::setting::INITIAL;

/// The most labels that a message lists.
const LISTED_LABELS: usize = 20;

/// Some of a model's states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// A label or a state by its name, or several with commas between. A label wins over a state of its name, and
    /// a name may hold commas, as `(0, 1)` does.
    Names(String),
    /// The state with this index.
    Index(usize),
}

impl From<&str> for Selector {
    fn from(names: &str) -> Self {
        Self::Names(names.into())
    }
}

/// A validated model, and where it came from.
#[derive(Clone)]
pub struct LoadedModel {
    /// The model, with its set and its labels.
    pub file: ModelFile,
    /// The built-in that made it, if any did.
    pub builtin: Option<Builtin>,
    /// Where the rows come from, if the file holds only this model's outline.
    pub generated: Option<GeneratedModel>,
}

impl From<ModelFile> for LoadedModel {
    fn from(file: ModelFile) -> Self {
        Self { file, builtin: None, generated: None }
    }
}

impl From<Model> for LoadedModel {
    fn from(model: Model) -> Self {
        ModelFile::new(model).into()
    }
}

impl From<GeneratedModel> for LoadedModel {
    fn from(model: GeneratedModel) -> Self {
        Self { file: ModelFile::new(model.outline().clone()), builtin: None, generated: Some(model) }
    }
}

impl LoadedModel {
    /// The same model, starting evenly in these `states`.
    ///
    /// # Errors
    /// If the model lacks one of them, or there are none.
    pub fn starting_among(self, states: &[Selector]) -> Result<Self, Error> {
        let start = Start::uniform(&self.states(INITIAL, states)?);
        self.starting(
            start.ok_or_else(|| OutOfRange.error(message!("{}: that label is on no state", INITIAL)))?,
        )
    }

    /// The same model, starting evenly in the states and labels that `initial` lists, or else as the
    /// file of that name says.
    ///
    /// # Errors
    /// If it is neither such a list nor such a file.
    pub fn starting_in(self, initial: &Path) -> Result<Self, Error> {
        let names = [Selector::Names(initial.to_string_lossy().into())];
        match self.states(INITIAL, &names) {
            Ok(_) => self.starting_among(&names),
            Err(_) if initial.exists() || initial == Path::new("-") => {
                let start = rmdp_io::read_start(initial, &self.file.model)?;
                self.starting(start)
            }
            Err(unknown) => Err(Unknown.error(message!("{}; nor is there such a file", unknown.message()))),
        }
    }

    fn starting(self, start: Start) -> Result<Self, Error> {
        let refusal = |error: ModelError| OutOfRange.error(error.to_string());
        let generated =
            self.generated.map(|model| model.with_start(start.clone())).transpose().map_err(refusal)?;
        Ok(Self { file: self.file.with_start(start).map_err(refusal)?, generated, ..self })
    }

    /// As [`states`](Self::states), with the terminal twins of those states: an episode that ends on entering a
    /// state has reached it.
    pub(crate) fn targets(&self, setting: Setting, selectors: &[Selector]) -> Result<Vec<usize>, Error> {
        let (mut states, model) = (self.states(setting, selectors)?, &self.file.model);
        let index = model.states().lookup();
        let twins = states.iter().filter_map(|&state| index(&rmdp_io::ending_of(&model.states().get(state))));
        states.extend(twins.filter(|&twin| model.is_terminal(twin)).collect::<Vec<_>>());
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    /// The union of `selectors`, ascending.
    fn states(&self, setting: Setting, selectors: &[Selector]) -> Result<Vec<usize>, Error> {
        let (state, mut states) = (rmdp_io::lookup(self.file.model.states()), Vec::new());
        let find = |name: &str| self.file.labels.get(name).cloned().or_else(|| Some(vec![state(name)?]));
        for selector in selectors {
            match selector {
                Selector::Index(index) => states.push(self.checked(setting, *index)?),
                Selector::Names(name) if let Some(found) = find(name) => states.extend(found),
                Selector::Names(list) => {
                    states.extend(split(list, find).map_err(|name| self.unknown_name(setting, name))?);
                }
            }
        }
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    pub(crate) fn checked(&self, setting: Setting, index: usize) -> Result<usize, Error> {
        let unknown = message!("{}: no state has the index {}", setting, index.to_string());
        Unknown.unless(index < self.file.model.state_count(), unknown).map(|()| index)
    }

    fn unknown_name(&self, setting: Setting, name: &str) -> Error {
        let labels: Vec<_> = self.file.labels.keys().take(LISTED_LABELS).map(String::as_str).collect();
        let known = match self.file.labels.len() {
            0 => "the model has no labels".into(),
            1..=LISTED_LABELS => format!("the labels are {}", labels.join(", ")),
            _ => format!("the labels include {}", labels.join(", ")),
        };
        Unknown.error(message!("{}: no label or state is named '{}'; {}", setting, name, known))
    }
}

/// The states of each name in `list`, or else the first name that `find` does not know.
fn split(list: &str, find: impl Fn(&str) -> Option<Vec<usize>>) -> Result<Vec<usize>, &str> {
    let (mut states, mut start) = (Vec::new(), 0);
    for end in list.match_indices(',').map(|(end, _)| end).chain([list.len()]) {
        if let Some(found) = find(list[start..end].trim()) {
            states.extend(found);
            start = end + 1;
        }
    }
    match list.get(start..) {
        Some(rest) => {
            Err(if rest.contains('(') { rest } else { rest.split(',').next().unwrap_or(rest) }.trim())
        }
        None => Ok(states),
    }
}
