//! A model that has been read or generated, and the states that options name in it.

use std::path::Path;

use rmdp_core::Start;
use rmdp_envs::Builtin;
use rmdp_io::ModelFile;

use super::Error;

/// The most labels that a message lists.
const LISTED_LABELS: usize = 20;

/// A validated model, and where it came from.
#[derive(Clone)]
pub struct LoadedModel {
    /// The model, with its set and its labels.
    pub file: ModelFile,
    /// The built-in that made it, if any did.
    pub builtin: Option<Builtin>,
}

impl From<ModelFile> for LoadedModel {
    fn from(file: ModelFile) -> Self {
        Self { file, builtin: None }
    }
}

impl LoadedModel {
    /// The same model, starting evenly in the states and labels that `initial` lists, or else as the
    /// file of that name says.
    ///
    /// # Errors
    /// If it is neither such a list nor such a file.
    pub fn starting_in(self, initial: &Path) -> Result<Self, Error> {
        let start = match self.states_named("--initial", &initial.to_string_lossy()) {
            Ok(states) => {
                Start::uniform(&states).ok_or_else(|| Error::usage("--initial: that label is on no state"))?
            }
            Err(_) if initial.exists() || initial == Path::new("-") => {
                rmdp_io::read_start(initial, &self.file.model)?
            }
            Err(unknown) => return Err(Error::usage(format!("{unknown}; nor is there such a file"))),
        };
        Ok(Self { file: self.file.with_start(start).map_err(Error::usage)?, ..self })
    }

    /// As [`states_named`](Self::states_named), with the terminal twins of those states: an episode
    /// that ends on entering a state has reached it.
    pub(super) fn targets_named(&self, option: &str, list: &str) -> Result<Vec<usize>, Error> {
        let (mut states, model) = (self.states_named(option, list)?, &self.file.model);
        let index = model.states().lookup();
        let twins = states.iter().filter_map(|&state| index(&rmdp_io::ending_of(&model.states().get(state))));
        states.extend(twins.filter(|&twin| model.is_terminal(twin)).collect::<Vec<_>>());
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    /// The union of a comma-separated list of labels and states, ascending. A label wins over a state
    /// of its name. A name may hold commas, as `(0, 1)` does.
    fn states_named(&self, option: &str, list: &str) -> Result<Vec<usize>, Error> {
        let state = rmdp_io::lookup(self.file.model.states());
        let find = |name: &str| self.file.labels.get(name).cloned().or_else(|| Some(vec![state(name)?]));
        if let Some(states) = find(list) {
            return Ok(states);
        }
        let (mut states, mut start) = (Vec::new(), 0);
        for end in list.match_indices(',').map(|(end, _)| end).chain([list.len()]) {
            if let Some(found) = find(list[start..end].trim()) {
                states.extend(found);
                start = end + 1;
            }
        }
        if let Some(rest) = list.get(start..) {
            let name = if rest.contains('(') { rest } else { rest.split(',').next().unwrap_or(rest) };
            return Err(self.unknown_name(option, name.trim()));
        }
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    fn unknown_name(&self, option: &str, name: &str) -> Error {
        let labels: Vec<_> = self.file.labels.keys().take(LISTED_LABELS).map(String::as_str).collect();
        let known = match self.file.labels.len() {
            0 => "the model has no labels".into(),
            1..=LISTED_LABELS => format!("the labels are {}", labels.join(", ")),
            _ => format!("the labels include {}", labels.join(", ")),
        };
        Error::usage(format!("{option}: no label or state is named '{name}'; {known}"))
    }
}
