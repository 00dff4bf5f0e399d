//! The columns that a reader has no use for.

use foldhash::HashMap;

use crate::error::{Fault, quoted};
use crate::meaning::{Meaning, is_among, words};
use crate::message::setting::{COLUMNS, IGNORE};
use crate::message::{Mention, Message, Value};
use crate::table::{Header, Table};

/// Weights that were rounded to two places still sum to within this of 1.
const ROUNDED_SUM: f64 = 0.0201;

/// A kind of table, which decides what an unused column would be missed for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Model,
    Log,
    /// The transitions of a policy-conditioned problem, whose columns cannot be reassigned.
    Features,
    /// A policy, a start or terminal values, likewise.
    ByState,
}

/// The titles of the unused columns. It is an error if one suggests a meaning, unless the user said
/// to ignore it.
pub(super) fn titles(header: &Header, kind: Kind) -> Result<Vec<String>, Fault> {
    let unused = header.unused()?;
    let all = || (0..header.width()).map(|column| header.title(column));
    let doubtful = unused.iter().filter(|(_, ignored)| !ignored).filter_map(|&(column, _)| {
        let title = header.title(column);
        Some((title, Meaning::of(title, all()).filter(|&meaning| kind.misses(meaning, title))?))
    });
    match doubtful.collect::<Vec<_>>() {
        doubtful if doubtful.is_empty() => {
            Ok(unused.iter().map(|&(c, _)| header.title(c).to_owned()).collect())
        }
        doubtful => {
            let looks = |&(title, meaning): &(&str, Meaning)| {
                format!("the column {} looks like {}", quoted(title), meaning.description())
            };
            let cause = doubtful.iter().map(looks).collect::<Vec<_>>().join(", and ");
            Err(header.fault(format!("{cause}, which would be dropped")).with_hint(kind.remedy(&doubtful)))
        }
    }
}

impl Kind {
    /// Whether to drop a column of this `meaning` would change the answer.
    fn misses(self, meaning: Meaning, title: &str) -> bool {
        let is_time_stamp = || words(title).iter().any(|word| is_among(word, "time timestamp date at"));
        match (self, meaning) {
            (Self::Log, Meaning::Step | Meaning::Start) => false,
            (Self::Log, Meaning::Ending) => !is_time_stamp(),
            (Self::Features, Meaning::Count | Meaning::Start) => false,
            // A policy is often saved beside what it was made from.
            (Self::ByState, meaning) => matches!(meaning, Meaning::Step | Meaning::Bound | Meaning::Discount),
            _ => true,
        }
    }

    /// The role that a column of this `meaning` most likely has here.
    fn role(self, meaning: Meaning, title: &str) -> &'static str {
        let has_word = |list| words(title).iter().any(|word| is_among(word, list));
        match (self, meaning) {
            (_, Meaning::Count) => "count",
            (Self::Log, Meaning::Ending) if has_word("truncated timeout timeouts") => "truncated",
            (_, Meaning::Ending) => "terminated",
            (Self::Model, Meaning::Bound) if has_word("lower low lo lb lcl lci lwr min minimum") => "lower",
            (Self::Model, Meaning::Bound) if has_word("upper high hi ub ucl uci upr max maximum") => "upper",
            (Self::Model, Meaning::Radius) => "SET_radius",
            (Self::Model, Meaning::Duration) => "duration",
            (Self::Model, Meaning::Start) => "initial",
            (Self::Model, Meaning::Step) if !has_word("time") => "step",
            (Self::Model, Meaning::Step) => "step|duration",
            _ => "ROLE",
        }
    }

    fn remedy(self, doubtful: &[(&str, Meaning)]) -> Message {
        let names = doubtful.iter().map(|&(title, _)| title.into()).collect();
        let ignoring = Mention { setting: IGNORE, value: Value::Names(names) };
        match (self, doubtful) {
            (Self::Features, _) => "remove it, or start its name with 'feature'".into(),
            (Self::ByState, _) => "remove it, or name a policy's steps 'step'".into(),
            (Self::Log, [(_, Meaning::Duration)]) => {
                message!("a fit has no durations, so give {} to count steps", ignoring)
            }
            _ => {
                let roles =
                    doubtful.iter().map(|&(title, meaning)| (self.role(meaning, title).into(), title.into()));
                let using = Mention { setting: COLUMNS, value: Value::Roles(roles.collect()) };
                message!("give {} to use it in a role, or {} if it means nothing here", using, ignoring)
            }
        }
    }
}

/// A pair, as the codes of its state, action and scenario, and its step.
pub(super) type Pair = ([u32; 3], Option<u32>);

/// Finds an unused column that tells several distributions of one pair apart, which rescaling would mix.
pub(super) struct Groups {
    columns: Vec<usize>,
    /// The total weight and first line of each pair, column and value.
    sums: HashMap<(Pair, usize, String), (f64, u64)>,
}

impl Groups {
    /// `None` if every column is used, ignored by the user, or numbers the rows.
    pub fn new(header: &Header) -> Result<Option<Self>, Fault> {
        let open =
            header.unused()?.into_iter().filter(|&(column, ignored)| !ignored && !header.is_index(column));
        let columns: Vec<_> = open.map(|(column, _)| column).collect();
        Ok((!columns.is_empty()).then(|| Self { columns, sums: HashMap::default() }))
    }

    pub fn add(&mut self, table: &Table<'_>, pair: Pair, weight: f64) {
        for &column in &self.columns {
            let group = (pair, column, table.cell(column).to_owned());
            self.sums.entry(group).or_insert((0.0, table.line())).0 += weight;
        }
    }

    pub fn check(self, header: &Header) -> Result<(), Fault> {
        // For each pair and column: the number of groups, whether all sum to 1, and the first line.
        let mut splits = HashMap::default();
        for ((pair, column, _), (sum, line)) in self.sums.into_iter().filter(|(_, (sum, _))| *sum > 0.0) {
            let (groups, whole, first) = splits.entry((pair, column)).or_insert((0, true, line));
            (*groups, *whole, *first) = (
                *groups + 1,
                *whole && [sum, sum / 100.0].iter().any(|sum| (sum - 1.0).abs() <= ROUNDED_SUM),
                line.min(*first),
            );
        }
        let splits = splits.into_iter().filter(|&(_, (groups, whole, _))| groups > 1 && whole);
        let Some((line, column)) = splits.map(|((_, column), (.., line))| (line, column)).min() else {
            return Ok(());
        };
        let title = header.title(column);
        let cause = format!(
            "the column {} splits this pair's rows into groups that each sum to 1 or 100, which rescaling would mix",
            quoted(title)
        );
        Err(Fault::at(line, cause).with_hint(message!(
            "give {} if they are steps, {} if they are scenarios, or {} to mix them",
            Mention::role("step", title),
            Mention::role("idoutcome", title),
            IGNORE.to(title),
        )))
    }
}
