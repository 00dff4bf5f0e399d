//! Lines of text, ended by LF, CRLF or CR, read a block at a time.

use std::io::Read;

use memchr::{memchr2, memrchr2};

use crate::error::Fault;

const BLOCK: u64 = 1 << 19;

/// The most bytes in a line, so that a file of another kind is refused before it fills memory.
const LONGEST_LINE: usize = 1 << 20;

pub(crate) struct Lines<'a> {
    source: &'a mut dyn Read,
    /// Whole lines, of which those from `at` on are unread.
    block: String,
    at: usize,
    /// The bytes that follow `block`.
    rest: Vec<u8>,
    number: u64,
}

impl<'a> Lines<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { source, block: String::new(), at: 0, rest: Vec::new(), number: 0 }
    }

    /// The number of the last line read, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The next line, with its ending.
    #[inline]
    pub fn next(&mut self) -> Result<Option<&str>, Fault> {
        if self.at == self.block.len() {
            self.refill()?;
        }
        let unread = &self.block[self.at..];
        let length = match memchr2(b'\n', b'\r', unread.as_bytes()) {
            Some(end) if unread.as_bytes()[end..].starts_with(b"\r\n") => end + 2,
            Some(end) => end + 1,
            None if unread.is_empty() => return Ok(None),
            None => unread.len(),
        };
        self.at += length;
        self.number += 1;
        Ok(Some(&unread[..length]))
    }

    /// The unread lines that are already in memory.
    pub fn buffered(&self) -> &str {
        &self.block[self.at..]
    }

    /// Passes over `count` of the [`buffered`](Self::buffered) lines, which take `length` bytes.
    pub fn skip(&mut self, count: u64, length: usize) {
        self.number += count;
        self.at += length;
    }

    fn refill(&mut self) -> Result<(), Fault> {
        let end = loop {
            if (&mut *self.source).take(BLOCK).read_to_end(&mut self.rest)? == 0 {
                break self.rest.len();
            }
            // A final CR waits, since it may be the first half of CRLF.
            if let Some(last) = memrchr2(b'\n', b'\r', self.rest.strip_suffix(b"\r").unwrap_or(&self.rest)) {
                break last + 1;
            }
            if self.rest.len() > LONGEST_LINE {
                return Err(Fault::at(
                    self.number + 1,
                    format!("the line is longer than {LONGEST_LINE} bytes"),
                ));
            }
        };
        let mut bytes = std::mem::take(&mut self.block).into_bytes();
        bytes.clear();
        bytes.extend(self.rest.drain(end..));
        self.at = 0;
        self.block = String::from_utf8(std::mem::replace(&mut self.rest, bytes)).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let before = String::from_utf8_lossy(valid).replace("\r\n", "\n");
            let line = self.number + 1 + before.matches(['\n', '\r']).count() as u64;
            Fault::at(line, "this is not UTF-8 text; save the file as \"CSV UTF-8\"")
        })?;

        Ok(())
    }
}
