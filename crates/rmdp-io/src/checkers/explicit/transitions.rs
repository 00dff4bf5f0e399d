//! The `.tra` file, in either dialect.

use super::reader::Reader;
use super::sections::{Heading, Section, advance, unsupported};
use crate::checkers::INIT;
use crate::checkers::draft::{Draft, Row};
use crate::checkers::text::{Declared, Text, word};
use crate::error::Fault;

/// PRISM's first line. A chain declares no choices.
struct Counts {
    states: Declared,
    choices: Option<Declared>,
    transitions: Declared,
}

pub(super) fn read(text: &mut Text<'_>) -> Result<Reader, Fault> {
    let heading = Heading::read(text)?.ok_or_else(|| text.fault("the file has no transitions"))?;
    let kind = match heading.section {
        Some(Section::Transitions(kind)) => kind,
        _ => None,
    };
    text.advance()?;
    let (chain, counts) = read_header(text)?;
    if let Some(kind) = kind.as_ref().filter(|kind| kind.ends_with("DTMC") != chain) {
        return Err(text.fault(format!("this line does not fit the heading, which says {kind}")));
    }
    // PRISM writes a row of a chain for each action that leads to the target.
    let (interval, prism) = (kind.is_some_and(|kind| kind.starts_with('I')), counts.is_some());
    let mut draft = Draft { interval, ordered: prism, keeps_repeats: prism && chain, ..Draft::default() };
    let limit = counts.as_ref().map_or(u32::MAX, |counts| counts.states.count);
    let (mut mentioned, mut initial_rows) = (Declared { count: 0, line: text.line_number() }, 0);
    while advance(text)? {
        let (mut rest, line) = (text.line(), text.line_number());
        if counts.is_some() && rest.split_ascii_whitespace().next() == Some("-") {
            let state = rest.split_ascii_whitespace().find(|&word| word != "-").unwrap_or_default();
            draft.label(INIT, text.state(state, limit)?);
            initial_rows += 1;
            continue;
        }
        if rest.contains(':') && rest.split_ascii_whitespace().nth(1).is_some_and(|word| word.contains(':')) {
            return Err(text.fault("PRISM's row form cannot be read; export one transition a line"));
        }
        let state = text.state(word(&mut rest), limit)?;
        let choice = if chain { 0 } else { text.integer(word(&mut rest), "a choice")? };
        let target = text.state(word(&mut rest), limit)?;
        let probability = text.probability(&mut rest)?;
        let name = word(&mut rest);
        text.end(rest)?;
        if chain && name.starts_with(|c: char| c.is_ascii_digit() || c == '[' || c == '.') {
            return Err(text.fault("the header is a chain's, but this row has a choice column"));
        }
        // A chain's names describe single transitions, and there is nothing to choose.
        let name = (!chain && !name.is_empty()).then(|| draft.names.number(name));
        draft.interval |= probability.bracketed;
        draft.push(Row { line, state, choice, target, name, bounds: probability.bounds })?;
        if state.max(target) >= mentioned.count {
            mentioned = Declared { count: state.max(target) + 1, line };
        }
    }
    // The rows that declare initial states may be counted or not.
    if let Some(Counts { transitions, .. }) = counts
        && transitions.count as usize != draft.rows.len() + initial_rows
    {
        transitions.check("transitions", draft.rows.len())?;
    }
    draft.close(counts.as_ref().map_or(mentioned, |counts| counts.states))?;
    let choices = count_choices(&draft.rows)?;
    if let Some(Counts { choices: Some(declared), .. }) = counts {
        declared.check("choices", choices)?;
    }
    Ok(Reader { draft, storm: counts.is_none(), chain, choices })
}

/// Whether the model is a chain, and its counts unless the dialect is Storm's.
fn read_header(text: &Text<'_>) -> Result<(bool, Option<Counts>), Fault> {
    let line = text.line().to_ascii_lowercase();
    let count = |word| Declared::read(text, word);
    let counts = |states, choices: Option<_>, transitions| {
        let choices = choices.map(count).transpose()?;
        Ok((
            choices.is_none(),
            Some(Counts { states: count(states)?, choices, transitions: count(transitions)? }),
        ))
    };
    let words: Vec<_> = line.split_ascii_whitespace().collect();
    match words[..] {
        ["dtmc"] => Ok((true, None)),
        ["mdp"] => Ok((false, None)),
        ["ctmc" | "ma" | "pomdp"] => Err(unsupported(text, text.line())),
        [states, transitions] => counts(states, None, transitions),
        [states, choices, transitions] => counts(states, Some(choices), transitions),
        [_, _, _, _] if words.iter().all(|word| word.parse::<u64>().is_ok()) => {
            Err(text.fault("four counts mean a POMDP, which is not supported"))
        }
        _ => Err(text.expected("two or three counts, 'mdp' or 'dtmc'", text.line())),
    }
}

/// The number of choices, which must have no gaps within a state.
fn count_choices(rows: &[Row]) -> Result<usize, Fault> {
    let mut count = 0;
    for state in rows.chunk_by(|a, b| a.state == b.state) {
        for (choice, position) in state.chunk_by(Row::same_choice).zip(0..) {
            let Row { line, state, choice, .. } = choice[0];
            if choice != position {
                return Err(Fault::at(
                    line,
                    format!("state {state} has a choice {choice} but no choice {position}"),
                ));
            }
            count += 1;
        }
    }
    Ok(count)
}
