//! Writing files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::Compression;
use flate2::write::GzEncoder;
use lzma_rust2::{XzOptions, XzWriter};

use crate::error::{Error, Fault};
use crate::paths::{compression, is_standard_stream, is_stream};

/// Higher presets take many times as long on a table of numbers, and gain little.
const XZ_PRESET: u32 = 2;

/// The temporary files that have yet to take their places.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary file of every write in progress, and then calls `end`, before which no write
/// starts or finishes. It is for a process that a signal is about to end.
pub fn abandon_writes(end: impl FnOnce()) {
    let drafts = drafts();
    // The process is ending, so there is nobody to tell of a failure.
    drafts.iter().for_each(|draft| _ = fs::remove_file(draft));
    end();
}

/// Writes `path` whole or not at all, compressed if its name ends in `.gz` or `.xz`.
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
    match compression(path) {
        ".gz" => {
            let mut encoder = GzEncoder::new(sink, Compression::default());
            buffered(&mut encoder, contents)?;
            encoder.finish()?.flush()
        }
        ".xz" => {
            let mut encoder = XzWriter::new(sink, XzOptions::with_preset(XZ_PRESET))?;
            buffered(&mut encoder, contents)?;
            encoder.finish()?.flush()
        }
        _ => buffered(sink, contents),
    }
}

fn buffered(sink: &mut dyn Write, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(1 << 16, sink);
    contents(&mut buffer)?;
    buffer.flush()
}

/// A complete file that has yet to take its place. Dropping it leaves the old one as it was.
pub(crate) struct Staged {
    draft: PathBuf,
    target: PathBuf,
}

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        let mut drafts = drafts();
        fs::rename(&self.draft, &self.target)?;
        drafts.retain(|draft| *draft != self.draft);
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // The error that led here matters more than one in cleaning up.
        drafts().extract_if(.., |draft| *draft == self.draft).for_each(|draft| _ = fs::remove_file(draft));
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
    let (mut file, draft) = create_draft(target.parent().unwrap_or(Path::new(".")))?;
    let staged = Staged { draft, target };
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    fill(&mut file, path, contents)?;
    file.sync_data()?;
    Ok(staged)
}

fn create_draft(folder: &Path) -> io::Result<(File, PathBuf)> {
    let mut drafts = drafts();
    // `File::create_new` gives ordinary permissions, where a temporary file's are private.
    let draft = tempfile::Builder::new().prefix(".rmdp-").make_in(folder, |name| File::create_new(name))?;
    let (file, path) = draft.keep()?;
    drafts.push(path.clone());
    Ok((file, path))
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
