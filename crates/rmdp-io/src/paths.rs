//! What the name of a file says: a standard stream, a compression, a format.

use std::fs;
use std::path::Path;

/// The endings of compressed files.
pub(crate) const COMPRESSED: [&str; 2] = [".gz", ".xz"];

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// An open descriptor counts even when it leads to a regular file, which its owner still writes to.
pub(crate) fn is_stream(path: &Path) -> bool {
    is_standard_stream(path)
        || ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|descriptor| path.starts_with(descriptor))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// The one of [`COMPRESSED`] that the name ends in, or nothing.
pub(crate) fn compression(path: &Path) -> &'static str {
    let ends_in = |ending: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(&ending[1..]));
    COMPRESSED.into_iter().find(ends_in).unwrap_or_default()
}

/// The lower-case extension under any compression, or nothing.
pub(crate) fn content_extension(path: &Path) -> String {
    let inner = if compression(path).is_empty() { path } else { &path.with_extension("") };
    inner.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
