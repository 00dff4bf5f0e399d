//! Reading DRN.

use std::io::Read;

use super::NO_NAME;
use crate::checkers::draft::{Draft, Row};
use crate::checkers::rewards::Structure;
use crate::checkers::text::{Declared, Text, word};
use crate::error::{Fault, quoted};
use crate::{ModelFile, ReadOptions};

const PARAMETRIC: &str = "parametric models are not supported";

pub(crate) fn read(source: &mut dyn Read, options: &ReadOptions) -> Result<ModelFile, Fault> {
    let mut text = Text::new(source);
    let mut body = Body::new(Header::read(&mut text)?);
    while advance(&mut text)? {
        let mut rest = text.line();
        match word(&mut rest) {
            "state" => body.state(&text, rest)?,
            "action" => body.action(&text, rest)?,
            _ => body.transition(&text)?,
        }
    }
    body.close()?.finish(options)
}

/// Moves to the next line that is neither blank nor a comment.
fn advance(text: &mut Text<'_>) -> Result<bool, Fault> {
    while text.advance()? {
        if !text.line().starts_with("//") {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Header {
    chain: bool,
    /// `None` if the header does not say.
    interval: Option<bool>,
    /// The line that names them, with its spaces.
    reward_models: String,
    states: Declared,
    choices: Option<Declared>,
}

impl Header {
    fn read(text: &mut Text<'_>) -> Result<Self, Fault> {
        let (mut kind, mut interval, mut reward_models, mut states, mut choices) =
            (None, None, String::new(), None, None);
        while advance(text)? {
            let (section, value) = text.line().split_once(':').unwrap_or((text.line(), ""));
            match (section.trim(), value.trim()) {
                ("@type", value) => match value.to_ascii_uppercase() {
                    known if ["DTMC", "IDTMC", "MDP", "IMDP"].contains(&known.as_str()) => kind = Some(known),
                    _ => {
                        let cause = format!(
                            "models of kind {} are not supported, only chains and MDPs",
                            quoted(value)
                        );
                        return Err(text.fault(cause));
                    }
                },
                ("@value_type", "double" | "rational") => interval = Some(false),
                ("@value_type", "double-interval" | "rational-interval") => interval = Some(true),
                ("@value_type", "parametric") => return Err(text.fault(PARAMETRIC)),
                ("@placeholders", "") => {}
                (name, value) if name.starts_with('$') => {
                    let (name, number) = (name.to_owned(), text.number(value, "a number")?);
                    text.placeholders.insert(name, number);
                }
                ("@value_type", value) => return Err(text.expected("double or rational values", value)),
                ("@parameters", "") => {
                    if !value_line(text)?.trim().is_empty() {
                        return Err(text.fault(PARAMETRIC));
                    }
                }
                ("@reward_models", "") => reward_models = value_line(text)?,
                ("@nr_states", "") => states = Some(count_line(text)?),
                ("@nr_choices", "") => choices = Some(count_line(text)?),
                ("@model", "") => {
                    let kind = kind.ok_or_else(|| text.fault("@type must come before @model"))?;
                    let states = states.ok_or_else(|| text.fault("@nr_states must come before @model"))?;
                    let interval = if kind.starts_with('I') { Some(true) } else { interval };
                    return Ok(Self {
                        chain: kind.ends_with("DTMC"),
                        interval,
                        reward_models,
                        states,
                        choices,
                    });
                }
                _ => return Err(text.expected("a section such as @type or @model", text.line())),
            }
        }
        Err(text.fault("@model is missing; is the file cut short?"))
    }
}

/// The line below a section's name, which is its value even when blank.
fn value_line(text: &mut Text<'_>) -> Result<String, Fault> {
    let line = text.step_untrimmed()?;
    if line.is_some() && text.line().starts_with('@') {
        text.hold();
        return Ok(String::new());
    }
    Ok(line.unwrap_or_default())
}

fn count_line(text: &mut Text<'_>) -> Result<Declared, Fault> {
    let found = advance(text)?;
    Declared::read(text, if found { text.line() } else { "" })
}

struct Body {
    header: Header,
    draft: Draft,
    states: u32,
    choices: usize,
    /// Whether a list of rewards has been seen.
    rewarded: bool,
    /// The position and name of the current state's latest action.
    choice: Option<(u32, Option<u32>)>,
    /// The line of a state or action that has no transition yet.
    awaiting: Option<u64>,
    /// Each as `(structure, state, choice, reward)`.
    action_rewards: Vec<(usize, u32, u32, f64)>,
}

impl Body {
    fn new(header: Header) -> Self {
        let structures = structures(header.reward_models.split_whitespace());
        let draft = Draft { interval: header.interval == Some(true), structures, ..Draft::default() };
        Self {
            header,
            draft,
            states: 0,
            choices: 0,
            rewarded: false,
            choice: None,
            awaiting: None,
            action_rewards: Vec::new(),
        }
    }

    fn require_transition(&self) -> Result<(), Fault> {
        self.awaiting
            .map_or(Ok(()), |line| Err(Fault::at(line, "no transition follows; is the file cut short?")))
    }

    fn state(&mut self, text: &Text<'_>, mut rest: &str) -> Result<(), Fault> {
        self.require_transition()?;
        let state = text.state(word(&mut rest), self.header.states.count)?;
        if state != self.states {
            return Err(text.fault(format!("expected state {}, and found state {state}", self.states)));
        }
        (self.states, self.choice, self.awaiting) = (state + 1, None, Some(text.line_number()));
        for (structure, reward) in self.rewards(text, &mut rest)?.into_iter().enumerate() {
            self.draft.structures[structure].states.get_or_insert_default().push((state as usize, reward));
        }
        loop {
            rest = rest.trim_ascii_start();
            if rest.is_empty() {
                return Ok(());
            } else if let Some(inside) = rest.strip_prefix('"') {
                let (label, after) =
                    inside.split_once('"').ok_or_else(|| text.fault("a quote is not closed"))?;
                self.draft.label(label, state);
                rest = after;
            } else if rest.starts_with('[') {
                // Storm takes these for a label. Only with zeros do the two readings agree.
                let rewards = self.rewards(text, &mut rest)?;
                for (structure, _) in
                    self.draft.structures.iter_mut().zip(rewards).filter(|(_, reward)| *reward != 0.0)
                {
                    structure.doubt.get_or_insert_with(|| {
        format!("on line {} a state's rewards follow its labels, where Storm takes them for a label; put them first", text.line_number())
    });
                }
            } else if rest.starts_with('{')
                || rest.strip_prefix('!').is_some_and(|rate| rate.starts_with(|c: char| c.is_ascii_digit()))
            {
                return Err(text.fault("exit rates and observations are not supported"));
            } else {
                self.draft.label(word(&mut rest), state);
            }
        }
    }

    fn action(&mut self, text: &Text<'_>, mut rest: &str) -> Result<(), Fault> {
        let state = self.states.checked_sub(1).ok_or_else(|| text.expected("a state", text.line()))?;
        let position = self.choice.map_or(0, |(position, _)| position + 1);
        if position > 0 {
            self.require_transition()?;
            if self.header.chain {
                return Err(text.fault("the header says DTMC, but this state has a second action"));
            }
        }
        let name = if rest.trim_ascii_start().starts_with('[') { "" } else { word(&mut rest) };
        let name = (!name.is_empty() && name != NO_NAME).then(|| self.draft.names.number(name));
        (self.choice, self.awaiting) = (Some((position, name)), Some(text.line_number()));
        self.choices += 1;
        let rewards =
            self.rewards(text, &mut rest)?.into_iter().enumerate().filter(|&(_, reward)| reward != 0.0);
        self.action_rewards.extend(rewards.map(|(structure, reward)| (structure, state, position, reward)));
        text.end(rest)
    }

    fn transition(&mut self, text: &Text<'_>) -> Result<(), Fault> {
        let parts = text.line().split_once(':');
        let (target, mut rest) =
            parts.ok_or_else(|| text.expected("a state, an action or 'target : value'", text.line()))?;
        let (choice, name) = self.choice.ok_or_else(|| text.expected("an action", text.line()))?;
        let target = text.state(target.trim_ascii(), self.header.states.count)?;
        let probability = text.probability(&mut rest)?;
        text.end(rest)?;
        if probability.bracketed && self.header.interval == Some(false) {
            return Err(text.fault("this is an interval, but @value_type declares plain numbers"));
        }
        self.draft.interval |= probability.bracketed;
        let (line, state) = (text.line_number(), self.states - 1);
        self.draft.push(Row { line, state, choice, target, name, bounds: probability.bounds })?;
        self.awaiting = None;
        Ok(())
    }

    /// Takes a reward for each structure off the front of `rest`, if it starts with any.
    fn rewards(&mut self, text: &Text<'_>, rest: &mut &str) -> Result<Vec<f64>, Fault> {
        let rewards = vector(text, rest)?;
        // Storm follows each name with a space, so a nameless reward model shows only as a space more.
        if !rewards.is_empty()
            && !std::mem::replace(&mut self.rewarded, true)
            && rewards.len() > self.draft.structures.len()
        {
            let line = &self.header.reward_models;
            let names = line.strip_suffix(' ').unwrap_or(line).split(' ');
            if names.clone().count() == rewards.len() {
                self.draft.structures = structures(names);
            }
        }
        let (given, declared) = (rewards.len(), self.draft.structures.len());
        if given != 0 && given != declared {
            return Err(text.fault(format!("there are {given} rewards for {declared} reward models")));
        }
        Ok(rewards)
    }

    fn close(mut self) -> Result<Draft, Fault> {
        self.require_transition()?;
        self.header.states.check("states", self.states as usize)?;
        self.header.choices.map_or(Ok(()), |declared| declared.check("choices", self.choices))?;
        self.draft.close(self.header.states)?;
        for (structure, state, choice, reward) in self.action_rewards {
            let rows = self.draft.choice(state, choice);
            self.draft.structures[structure].transitions.get_or_insert_default().push((rows, reward));
        }
        Ok(self.draft)
    }
}

fn structures<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Structure> {
    let named =
        |name: &str| Structure { name: (!name.is_empty()).then(|| name.to_owned()), ..Structure::default() };
    names.map(named).collect()
}

/// Takes `[1, 2]` off the front of `rest`, if it is there. Storm's interval models write `[[1, 1], [2, 2]]`.
fn vector(text: &Text<'_>, rest: &mut &str) -> Result<Vec<f64>, Fault> {
    let mut rewards = Vec::new();
    let Some(mut inside) = rest.trim_ascii_start().strip_prefix('[') else { return Ok(rewards) };
    loop {
        inside = inside.trim_ascii_start();
        if let Some(after) = inside.strip_prefix(']') {
            *rest = after;
            return Ok(rewards);
        }
        if inside.starts_with('[') {
            let [lower, upper] = text.probability(&mut inside)?.bounds;
            if lower != upper {
                return Err(text.fault("uncertain rewards are not supported"));
            }
            rewards.push(lower);
        } else {
            let end = inside.find([',', ']']).ok_or_else(|| text.fault("a bracket is not closed"))?;
            rewards.push(text.number(&inside[..end], "a reward")?);
            inside = &inside[end..];
        }
        inside = inside.trim_ascii_start().strip_prefix(',').unwrap_or(inside);
    }
}
