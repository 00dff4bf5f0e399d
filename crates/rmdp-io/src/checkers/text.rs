//! Lines of words and numbers.

use std::fmt::Display;
use std::io::Read;

use foldhash::HashMap;

use crate::error::{Fault, quoted};
use crate::table::Lines;

/// A cursor on the trimmed lines of a file, whose faults name the current one.
pub(super) struct Text<'a> {
    lines: Lines<'a>,
    line: String,
    held: bool,
    /// The numbers that names such as `$0` stand for.
    pub placeholders: HashMap<String, f64>,
}

/// The bounds on a probability, which are equal for a plain number.
pub(super) struct Probability {
    pub bounds: [f64; 2],
    pub bracketed: bool,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { lines: Lines::new(source), line: String::new(), held: false, placeholders: HashMap::default() }
    }

    /// Moves to the next line, even a blank one. False at the end.
    pub fn step(&mut self) -> Result<bool, Fault> {
        if std::mem::take(&mut self.held) {
            return Ok(true);
        }
        let Some(line) = self.lines.next()? else { return Ok(false) };
        line.trim().clone_into(&mut self.line);
        Ok(true)
    }

    /// As [`step`](Self::step), and gives the line with its spaces. Nothing may be held.
    pub fn step_untrimmed(&mut self) -> Result<Option<String>, Fault> {
        let Some(line) = self.lines.next()? else { return Ok(None) };
        line.trim().clone_into(&mut self.line);
        Ok(Some(line.trim_end_matches(['\r', '\n']).to_owned()))
    }

    /// Moves to the next line that is not blank. False at the end.
    pub fn advance(&mut self) -> Result<bool, Fault> {
        while self.step()? {
            if !self.line.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the next move stay on this line.
    pub fn hold(&mut self) {
        self.held = true;
    }

    pub fn line(&self) -> &str {
        &self.line
    }

    pub fn line_number(&self) -> u64 {
        self.lines.number().max(1)
    }

    pub fn fault(&self, cause: impl Display) -> Fault {
        Fault::at(self.line_number(), cause)
    }

    #[cold]
    pub fn expected(&self, what: &str, found: &str) -> Fault {
        let found = if found.is_empty() { "nothing".to_owned() } else { quoted(found) };
        self.fault(format!("expected {what}, and found {found}"))
    }

    pub fn integer(&self, word: &str, what: &str) -> Result<u32, Fault> {
        let integer = word.parse().ok().filter(|&integer| integer < u32::MAX);
        integer.ok_or_else(|| self.expected(&format!("{what}, a whole number below {}", u32::MAX), word))
    }

    /// One of `count` states.
    pub fn state(&self, word: &str, count: u32) -> Result<u32, Fault> {
        match self.integer(word, "a state")? {
            state if state < count => Ok(state),
            state => Err(self.fault(format!("state {state} is out of range: the model has {count} states"))),
        }
    }

    /// A finite decimal, fraction or placeholder.
    pub fn number(&self, word: &str, what: &str) -> Result<f64, Fault> {
        let decimal = |word: &str| fast_float2::parse::<f64, _>(word.trim_ascii()).ok();
        let number = decimal(word).or_else(|| {
            let (numerator, denominator) = word.split_once('/')?;
            Some(decimal(numerator)? / decimal(denominator).filter(|number| number.is_finite())?)
        });
        let number = number.or_else(|| self.placeholders.get(word.trim_ascii()).copied());
        number.filter(|number| number.is_finite()).ok_or_else(|| self.expected(what, word))
    }

    /// Takes a number or `[low, high]` off the front of `rest`. An open interval counts as its closure.
    pub fn probability(&self, rest: &mut &str) -> Result<Probability, Fault> {
        let Some(inside) = rest.trim_ascii_start().strip_prefix(['[', '(']) else {
            return Ok(Probability {
                bounds: [self.number(word(rest), "a probability")?; 2],
                bracketed: false,
            });
        };
        let parts =
            inside.split_once([']', ')']).and_then(|(bounds, after)| Some((bounds.split_once(',')?, after)));
        let ((lower, upper), after) = parts.ok_or_else(|| self.expected("[low,high]", rest.trim()))?;
        *rest = after;
        let bounds = [self.number(lower, "a lower bound")?, self.number(upper, "an upper bound")?];
        Ok(Probability { bounds, bracketed: true })
    }

    /// Checks that nothing is left of the line.
    pub fn end(&self, rest: &str) -> Result<(), Fault> {
        match rest.trim_ascii() {
            "" => Ok(()),
            extra => Err(self.expected("the end of the line", extra)),
        }
    }
}

/// Takes the first word off `rest`. It is empty if there is none.
pub(super) fn word<'a>(rest: &mut &'a str) -> &'a str {
    let text = rest.trim_ascii_start();
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
    *rest = &text[end..];
    &text[..end]
}

/// A count that a header declares, to hold against the body.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub count: u32,
    pub line: u64,
}

impl Declared {
    pub fn read(text: &Text<'_>, word: &str) -> Result<Self, Fault> {
        Ok(Self { count: text.integer(word, "a count")?, line: text.line_number() })
    }

    pub fn check(self, what: &str, found: usize) -> Result<(), Fault> {
        let Self { count, line } = self;
        if found == count as usize {
            return Ok(());
        }
        let hint = if found < count as usize { "; is the file cut short?" } else { "" };
        Err(Fault::at(line, format!("the header declares {count} {what}, but there are {found}{hint}")))
    }
}
