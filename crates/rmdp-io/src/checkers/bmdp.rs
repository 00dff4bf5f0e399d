//! The format of bmdp-tool: three counts, the goal states, then `source action target low high`.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use super::draft::{Draft, Row};
use super::export::{Choice, Export, Number};
use super::text::{Declared, Text, word};
use super::{DEADLOCK, INIT};
use crate::error::{Error, Fault, quoted};
use crate::message::setting::INITIAL;
use crate::source::Source;
use crate::{Format, ModelFile, ReadOptions, file};

const GOAL: &str = "goal";

/// Whether `path` is a file that opens with four whole numbers, as no table does.
pub(crate) fn recognizes(path: &Path) -> bool {
    let opens_with_counts = |source: &mut dyn Read| {
        let mut words = Words { text: Text::new(source), at: 0 };
        (0..4).try_for_each(|_| words.next("a count", |text, word| text.integer(word, "a count")).map(drop))
    };
    Source::from(path).read_text(opens_with_counts).is_ok()
}

/// The words of a file, whatever its line breaks.
struct Words<'a> {
    text: Text<'a>,
    /// How much of the line has been read.
    at: usize,
}

impl Words<'_> {
    fn has_more(&mut self) -> Result<bool, Fault> {
        if self.at == self.text.line().len() {
            if !self.text.advance()? {
                self.at = self.text.line().len();
                return Ok(false);
            }
            self.at = 0;
        }
        Ok(true)
    }

    fn next<T>(
        &mut self,
        what: &str,
        parse: impl FnOnce(&Text<'_>, &str) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if !self.has_more()? {
            return Err(self.text.fault(format!("{what} is missing; is the file cut short?")));
        }
        let mut rest = &self.text.line()[self.at..];
        let word = word(&mut rest);
        self.at = self.text.line().len() - rest.len();
        parse(&self.text, word)
    }
}

pub(crate) fn read(source: &mut dyn Read, options: &ReadOptions) -> Result<ModelFile, Fault> {
    let mut words = Words { text: Text::new(source), at: 0 };
    let states = words.next("the number of states", Declared::read)?;
    let actions = words.next("the number of actions", Declared::read)?.count;
    let state = |text: &Text<'_>, word: &str| text.state(word, states.count);
    let bound = |text: &Text<'_>, word: &str| text.number(word, "a bound");
    let mut goals = BTreeSet::new();
    for _ in 0..words.next("the number of terminal states", Declared::read)?.count {
        goals.insert(words.next("a terminal state", state)? as usize);
    }
    let mut draft = Draft { interval: true, ..Draft::default() };
    while words.has_more()? {
        let (line, source) = (words.text.line_number(), words.next("a state", state)?);
        let choice = words.next("an action", |text, word| match text.integer(word, "an action")? {
            action if action < actions => Ok(action),
            action => {
                Err(text.fault(format!("action {action} is out of range: the header declares {actions}")))
            }
        })?;
        let target = words.next("a target", state)?;
        let bounds = [words.next("a lower bound", bound)?, words.next("an upper bound", bound)?];
        if !goals.contains(&(source as usize)) {
            draft.push(Row { line, state: source, choice, target, name: None, bounds })?;
        }
    }
    // Other formats add duplicates up, but IntervalMDP.jl keeps the last.
    draft.rows.sort_by_key(Row::key);
    if let Some(two) = draft.rows.windows(2).find(|two| two[0].key() == two[1].key()) {
        return Err(Fault::at(two[1].line, format!("line {} already gives this transition", two[0].line)));
    }
    draft.close(states)?;
    draft.labels.insert(GOAL.to_owned(), goals.into_iter().collect());
    draft.finish(options)
}

/// IntervalMDP.jl needs every action in every state, so a state with fewer repeats its choices.
pub(crate) fn write(path: &Path, model: &ModelFile) -> Result<(), Error> {
    let export = Export::new(model, Format::Bmdp).map_err(|fault| fault.writing(path))?;
    if export.has_payoffs() {
        return Err(
            Fault::whole("the bmdp format has no costs or rewards, so they would be lost").writing(path)
        );
    }
    if model.model.start().is_some_and(|start| start.state() != Some(0)) {
        let cause = "the bmdp format has no initial state, so this one would be lost";
        return Err(Fault::whole(cause)
            .with_hint(message!("{} with the first state drops it", INITIAL))
            .writing(path));
    }
    let goals = goals(model).map_err(|fault| fault.writing(path))?;
    let states = export.model.state_count();
    let actions = (0..states).map(|state| export.model.pairs(state).len()).max().unwrap_or(1);
    file::write_atomically(path, |out| {
        writeln!(out, "{states}\n{actions}\n{}", goals.len())?;
        goals.iter().try_for_each(|goal| writeln!(out, "{goal}"))?;
        for state in 0..states {
            let choices: Vec<_> = match goals.contains(&state) {
                true => vec![Choice { state, position: 0, pair: None }],
                false => export.choices_of(state).collect(),
            };
            for (action, &choice) in choices.iter().cycle().take(actions).enumerate() {
                for next in export.successors(choice) {
                    let [lower, upper] = next.bounds.map(Number);
                    writeln!(out, "{state} {action} {} {lower} {upper}", next.target)?;
                }
            }
        }
        Ok(())
    })
}

/// The states labelled `goal`, or else those with the only label, or with no label the terminal ones.
fn goals(ModelFile { model, labels, .. }: &ModelFile) -> Result<BTreeSet<usize>, Fault> {
    let names: Vec<_> = labels.keys().filter(|name| ![INIT, DEADLOCK].contains(&name.as_str())).collect();
    match (labels.get(GOAL), &names[..]) {
        (Some(states), _) => Ok(states.iter().copied().collect()),
        (None, [only]) => Ok(labels[*only].iter().copied().collect()),
        (None, []) => Ok((0..model.state_count()).filter(|&state| model.is_terminal(state)).collect()),
        (None, _) => {
            let names: Vec<_> = names.iter().map(|name| quoted(name)).collect();
            let cause = "the bmdp format holds one set of goals, and none of these labels is 'goal'";
            Err(Fault::whole(format!("{cause}: {}", names.join(", "))))
        }
    }
}
