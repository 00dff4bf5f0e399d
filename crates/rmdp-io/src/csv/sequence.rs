//! A log with no `next_state`, in which each step leads to the state of the row after it.
//!
//! That invents transitions if the rows are in another order, or mix episodes. The columns that
//! play no other part can show either.

use foldhash::HashSet;

use crate::error::{Fault, quoted};
use crate::meaning::{is_among, words};
use crate::message::Mention;
use crate::message::setting::IGNORE;
use crate::table::{Header, Table};

/// A column of ids with no repeat among this many values numbers the rows, and not the episodes.
const SAMPLED_IDS: usize = 1 << 16;

const CLOCKS: &str = "t step steps timestep timesteps time timestamp period stage cycle age day";
const IDS: &str = "id ids ep episode trajectory traj run trial rollout session game seed patient subject user \
                   customer unit";

/// The unused columns that look like a clock, or like the name of an episode.
pub(super) struct Sequence {
    clocks: Vec<usize>,
    ids: Vec<IdColumn>,
}

struct IdColumn {
    column: usize,
    seen: HashSet<String>,
    repeats: bool,
    /// The first line whose id differs from that of the step before it.
    changes: Option<u64>,
}

impl Sequence {
    pub fn new(header: &Header, has_episodes: bool) -> Result<Self, Fault> {
        let unused = header.unused()?;
        let named = |list: &'static str| {
            let open = unused.iter().filter(|(_, ignored)| !ignored).map(|&(column, _)| column);
            open.filter(move |&column| words(header.title(column)).iter().any(|word| is_among(word, list)))
        };
        let id = |column| IdColumn { column, seen: HashSet::default(), repeats: false, changes: None };
        Ok(Self {
            clocks: named(CLOCKS).collect(),
            ids: named(IDS).filter(|_| !has_episodes).map(id).collect(),
        })
    }

    /// Replaces `cells` with the current row's. If the row `continues` a step, they were that step's.
    pub fn advance(
        &mut self,
        table: &Table<'_>,
        continues: bool,
        cells: &mut Vec<String>,
    ) -> Result<(), Fault> {
        cells.resize(self.clocks.len() + self.ids.len(), String::new());
        let (times, names) = cells.split_at_mut(self.clocks.len());
        for (&column, earlier) in self.clocks.iter().zip(times) {
            let now = table.cell(column);
            if continues
                && matches!((earlier.parse::<f64>(), now.parse()), (Ok(earlier), Ok(now)) if earlier > now)
            {
                let title = table.header().title(column);
                let cause = format!(
                    "the column {} falls from {earlier} to {now}, so this row cannot give the next state of the one before",
                    quoted(title)
                );
                let hint = message!(
                    "sort the rows, give {}, or {}",
                    Mention::role("episode", "NAME"),
                    IGNORE.to(title)
                );
                return Err(table.fault(cause).with_hint(hint));
            }
            now.clone_into(earlier);
        }
        for (id, earlier) in self.ids.iter_mut().zip(names) {
            let now = table.cell(id.column);
            id.repeats |= id.seen.contains(now);
            if !id.repeats && id.seen.len() < SAMPLED_IDS {
                id.seen.insert(now.to_owned());
            }
            id.changes = id.changes.or((continues && earlier != now).then(|| table.line()));
            if let Some(line) = id.changes.filter(|_| id.repeats) {
                let title = table.header().title(id.column);
                let cause = format!(
                    "the column {} changes here, where no episode ended, so this row may not give the next state of \
                     the one before",
                    quoted(title)
                );
                let hint = message!("give {}, or {}", Mention::role("episode", title), IGNORE.to(title));
                return Err(Fault::at(line, cause).with_hint(hint));
            }
            now.clone_into(earlier);
        }
        Ok(())
    }
}
