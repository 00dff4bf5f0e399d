//! Labels and rewards, and the comments that head them.

use foldhash::HashMap;

use super::reader::Reader;
use crate::checkers::rewards::{Part, Structure};
use crate::checkers::text::{Declared, Text, word};
use crate::error::{Fault, quoted};

pub(super) enum Section {
    /// With the kind of model, if the heading gives it.
    Transitions(Option<String>),
    States,
    Labels,
    Rewards(Part),
}

/// What the comments above a section say.
#[derive(Default)]
pub(super) struct Heading {
    pub section: Option<Section>,
    /// The name of a reward structure.
    pub name: Option<String>,
}

impl Heading {
    /// What one line says, if it is a heading.
    fn of(line: &str) -> Option<Self> {
        let comment = line.strip_prefix('#')?.trim_start();
        if let Some(name) = comment.strip_prefix("Reward structure") {
            let name = name.trim_start_matches([':', ' ']).trim_matches('"');
            return Some(Self { section: None, name: (!name.is_empty()).then(|| name.to_owned()) });
        }
        let section = match comment {
            "Transitions" => Section::Transitions(None),
            "States" => Section::States,
            "Labels" => Section::Labels,
            "State rewards" => Section::Rewards(Part::State),
            "Transition rewards" => Section::Rewards(Part::Transition),
            _ => Section::Transitions(Some(
                comment.strip_prefix("Transitions (")?.strip_suffix(')')?.to_owned(),
            )),
        };
        Some(Self { section: Some(section), name: None })
    }

    /// Reads up to the first line of data. `None` if there is no such line.
    pub fn read(text: &mut Text<'_>) -> Result<Option<Self>, Fault> {
        let mut heading = Self::default();
        while text.advance()? {
            if !text.line().starts_with('#') {
                text.hold();
                return Ok(Some(heading));
            }
            let Self { section, name } = Self::of(text.line()).unwrap_or_default();
            if let Some(Section::Transitions(Some(kind))) = &section
                && !["DTMC", "IDTMC", "MDP", "IMDP"].contains(&kind.as_str())
            {
                return Err(unsupported(text, kind));
            }
            heading = Self { section: section.or(heading.section), name: name.or(heading.name) };
        }
        match heading {
            Self { section: None, name: None } => Ok(None),
            _ => Err(text.fault("nothing follows the heading; is the file cut short?")),
        }
    }
}

/// Moves to the section's next line of data. False at its end.
pub(super) fn advance(text: &mut Text<'_>) -> Result<bool, Fault> {
    while text.advance()? {
        if !text.line().starts_with('#') {
            return Ok(true);
        }
        if Heading::of(text.line()).is_some() {
            text.hold();
            break;
        }
    }
    Ok(false)
}

/// Checks that a companion holds just the one section.
pub(super) fn end(text: &mut Text<'_>) -> Result<(), Fault> {
    if text.advance()? { Err(text.expected("the end of the file", text.line())) } else { Ok(()) }
}

impl Reader {
    pub(super) fn read_labels(&mut self, text: &mut Text<'_>) -> Result<(), Fault> {
        let declared = if self.storm { storm_declarations(text)? } else { prism_declarations(text)? };
        for name in declared.values() {
            self.draft.labels.entry(name.clone()).or_default();
        }
        while advance(text)? {
            let line = text.line();
            let parts = if self.storm {
                line.split_once([' ', '\t']).or(Some((line, "")))
            } else {
                line.split_once(':')
            };
            let (state, keys) = parts.ok_or_else(|| text.expected("'state: labels'", line))?;
            let state = text.state(state.trim(), self.draft.states)?;
            for key in keys.split_ascii_whitespace() {
                let undeclared = || text.fault(format!("the label {} is not declared", quoted(key)));
                self.draft.label(declared.get(key).ok_or_else(undeclared)?, state);
            }
        }
        Ok(())
    }

    /// Reads one part of a new structure, or of the last one if it `continues`.
    pub(super) fn read_rewards(
        &mut self,
        text: &mut Text<'_>,
        part: Part,
        name: Option<String>,
        continues: bool,
    ) -> Result<(), Fault> {
        let mut entries = self.read_entries(text, part)?;
        let doubt = self.assign(&mut entries, part)?;
        if part == Part::Transition && !self.storm && !self.chain {
            self.check_whole_choices(&entries)?;
        }
        if !continues {
            self.draft.structures.push(Structure::default());
        }
        let structure = self.draft.structures.last_mut().expect("only a structure can be continued");
        structure.name = structure.name.take().or(name);
        structure.doubt = structure.doubt.take().or(doubt);
        match part {
            Part::State => structure.states = Some(entries.iter().map(|e| (e.index, e.reward)).collect()),
            Part::Transition => {
                structure.transitions =
                    Some(entries.iter().map(|e| (e.index..e.index + 1, e.reward)).collect());
            }
        }
        Ok(())
    }

    /// The entries of a reward file, ascending. That of a repeated transition has the index of its first row.
    fn read_entries(&self, text: &mut Text<'_>, part: Part) -> Result<Vec<Entry>, Fault> {
        let declared = if self.storm { None } else { Some(self.read_counts(text, part)?) };
        let (mut entries, rows) = (Vec::<Entry>::new(), &self.draft.rows);
        while advance(text)? {
            let mut rest = text.line();
            let state = text.state(word(&mut rest), self.draft.states)?;
            let index = if part == Part::State {
                state as usize
            } else {
                let choice = if self.chain { 0 } else { text.integer(word(&mut rest), "a choice")? };
                let key = (state, choice, text.state(word(&mut rest), self.draft.states)?);
                let next = entries.last().map_or(0, |entry| entry.index + 1);
                let is_first = |index: usize| {
                    rows.get(index).is_some_and(|row| row.key() == key)
                        && (index == 0 || rows[index - 1].key() != key)
                };
                let found = if is_first(next) { next } else { rows.partition_point(|row| row.key() < key) };
                Some(found)
                    .filter(|&found| is_first(found))
                    .ok_or_else(|| text.fault("the model has no such transition"))?
            };
            let reward = text.number(word(&mut rest), "a reward")?;
            text.end(rest)?;
            entries.push(Entry { line: text.line_number(), index, reward });
        }
        declared.map_or(Ok(()), |declared| declared.check("rewards", entries.len()))?;
        entries.sort_by_key(|entry| entry.index);
        Ok(entries)
    }

    /// Makes the entries distinct, by giving those of a repeated transition to its rows in order. PRISM
    /// leaves out rewards of 0, so that order can be in doubt, and then this says so.
    fn assign(&self, entries: &mut Vec<Entry>, part: Part) -> Result<Option<String>, Fault> {
        let mut doubt = None;
        for group in entries.chunk_by_mut(|a, b| a.index == b.index) {
            let Entry { line, index, reward } = group[0];
            let rows = if part == Part::Transition { &self.draft.rows[index..] } else { &[] };
            let repeats = rows.chunk_by(|a, b| a.key() == b.key()).next().unwrap_or_default();
            if repeats.len() <= 1 {
                match group.iter().find(|other| other.reward != reward) {
                    Some(other) => {
                        return Err(Fault::at(
                            other.line,
                            format!("line {line} gives another reward for this"),
                        ));
                    }
                    None => continue,
                }
            }
            if let Some(extra) = group.get(repeats.len()) {
                return Err(Fault::at(extra.line, "this transition has more rewards than rows"));
            }
            if group.len() < repeats.len() && repeats.iter().any(|row| row.bounds != repeats[0].bounds) {
                doubt.get_or_insert(format!(
                    "line {line} of the transition rewards does not say which of {} rows with different \
                 probabilities it is for; list one for each, zeros included, or export DRN",
                    repeats.len()
                ));
            }
            group.iter_mut().zip(index..).for_each(|(entry, row)| entry.index = row);
        }
        entries.dedup_by_key(|entry| entry.index);
        Ok(doubt)
    }

    /// Holds a PRISM reward file's counts against the model, and returns that of its entries.
    fn read_counts(&self, text: &mut Text<'_>, part: Part) -> Result<Declared, Fault> {
        if !advance(text)? {
            return Err(text.fault("the line of counts is missing; is the file cut short?"));
        }
        let mut rest = text.line();
        let mut check = |what, actual: usize| match text.integer(word(&mut rest), "a count")? as usize {
            count if count == actual => Ok(()),
            count => {
                Err(text.fault(format!("these rewards are for {count} {what}, but the model has {actual}")))
            }
        };
        check("states", self.draft.states as usize)?;
        if part == Part::Transition && !self.chain {
            check("choices", self.choices)?;
        }
        let entries = Declared::read(text, word(&mut rest))?;
        text.end(rest).map(|()| entries)
    }

    /// To PRISM an MDP's reward belongs to the choice, so a row that is left out may or may not be meant as 0.
    fn check_whole_choices(&self, entries: &[Entry]) -> Result<(), Fault> {
        let rows = &self.draft.rows;
        for listed in entries.chunk_by(|a, b| rows[a.index].same_choice(&rows[b.index])) {
            let row = &rows[listed[0].index];
            if listed.iter().any(|entry| entry.reward != 0.0)
                && listed.len() < self.draft.choice(row.state, row.choice).len()
            {
                return Err(Fault::at(
                    listed[0].line,
                    "a rewarded choice must list every one of its successors",
                ));
            }
        }
        Ok(())
    }
}

/// The reward of a state or of a row.
struct Entry {
    line: u64,
    index: usize,
    reward: f64,
}

/// `0="init" 1="goal"`, as the name for each number.
fn prism_declarations(text: &mut Text<'_>) -> Result<HashMap<String, String>, Fault> {
    if !advance(text)? {
        return Err(text.fault("the labels are not declared; is the file cut short?"));
    }
    let (mut declared, mut rest) = (HashMap::default(), text.line());
    while !rest.is_empty() {
        let parts = rest.split_once("=\"").and_then(|(number, after)| Some((number, after.split_once('"')?)));
        let (number, (name, after)) =
            parts.ok_or_else(|| text.expected("a declaration such as 0=\"init\"", rest))?;
        let number = text.integer(number.trim(), "a label")?;
        if declared.insert(number.to_string(), name.to_owned()).is_some() {
            return Err(text.fault(format!("label {number} is declared twice")));
        }
        rest = after;
    }
    Ok(declared)
}

/// The names between `#DECLARATION` and `#END`, each standing for itself.
fn storm_declarations(text: &mut Text<'_>) -> Result<HashMap<String, String>, Fault> {
    if !text.advance()? || text.line() != "#DECLARATION" {
        return Err(text.expected("#DECLARATION", text.line()));
    }
    let mut declared = HashMap::default();
    while text.advance()? {
        if text.line() == "#END" {
            return Ok(declared);
        }
        declared.extend(text.line().split_ascii_whitespace().map(|name| (name.to_owned(), name.to_owned())));
    }
    Err(text.fault("#END is missing; is the file cut short?"))
}

pub(super) fn unsupported(text: &Text<'_>, kind: &str) -> Fault {
    text.fault(format!("models of kind {} are not supported, only chains and MDPs", quoted(kind)))
}
