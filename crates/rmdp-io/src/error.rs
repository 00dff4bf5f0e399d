//! What went wrong, and where.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use rmdp_core::memory::OutOfMemory;

use crate::paths::is_standard_stream;

/// Why a file could not be read or written. Displays as `file, line 3: cause`.
#[derive(Debug)]
pub struct Error {
    file: String,
    fault: Fault,
}

impl Error {
    /// The line at fault, counted from 1, if there is one.
    pub fn line(&self) -> Option<u64> {
        self.fault.0.line
    }

    /// Why the bytes could not be read or written, if that is what went wrong.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match &self.fault.0.cause {
            Cause::Io(error) => Some(error.kind()),
            Cause::Content(_) => None,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { line, cause } = &*self.fault.0;
        match line {
            Some(line) => write!(f, "{}, line {line}: {cause}", self.file),
            None => write!(f, "{}: {cause}", self.file),
        }
    }
}

impl std::error::Error for Error {}

/// An [`Error`] that does not know its file yet. Boxed, to keep the readers' results small.
#[derive(Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    line: Option<u64>,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Io(io::Error),
    #[error("{0}")]
    Content(String),
}

impl Fault {
    /// A fault on one line.
    #[cold]
    pub fn at(line: u64, cause: impl Display) -> Self {
        Self(Box::new(Details { line: Some(line), cause: Cause::Content(cause.to_string()) }))
    }

    /// A fault of the file as a whole.
    #[cold]
    pub fn whole(cause: impl Display) -> Self {
        Self(Box::new(Details { line: None, cause: Cause::Content(cause.to_string()) }))
    }

    /// Adds a word of advice.
    pub fn with_hint(mut self, hint: &str) -> Self {
        self.0.cause = Cause::Content(format!("{}; {hint}", self.0.cause));
        self
    }

    pub fn reading(self, path: &Path) -> Error {
        self.in_file(path, "standard input")
    }

    pub fn writing(self, path: &Path) -> Error {
        self.in_file(path, "standard output")
    }

    pub fn within(self, name: impl Display) -> Error {
        Error { file: name.to_string(), fault: self }
    }

    fn in_file(self, path: &Path, stream: &str) -> Error {
        if is_standard_stream(path) { self.within(stream) } else { self.within(path.display()) }
    }
}

impl From<OutOfMemory> for Fault {
    fn from(error: OutOfMemory) -> Self {
        Self::whole(error)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self(Box::new(Details { line: None, cause: Cause::Io(error) }))
    }
}

/// A user's text in quotes, cut short and without control characters, for a message.
pub(crate) fn quoted(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = chars.by_ref().take(60).collect();
    format!("'{shown}{}'", if chars.next().is_some() { "…" } else { "" })
}
