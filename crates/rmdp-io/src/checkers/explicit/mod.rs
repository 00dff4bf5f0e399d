//! The explicit files of PRISM and Storm: transitions in `.tra`, and the rest in companions.

mod reader;
mod sections;
mod transitions;
mod writer;

use std::path::Path;

use reader::Reader;
use sections::{Heading, Section};
pub(crate) use writer::{write_prism, write_storm};

use super::INIT;
use super::companions::{self, Role};
use super::text::Text;
use crate::error::{Error, Fault};
use crate::paths;
use crate::source::Source;
use crate::{ModelFile, ReadOptions};

/// Reads either dialect, which the first line tells apart.
pub(crate) fn read(source: Source<'_>, options: &ReadOptions) -> Result<ModelFile, Error> {
    let (path, blame) = (source.regular_file(), source.blame());
    let (mut reader, combined) = source.read_text(|source| {
        let mut text = Text::new(source);
        let mut reader = transitions::read(&mut text)?;
        let combined = reader.read_sections(&mut text)?;
        Ok((reader, combined))
    })?;
    if let Some(path) = path.filter(|path| !combined && paths::content_extension(path) != "pexp") {
        reader.read_companions(path)?;
    }
    let mut draft = reader.draft;
    if !draft.labels.contains_key(INIT) {
        draft.label(INIT, 0);
    }
    draft.label_deadlocks();
    draft.finish(options).map_err(blame)
}

impl Reader {
    /// Reads what follows the transitions in a `.pexp` file. False if nothing does.
    fn read_sections(&mut self, text: &mut Text<'_>) -> Result<bool, Fault> {
        let mut any = false;
        while let Some(Heading { section, name }) = Heading::read(text)? {
            any = true;
            match section {
                Some(Section::States) => while sections::advance(text)? {},
                Some(Section::Labels) => self.read_labels(text)?,
                Some(Section::Rewards(part)) => {
                    let last = self.draft.structures.last();
                    let continues = last.is_some_and(|last| last.name == name && !last.has(part));
                    self.read_rewards(text, part, name, continues)?;
                }
                _ => {
                    return Err(
                        text.fault("expected a heading for states, labels or rewards above this line")
                    );
                }
            }
        }
        Ok(any)
    }

    fn read_companions(&mut self, main: &Path) -> Result<(), Error> {
        let mut found = companions::find(main).map_err(|error| Fault::from(error).reading(main))?;
        found.dedup_by(|a, b| a.0 == b.0);
        let mut previous = None;
        for (role, path) in found {
            let (key, part) = match role {
                Role::Labels => {
                    Source::from(&path).read_text(|source| {
                        let mut text = Text::new(source);
                        if !self.storm {
                            Heading::read(&mut text)?;
                        }
                        self.read_labels(&mut text)?;
                        sections::end(&mut text)
                    })?;
                    continue;
                }
                Role::PrismRewards(number, part) if !self.storm => {
                    (number.map(|number| number.to_string()), part)
                }
                Role::StormRewards(name, part) if self.storm => (name, part),
                _ => continue,
            };
            let continues = previous.replace(key.clone()).as_ref() == Some(&key);
            Source::from(&path).read_text(|source| {
                let mut text = Text::new(source);
                let name = Heading::read(&mut text)?.and_then(|heading| heading.name);
                self.read_rewards(&mut text, part, name.or(key), continues)?;
                sections::end(&mut text)
            })?;
        }
        Ok(())
    }
}
