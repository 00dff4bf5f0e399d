//! Finding a table's header, and its columns by name.

use std::cell::Cell;

use foldhash::HashSet;

use super::columns::Columns;

use super::lines::Lines;
use super::number;
use super::record::Record;
use crate::error::{Fault, quoted};
use crate::message::Message;
use crate::message::setting::{COLUMNS, IGNORE};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// How many lines may stand above the header.
const LONGEST_PREAMBLE: u64 = 1000;

/// The names that a column may go by, the usual one first.
pub(crate) type Column<'a> = &'a [&'a str];

#[derive(Clone)]
pub(crate) struct Header {
    line: u64,
    separator: u8,
    titles: Vec<String>,
    keys: Vec<String>,
    claims: Vec<Claim>,
    /// Which columns a reader has found.
    used: Vec<Cell<bool>>,
    /// The columns that hold numbers, and not their spellings.
    numeric: Vec<usize>,
}

/// What the user said of a column.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Nothing,
    /// Its key is now the name of its role.
    Role,
    Ignored,
}

impl Header {
    fn new(line: u64, separator: u8, titles: Vec<String>, columns: &Columns) -> Self {
        let (keys, width) = (keys(&titles), titles.len());
        let (claims, used) = (vec![Claim::Nothing; width], vec![Cell::new(false); width]);
        let mut header = Self { line, separator, titles, keys, claims, used, numeric: Vec::new() };
        let ignored = columns.ignored.iter().map(|name| (name, String::new(), Claim::Ignored));
        let roles = columns.roles.iter().map(|(role, name)| (name, key(role), Claim::Role));
        for (name, key, claim) in ignored.chain(roles) {
            for column in header.named(name) {
                (header.keys[column], header.claims[column]) = (key.clone(), claim);
            }
        }
        header
    }

    /// The columns that the user calls `name`: those spelt just so, or else those spelt alike.
    fn named(&self, name: &str) -> Vec<usize> {
        let (keys, wanted) = (keys(&self.titles), key(name));
        let exact: Vec<_> = (0..self.width()).filter(|&column| self.titles[column] == name).collect();
        let alike = |&column: &usize| keys[column] == wanted || key(&self.titles[column]) == wanted;
        if exact.is_empty() { (0..self.width()).filter(alike).collect() } else { exact }
    }

    /// Checks that each column that the user names is there, and is named once.
    fn check_names(&self, columns: &Columns) -> Result<(), Fault> {
        let mut claimed = HashSet::default();
        for name in columns.roles.iter().map(|(_, name)| name).chain(&columns.ignored) {
            let found = self.named(name);
            if found.is_empty() {
                return Err(self.missing(&quoted(name)));
            }
            if !found.into_iter().all(|column| claimed.insert(column)) {
                return Err(self.fault(message!(
                    "{} and {} name {} more than once",
                    COLUMNS,
                    IGNORE,
                    quoted(name)
                )));
            }
        }
        Ok(())
    }
    /// The header of a table in memory.
    pub(super) fn of(titles: Vec<String>, numeric: Vec<usize>, columns: &Columns) -> Result<Self, Fault> {
        let header = Self { numeric, ..Self::new(1, b',', titles, columns) };
        header.check_names(columns).map(|()| header)
    }

    /// The first line with all the `required` columns, or else the one with the most.
    pub(super) fn search(
        lines: &mut Lines<'_>,
        required: &[Column],
        columns: &Columns,
    ) -> Result<Self, Fault> {
        let (mut best, mut most, mut first) = (None, 0, None);
        let mut record = Record::default();
        while most < required.len() && lines.number() <= LONGEST_PREAMBLE {
            let line = lines.number() + 1;
            let Some(text) = lines.next()? else { break };
            if first.is_none() && !text.trim().is_empty() {
                first = Some(quoted(text.trim()));
            }
            for separator in SEPARATORS {
                if !record.start(text, separator) || record.width() < 2 {
                    continue;
                }
                let titles: Vec<_> =
                    (0..record.width()).map(|column| record.cell(column).to_owned()).collect();
                let header = Self::new(line, separator, titles, columns);
                let found = required.iter().filter(|column| header.matches(column).next().is_some()).count();
                if found > most {
                    (best, most) = (Some(header), found);
                }
            }
        }
        let header = best.ok_or_else(|| {
            let names = required.iter().map(|column| column[0]).collect::<Vec<_>>().join(", ");
            match first {
                None => Fault::whole("the file is empty"),
                Some(first) => Fault::whole(format!(
                    "found no header that names {names} among columns separated by commas, semicolons or tabs; \
                     the file starts with {first}"
                ))
                .with_hint(message!("rename its columns, or for a model or a log give {}", COLUMNS)),
            }
        })?;
        header.check_names(columns).map(|()| header)
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    pub(super) fn separator(&self) -> u8 {
        self.separator
    }

    pub fn width(&self) -> usize {
        self.titles.len()
    }

    /// A column's name as the file spells it.
    pub fn title(&self, column: usize) -> &str {
        &self.titles[column]
    }

    /// The lower-case letters and digits of a column's name, by which names are compared.
    pub fn key(&self, column: usize) -> &str {
        &self.keys[column]
    }

    /// Where `column` is, if the table has it, and so counts it as used. The user's choice comes
    /// first, and then the usual name. Any other tie is an error.
    pub fn find(&self, column: Column) -> Result<Option<usize>, Fault> {
        let usual = key(column[0]);
        let rank = |index: usize| (self.claims[index] != Claim::Role, self.keys[index] != usual);
        let best = self.matches(column).map(rank).min();
        let mut matches = self.matches(column).filter(|&index| Some(rank(index)) == best);
        match (matches.next(), matches.next()) {
            (Some(first), Some(second)) => Err(self.conflict(first, second)),
            (first, _) => Ok(first.inspect(|&index| self.used[index].set(true))),
        }
    }

    /// Which of two columns that exclude each other the table has, as 0 or 1, and where. One that the
    /// user chose displaces the other.
    pub fn find_either(&self, columns: [Column; 2]) -> Result<Option<(usize, usize)>, Fault> {
        let chosen = |column| self.matches(column).any(|index| self.claims[index] == Claim::Role);
        let find = |own: usize| match chosen(columns[1 - own]) && !chosen(columns[own]) {
            true => Ok(None),
            false => self.find(columns[own]),
        };
        match (find(0)?, find(1)?) {
            (Some(first), Some(second)) => Err(self.conflict(first, second)),
            (first, second) => Ok(first.map(|index| (0, index)).or(second.map(|index| (1, index)))),
        }
    }

    /// Whether the table has `column`, which this does not count as used.
    pub fn has(&self, column: Column) -> bool {
        self.matches(column).next().is_some()
    }

    /// The named columns that no reader has found, each with whether the user said to ignore it.
    /// One to which the user gave a role is an error.
    pub fn unused(&self) -> Result<Vec<(usize, bool)>, Fault> {
        let unused = (0..self.width()).filter(|&column| !self.used[column].get());
        if let Some(column) = unused.clone().find(|&column| self.claims[column] == Claim::Role) {
            let (role, title) = (quoted(&self.keys[column]), quoted(&self.titles[column]));
            return Err(self.fault(message!(
                "{} gives {} the role {}, which this table does not take",
                COLUMNS,
                title,
                role
            )));
        }
        let named = unused.filter(|&column| !self.titles[column].is_empty());
        Ok(named.map(|column| (column, self.claims[column] == Claim::Ignored)).collect())
    }

    /// Whether `column` holds the row numbers that R and pandas add.
    pub fn is_index(&self, column: usize) -> bool {
        matches!(self.key(column), "" | "index") || self.key(column).starts_with("unnamed")
    }

    /// Where `column` is. Lacking it is an error.
    pub fn require(&self, column: Column) -> Result<usize, Fault> {
        self.find(column)?.ok_or_else(|| self.missing(&quoted(column[0])))
    }

    /// The fault of lacking the column called `name`.
    pub fn missing(&self, name: &str) -> Fault {
        let titles: Vec<_> = self.titles.iter().take(12).map(|title| quoted(title)).collect();
        self.fault(format!("the {name} column is missing; the header has {}", titles.join(", ")))
    }

    /// The fault of having two columns that exclude each other.
    pub fn conflict(&self, first: usize, second: usize) -> Fault {
        let (first, second) = (quoted(self.title(first)), quoted(self.title(second)));
        self.fault(format!("the header has both {first} and {second}"))
            .with_hint(message!("keep one of them, or give the other to {}", IGNORE))
    }

    /// The count that `text` spells in `column`, or else what is wrong with it.
    pub fn count(&self, column: usize, text: &str) -> Result<f64, String> {
        if self.numeric.contains(&column) { number::count(text) } else { number::spelt_count(text) }
    }

    /// A fault in the cell of `column` on `line`.
    #[cold]
    pub fn cell_fault(&self, line: u64, column: usize, complaint: &str) -> Fault {
        Fault::at(line, format!("the {} column {complaint}", quoted(self.title(column))))
    }

    pub fn fault(&self, cause: impl Into<Message>) -> Fault {
        Fault::new(Some(self.line), cause)
    }

    fn matches(&self, column: Column) -> impl Iterator<Item = usize> {
        let wanted: Vec<_> = column.iter().map(|name| key(name)).collect();
        (0..self.width()).filter(move |&index| wanted.contains(&self.keys[index]))
    }
}

/// A unit, as in `Cost (EUR)`, is no part of a name, unless it tells the column from a plain `cost`.
fn keys(titles: &[String]) -> Vec<String> {
    let plain: HashSet<_> = titles.iter().map(|title| key(title)).collect();
    let of = |title: &String| without_unit(title).map(key).filter(|name| !plain.contains(name));
    titles.iter().map(|title| of(title).unwrap_or_else(|| key(title))).collect()
}

fn without_unit(title: &str) -> Option<&str> {
    let rest = title.strip_suffix([')', ']'])?;
    let (name, unit) = rest.rsplit_once(" (").or(rest.rsplit_once(" ["))?;
    (!unit.contains(|c: char| c.is_ascii_digit())).then_some(name)
}

/// The lower-case letters and digits of `title`.
pub(crate) fn key(title: &str) -> String {
    title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
