//! The names of states and actions as files spell them.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use rmdp_core::Names;

/// Ids below this are looked up in a table, whose untouched pages take no memory.
const TABLE_IDS: usize = 1 << 24;

/// Numbers the labels of a file as they appear. Several spellings, such as `7` and `7.0`, may turn
/// out to be one name, so the numbers are provisional until [`finish`](Self::finish).
pub struct Labels {
    spellings: Vec<String>,
    /// For each small id, its number plus one, or 0 if it has not appeared.
    by_id: Vec<u32>,
    by_text: HashMap<String, u32>,
}

impl Default for Labels {
    fn default() -> Self {
        Self::new()
    }
}

impl Labels {
    /// No labels yet.
    pub fn new() -> Self {
        Self { spellings: Vec::new(), by_id: vec![0; TABLE_IDS], by_text: HashMap::new() }
    }

    /// The provisional number of `label`, or `None` past the limit of 2³² − 1 labels.
    #[inline]
    pub fn number(&mut self, label: &str) -> Option<u32> {
        let id = small_id(label);
        let known = match id {
            Some(id) => self.by_id[id].checked_sub(1),
            None => self.by_text.get(label).copied(),
        };
        known.or_else(|| self.add(label, id))
    }

    fn add(&mut self, label: &str, id: Option<usize>) -> Option<u32> {
        let count = u32::try_from(self.spellings.len() + 1).ok()?;
        self.spellings.push(label.to_owned());
        match id {
            Some(id) => self.by_id[id] = count,
            None => _ = self.by_text.insert(label.to_owned(), count - 1),
        }
        Some(count - 1)
    }

    /// The names, and the index among them of each provisional number. Integers come in numeric
    /// order, and anything else in order of first appearance.
    pub fn finish(self) -> (Names, Vec<u32>) {
        match self.spellings.iter().map(|label| whole_number(label)).collect::<Option<Vec<_>>>() {
            Some(ids) => in_numeric_order(&ids),
            None => in_order_of_appearance(&self.spellings),
        }
    }
}

fn in_numeric_order(ids: &[i128]) -> (Names, Vec<u32>) {
    let mut sorted = ids.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    if sorted.iter().copied().eq(0..sorted.len() as i128) {
        return (Names::Numbered(sorted.len()), ids.iter().map(|&id| id as u32).collect());
    }
    let indices = ids.iter().map(|id| sorted.partition_point(|other| other < id) as u32).collect();
    (Names::Listed(sorted.iter().map(i128::to_string).collect()), indices)
}

fn in_order_of_appearance(spellings: &[String]) -> (Names, Vec<u32>) {
    let (mut names, mut seen) = (Vec::new(), HashMap::with_capacity(spellings.len()));
    let indices = spellings.iter().map(|label| {
        *seen.entry(unguarded(label)).or_insert_with_key(|name| {
            names.push((*name).to_owned());
            names.len() as u32 - 1
        })
    });
    let indices = indices.collect();
    (Names::Listed(names), indices)
}

/// A function from a file's label to its index in `names`.
pub fn lookup(names: &Names) -> impl Fn(&str) -> Option<usize> + '_ {
    let index = names.lookup();
    move |label| index(unguarded(label)).or_else(|| index(&whole_number(label)?.to_string()))
}

#[inline]
fn small_id(label: &str) -> Option<usize> {
    let digits = label.as_bytes();
    if !matches!(digits, [_] | [b'1'..=b'9', ..]) || digits.len() > 8 {
        return None;
    }
    let id =
        digits.iter().try_fold(0, |id, d| d.is_ascii_digit().then(|| 10 * id + usize::from(d - b'0')))?;
    (id < TABLE_IDS).then_some(id)
}

/// The integer that `name` spells in the one usual way: `7` or `-7`, never `007` or `+7`.
pub(crate) fn integer(name: &str) -> Option<i128> {
    let usual = name == "0" || matches!(name.as_bytes(), [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    name.parse().ok().filter(|_| usual)
}

/// An integer, also as a float column spells it: pandas writes `7.0`, and R writes `1e+05`.
fn whole_number(label: &str) -> Option<i128> {
    integer(label).or_else(|| {
        let float = label.contains('.') || label.contains("e+") || label.contains("E+");
        let value = label.parse::<f64>().ok()?;
        (float && value.fract() == 0.0 && value.abs() < 1e15).then_some(value as i128)
    })
}

/// `name`, behind an apostrophe if a spreadsheet would take it for anything but that text.
pub(crate) fn guarded(name: Cow<'_, str>) -> Cow<'_, str> {
    if needs_guard(&name) { format!("'{name}").into() } else { name }
}

/// The inverse of [`guarded`]. An apostrophe that guards nothing is part of the name.
fn unguarded(label: &str) -> &str {
    label.strip_prefix('\'').filter(|name| needs_guard(name)).unwrap_or(label)
}

fn needs_guard(name: &str) -> bool {
    let name = name.trim_start_matches('\'');
    let formula = name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    let number_or_date = name.contains(|c: char| c.is_ascii_digit())
        && !name.starts_with(['e', 'E'])
        && name.chars().all(|c| c.is_ascii_digit() || ".,/:-+%eE ".contains(c));
    let boolean = name.eq_ignore_ascii_case("true") || name.eq_ignore_ascii_case("false");
    integer(name).is_none() && (name.trim().is_empty() || formula || number_or_date || boolean)
}
