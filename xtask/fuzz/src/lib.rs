//! What the fuzz targets share. Whatever the bytes, a reader must give an error or a valid result.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use rmdp_io::{Format, ModelFile, ReadOptions, read_model};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// A file of this name that holds `bytes`.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

/// Reads `bytes` as a model, with options that depend on their length.
pub fn model(name: &str, format: Format, bytes: &[u8]) -> Option<ModelFile> {
    let (normalize, payoffs_optional) = (bytes.len() & 1 == 1, bytes.len() & 2 == 2);
    let options = ReadOptions { format: Some(format), normalize, payoffs_optional, ..ReadOptions::default() };
    let read = read_model(&file(name, bytes), &options).ok()?;
    assert!(read.set.as_ref().is_none_or(|set| set.check(&read.model).is_ok()));
    assert!(read.labels.values().flatten().all(|&state| state < read.model.state_count()));
    Some(read)
}
