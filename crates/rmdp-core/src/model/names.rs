//! The names of states or actions.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

/// The names of a model's states or actions, in index order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Names {
    /// `0`, `1`, … below this count, which take no memory.
    Numbered(usize),
    /// Any distinct names.
    Listed(Vec<String>),
}

impl Names {
    /// How many names there are.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbered(count) => *count,
            Self::Listed(names) => names.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name at `index`.
    ///
    /// # Panics
    /// If `index` lies past a list of names.
    pub fn get(&self, index: usize) -> Cow<'_, str> {
        match self {
            Self::Numbered(_) => index.to_string().into(),
            Self::Listed(names) => names[index].as_str().into(),
        }
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// A function from name to index. Building it takes linear time, and each call constant time.
    pub fn lookup(&self) -> impl Fn(&str) -> Option<usize> + '_ {
        let listed: HashMap<&str, usize> = match self {
            Self::Numbered(_) => HashMap::new(),
            Self::Listed(names) => names.iter().map(String::as_str).zip(0..).collect(),
        };
        move |name| match self {
            Self::Numbered(count) => name.parse().ok().filter(|index| index < count),
            Self::Listed(_) => listed.get(name).copied(),
        }
    }

    pub(super) fn first_repeated(&self) -> Option<&str> {
        let Self::Listed(names) = self else { return None };
        let mut seen = HashSet::with_capacity(names.len());
        names.iter().map(String::as_str).find(|&name| !seen.insert(name))
    }
}

impl From<usize> for Names {
    fn from(count: usize) -> Self {
        Self::Numbered(count)
    }
}

impl From<Vec<String>> for Names {
    fn from(names: Vec<String>) -> Self {
        Self::Listed(names)
    }
}

impl<const N: usize> From<[&str; N]> for Names {
    fn from(names: [&str; N]) -> Self {
        Self::Listed(names.map(str::to_owned).into())
    }
}
