//! The bytes and the text of a file, whatever it is wrapped in.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;

use super::foreign::{self, is_tar};
use crate::error::Fault;
use crate::paths::is_standard_stream;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const XZ_MAGIC: &[u8] = b"\xfd7zXZ\0";

/// How much of a file is kept, to tell what it is if it cannot be read.
const HEAD: usize = 1 << 16;

/// Runs `parse` on the text in `bytes`: out of any archive, and without its byte-order mark.
pub(crate) fn parse_text<T>(
    bytes: impl Read,
    parse: impl FnOnce(&mut dyn Read) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let parse = |bytes: &mut dyn Read| {
        parse(&mut DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
    };
    let (head, mut bytes) = peek(bytes, HEAD)?;
    let parsed = if is_tar(&head) { read_only_member(bytes, parse) } else { parse(&mut bytes) };
    parsed.map_err(|fault| foreign::recognize(&head).unwrap_or(fault))
}

pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if is_standard_stream(path) { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) })
}

pub(crate) fn decompressed<'a>(source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match peek(source, XZ_MAGIC.len())? {
        (start, source) if start.starts_with(GZIP_MAGIC) => Box::new(MultiGzDecoder::new(source)),
        (start, source) if start == XZ_MAGIC => Box::new(XzReader::new(io::BufReader::new(source), true)),
        (_, source) => Box::new(source),
    })
}

/// The first `length` bytes, and a reader that still starts with them.
fn peek(mut source: impl Read, length: usize) -> io::Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    source.by_ref().take(length as u64).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(source)))
}

/// Storm compresses a file as a tar archive with one member.
fn read_only_member<T>(
    bytes: impl Read,
    parse: impl FnOnce(&mut dyn Read) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let mut archive = tar::Archive::new(bytes);
    let is_file = |entry: &io::Result<tar::Entry<'_, _>>| {
        entry.as_ref().map_or(true, |entry| entry.header().entry_type().is_file())
    };
    let mut files = archive.entries()?.filter(is_file);
    let parsed = parse(&mut files.next().ok_or_else(|| Fault::whole("the tar archive holds no file"))??);
    match files.next() {
        Some(Ok(_)) => Err(Fault::whole("the tar archive holds several files: unpack it")),
        Some(Err(error)) => Err(error.into()),
        None => parsed,
    }
}
