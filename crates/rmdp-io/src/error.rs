//! What went wrong, and where.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use rmdp_core::memory::OutOfMemory;

use crate::message::Message;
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
        self.fault.0.io_kind
    }

    /// The cause without its place.
    pub fn cause(&self) -> &Message {
        &self.fault.0.cause
    }

    /// The place and the cause, with any settings that would help.
    pub fn message(&self) -> Message {
        let place =
            self.line().map_or_else(|| self.file.clone(), |line| format!("{}, line {line}", self.file));
        message!("{}: {}", place, self.fault.0.cause.clone())
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] that does not know its file yet. Boxed, to keep the readers' results small.
#[derive(Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    line: Option<u64>,
    cause: Message,
    io_kind: Option<io::ErrorKind>,
}

impl Fault {
    /// A fault on one line.
    #[cold]
    pub fn at(line: u64, cause: impl Display) -> Self {
        Self::new(Some(line), cause.to_string())
    }

    /// A fault of the file as a whole.
    #[cold]
    pub fn whole(cause: impl Display) -> Self {
        Self::new(None, cause.to_string())
    }

    #[cold]
    pub fn new(line: Option<u64>, cause: impl Into<Message>) -> Self {
        Self(Box::new(Details { line, cause: cause.into(), io_kind: None }))
    }

    /// Adds a word of advice.
    pub fn with_hint(self, hint: impl Into<Message>) -> Self {
        Self::new(self.0.line, message!("{}; {}", self.0.cause, hint.into()))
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
        Self(Box::new(Details { line: None, cause: error.to_string().into(), io_kind: Some(error.kind()) }))
    }
}

/// A user's text in quotes, cut short and without control characters, for a message.
pub(crate) fn quoted(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = chars.by_ref().take(60).collect();
    format!("'{shown}{}'", if chars.next().is_some() { "…" } else { "" })
}
