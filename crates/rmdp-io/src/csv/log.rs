//! Logs: a row for each step, with `state`, `action`, and `cost` or `reward`.

use std::io;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use rmdp_core::simulator::Step;
use rmdp_core::{Model, Objective};

use super::sequence::Sequence;
use super::{ACTION, COUNT, DURATION, NEXT_STATE, PROBABILITY, STATE, payoff_column, payoff_title, unused};
use crate::Columns;
use crate::error::{Error, Fault, quoted};
use crate::file::write_atomically;
use crate::meaning::{is_among, words};
use crate::message::Mention;
use crate::message::setting::{COLUMNS, IGNORE};
use crate::source::Source;
use crate::table::{Column, Content, Header, Table, Writer};

const TERMINATED: Column =
    &["terminated", "terminal", "terminals", "termination", "terminations", "is_terminal", "is_terminated"];
const TRUNCATED: Column = &["truncated", "truncation", "truncations", "is_truncated", "timeout", "timeouts"];
const DONE: Column = &["done", "dones"];
const EPISODE: Column = &["episode", "episodes", "episode_id"];

/// The largest count of one row. Sums of many such stay exact.
const LARGEST_COUNT: f64 = 1e12;

/// One row of a log. States and actions are spelt as in the file: [`Labels`](crate::Labels) numbers
/// them, and [`lookup`](crate::lookup) finds them among a model's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogRecord<'a> {
    /// Where the step began.
    pub state: &'a str,
    /// What was done.
    pub action: &'a str,
    /// Where it led. `None` only for a step that is `terminated`, if the log does not say.
    pub next_state: Option<&'a str>,
    /// The cost or the reward, in the file's own sign.
    pub payoff: f64,
    /// Whether nothing more is paid after this step. False in a log without the column.
    pub terminated: bool,
    /// Whether the episode was cut off after this step, as far as the log says.
    pub truncated: bool,
    /// How many steps the row stands for: at least 1.
    pub count: u64,
    /// The episode, in a log with the column.
    pub episode: Option<&'a str>,
    /// The line on which the row starts.
    pub line: u64,
}

/// What a log says besides its steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log {
    /// Whether its payoffs are costs or rewards.
    pub objective: Objective,
    /// The columns that play no part.
    pub ignored_columns: Vec<String>,
    /// The rows that were left out, since their episode was cut off before the next state showed.
    pub unfinished_steps: u64,
}

/// Shows `visit` each step of a log, holding one row at a time for each open episode.
///
/// In a log with no `next_state`, a step leads to the state of its episode's next row.
///
/// # Errors
/// If the file cannot be read, is no log, has no steps, or has a column whose name suggests a
/// meaning that would be dropped. A message from `visit` stops the reading, and gains the file and
/// the line.
pub fn read_log<'a>(
    source: impl Into<Source<'a>>,
    columns: &Columns,
    visit: impl FnMut(LogRecord<'_>) -> Result<(), String>,
) -> Result<Log, Error> {
    source.into().read_table(|content| parse(content, columns, visit))
}

/// Writes steps in `model`, each as `(episode, state, action, result)`, holding one at a time.
///
/// # Errors
/// If the file cannot be written.
pub fn write_log(
    path: &Path,
    model: &Model,
    steps: impl IntoIterator<Item = (u64, usize, usize, Step<usize>)>,
) -> Result<(), Error> {
    write_atomically(path, |out| write_rows(Writer::new(out, path), model, steps))
}

struct LogColumns {
    next_state: Option<usize>,
    payoff: usize,
    terminated: Option<usize>,
    /// The flags that end an episode whether or not it terminated.
    cuts: Vec<usize>,
    episode: Option<usize>,
    count: Option<usize>,
}

impl LogColumns {
    fn of(header: &Header) -> Result<(Self, Log), Fault> {
        let (next_state, (payoff, objective)) = (header.find(NEXT_STATE)?, payoff_column(header)?);
        let (terminated, episode, count) =
            (header.find(TERMINATED)?, header.find(EPISODE)?, header.find(COUNT)?);
        let (truncated, done) = (header.find(TRUNCATED)?, header.find(DONE)?);
        // Many loggers set `done` at a time limit too, so it can be neither trusted nor ignored.
        if let (None, Some(done)) = (terminated, done) {
            let title = header.title(done);
            return Err(header
                .fault(format!("the column {} may also mark time limits", quoted(title)))
                .with_hint(message!(
                    "give {} if it marks only true ends, {} if only time limits, or else {}",
                    Mention::role("terminated", title),
                    Mention::role("truncated", title),
                    IGNORE.to(title),
                )));
        }
        let cuts = truncated.into_iter().chain(done).collect();
        let columns = Self { next_state, payoff, terminated, cuts, episode, count };
        let ignored_columns = unused::titles(header, unused::Kind::Log)?;
        if next_state.is_none() {
            columns.check_sequential(header)?;
        }
        Ok((columns, Log { objective, ignored_columns, unfinished_steps: 0 }))
    }

    /// Checks that each row's next state may be taken from the row after it.
    fn check_sequential(&self, header: &Header) -> Result<(), Fault> {
        let marks_episodes = self.terminated.or(self.episode).is_some() || !self.cuts.is_empty();
        let matters = |&(column, ignored): &(usize, bool)| {
            let words = words(header.title(column));
            let suggests = |word: &String| is_among(word, "next successor to new prime sp starts first last");
            !ignored && !header.is_index(column) && (!marks_episodes || words.iter().any(suggests))
        };
        let cause = match header.unused()?.into_iter().find(matters) {
            _ if self.count.is_some() => "rows with counts are not in sequence".into(),
            Some((column, _)) => message!(
                "to take it from the next row, give {} the role next_state, episode or truncated with {}, or give {}",
                quoted(header.title(column)),
                COLUMNS,
                IGNORE.to(header.title(column)),
            ),
            None => return Ok(()),
        };
        Err(header.missing("'next_state'").with_hint(cause))
    }

    /// With a `next_state`, these flags only help to tell episodes apart, so a blank one is false.
    fn is_cut(&self, table: &Table<'_>) -> Result<bool, Fault> {
        let mut given =
            self.cuts.iter().filter(|&&column| self.next_state.is_none() || !table.is_blank(column));
        given.try_fold(false, |cut, &column| Ok(cut | table.flag(column)?))
    }

    fn count(&self, table: &Table<'_>) -> Result<u64, Fault> {
        match self.count.map_or(Ok(1.0), |column| table.count(column))? {
            count if count.fract() == 0.0 && count <= LARGEST_COUNT => Ok(count as u64),
            count => Err(table.fault(format!("the count {count} is not a whole number of steps up to 1e12"))),
        }
    }
}

/// A step whose next state has yet to show.
#[derive(Default)]
struct Pending {
    state: String,
    action: String,
    payoff: f64,
    line: u64,
    /// The cells that a [`Sequence`] compares.
    cells: Vec<String>,
}

fn parse(
    content: Content<'_>,
    given: &Columns,
    mut visit: impl FnMut(LogRecord<'_>) -> Result<(), String>,
) -> Result<Log, Fault> {
    let (mut table, [state, action]) = Table::open_with(content, [STATE, ACTION], given)?;
    let (columns, mut log) = LogColumns::of(table.header())?;
    // A log may hold each action's probability too, but only a log repeats a transition.
    let of_logs = columns.terminated.or(columns.episode).or(columns.count);
    let mut unrepeated = (of_logs.is_none() && table.header().has(&PROBABILITY[..1])).then(HashSet::default);
    let (mut open, mut steps) = (HashMap::<String, Pending>::default(), 0_u64);
    let mut sequence = Sequence::new(table.header(), columns.episode.is_some())?;
    let mut visit = |record: LogRecord<'_>| {
        let outcome = || {
            (
                [record.state, record.action, record.next_state.unwrap_or("")].map(String::from),
                record.payoff.to_bits(),
            )
        };
        unrepeated.take_if(|seen| !seen.insert(outcome()));
        steps =
            steps.checked_add(record.count).ok_or_else(|| Fault::at(record.line, "the counts overflow"))?;
        visit(record).map_err(|cause| Fault::at(record.line, cause))
    };
    let mut last_line = table.header().line();
    while table.advance()? {
        last_line = table.line();
        let payoff = table.number(columns.payoff)?;
        let terminated = columns.terminated.map_or(Ok(false), |column| table.flag(column))?;
        let cut = columns.is_cut(&table)?;
        let next_state = columns.next_state.filter(|&column| !(terminated && table.is_blank(column)));
        let record = LogRecord {
            state: table.text(state)?,
            action: table.text(action)?,
            next_state: next_state.map(|column| table.text(column)).transpose()?,
            payoff,
            terminated,
            truncated: cut && !terminated,
            count: columns.count(&table)?,
            episode: columns.episode.map(|column| table.text(column)).transpose()?,
            line: table.line(),
        };
        if columns.next_state.is_some() {
            if record.count > 0 {
                visit(record)?;
            }
            continue;
        }

        let episode = record.episode.unwrap_or_default();
        let mut earlier = open.remove_entry(episode);
        let mut cells = earlier.as_mut().map(|(_, step)| std::mem::take(&mut step.cells)).unwrap_or_default();
        sequence.advance(&table, earlier.is_some(), &mut cells)?;
        if let Some((_, Pending { state, action, payoff, line, .. })) = &earlier {
            let (next_state, payoff, line) = (Some(record.state), *payoff, *line);
            visit(LogRecord { state, action, next_state, payoff, terminated: false, line, ..record })?;
        }
        if terminated {
            visit(record)?;
        } else if cut {
            log.unfinished_steps += 1;
        } else {
            // The earlier step's strings are reused.
            let (episode, mut step) =
                earlier.take().unwrap_or_else(|| (episode.to_owned(), Pending::default()));
            record.state.clone_into(&mut step.state);
            record.action.clone_into(&mut step.action);
            open.insert(episode, Pending { payoff, line: record.line, cells, ..step });
        }
    }
    log.unfinished_steps += open.len() as u64;
    match unrepeated {
        _ if steps == 0 && log.unfinished_steps > 0 => {
            Err(Fault::at(last_line, "the log ends here, with no step whose next state is known"))
        }
        _ if steps == 0 => Err(Fault::at(last_line, "the log ends here, with no rows that count")),
        Some(_) => Err(Fault::whole(
            "a table with a 'probability' column and no repeated row is a model, which needs no fitting",
        )
        .with_hint(message!("if it is a log, give {}", IGNORE.to("probability")))),
        None => Ok(log),
    }
}

fn write_rows(
    mut out: Writer<'_>,
    model: &Model,
    steps: impl IntoIterator<Item = (u64, usize, usize, Step<usize>)>,
) -> io::Result<()> {
    let (objective, durations) = (model.objective(), model.durations());
    let titles = [STATE[0], ACTION[0], NEXT_STATE[0], payoff_title(objective), TERMINATED[0], EPISODE[0]];
    out.header(titles.into_iter().chain(durations.map(|_| DURATION[0])))?;
    for (episode, state, action, step) in steps {
        out.name(model.states(), state)?;
        out.name(model.actions(), action)?;
        out.name(model.states(), step.next)?;
        out.number(objective.signed(step.cost))?;
        out.number(f64::from(step.terminated))?;
        out.number(episode as f64)?;
        if let Some(durations) = durations {
            out.optional(model.pair(state, action).map(|pair| durations[pair]))?;
        }
        out.end_row()?;
    }
    Ok(())
}
