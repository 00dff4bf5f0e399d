//! The readers and writers, through real files.

mod checkers;
mod models;
mod numpy;
mod plain_rows;
mod policies;
mod problems;
mod round_trips;
mod saving;
mod scenarios;
mod shares;
mod sources;
mod writing;

use std::path::Path;

use rmdp_io::{Error, ModelFile, ReadOptions, read_model};

const HEADER: &str = "state,action,next_state,probability,cost";

/// Runs `read` on a file that holds `contents`.
fn with_file<T>(contents: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    read(file.path())
}

fn try_read(contents: impl AsRef<[u8]>) -> Result<ModelFile, Error> {
    with_file(contents, |path| read_model(path, &ReadOptions::default()))
}

fn read(contents: impl AsRef<[u8]>) -> ModelFile {
    try_read(contents).unwrap()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, line: Option<u64>, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.line() == line && error.to_string().contains(cause), "expected {line:?}, {cause}: {error}");
}
