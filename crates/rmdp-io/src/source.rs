//! Where a reader takes its input from.

use std::io::{self, Read};
use std::path::Path;

use crate::error::{Error, Fault};
use crate::message::Message;
use crate::table::{Content, Frame};
use crate::{file, paths};

/// What every reader takes: a reference to a path or to a [`Frame`], or a mutable one to any [`Read`].
///
/// ```
/// let mut table = "state,action,next_state,probability,cost\nidle,wait,idle,1,2\n".as_bytes();
/// let file = rmdp_io::read_model(&mut table, &Default::default())?;
/// assert_eq!(file.model.expected_cost(0), 2.0);
/// # Ok::<(), rmdp_io::Error>(())
/// ```
pub struct Source<'a>(Origin<'a>);

enum Origin<'a> {
    Path(&'a Path),
    Stream(&'a mut dyn Read),
    Frame(&'a Frame),
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Source<'a> {
    fn from(path: &'a P) -> Self {
        Self(Origin::Path(path.as_ref()))
    }
}

impl<'a, R: Read> From<&'a mut R> for Source<'a> {
    fn from(stream: &'a mut R) -> Self {
        Self(Origin::Stream(stream))
    }
}

impl<'a> From<&'a Frame> for Source<'a> {
    fn from(frame: &'a Frame) -> Self {
        Self(Origin::Frame(frame))
    }
}

impl<'a> Source<'a> {
    pub(crate) fn path(&self) -> Option<&'a Path> {
        if let Origin::Path(path) = self.0 { Some(path) } else { None }
    }

    /// The path, if it can be opened again and has neighbours.
    pub(crate) fn regular_file(&self) -> Option<&'a Path> {
        self.path().filter(|path| !paths::is_stream(path))
    }

    /// The error of a fault on a `line` of this source, which came to light after it was read.
    pub fn fault(&self, line: u64, cause: impl Into<Message>) -> Error {
        self.blame()(Fault::new(Some(line), cause))
    }

    /// A function that places a fault in this source.
    pub(crate) fn blame(&self) -> impl Fn(Fault) -> Error + use<'a> {
        let (path, is_frame) = (self.path(), matches!(self.0, Origin::Frame(_)));
        move |fault| match path {
            Some(path) => fault.reading(path),
            None => fault.within(if is_frame { "the data frame as CSV" } else { "the input" }),
        }
    }

    /// The bytes, decompressed.
    pub(crate) fn bytes(self) -> io::Result<Box<dyn Read + 'a>> {
        match self.0 {
            Origin::Path(path) => file::decompressed(file::open(path)?),
            Origin::Stream(stream) => file::decompressed(stream),
            Origin::Frame(_) => {
                Err(io::Error::new(io::ErrorKind::InvalidInput, "this format is not a table"))
            }
        }
    }

    /// Runs `parse` on the text.
    pub(crate) fn read_text<T>(
        self,
        parse: impl FnOnce(&mut dyn Read) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let blame = self.blame();
        self.bytes().map_err(Fault::from).and_then(|bytes| file::parse_text(bytes, parse)).map_err(blame)
    }

    /// Runs `parse` on the text or the frame.
    pub(crate) fn read_table<T>(
        self,
        parse: impl FnOnce(Content<'_>) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        match self.0 {
            Origin::Frame(frame) => parse(Content::Frame(frame)).map_err(self.blame()),
            _ => self.read_text(|text| parse(Content::Text(text))),
        }
    }
}
