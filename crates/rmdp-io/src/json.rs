//! Values that serde stores as JSON.

use std::path::Path;

use crate::error::{Error, Fault};
use crate::file::write_atomically;
use crate::paths;
use crate::source::Source;

/// Whether `path` ends in `.json`, before any `.gz`.
pub fn is_json(path: &Path) -> bool {
    paths::content_extension(path) == "json"
}

/// Reads what [`write_json`] wrote, such as a policy that tracks a belief.
///
/// # Errors
/// If the file cannot be read, or does not hold a `T`.
pub fn read_json<'a, T: serde::de::DeserializeOwned>(source: impl Into<Source<'a>>) -> Result<T, Error> {
    source
        .into()
        .read_text(|source| serde_json::from_reader(std::io::BufReader::new(source)).map_err(Fault::whole))
}

/// Writes `value` as JSON.
///
/// # Errors
/// If the file cannot be written.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), Error> {
    write_atomically(path, |out| Ok(serde_json::to_writer(out, value)?))
}
