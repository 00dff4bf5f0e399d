//! The text after a built-in model's name: a shape and `key=value` settings, between commas.

use std::str::FromStr;

use crate::EnvError;

/// The items not yet read, and what has been asked for, which an error about a leftover lists.
pub struct Settings<'a> {
    unread: Vec<&'a str>,
    known: Vec<String>,
}

impl<'a> Settings<'a> {
    pub fn new(text: &'a str) -> Self {
        let unread = text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
        Self { unread, known: Vec::new() }
    }

    /// The first item that has no key. `description` says what it stands for.
    pub fn shape(&mut self, description: &str) -> Option<&'a str> {
        self.known.push(description.to_owned());
        let index = self.unread.iter().position(|item| !item.contains('='))?;
        Some(self.unread.remove(index))
    }

    pub fn text(&mut self, key: &'static str) -> Result<Option<&'a str>, EnvError> {
        self.known.push(format!("{key}="));
        let value_of = |item: &'a str| {
            let (name, value) = item.split_once('=')?;
            name.trim().eq_ignore_ascii_case(key).then_some(value.trim())
        };
        let values: Vec<_> = self.unread.extract_if(.., |item| value_of(item).is_some()).collect();
        match values[..] {
            [] => Ok(None),
            [item] => Ok(value_of(item)),
            _ => Err(EnvError::Repeated { parameter: key }),
        }
    }

    pub fn count(&mut self, key: &'static str) -> Result<Option<usize>, EnvError> {
        self.parsed(key, "a whole number")
    }

    pub fn number(&mut self, key: &'static str) -> Result<Option<f64>, EnvError> {
        self.parsed(key, "a decimal number")
    }

    fn parsed<T: FromStr>(&mut self, key: &'static str, expected: &str) -> Result<Option<T>, EnvError> {
        let parse = |text: &str| text.parse().map_err(|_| EnvError::parameter(key, expected, text));
        self.text(key)?.map(parse).transpose()
    }

    /// Refuses whatever was not read, so that a typo is never ignored.
    pub fn finish(self) -> Result<(), EnvError> {
        match self.unread.first() {
            None => Ok(()),
            Some(&setting) => {
                Err(EnvError::UnknownSetting { setting: setting.to_owned(), known: self.known })
            }
        }
    }
}

/// Reads `N` whole numbers joined by `x`, whose meaning `pattern` spells out.
pub fn dimensions<const N: usize>(
    parameter: &'static str,
    pattern: &str,
    text: &str,
) -> Result<[usize; N], EnvError> {
    let counts: Option<Vec<usize>> = text.split(['x', 'X']).map(|count| count.trim().parse().ok()).collect();
    counts
        .and_then(|counts| counts.try_into().ok())
        .ok_or_else(|| EnvError::parameter(parameter, pattern, text))
}
