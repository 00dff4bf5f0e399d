//! The names of states and actions as files spell them.

use std::borrow::Cow;
use std::cell::LazyCell;

use compact_str::CompactString;
use foldhash::{HashMap, HashMapExt};
use rmdp_core::Names;
use unicode_normalization::UnicodeNormalization;

/// Ids below this are looked up in a table.
const TABLE_IDS: usize = 1 << 24;

/// A label, with small ids told apart so that they need no hashing.
#[derive(Clone, Copy)]
pub(crate) enum Label<'t> {
    /// An integer below [`TABLE_IDS`], spelt in the usual way.
    Id(u32),
    /// Anything else.
    Text(&'t str),
}

impl<'t> Label<'t> {
    #[inline]
    pub fn of(text: &'t str) -> Self {
        small_id(text).map_or(Self::Text(text), |id| Self::Id(id as u32))
    }

    /// `None` for an integer that is no small id.
    #[inline]
    pub fn of_integer(integer: i64) -> Option<Self> {
        (0..TABLE_IDS as i64).contains(&integer).then_some(Self::Id(integer as u32))
    }
}

/// The cell that holds a label.
#[derive(Clone, Copy)]
pub(crate) enum Token<'t> {
    Spelt(Label<'t>),
    /// One of a frame's texts, which is known by its index among them all without being read again.
    Interned(u32, &'t String),
}

impl<'t> Token<'t> {
    pub const ZERO: Self = Self::Spelt(Label::Id(0));

    #[inline]
    pub fn label(self) -> Label<'t> {
        match self {
            Self::Spelt(label) => label,
            Self::Interned(_, text) => Label::of(text),
        }
    }
}

/// Numbers the labels of a file as they appear. Several spellings, such as `7` and `7.0`, may turn
/// out to be one name, so the numbers are provisional until [`finish`](Self::finish).
#[derive(Default)]
pub struct Labels {
    /// For each number, its small id, or `None` if it is in `by_text`.
    ids: Vec<Option<u32>>,
    /// For each small id, its number plus one, or 0 if it has not appeared.
    by_id: Vec<u32>,
    /// A short name lies in the table itself, which saves a cache miss for each row.
    by_text: HashMap<CompactString, u32>,
}

impl Labels {
    /// No labels yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The provisional number of `label`, or `None` past the limit of 2³² − 1 labels.
    #[inline]
    pub fn number(&mut self, label: &str) -> Option<u32> {
        self.number_of(Label::of(label))
    }

    #[inline]
    fn number_of(&mut self, label: Label<'_>) -> Option<u32> {
        let known = match label {
            Label::Id(id) => self.by_id.get(id as usize).and_then(|number| number.checked_sub(1)),
            Label::Text(text) => self.by_text.get(text).copied(),
        };
        known.or_else(|| self.add(label))
    }

    #[cold]
    fn add(&mut self, label: Label<'_>) -> Option<u32> {
        let count = u32::try_from(self.ids.len() + 1).ok()?;
        match label {
            Label::Id(id) => {
                self.ids.push(Some(id));
                self.by_id.resize(self.by_id.len().max(id as usize + 1), 0);
                self.by_id[id as usize] = count;
            }
            Label::Text(text) => {
                self.ids.push(None);
                self.by_text.insert(text.into(), count - 1);
            }
        }
        Some(count - 1)
    }

    /// The names, and the index among them of each provisional number. Integers come in numeric
    /// order, and anything else in order of first appearance.
    pub fn finish(self) -> (Names, Vec<u32>) {
        let mut labels: Vec<_> = self.ids.iter().map(|id| id.map_or(Label::Text(""), Label::Id)).collect();
        for (text, &number) in &self.by_text {
            labels[number as usize] = Label::Text(text);
        }
        let integers = labels.iter().map(|&label| match label {
            Label::Id(id) => Some(id.into()),
            Label::Text(text) => whole_number(text),
        });
        match integers.collect::<Option<Vec<_>>>() {
            Some(ids) => in_numeric_order(&ids),
            None => in_order_of_appearance(&labels),
        }
    }
}

/// [`Labels`] for a reader that needs no consecutive numbers before the end of the file.
///
/// A small id is its own code, so a row costs one bit of a table that stays in the cache.
pub(crate) struct Codes {
    labels: Labels,
    /// A bit for each small id that has appeared.
    seen: Vec<u64>,
    /// The code of each interned text that has appeared.
    interned: Vec<Option<u32>>,
}

impl Default for Codes {
    fn default() -> Self {
        Self { labels: Labels::new(), seen: vec![0; TABLE_IDS / 64], interned: Vec::new() }
    }
}

impl Codes {
    /// The code of `token`, or `None` once 32 bits hold no more.
    #[inline(always)]
    pub fn code(&mut self, token: Token<'_>) -> Option<u32> {
        match token {
            Token::Spelt(label) => self.code_of(label),
            Token::Interned(index, text) => self
                .interned
                .get(index as usize)
                .copied()
                .flatten()
                .or_else(|| self.intern(index as usize, text)),
        }
    }

    #[cold]
    fn intern(&mut self, index: usize, text: &str) -> Option<u32> {
        self.interned.resize(self.interned.len().max(index + 1), None);
        self.interned[index] = self.code_of(Label::of(text));
        self.interned[index]
    }

    #[inline(always)]
    fn code_of(&mut self, label: Label<'_>) -> Option<u32> {
        match label {
            Label::Id(id) => {
                let (word, bit) = (&mut self.seen[id as usize / 64], 1 << (id % 64));
                if *word & bit == 0 {
                    *word |= bit;
                    self.labels.add(label)?;
                }
                Some(id)
            }
            Label::Text(_) => self.labels.number_of(label)?.checked_add(TABLE_IDS as u32),
        }
    }

    /// Takes in small `ids`, which are their own codes.
    #[inline]
    pub fn add_ids(&mut self, ids: &[u32]) {
        ids.iter().for_each(|&id| _ = self.code_of(Label::Id(id)));
    }

    /// The names as in [`Labels::finish`], and a function from a code to its index among them.
    pub fn finish(mut self) -> (Names, impl Fn(u32) -> u32) {
        let (by_id, only_ids) = (std::mem::take(&mut self.labels.by_id), self.labels.by_text.is_empty());
        let (names, indices) = self.labels.finish();
        let unchanged = only_ids && matches!(names, Names::Numbered(_));
        let index = move |code: u32| match (code as usize).checked_sub(TABLE_IDS) {
            _ if unchanged => code,
            Some(number) => indices[number],
            None => indices[by_id[code as usize] as usize - 1],
        };
        (names, index)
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

fn in_order_of_appearance(labels: &[Label<'_>]) -> (Names, Vec<u32>) {
    let (mut names, mut seen) = (Vec::new(), HashMap::with_capacity(labels.len()));
    let indices = labels.iter().map(|&label| {
        let name = match label {
            Label::Id(id) => id.to_string(),
            Label::Text(text) => canonical(unguarded(text)),
        };
        *seen.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            names.len() as u32 - 1
        })
    });
    let indices = indices.collect();
    (Names::Listed(names), indices)
}

/// A function from a file's label to its index in `names`. Letter case and runs of spaces count
/// only between names that differ in nothing else.
pub fn lookup(names: &Names) -> impl Fn(&str) -> Option<usize> + '_ {
    let (index, folded) = (names.lookup(), LazyCell::new(|| by_spelling(names)));
    move |label| {
        let any_case = || match folded.get(&spelling(label))?[..] {
            [only] => Some(only),
            _ => None,
        };
        index(unguarded(label))
            .or_else(|| index(&canonical(unguarded(label))))
            .or_else(|| index(&whole_number(label)?.to_string()))
            .or_else(any_case)
    }
}

/// The groups of names that may be one word typed in several ways, such as `worn`, `Worn` and `WORN`.
/// Letter case alone is taken as meant where the names have one letter, as `S10` and `AA` do, or one of them
/// has mixed case, as the genotype `AaBb` does.
pub fn spelt_alike(names: &Names) -> Vec<Vec<usize>> {
    let is_mixed =
        |word: &str| word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
    let is_meant = |word: &str, group: &[usize]| {
        let members = || group.iter().map(|&index| names.get(index));
        let mut letters = word.chars().filter(|c| c.is_alphabetic());
        let has_one_letter = letters.next().is_none_or(|first| letters.all(|letter| letter == first));
        members().all(|name| name.to_lowercase() == word)
            && (has_one_letter || members().any(|name| name.split([' ', '_', '-']).any(is_mixed)))
    };
    let alike =
        by_spelling(names).into_iter().filter(|(word, group)| group.len() > 1 && !is_meant(word, group));
    let mut groups: Vec<_> = alike.map(|(_, group)| group).collect();
    groups.sort();
    groups
}

/// The indices of the names that have letters, by their [`spelling`].
fn by_spelling(names: &Names) -> HashMap<String, Vec<usize>> {
    let Names::Listed(names) = names else { return HashMap::new() };
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for (index, name) in names.iter().enumerate().filter(|(_, name)| name.contains(char::is_alphabetic)) {
        groups.entry(spelling(name)).or_default().push(index);
    }
    groups
}

/// `name` in lower case and ordinary width, with single spaces and no final full stop.
fn spelling(name: &str) -> String {
    let words = name.trim_end_matches('.').split_whitespace().collect::<Vec<_>>();
    canonical(&words.join(" ").nfkc().collect::<String>().to_lowercase())
}

/// `name` in the one spelling that stands for all that its writer takes as equal: each accent is joined
/// to its letter, and a NumPy integer in a tuple, as in `(np.int64(0), 1)`, is a plain one.
fn canonical(name: &str) -> String {
    let mut pieces = name.split("np.");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let call = piece.split_once('(').and_then(|(kind, rest)| Some((kind, rest.split_once(')')?)));
        match call {
            Some((kind, (number, rest)))
                if name.starts_with('(')
                    && kind.trim_start_matches('u').starts_with("int")
                    && integer(number).is_some() =>
            {
                plain.extend([number, rest]);
            }
            _ => plain.extend(["np.", piece]),
        }
    }
    plain.nfc().collect()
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
