//! Opening files and standard streams, and writing files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::error::{Error, Fault};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// The lower-case extension under any `.gz`, or nothing.
pub(crate) fn content_extension(path: &Path) -> String {
    let inner = if is_gzip(path) { &path.with_extension("") } else { path };
    inner.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Runs `parse` on the text of `path`, unzipped and without its byte-order mark.
pub(crate) fn read<T>(
    path: &Path,
    parse: impl FnOnce(&mut dyn Read) -> Result<T, Fault>,
) -> Result<T, Error> {
    let parsed = open(path).map_err(Fault::from).and_then(|bytes| {
        parse(&mut DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
    });
    parsed.map_err(|fault| fault.reading(path))
}

pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut source: Box<dyn Read> =
        if is_standard_stream(path) { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) };
    let mut start = Vec::new();
    source.by_ref().take(2).read_to_end(&mut start)?;
    let zipped = start == GZIP_MAGIC;
    let source = io::Cursor::new(start).chain(source);
    Ok(if zipped { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) })
}

/// Writes `path` whole or not at all, as gzip if its name ends in `.gz`.
///
/// The contents go to a temporary file that then takes the place of the old one, and keeps its
/// permissions. Symbolic links are followed. Pipes, devices and `-` (standard output) cannot be
/// replaced, so they are written directly.
///
/// # Errors
/// If `contents` fails, or the file cannot be written.
pub fn write_atomically(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let written = if is_standard_stream(path) || path == Path::new("/dev/stdout") {
        fill(&mut io::stdout().lock(), path, contents)
    } else if is_stream(path) {
        File::options().append(true).open(path).and_then(|mut stream| fill(&mut stream, path, contents))
    } else {
        stage(path, contents).and_then(Staged::commit)
    };
    written.map_err(|error| Fault::from(error).writing(path))
}

fn fill(
    sink: &mut dyn Write,
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if is_gzip(path) {
        let mut encoder = GzEncoder::new(sink, Compression::default());
        buffered(&mut encoder, contents)?;
        encoder.finish()?.flush()
    } else {
        buffered(sink, contents)
    }
}

fn buffered(sink: &mut dyn Write, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(1 << 16, sink);
    contents(&mut buffer)?;
    buffer.flush()
}

/// An open descriptor counts even when it leads to a regular file, which its owner still writes to.
pub(crate) fn is_stream(path: &Path) -> bool {
    is_standard_stream(path)
        || ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|descriptor| path.starts_with(descriptor))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// A complete file that has yet to take its place. Dropping it leaves the old one as it was.
pub(crate) struct Staged {
    draft: tempfile::NamedTempFile,
    target: PathBuf,
}

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        self.draft.persist(self.target)?;
        Ok(())
    }
}

pub(crate) fn stage(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Staged> {
    // Opening the old file refuses one that is read-only, and a loop of links.
    let permissions = match File::options().write(true).open(path) {
        Ok(old) => Some(old.metadata()?.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = follow_links(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    // `File::create_new` gives ordinary permissions, where a temporary file's are private.
    let mut draft =
        tempfile::Builder::new().prefix(".rmdp-").make_in(folder, |name| File::create_new(name))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    fill(draft.as_file_mut(), path, contents)?;
    draft.as_file().sync_data()?;
    Ok(Staged { draft, target })
}

/// Unlike `fs::canonicalize`, this follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}
